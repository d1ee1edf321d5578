// Jest's main process. The plugin steps in where the files have been found, sharded and sorted, so
// the project's configuration is used just as it is, and the cache of compiled modules still fits.
"use strict";

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { Reporter } = require("./reporter.cjs");
const worker = require("./worker.cjs");

/** @import { AggregatedResult, Test } from "@jest/test-result" */
/** @import { Config } from "@jest/types" */
/** @import { TestWatcher } from "jest-watcher" */
/** @import { Pass } from "../pass.cjs" */

/**
 * Jest's TestScheduler, with the private members that are used here.
 * @typedef {object} Scheduler
 * @property {Config.GlobalConfig} _globalConfig
 * @property {() => unknown} _setupReporters
 * @property {(reporter: Reporter) => void} addReporter
 * @property {(tests: Test[], watcher: TestWatcher) => Promise<AggregatedResult>} scheduleTests
 */

/** @type {[number, number]} */
const MAJORS = [29, 30];

/**
 * Which copy of Jest runs is known only once it is loaded: a global one hands over to the project's.
 * @param {Pass} pass
 */
exports.attach = (pass) => {
  const loader = /** @type {any} */ (Module);
  const load = loader._load;
  loader._load = function (/** @type {[string, Module]} */ ...parameters) {
    const [request, parent] = parameters;
    if (request === "@jest/core") {
      loader._load = load;
      const core = Module.createRequire(parent.filename).resolve(request);
      awaitConfiguration(pass, Module.createRequire(core));
    }
    return load.apply(this, parameters);
  };
};

/**
 * @param {Pass} pass
 * @param {NodeJS.Require} fromJest
 */
function awaitConfiguration(pass, fromJest) {
  /** @type {typeof import("@jest/core")} */
  const core = fromJest("./index.js");
  if (!pass.knows(core.getVersion(), MAJORS)) return;
  /** @type {{ readConfigs: typeof import("jest-config").readConfigs }} */
  const configuration = fromJest("jest-config");
  const { readConfigs } = configuration;
  configuration.readConfigs = async (...parameters) => {
    configuration.readConfigs = readConfigs;
    const read = await readConfigs(...parameters);
    const { globalConfig } = read;
    if (globalConfig.watch || globalConfig.watchAll) {
      pass.decline("watch mode is left alone");
      return read;
    }
    await pass.begin(core.getVersion());
    const silent = { ...globalConfig, reporters: [], collectCoverage: false, notify: false };
    const sample = await core.createTestScheduler(silent, {
      firstRun: true,
      previousSuccess: true,
    });
    takeOver(pass, Object.getPrototypeOf(sample), fromJest);
    if (!pass.session.is_aside) return read;
    const unreported = { json: false, outputFile: undefined, testResultsProcessor: undefined };
    return { ...read, globalConfig: Object.freeze({ ...globalConfig, ...unreported }) };
  };
}

/**
 * @param {Pass} pass
 * @param {Scheduler} prototype
 * @param {NodeJS.Require} fromJest
 */
function takeOver(pass, prototype, fromJest) {
  if (pass.session.is_aside) prototype._setupReporters = () => {};
  const { scheduleTests } = prototype;
  prototype.scheduleTests = async function (tests, watcher) {
    prototype.scheduleTests = scheduleTests;
    const { bail, detectOpenHandles, maxWorkers, testNamePattern } = this._globalConfig;
    const plan = await pass.plan(tests.map(describe), {
      workers: detectOpenHandles ? 1 : Math.max(maxWorkers, 1),
      bails: bail === 1,
      runsParts: Boolean(testNamePattern),
    });
    pass.loaded(Object.keys(require.cache));
    for (const file of timingFiles(tests, fromJest)) pass.link.tell({ state_file: file });

    /** @type {worker.JestOrders} */
    const orders = {
      root: pass.session.root,
      spool: pass.session.scratch,
      runtime: Module.createRequire(fromJest.resolve("jest-runner")).resolve("jest-runtime"),
      tests: tests.map((test) => worker.key(test.context.config, test.path)),
      record: plan.record,
    };
    const equip = (/** @type {boolean} */ isInBand) =>
      isInBand ? worker.equip(orders) : equipWorkers(orders);
    this.addReporter(new Reporter(pass, plan, tests, watcher, equip));
    const chosen = plan.order.map((test) => tests[test]);
    const results = await scheduleTests.call(this, chosen, watcher);
    // No coverage threshold can be met by no tests.
    results.success ||= chosen.length === 0 && tests.length > 0;
    return results;
  };
}

/** @param {Test} test */
function describe(test) {
  return {
    path: test.path,
    project: test.context.config.displayName?.name ?? "",
    isIsolated: true,
  };
}

/**
 * Where Jest keeps the times and failures that its own order goes by.
 * @param {Test[]} tests
 * @param {NodeJS.Require} fromJest
 */
function timingFiles(tests, fromJest) {
  const fromConfiguration = Module.createRequire(fromJest.resolve("jest-config"));
  const sequencer = new (fromConfiguration("@jest/test-sequencer").default)();
  const contexts = [...new Set(tests.map((test) => test.context))];
  return contexts.map((context) => sequencer._getCachePath(context));
}

/**
 * Jest starts its workers with this process's own options.
 * @param {worker.JestOrders} orders
 */
function equipWorkers(orders) {
  const preload = path.join(orders.spool, "worker.cjs");
  const [module, given] = [require.resolve("./worker.cjs"), orders].map((it) => JSON.stringify(it));
  fs.writeFileSync(preload, `require(${module}).enter(__filename, ${given});\n`);
  process.execArgv.push(`--require=${preload}`);
}
