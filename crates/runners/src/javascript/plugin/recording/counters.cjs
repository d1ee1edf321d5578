// V8's counts of the blocks that ran. There is one set of them for a thread, and taking them clears
// them. So where the project measures its own coverage with V8, we only overhear what it takes.
"use strict";

const inspector = require("node:inspector");
const promised = require("node:inspector/promises");

/** @import { Profiler } from "node:inspector" */
/** @import { Spies } from "./spies.cjs" */

const START = "Profiler.startPreciseCoverage";
const TAKE = "Profiler.takePreciseCoverage";

class Counters {
  /** @type {Profiler.ScriptCoverage[]} */
  #taken = [];
  /** @type {inspector.Session | undefined} */
  #session;

  /**
   * @param {Spies} spies
   * @param {boolean} areTheirs
   * @param {() => void} onTheirStart What was loaded until then will not be counted.
   */
  constructor(spies, areTheirs, onTheirStart) {
    if (!areTheirs && !process.env.NODE_V8_COVERAGE) {
      this.#session = new inspector.Session();
      this.#session.connect();
      this.#session.post("Profiler.enable");
      this.#session.post(START, { callCount: true, detailed: true });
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

  /** The counts since the last call. A session answers its own thread at once. */
  take() {
    this.#session?.post(TAKE, () => {});
    return this.#taken.splice(0);
  }

  stop() {
    this.#session?.post("Profiler.stopPreciseCoverage");
    this.#session?.disconnect();
  }
}

exports.Counters = Counters;
