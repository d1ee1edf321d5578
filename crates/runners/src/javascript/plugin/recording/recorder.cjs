// Writes down what ran, in V8's terms. firstfail turns that into lines once the tests are over.
"use strict";

const { createHash } = require("node:crypto");
// Taken now, since a test may leave its mocks of these in place.
const { existsSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const path = require("node:path");
const { threadId } = require("node:worker_threads");
const { watchChildren } = require("./children.cjs");
const { Counters } = require("./counters.cjs");
const { isInProject, isInstalled, toPath } = require("./project.cjs");
const { watchReads } = require("./reads.cjs");
const { layOut, watchScripts } = require("./scripts.cjs");
const { PLUGIN, Spies } = require("./spies.cjs");

/** @import { Profiler } from "node:inspector" */
/** @import { Script } from "./scripts.cjs" */

/**
 * @typedef {object} Orders
 * @property {string} root The project's.
 * @property {string} spool The folder for records.
 */

/** @typedef {(file: string) => string | undefined} MapOf A source map that the runner keeps apart. */

/**
 * It lasts as long as the modules that it watches. Where several test files share them, what one
 * has read or left running counts for the later ones too.
 */
class Recorder {
  /** @type {Set<string>} */
  reads = new Set();
  /** @type {Set<string>} Modules that are new since the last record. */
  #loaded = new Set();
  /** @type {Map<string, Script & { layout?: string }>} */
  #scripts = new Map();
  /** @type {string[]} */
  #children = [];
  #isOpaque = false;
  #spies = new Spies();
  #counters;
  #orders;

  /**
   * @param {Orders} orders
   * @param {boolean} sharesCounters The project measures its own coverage with V8.
   * @param {Pick<Counters, "equip" | "take">} [probes] In place of V8's counters.
   */
  constructor(orders, sharesCounters, probes) {
    this.#orders = orders;
    this.#counters =
      probes ?? new Counters(this.#spies, sharesCounters, () => this.#readUncounted([]));
    watchScripts(this.#spies, (name, script) => {
      this.#addScript(name, script);
      return this.#scripts.has(name) ? this.#counters.equip(name, script) : script.code;
    });
    watchReads(this.#spies, orders.root, { reads: this.reads, loaded: this.#loaded });
    watchChildren(this.#spies, orders, this.#children);
    this.#spies.publish();
  }

  /**
   * Writes what ran since the last call. Without a record the test is only recorded again later,
   * so no trouble here is the test's.
   * @param {string | number | undefined} name None if the record is not wanted.
   * @param {MapOf} [mapOf]
   * @param {string[]} [tools] The modules that the runner itself has loaded.
   */
  save(name, mapOf, tools = []) {
    try {
      const isOwn = (/** @type {string} */ file) => isInProject(this.#orders.root, file);
      const taken = this.#counters.take().map((counts) => ({ ...counts, url: toPath(counts.url) }));
      const counted = taken.filter(({ url }) => isOwn(url) && !tools.includes(url));
      this.#readUncounted(counted.map(({ url }) => url));
      const scripts = counted.flatMap((counts) => this.#describe(counts, mapOf));
      const children = this.#children.splice(0);
      const hasEnded = (/** @type {string} */ child) =>
        existsSync(path.join(this.#orders.spool, `record-${child}`));
      this.#children.push(...children.filter((child) => !hasEnded(child)));
      if (name === undefined) return;
      this.#write(`record-${name}`, {
        scripts,
        reads: [...this.reads].filter(isOwn),
        tools: tools.filter(isOwn),
        children,
        opaque: this.#isOpaque,
      });
    } catch {
      this.#isOpaque = true;
    }
  }

  stop() {
    this.#spies.remove();
  }

  /**
   * @param {string} name
   * @param {Script} script
   */
  #addScript(name, script) {
    if (isInProject(this.#orders.root, name)) {
      const earlier = this.#scripts.get(name);
      // V8's counts do not tell two texts of one name apart.
      if (earlier && earlier.code !== script.code) this.#read(name);
      this.#scripts.set(name, script);
      this.#loaded.add(name);
    } else if (!isInstalled(name) && !name.startsWith(PLUGIN) && existsSync(name)) {
      // Source outside the project can change unseen.
      this.#isOpaque = true;
    }
  }

  /** @param {string} name A script's, which may end in a query. */
  #read(name) {
    this.reads.add(existsSync(name) ? name : name.replace(/\?.*/, ""));
  }

  /** @param {string[]} counted */
  #readUncounted(counted) {
    counted.forEach((name) => this.#loaded.delete(name));
    this.#loaded.forEach((name) => this.#read(name));
    this.#loaded.clear();
  }

  /**
   * @param {Profiler.ScriptCoverage} counts
   * @param {MapOf | undefined} mapOf
   */
  #describe({ url: file, functions }, mapOf) {
    const script = existsSync(file) && (this.#scripts.get(file) ?? loadedByNode(file, functions));
    if (!script) {
      this.#read(file);
      return [];
    }
    script.layout ??= `layout-${createHash("sha1").update(file).update(script.code).digest("hex")}`;
    if (!existsSync(path.join(this.#orders.spool, script.layout))) {
      this.#write(script.layout, { ...layOut(file, script, mapOf?.(file)), functions });
    }
    return [{ layout: script.layout, functions }];
  }

  /**
   * Other workers may be writing the same file, or be killed in the middle.
   * @param {string} name
   * @param {object} value
   */
  #write(name, value) {
    const draft = path.join(this.#orders.spool, `draft-${process.pid}-${threadId}`);
    writeFileSync(draft, JSON.stringify(value));
    renameSync(draft, path.join(this.#orders.spool, name));
  }
}

/**
 * A module that Node loaded itself is the file's text, unless a loader has changed it.
 * @param {string} file
 * @param {Profiler.FunctionCoverage[]} functions
 * @returns {Script & { layout?: string } | undefined}
 */
function loadedByNode(file, functions) {
  const code = readFileSync(file, "utf8");
  const { startOffset, endOffset } = functions[0].ranges[0];
  return startOffset === 0 && endOffset === code.length ? { code, wrapper: 0 } : undefined;
}

exports.Recorder = Recorder;
