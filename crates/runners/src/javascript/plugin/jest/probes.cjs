// Coverage from probes in the project's modules. V8's own counts would slow down all of Jest and its
// compilers, which run in the same thread.
"use strict";

const vm = require("node:vm");
const { callers } = require("../recording/spies.cjs");
const { findBlocks } = require("./blocks.cjs");

/** @import { Profiler } from "node:inspector" */
/** @import { Script } from "../recording/scripts.cjs" */
/** @import { Block } from "./blocks.cjs" */

/** @typedef {{ original: string, code: string, blocks: Block[] }} Probed */

const MARKS = "__firstfailMarks";
const PROBE = /;__firstfail\(\d+\);|__firstfail\(\d+\)\?0:/g;

/** @type {Map<string, Probed>} By file. Equal code also lets V8 use what it has compiled before. */
const probedFiles = new Map();

/**
 * @param {string} file
 * @param {Script} script
 * @param {Block[]} blocks
 */
function withProbes(file, { code, wrapper }, blocks) {
  const pieces = blocks.map(({ place, isExpression }, number) => {
    const probe = isExpression ? `__firstfail(${number})?0:` : `;__firstfail(${number});`;
    return code.slice(blocks[number - 1]?.place ?? 0, place) + probe;
  });
  // Declarations are hoisted, so these can go where they move nothing: at the module's end.
  const end = wrapper > 0 ? code.lastIndexOf("\n}") : code.length;
  const marks = `(__firstfailOwn ??= ${MARKS}(${JSON.stringify(file)}))`;
  const declarations = `\n;var __firstfailOwn; function __firstfail(number) { ${marks}[number] = 1 }`;
  pieces.push(code.slice(blocks.at(-1)?.place ?? 0, end), declarations, code.slice(end));
  return pieces.join("");
}

/** Those of one test file. */
class Probes {
  /** @type {Map<string, { length: number, blocks: Block[], marks: Uint8Array }>} */
  #modules = new Map();
  #testFile;
  #parser;

  /**
   * @param {vm.Context} context The one that its modules run in.
   * @param {string} testFile
   * @param {() => typeof import("@babel/parser")} parser
   */
  constructor(context, testFile, parser) {
    this.#testFile = testFile;
    this.#parser = parser;
    const marksOf = (/** @type {string} */ file) => this.#modules.get(file)?.marks;
    Object.defineProperty(context, MARKS, { value: marksOf });
    // A function's text may be sent to a browser or a worker, which has no marks.
    const prototype = vm.runInContext("Function.prototype", context);
    prototype.toString = new Proxy(prototype.toString, {
      apply: (original, self) => Reflect.apply(original, self, []).replace(PROBE, ""),
    });
  }

  /**
   * Returns the code to run. What gets no probes is not counted, and so matters as a whole.
   * @param {string} file
   * @param {Script} script
   */
  equip(file, script) {
    if (!/[\\/]jest-runtime[\\/]/.test(callers()?.[0] ?? "")) return script.code;
    const probed = this.#probe(file, script);
    if (!probed) return script.code;
    const { blocks, code } = probed;
    const marks = this.#modules.get(file)?.marks ?? new Uint8Array(blocks.length);
    this.#modules.set(file, { length: script.code.length, blocks, marks });
    return code;
  }

  /** @returns {Profiler.ScriptCoverage[]} */
  take() {
    /** @type {(name: string, start: number, end: number, count: number) => Profiler.FunctionCoverage} */
    const counts = (functionName, startOffset, endOffset, count) => ({
      functionName,
      ranges: [{ startOffset, endOffset, count }],
      isBlockCoverage: false,
    });
    return [...this.#modules].map(([url, { length, blocks, marks }]) => {
      // A name in angle brackets is no function's.
      const inner = blocks.map((it, n) => counts(it.name ?? "<block>", it.start, it.end, marks[n]));
      return { scriptId: "", url, functions: [counts("", 0, length, 1), ...inner] };
    });
  }

  /**
   * @param {string} file
   * @param {Script} script
   * @returns {Probed | undefined}
   */
  #probe(file, script) {
    const original = script.code;
    // Any edit to it reaches its tests anyway, and inline snapshots are found by their columns.
    if (file === this.#testFile) return { original, code: original, blocks: [] };
    if (probedFiles.get(file)?.original !== original) {
      try {
        const blocks = findBlocks(this.#parser().parse, script);
        probedFiles.set(file, { original, code: withProbes(file, script, blocks), blocks });
      } catch {
        // If it is a syntax error, V8 says so.
        return undefined;
      }
    }
    return probedFiles.get(file);
  }
}

exports.Probes = Probes;
