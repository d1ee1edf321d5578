// The project's files that a test reads.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { isInProject, toPath } = require("./project.cjs");
const { PLUGIN, callers } = require("./spies.cjs");

/** @import { Spies } from "./spies.cjs" */

const PASSES_ON = /^node:(internal\/)?fs|[\\/]graceful-fs[\\/]|[\\/]\.pnp\.cjs$/;
const LOADS_MODULES = /^node:internal\/modules|[\\/]jest-runtime[\\/]/;
const QUOTES_SOURCE = /[\\/](jest-message-util|source-map-support|@jest[\\/]source-map)[\\/]/;

/** @param {unknown} flags */
const isForWriting = (flags) =>
  typeof flags === "number" ? (flags & fs.constants.O_WRONLY) !== 0 : /^[wa]/.test(`${flags}`);

/**
 * @param {Spies} spies
 * @param {string} root
 * @param {{ reads: Set<string>, loaded: Set<string> }} files `loaded` gets those read as modules.
 */
exports.watchReads = (spies, root, { reads, loaded }) => {
  /** @param {any[]} parameters */
  const read = ([given]) => {
    const name = given?.href ?? (Buffer.isBuffer(given) ? given.toString() : given);
    if (typeof name !== "string") return;
    const file = path.resolve(toPath(name));
    if (reads.has(file) || !isInProject(root, file)) return;
    const stack = callers();
    const caller = stack?.find((file) => !PASSES_ON.test(file)) ?? "";
    if (!stack || QUOTES_SOURCE.test(caller) || caller.startsWith(PLUGIN)) return;
    (LOADS_MODULES.test(caller) ? loaded : reads).add(file);
  };
  for (const owner of [fs, fs.promises]) {
    const readers = ["readFile", "readFileSync", "createReadStream", "copyFile", "copyFileSync"];
    spies.watch(owner, readers, read);
    spies.watch(owner, ["open", "openSync"], (given) => {
      if (!isForWriting(given[1])) read(given);
    });
  }
};
