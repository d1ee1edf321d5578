// Wherever Jest runs test files. It makes one Runtime for each, before any set-up file is loaded.
"use strict";

const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { collectGarbage, stopCounting } = require("../recording/counters.cjs");
const { Recorder } = require("../recording/recorder.cjs");
const { Probes } = require("./probes.cjs");

/** @import { JestEnvironment } from "@jest/environment" */
/** @import { Circus, Config } from "@jest/types" */
/** @import Runtime from "jest-runtime" */
/** @import { Orders } from "../recording/recorder.cjs" */

/** @typedef {Orders & { runtime: string, tests: string[], record: number[] }} JestOrders */

/**
 * @param {Config.ProjectConfig} project
 * @param {string} file
 */
const key = (project, file) => `${project.id} ${file}`;

/**
 * @param {string} spool
 * @param {number} test
 */
const failureMark = (spool, test) => path.join(spool, `failed-${test}`);

/**
 * @param {string} preload The file that brought the plugin into this worker.
 * @param {JestOrders} orders
 */
function enter(preload, orders) {
  process.execArgv = process.execArgv.filter((option) => !option.endsWith(preload));
  equip(orders);
}

/** @param {JestOrders} orders */
function equip(orders) {
  /** @type {{ default: typeof Runtime }} */
  const runtime = require(orders.runtime);
  const wanted = new Set(orders.record);
  /** @type {Recorder | undefined} */
  let recorder;

  runtime.default = class extends runtime.default {
    #test;

    /** @param {ConstructorParameters<typeof Runtime>} parameters */
    constructor(...parameters) {
      super(...parameters);
      const [project, environment, , transformer, , coverage, file] = parameters;
      this.#test = orders.tests.indexOf(key(project, file));
      markFinalFailure(environment, failureMark(orders.spool, this.#test));
      // A file whose set-up throws is never torn down.
      recorder?.stop();
      recorder = undefined;
      if (!wanted.has(this.#test)) {
        stopCounting();
        return;
      }
      const sharesCounters = coverage.collectCoverage && coverage.coverageProvider === "v8";
      // Coverage that V8 measures for the project goes by offsets, which probes would move.
      const context = !sharesCounters && !process.env.NODE_V8_COVERAGE && stockContext(environment);
      let probes;
      if (context) {
        stopCounting();
        probes = new Probes(context, file, () => loadParser(orders.runtime));
      } else {
        collectGarbage();
      }
      recorder = new Recorder(orders, sharesCounters, probes);
      const { transformJson } = transformer;
      transformer.transformJson = (file, ...rest) => {
        recorder?.reads.add(file);
        return transformJson.call(transformer, file, ...rest);
      };
    }

    /** @override */
    teardown() {
      const mapOf = (/** @type {string} */ file) => {
        const map = this.getSourceMaps().get(file);
        // Jest names one even for a file that has none.
        return map && existsSync(map) ? readFileSync(map, "utf8") : undefined;
      };
      recorder?.save(this.#test, mapOf, Object.keys(require.cache));
      recorder?.stop();
      recorder = undefined;
      super.teardown();
    }
  };
}

/**
 * Reporters hear of each failed attempt, and cannot tell whether a retry will follow.
 * @param {JestEnvironment} environment
 * @param {string} mark
 */
function markFinalFailure(environment, mark) {
  const theirs = environment.handleTestEvent?.bind(environment);
  /**
   * @param {Circus.Event} event
   * @param {Circus.State} state
   */
  environment.handleTestEvent = (event, state) => {
    const check = () => {
      if (event.name !== "test_done" || event.test.errors.length === 0) return;
      let isRetried = Boolean(Reflect.get(environment.global, Symbol.for("RETRY_TIMES")));
      /** @type {Circus.DescribeBlock | undefined} */
      let block = event.test.parent;
      for (; block; block = block.parent) isRetried ||= state.describeRetryOptions?.has(block);
      if (!isRetried) writeFileSync(mark, "");
    };
    // The project's own handler may still take the errors away.
    const handled = theirs?.(/** @type {Circus.AsyncEvent} */ (event), state);
    return handled ? Promise.resolve(handled).then(check) : check();
  };
}

/**
 * Other environments may share a context, or load the project's code outside it, where only V8 sees.
 * @param {JestEnvironment} environment
 */
function stockContext(environment) {
  const kind = environment.constructor;
  const isStock =
    kind.name === "JSDOMEnvironment" ||
    (kind.name === "NodeEnvironment" && Object.getPrototypeOf(kind) === Function.prototype);
  return isStock && environment.getVmContext();
}

/**
 * Babel's, which Jest has for inline snapshots. A package manager may show a package only to those
 * that depend on it.
 * @param {string} runtime
 */
function loadParser(runtime) {
  const chain = ["jest-snapshot", "@babel/core", "@babel/parser"];
  return require(chain.reduce((from, name) => createRequire(from).resolve(name), runtime));
}

module.exports = { enter, equip, failureMark, key };
