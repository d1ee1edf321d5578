// What the two runners have in common: a list of test files, a plan for them, and their verdicts.
"use strict";

const path = require("node:path");
const { Link } = require("./link.cjs");
const { isInProject } = require("./recording/project.cjs");
const { describe } = require("./setting.cjs");

/** @import { Session } from "./preload.cjs" */

/**
 * @typedef {object} TestFile
 * @property {string} path
 * @property {string} project Empty if it has no name.
 * @property {boolean} isIsolated It loads the project's modules afresh.
 * @property {string} [tier] It moves only among its neighbours of this tier.
 */

/**
 * Tests are named by their positions in the listing.
 * @typedef {object} Plan
 * @property {number[]} order
 * @property {number[]} record
 * @property {boolean} may_stop
 * @property {boolean} stops_at_failure
 */

/** @typedef {"pass" | "fail" | "flaky" | "skip"} Status */

class Pass {
  /** @type {Set<number>} */
  #failed = new Set();

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.link = new Link(session.socket);
  }

  /**
   * @param {string} version
   * @param {[number, number]} majors The oldest and the newest that are known.
   */
  knows(version, [oldest, newest]) {
    const major = parseInt(version);
    const isKnown = major >= oldest && major <= newest;
    if (!isKnown)
      this.decline(`it is version ${version}, and firstfail knows ${oldest} to ${newest}`);
    return isKnown;
  }

  /** @param {string} reason */
  decline(reason) {
    this.link.tell({ unsupported: reason });
  }

  /**
   * Waits until firstfail has taken the project's fingerprints.
   * @param {string} version
   */
  async begin(version) {
    await this.link.ask({ hello: { description: describe(version), alters_code: false } });
  }

  /**
   * @param {TestFile[]} files In the runner's own order.
   * @param {{ workers: number, bails: boolean, runsParts: boolean }} conditions
   * @returns {Promise<Plan>}
   */
  async plan(files, { workers, bails, runsParts }) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    const tests = files.map(({ path: absolute, project, isIsolated, tier }) => {
      const file = this.#relative(absolute);
      const name = project ? `${file}[${project}]` : file;
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      const id = count > 1 ? `${name} #${count}` : name;
      const isInside = !file.startsWith("../");
      return { id, container: id, file: isInside ? file : null, tier, is_isolated: isIsolated };
    });
    const listing = {
      tests,
      filtered_out: [],
      has_whole_containers: true,
      runs_parts: runsParts,
      has_errors: false,
      stops_at_failure: bails,
      retries_crashes: false,
      // Files are listed without being loaded, so a scout would gain nothing.
      loading_seconds: 0,
      workers: { count: workers, first_share: workers > 1 ? 1 : 0 },
    };
    const plan = /** @type {Plan | null} */ (await this.link.ask({ listing }));
    return (
      plan ?? { order: [...files.keys()], record: [], may_stop: false, stops_at_failure: false }
    );
  }

  /** @param {string[]} paths Files that the runner itself has loaded, which any test may depend on. */
  loaded(paths) {
    const own = paths.filter((file) => isInProject(this.session.root, file));
    const reads = own.map((file) => this.#relative(file));
    this.link.tell({ load_time: { lines: {}, reads, opaque: false } });
  }

  /** @param {number} test */
  async failed(test) {
    if (this.#failed.has(test)) return;
    this.#failed.add(test);
    await this.link.ask({ failed: test });
  }

  /**
   * Once this returns, it is known whether the next test may start.
   * @param {number} test
   * @param {Status} status
   * @param {number} seconds
   */
  async finished(test, status, seconds) {
    if (status === "fail") void this.failed(test);
    this.link.tell({ finished: { test, status, seconds } });
    await this.link.ask({ tearing_down: test });
  }

  /** @param {string} file */
  #relative(file) {
    return path.relative(this.session.root, file).replaceAll(path.sep, "/");
  }
}

exports.Pass = Pass;
