// The processes and threads that a test starts. Node's own make records of their own.
"use strict";

const processes = require("node:child_process");
const { randomUUID } = require("node:crypto");
const threads = require("node:worker_threads");
const { withPreload } = require("../options.cjs");
const { callers } = require("./spies.cjs");

/** @import { Orders } from "./recorder.cjs" */
/** @import { Spies } from "./spies.cjs" */

const PRELOAD = require.resolve("./child.cjs");

/** @param {unknown} program */
const isNode = (program) => program === process.execPath || program === "node";

/**
 * @param {Spies} spies
 * @param {Orders} orders
 * @param {string[]} children Gets a record's name for each. One that cannot be followed makes none.
 */
exports.watchChildren = (spies, { root, spool }, children) => {
  /**
   * The variables to add for a child that is to be followed.
   * @param {boolean} canFollow
   * @param {string | undefined} options Its NODE_OPTIONS.
   */
  const enrol = (canFollow, options) => {
    if (!callers()) return undefined;
    const name = randomUUID();
    children.push(name);
    const FIRSTFAIL_RECORD = JSON.stringify({ root, spool, name });
    return canFollow
      ? { NODE_OPTIONS: withPreload(options, PRELOAD), FIRSTFAIL_RECORD }
      : undefined;
  };
  /**
   * @param {any[]} parameters
   * @param {number} position Of the options.
   * @param {boolean} canFollow
   */
  const enrolThroughOptions = (parameters, position, canFollow) => {
    const env = parameters[position]?.env ?? process.env;
    const added = enrol(canFollow, env.NODE_OPTIONS);
    if (added) parameters[position] = { ...parameters[position], env: { ...env, ...added } };
  };

  // Every asynchronous way to start a process ends here.
  spies.watch(processes.ChildProcess.prototype, ["spawn"], ([options]) => {
    /** @type {string[]} */
    const pairs = options.envPairs ?? [];
    const theirs = pairs.find((pair) => pair.startsWith("NODE_OPTIONS="));
    const added = enrol(isNode(options.file), theirs?.slice("NODE_OPTIONS=".length));
    if (!added) return;
    const ours = Object.entries(added).map((pair) => pair.join("="));
    options.envPairs = [...pairs.filter((pair) => pair !== theirs), ...ours];
  });
  spies.watch(processes, ["spawnSync", "execFileSync"], (parameters) => {
    const position = parameters[1] && !Array.isArray(parameters[1]) ? 1 : 2;
    enrolThroughOptions(
      parameters,
      position,
      isNode(parameters[0]) && !parameters[position]?.shell,
    );
  });
  spies.watch(processes, ["execSync"], () => void enrol(false, undefined));
  // A thread that is given variables refuses some of the options that a process takes.
  spies.watch(threads, ["Worker"], (parameters) => {
    const isShared = parameters[1]?.env === threads.SHARE_ENV;
    enrolThroughOptions(parameters, 1, !isShared && !process.env.NODE_OPTIONS);
  });
};
