// V8's counts of the blocks that ran. There is one set of them for a thread, and taking them clears
// them. So where the project measures its own coverage with V8, we only overhear what it takes.
"use strict";

const inspector = require("node:inspector");
const promised = require("node:inspector/promises");

/** @import { Profiler } from "node:inspector" */
/** @import { Spies } from "./spies.cjs" */

const START = "Profiler.startPreciseCoverage";
const TAKE = "Profiler.takePreciseCoverage";
const OUR_WAY = { callCount: true, detailed: true };

/** @type {inspector.Session | undefined} It can outlast a recorder, as starting walks the heap. */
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
  #areOurs;

  /**
   * @param {Spies} spies
   * @param {boolean} areTheirs
   * @param {() => void} onTheirStart What was loaded until then will not be counted.
   */
  constructor(spies, areTheirs, onTheirStart) {
    this.#areOurs = !areTheirs && !process.env.NODE_V8_COVERAGE;
    /** @param {Profiler.TakePreciseCoverageReturnType} [answer] */
    const keep = (answer) => void (this.#taken = this.#taken.concat(answer?.result ?? []));
    spies.watch(inspector.Session.prototype, ["post"], (parameters) => {
      if (parameters[0] === START && parameters[1] !== OUR_WAY) onTheirStart();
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

  /** Returns a number that changes whenever counting starts anew, or none if that is not up to us. */
  start() {
    if (!this.#areOurs) return undefined;
    if (!session) {
      session = new inspector.Session();
      sessions += 1;
      session.connect();
      session.post("Profiler.enable");
      session.post(START, OUR_WAY);
    }
    return sessions;
  }

  /** The counts since the last call. A session answers its own thread at once. */
  take() {
    session?.post(TAKE, () => {});
    return this.#taken.splice(0);
  }
}

module.exports = { Counters, stopCounting };
