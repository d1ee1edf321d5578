// V8's counts of the blocks that ran. There is one set of them for a thread, and taking them clears
// them. So where the project measures its own coverage with V8, we only overhear what it takes.
"use strict";

const inspector = require("node:inspector");
const promised = require("node:inspector/promises");
const vm = require("node:vm");

/** @import { Profiler } from "node:inspector" */
/** @import { Script } from "./scripts.cjs" */
/** @import { Spies } from "./spies.cjs" */

const START = "Profiler.startPreciseCoverage";
const TAKE = "Profiler.takePreciseCoverage";

/** How much the heap may grow before the garbage of recorded files is collected. */
const HEAP_SLACK = 200 * 2 ** 20;

/** @type {inspector.Session | undefined} It can outlast a recorder, as starting walks the heap. */
let session;
let sessions = 0;

function stopCounting() {
  session?.post("Profiler.stopPreciseCoverage");
  session?.disconnect();
  session = undefined;
}

let heapAfterCollection = 0;

/** Counting keeps alive all that it has seen, so now and then it has to start again on a clean heap. */
function collectGarbage() {
  // Loading it would slow the start of each child process.
  const v8 = require("node:v8");
  const used = () => v8.getHeapStatistics().used_heap_size;
  if (used() < heapAfterCollection + HEAP_SLACK) return;
  stopCounting();
  const isExposed = Boolean(globalThis.gc);
  v8.setFlagsFromString("--expose-gc");
  vm.runInNewContext("gc")();
  if (!isExposed) v8.setFlagsFromString("--no-expose-gc");
  heapAfterCollection = used();
}

class Counters {
  /** @type {Profiler.ScriptCoverage[]} */
  #taken = [];

  /**
   * @param {Spies} spies
   * @param {boolean} areTheirs
   * @param {() => void} onTheirStart What was loaded until then will not be counted.
   */
  constructor(spies, areTheirs, onTheirStart) {
    if (!session && !areTheirs && !process.env.NODE_V8_COVERAGE) {
      session = new inspector.Session();
      sessions += 1;
      session.connect();
      session.post("Profiler.enable");
      session.post(START, { callCount: true, detailed: true });
    }
    /** @param {Profiler.TakePreciseCoverageReturnType} [answer] */
    const keep = (answer) => void (this.#taken = this.#taken.concat(answer?.result ?? []));
    spies.watch(inspector.Session.prototype, ["post"], (parameters) => {
      if (parameters[0] === START) onTheirStart();
      const callback = parameters.at(-1);
      if (parameters[0] !== TAKE || typeof callback !== "function") return;
      parameters[parameters.length - 1] = (
        /** @type {unknown} */ error,
        /** @type {any} */ answer,
      ) => {
        keep(answer);
        callback(error, answer);
      };
    });
    spies.watch(promised.Session.prototype, ["post"], ([method]) => {
      if (method === TAKE) return (answer) => answer.then(keep, () => {});
      return undefined;
    });
  }

  /**
   * Returns the code to run. V8 keeps compiled code by its text, and what it compiled before this
   * session has no counters.
   * @param {string} _file
   * @param {Script} script
   */
  equip(_file, { code }) {
    return session ? `${code}\n// ${sessions}` : code;
  }

  /** The counts since the last call. A session answers its own thread at once. */
  take() {
    session?.post(TAKE, () => {});
    return this.#taken.splice(0);
  }
}

exports.Counters = Counters;
exports.collectGarbage = collectGarbage;
exports.stopCounting = stopCounting;
