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
/** It is short, since it can move the rest of its line. */
const PROBE = /;__ff\((\d+)\);|__ff\((\d+)\)\?0:/g;

/** @type {Map<string, Probed>} By file. Equal code also lets V8 use what it has compiled before. */
const probedFiles = new Map();

/**
 * @param {string} file
 * @param {Script} script
 * @param {Block[]} blocks
 */
function withProbes(file, { code, wrapper }, blocks) {
  const pieces = blocks.map(({ place, isExpression }, number) => {
    const probe = isExpression ? `__ff(${number})?0:` : `;__ff(${number});`;
    return code.slice(blocks[number - 1]?.place ?? 0, place) + probe;
  });
  // Declarations are hoisted, so these can go where they move nothing: at the module's end.
  const end = wrapper > 0 ? code.lastIndexOf("\n}") : code.length;
  const marks = `(__firstfailOwn ??= ${MARKS}(${JSON.stringify(file)}))`;
  const declarations = `\n;var __firstfailOwn; function __ff(number) { ${marks}[number] = 1 }`;
  pieces.push(code.slice(blocks.at(-1)?.place ?? 0, end), declarations, code.slice(end));
  return pieces.join("");
}

/** Those of one test file. */
class Probes {
  /** @type {Map<string, Probed & { marks: Uint8Array }>} */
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
    const prototype = vm.runInContext("Function.prototype", context);
    prototype.toString = new Proxy(prototype.toString, {
      apply: (original, self) => this.#withoutProbes(Reflect.apply(original, self, [])),
    });
  }

  /**
   * Returns the code to run. What Jest does not compile itself is not counted, and so matters whole.
   * @param {string} file
   * @param {Script} script
   */
  equip(file, script) {
    if (!/[\\/]jest-runtime[\\/]/.test(callers()?.[0] ?? "")) return script.code;
    const probed = this.#probe(file, script);
    // If it comes again as other code, the recorder counts it as a whole.
    const marks = this.#modules.get(file)?.marks ?? new Uint8Array(probed.blocks.length);
    this.#modules.set(file, { ...probed, marks });
    return probed.code;
  }

  /** @returns {Profiler.ScriptCoverage[]} */
  take() {
    /** @type {(name: string, start: number, end: number, count: number) => Profiler.FunctionCoverage} */
    const counts = (functionName, startOffset, endOffset, count) => ({
      functionName,
      ranges: [{ startOffset, endOffset, count }],
      isBlockCoverage: false,
    });
    return [...this.#modules].map(([url, { original, blocks, marks }]) => {
      // A name in angle brackets is no function's.
      const inner = blocks.map((it, n) => counts(it.name ?? "<block>", it.start, it.end, marks[n]));
      return { scriptId: "", url, functions: [counts("", 0, original.length, 1), ...inner] };
    });
  }

  /**
   * A function's text may be run in a browser or a worker, which has no marks. So all of it counts.
   * @param {string} text
   */
  #withoutProbes(text) {
    for (const { code, marks } of text.match(PROBE) ? this.#modules.values() : []) {
      const numbers = code.includes(text) ? text.matchAll(PROBE) : [];
      for (const [, inBlock, inArrow] of numbers) marks[Number(inBlock ?? inArrow)] = 1;
    }
    return text.replace(PROBE, "");
  }

  /**
   * @param {string} file
   * @param {Script} script
   * @returns {Probed}
   */
  #probe(file, script) {
    const original = script.code;
    // With no blocks, all of it counts as run.
    const whole = { original, code: original, blocks: [] };
    // An edit to the test file reaches it anyway, and inline snapshots are found by their columns.
    if (file === this.#testFile || original.includes("InlineSnapshot")) return whole;
    let probed = probedFiles.get(file);
    if (probed?.original !== original) {
      try {
        const blocks = findBlocks(this.#parser().parse, script);
        probed = { original, code: withProbes(file, script, blocks), blocks };
      } catch {
        // If it is a syntax error, V8 says so.
        probed = whole;
      }
      probedFiles.set(file, probed);
    }
    return probed;
  }
}

exports.Probes = Probes;
