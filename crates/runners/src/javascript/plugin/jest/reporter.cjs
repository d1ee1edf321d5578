// Tells firstfail of each file's verdict, and stops Jest when firstfail says to.
"use strict";

const fs = require("node:fs");
const { setImmediate } = require("node:timers/promises");
const { failureMark } = require("./worker.cjs");

/** @import { Test, TestCaseResult, TestResult } from "@jest/test-result" */
/** @import { TestWatcher } from "jest-watcher" */
/** @import { Pass, Plan, Status } from "../pass.cjs" */

class Reporter {
  /** @type {Map<Test, number>} When each file that is running started. */
  #running = new Map();
  /** @type {Map<Test, number>} */
  #positions;
  #isInBand = false;
  #hasShownFailure = false;
  #finished = 0;
  #pass;
  #plan;
  #watcher;
  #equip;

  /**
   * @param {Pass} pass
   * @param {Plan} plan
   * @param {Test[]} tests As they were listed.
   * @param {TestWatcher} watcher
   * @param {(isInBand: boolean) => void} equip Prepares wherever the tests are about to run.
   */
  constructor(pass, plan, tests, watcher, equip) {
    this.#pass = pass;
    this.#plan = plan;
    this.#positions = new Map(tests.map((test, position) => [test, position]));
    this.#watcher = watcher;
    this.#equip = equip;
  }

  /**
   * @param {unknown} _results
   * @param {{ showStatus: boolean }} options Jest shows a status just when it uses workers.
   */
  onRunStart(_results, { showStatus }) {
    this.#isInBand = !showStatus;
    this.#equip(this.#isInBand);
  }

  /**
   * Jest waits for this, so it can hold a file back.
   * @param {Test} test
   */
  async onTestFileStart(test) {
    const { link } = this.#pass;
    if (this.#plan.may_stop) {
      // A worker is given its next file just before its last is reported.
      await setImmediate();
      await link.settle();
    }
    if (link.isStopped) {
      this.#stopIfDone();
      // Jest takes no notice of an error once it is interrupted.
      if (!this.#watcher.isInterrupted()) await this.#watcher.once("change");
      throw new Error("firstfail left this file out");
    }
    this.#running.set(test, performance.now());
    // Only then does a file that ends its process end ours.
    if (this.#isInBand) link.tell({ started: this.#positions.get(test) });
  }

  /**
   * @param {Test} test It has the right path, but with several projects not the right context.
   * @param {TestCaseResult} result
   */
  async onTestCaseResult({ path }, result) {
    if (result.status !== "failed") return;
    for (const test of [...this.#running.keys()].filter((test) => test.path === path)) {
      const position = this.#positions.get(test) ?? -1;
      const isFinal = fs.existsSync(failureMark(this.#pass.session.scratch, position));
      if (isFinal) await this.#pass.failed(position);
    }
  }

  /**
   * @param {Test} test
   * @param {TestResult} result
   */
  async onTestFileResult(test, result) {
    const position = this.#positions.get(test);
    if (position === undefined) return;
    const seconds = (performance.now() - (this.#running.get(test) ?? performance.now())) / 1000;
    const verdict = status(result);
    await this.#pass.finished(position, verdict, seconds);
    this.#running.delete(test);
    this.#finished += 1;
    this.#hasShownFailure ||= verdict === "fail";
    if (this.#pass.link.isStopped) this.#stopIfDone();
  }

  /** Files that are running may finish, unless all that was wanted is a failure. */
  #stopIfDone() {
    const wantsFailure = this.#plan.stops_at_failure || this.#pass.session.is_aside;
    const isDone = this.#running.size === 0 || (wantsFailure && this.#hasShownFailure);
    if (!isDone || this.#finished === this.#plan.order.length) return;
    if (this.#running.size > 0) excuseBusyWorkers();
    void this.#watcher.setState({ interrupted: true });
  }
}

/**
 * @param {TestResult} result
 * @returns {Status}
 */
function status({ numFailingTests, testExecError, testResults }) {
  if (numFailingTests > 0 || testExecError) return "fail";
  const passed = testResults.filter((result) => result.status === "passed");
  if (passed.length === 0) return "skip";
  return passed.some((result) => (result.invocations ?? 1) > 1) ? "flaky" : "pass";
}

/** Jest would blame the tests for workers that we cut short. */
function excuseBusyWorkers() {
  const { error } = console;
  console.error = (...parts) => {
    if (!String(parts[0]).includes("failed to exit gracefully")) error(...parts);
  };
}

exports.Reporter = Reporter;
