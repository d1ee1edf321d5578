// V8's counts of the blocks that ran. There is one set of them for a thread, and taking them clears
// them. So where the project measures its own coverage with V8, we only overhear what it takes.
"use strict";

const inspector = require("node:inspector");
const promised = require("node:inspector/promises");

/** @import { Profiler } from "node:inspector" */
/** @import { Script } from "./scripts.cjs" */
/** @import { Spies } from "./spies.cjs" */

const START = "Profiler.startPreciseCoverage";
const TAKE = "Profiler.takePreciseCoverage";

/** @type {inspector.Session | undefined} */
let session;
let sessions = 0;

function stopCounting() {
  session?.post("Profiler.stopPreciseCoverage");
  session?.disconnect();
  session = undefined;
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
exports.stopCounting = stopCounting;
