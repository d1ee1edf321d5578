// The steps of the scenarios' tests.
"use strict";

const { execFileSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { Worker } = require("node:worker_threads");

const REPORT = path.join(__dirname, "report.js");

exports.sleep = sleep;

exports.log = async (name) => {
  fs.appendFileSync(process.env.TEST_LOG, `${name} ${process.pid}\n`);
  // Keeps the tests' costs alike on a busy machine.
  await sleep(20);
};

exports.inThread = async (...argv) => {
  const worker = new Worker(REPORT, { argv, stdout: true });
  const [[output]] = await Promise.all([once(worker.stdout, "data"), once(worker, "exit")]);
  return Number(output);
};

exports.inChild = (...argv) => Number(execFileSync(process.execPath, [REPORT, ...argv]));

// Node's own modules outlast a test file's sandbox.
exports.shared = path;

exports.failOnce = () => {
  const mark = `${process.env.TEST_LOG}.once`;
  if (fs.existsSync(mark)) return;
  fs.writeFileSync(mark, "");
  throw new Error("this once");
};

exports.edit = (module, old, replacement) => {
  const file = path.join(__dirname, `${module}.js`);
  const text = process.env.TEST_EDITS && fs.readFileSync(file, "utf8");
  if (text) fs.writeFileSync(file, text.replace(old, replacement));
};
