// The code that V8 ran, and how its offsets lead back to the lines of a file.
"use strict";

const { readFileSync } = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");
const { toPath } = require("./project.cjs");

/** @import { Spies } from "./spies.cjs" */

/**
 * @typedef {object} Script
 * @property {string} code
 * @property {number} wrapper The length of what the runner put before the module's first line.
 */

const INLINE_MAP = /^\/\/# sourceMappingURL=data:application\/json[^,]*base64,(\S*)/;

/**
 * Both runners compile modules through `vm`, whatever transformed them.
 * @param {Spies} spies
 * @param {(name: string, script: Script) => string} onScript Gives the code to compile.
 */
exports.watchScripts = (spies, onScript) => {
  const compilers = ["runInThisContext", "runInContext", "compileFunction", "Script"];
  spies.watch(vm, [...compilers, "SourceTextModule"], (parameters) => {
    const [code, options] = [parameters[0], parameters.at(-1)];
    const name = options?.filename ?? options?.identifier;
    if (typeof code !== "string" || typeof name !== "string") return;
    // Vitest gives the length with a minus sign, and Jest without.
    const wrapper = Math.abs(options.columnOffset ?? 0);
    parameters[0] = onScript(toPath(name), { code, wrapper });
  });
};

/** @param {string} text */
function lineStarts(text) {
  const starts = [0];
  for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1))
    starts.push(end + 1);
  return starts;
}

/**
 * For a file that runs as it is written: the offset and number of each line that has code.
 * @param {string} text
 * @param {number} start Where it is in the script.
 */
function points(text, start) {
  const starts = lineStarts(text);
  return text.split("\n").flatMap((line, index) => {
    if (/^\s*(\/\/|\/\*(?!.*\*\/\s*\S)|\*(\s|\/|$)|$)/.test(line)) return [];
    // A function can start anywhere in its first line.
    const words = [...line.matchAll(/\S+/g)];
    return words.map((word) => [start + starts[index] + word.index, index + 1]);
  });
}

/**
 * @param {string} code
 * @param {string | undefined} map
 * @returns {{ sources?: string[], sourcesContent?: string[], mappings?: string }}
 */
function sourceMap(code, map) {
  if (map) return JSON.parse(map);
  const inline = INLINE_MAP.exec(code.slice(code.lastIndexOf("//# sourceMappingURL=data:")));
  return inline ? JSON.parse(Buffer.from(inline[1], "base64").toString()) : {};
}

/**
 * What firstfail needs to find a script's lines in `file`. Where they cannot be found, the script
 * depends on all of the file, and on those that it was built from.
 * @param {string} file
 * @param {Script} script
 * @param {string | undefined} map Its source map, if that is not inside it.
 */
exports.layOut = (file, { code, wrapper }, map) => {
  const text = readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  const { sources = [], sourcesContent, mappings } = sourceMap(code, map);
  const origins = sources.map((source) => path.resolve(path.dirname(file), toPath(source ?? "")));
  const start = file.endsWith(".json") ? -1 : code.indexOf(text, wrapper);
  if (start >= 0) return { path: file, origins, start, points: points(text, start) };
  const isOwnMap =
    origins.length === 1 &&
    path.basename(origins[0]) === path.basename(file) &&
    (sourcesContent?.[0]?.replace(/^\uFEFF/, "") ?? text) === text;
  if (!isOwnMap) return { path: file, origins };
  return { path: file, start: wrapper, line_starts: lineStarts(code).with(0, wrapper), mappings };
};
