// NODE_OPTIONS loads this into each Node process of the command: launchers, other steps of a
// script, and the runner.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { isMainThread } = require("node:worker_threads");
const { dropPreload } = require("./options.cjs");

/**
 * What firstfail tells the plugin before the runner starts.
 * @typedef {object} Session
 * @property {"jest" | "vitest"} runner
 * @property {string} socket
 * @property {string} root The project's root, where ids and paths start.
 * @property {string} scratch A private folder that lasts for this pass.
 * @property {boolean} is_aside Its output and reports are not wanted.
 */

const OLDEST_NODE = 20;

/**
 * A script such as `NODE_OPTIONS=… jest` would lose the plugin, so a stand-in for `node` goes first
 * on the launcher's PATH and puts it back.
 * @param {string} folder
 */
function standInForNode(folder) {
  const program = path.join(folder, "node");
  if (!fs.existsSync(program)) {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(program, fs.readFileSync(path.join(__dirname, "node.sh")), { mode: 0o755 });
  }
  process.env.PATH = folder + path.delimiter + process.env.PATH;
}

/**
 * Notes how the runner was started, so that a later pass can skip the launcher and the script's
 * other steps. It throws if another process has done so: only the first is ours to conduct.
 * @param {Session} session
 */
function claim(session) {
  const call = {
    program: process.execPath,
    arguments: [...process.execArgv, ...process.argv.slice(1)],
    folder: process.cwd(),
    variables: process.env,
  };
  fs.writeFileSync(path.join(session.scratch, "call.json"), JSON.stringify(call), { flag: "wx" });
}

/** @param {Session} session */
function enter(session) {
  const standIn = path.join(session.scratch, "bin");
  const { PATH } = process.env;
  if (PATH) process.env.PATH = PATH.split(standIn + path.delimiter).join("");
  const isRunner = path.parse(process.argv[1] ?? "").name === session.runner;
  try {
    if (!isRunner) return standInForNode(standIn);
    dropPreload(__filename);
    delete process.env.FIRSTFAIL_SESSION;
    delete process.env.FIRSTFAIL_PRELOAD;
    claim(session);
  } catch {
    // The runner goes on alone, and firstfail says that it did.
    return;
  }
  const { Pass } = require("./pass.cjs");
  const pass = new Pass(session);
  if (parseInt(process.versions.node) < OLDEST_NODE)
    pass.decline(`it runs on a Node before ${OLDEST_NODE}`);
  else require(`./${session.runner}/main.cjs`).attach(pass);
}

if (isMainThread && process.env.FIRSTFAIL_SESSION) enter(JSON.parse(process.env.FIRSTFAIL_SESSION));
