// A reporter for either runner, with one line of standard output for each file.
"use strict";

const path = require("node:path");

function print(file, isFailed, isSkipped, messages) {
  const verdict = isFailed ? "fail" : isSkipped ? "skip" : "pass";
  process.stdout.write(
    [`verdict ${path.basename(file, ".test.js")} ${verdict}`, ...messages, ""].join("\n"),
  );
}

module.exports = class {
  onTestResult({ path }, { failureMessage, skipped }) {
    print(path, failureMessage, skipped, failureMessage ? [failureMessage] : []);
  }

  onTestModuleEnd(file) {
    const tests = [...file.children.allTests()];
    const errors = [...file.errors(), ...tests.flatMap((test) => test.result().errors ?? [])];
    const isSkipped = tests.every((test) => test.result().state === "skipped");
    print(
      file.moduleId,
      !file.ok(),
      isSkipped,
      errors.flatMap((error) => [error.message, error.__vitest_rollup_error__?.frame]),
    );
  }
};
