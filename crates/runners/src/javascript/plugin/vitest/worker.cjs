// Wherever Vitest runs test files, if any of them is to be recorded.
"use strict";

const { stopCounting } = require("../recording/counters.cjs");
const { Recorder } = require("../recording/recorder.cjs");

/** @import { RunnerTestFile as File } from "vitest" */
/** @import { Orders } from "../recording/recorder.cjs" */

/**
 * @typedef {object} Own
 * @property {Record<string, number>} record The files to record, with their positions.
 * @property {boolean} isIsolated
 * @property {boolean} sharesCounters
 */

/** @typedef {Orders & Own} VitestOrders */

/** @typedef {{ onBeforeCollect?(files: string[]): unknown, onAfterRunFiles?(files: File[]): unknown }} Hooks */

/** @type {Recorder | undefined} */
let recorder;

/**
 * Before version 5, Vitest put each source map inside its module.
 * @param {string} file
 */
const mapOf = (file) =>
  Reflect.get(globalThis, "__vitest_worker__")?.evaluatedModules?.getModuleById(file)?.meta
    ?.sourceMap;

/**
 * @param {new (...parameters: any[]) => Hooks} Runner Vitest's own.
 * @param {VitestOrders} orders
 */
exports.recording = (Runner, orders) =>
  class extends Runner {
    /**
     * @override
     * @param {string[]} files Vitest gives its runner one at a time.
     */
    onBeforeCollect(files) {
      // Modules that are shared have to be watched from their first use, whichever file that is in.
      if (!recorder && (files[0] in orders.record || !orders.isIsolated)) {
        recorder = new Recorder(orders, orders.sharesCounters);
      }
      return super.onBeforeCollect?.(files);
    }

    /**
     * @override
     * @param {File[]} files
     */
    onAfterRunFiles(files) {
      recorder?.save(orders.record[files[0]?.filepath], mapOf);
      if (orders.isIsolated) {
        recorder?.stop();
        stopCounting();
        recorder = undefined;
      }
      return super.onAfterRunFiles?.(files);
    }
  };
