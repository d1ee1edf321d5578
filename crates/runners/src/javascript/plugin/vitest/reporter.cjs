// Tells firstfail of each file's verdict, and stops Vitest when firstfail says to.
"use strict";

const { describe } = require("./listing.cjs");

/** @import { SerializedError, TestCase, TestModule, TestSpecification } from "vitest/node" */
/** @import { Vitest } from "./main.cjs" */
/** @import { Pass, Status } from "../pass.cjs" */

class Reporter {
  /** @type {Map<string, number>} By Vitest's id of each file. */
  #positions;
  /** @type {Set<string>} */
  #queued = new Set();
  /** @type {Set<number>} */
  #finished = new Set();
  /** @type {Set<string> | undefined} The modules that Vitest had before any of this run. */
  #earlierModules;
  /** @type {{ exitCode: typeof process.exitCode } | undefined} As it was when we stopped Vitest. */
  #stop;
  #isCancelled = false;
  #pass;
  #vitest;
  #files;
  #isSerial;

  /**
   * @param {Pass} pass
   * @param {Vitest} vitest
   * @param {TestSpecification[]} files As they were listed.
   * @param {boolean} isSerial
   */
  constructor(pass, vitest, files, isSerial) {
    this.#pass = pass;
    this.#vitest = vitest;
    this.#files = files;
    this.#positions = new Map(files.map((file, position) => [file.taskId, position]));
    this.#isSerial = isSerial;
    this.#earlierModules = new Set(modules(vitest));
  }

  /** @param {TestModule} file */
  onTestModuleQueued(file) {
    if (this.#earlierModules) this.#beginTests(this.#earlierModules);
    if (this.#isCancelled) return;
    this.#queued.add(file.id);
    // Only then is it known which file ended the whole process.
    const position = this.#positions.get(file.id);
    if (this.#isSerial && position !== undefined) this.#pass.link.tell({ started: position });
  }

  /** @param {TestCase} test */
  async onTestCaseResult(test) {
    const position = this.#positions.get(test.module.id);
    if (position === undefined || test.result().state !== "failed") return;
    await this.#pass.failed(position);
    this.#stopIfTold();
  }

  /**
   * The worker waits for this before it ends, so the next file cannot start ahead of a stop.
   * @param {TestModule} file
   */
  async onTestModuleEnd(file) {
    // A file that was cut short passes with its remaining tests skipped.
    if (this.#isCancelled && file.ok()) return;
    await this.#finish(file, status(file));
    this.#stopIfTold();
  }

  /**
   * @param {readonly TestModule[]} files
   * @param {readonly SerializedError[]} errors
   */
  async onTestRunEnd(files, errors) {
    const counted = this.#vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : errors;
    const blamed = new Set(counted.map((error) => error.VITEST_TEST_PATH));
    for (const file of files) {
      const isOpen = !this.#isCancelled && !this.#finished.has(this.#positions.get(file.id) ?? -1);
      const isUnderWay = ["queued", "pending"].includes(file.state());
      const tookWorkerDown = isOpen && isUnderWay && this.#queued.has(file.id);
      if (blamed.has(file.moduleId) || tookWorkerDown) await this.#finish(file, "fail");
      else if (isOpen && !isUnderWay) await this.#finish(file, status(file));
    }
    // Vitest fails any run that was cancelled.
    const isClean = counted.length === 0 && files.every((file) => file.ok());
    if (this.#stop && isClean) process.exitCode = this.#stop.exitCode;
  }

  /**
   * What has been loaded by now is global set-up and the like, which any test may depend on.
   * @param {Set<string>} earlier
   */
  #beginTests(earlier) {
    this.#earlierModules = undefined;
    const vitest = this.#vitest;
    const settings = [vitest, ...vitest.projects].flatMap(
      ({ vite }) => vite.config.configFileDependencies,
    );
    this.#pass.loaded([...settings, ...modules(vitest).filter((file) => !earlier.has(file))]);
    vitest.onCancel(() => void (this.#isCancelled = true));
  }

  /**
   * @param {TestModule} file
   * @param {Status} verdict
   */
  async #finish(file, verdict) {
    const position = this.#positions.get(file.id);
    if (position === undefined) return;
    this.#finished.add(position);
    const times = file.diagnostic();
    const worker = times.environmentSetupDuration + times.prepareDuration;
    const loading = worker + times.setupDuration + times.collectDuration;
    // The worker and the modules that files share are not billed to whichever came first.
    const own = times.duration + (describe(this.#files[position]).isIsolated ? loading : 0);
    await this.#pass.finished(position, verdict, own / 1000);
  }

  #stopIfTold() {
    if (!this.#pass.link.isStopped || this.#isCancelled) return;
    this.#isCancelled = true;
    this.#stop = { exitCode: process.exitCode };
    // It returns only when the run is over, which waits for this reporter.
    void this.#vitest.cancelCurrentRun("test-failure");
  }
}

/**
 * @param {TestModule} file
 * @returns {Status}
 */
function status(file) {
  if (!file.ok()) return "fail";
  const passed = [...file.children.allTests("passed")];
  if (passed.length === 0) return "skip";
  return passed.some((test) => test.diagnostic()?.flaky) ? "flaky" : "pass";
}

/**
 * The files that Vite has been asked for. Vite 5 has no environments.
 * @param {Vitest} vitest
 */
function modules(vitest) {
  const servers = [vitest, ...vitest.projects].map(({ vite }) => vite);
  const owners = servers.flatMap((server) => Object.values(server.environments ?? { server }));
  return owners.flatMap(({ moduleGraph }) => [...moduleGraph.fileToModulesMap.keys()]);
}

exports.Reporter = Reporter;
