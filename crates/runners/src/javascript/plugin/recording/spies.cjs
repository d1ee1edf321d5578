// Watching calls to Node's own functions.
"use strict";

const { syncBuiltinESMExports } = require("node:module");
const path = require("node:path");

const PLUGIN = path.dirname(__dirname);
/** Deep enough to reach from a compiler back to the runner that called it. */
const DEEPEST_STACK = 200;

/**
 * Sees a call's arguments, and may change them. What it returns is then shown the call's result.
 * @typedef {(parameters: any[]) => ((result: any) => void) | void} Spy
 */

class Spies {
  /** @type {(() => void)[]} */
  #removals = [];

  /**
   * @param {any} owner
   * @param {string[]} names Functions or classes; those that this Node lacks are passed over.
   * @param {Spy} spy
   */
  watch(owner, names, spy) {
    let isOn = true;
    /**
     * @param {any[]} parameters
     * @param {() => any} call
     */
    const around = (parameters, call) => {
      const after = isOn ? spy(parameters) : undefined;
      try {
        const result = call();
        after?.(result);
        return result;
      } catch (error) {
        throw withoutOurFrames(error);
      }
    };
    for (const name of names.filter((name) => owner[name])) {
      const original = owner[name];
      const proxy = new Proxy(original, {
        apply: (target, self, given) => around(given, () => Reflect.apply(target, self, given)),
        construct: (target, given, kind) =>
          around(given, () => Reflect.construct(target, given, kind)),
      });
      owner[name] = proxy;
      this.#removals.push(() => {
        // Others may have copied the proxy, or wrapped it in turn.
        isOn = false;
        if (owner[name] === proxy) owner[name] = original;
      });
    }
  }

  /** Makes the spies apply to `import { name }` as well. */
  publish() {
    syncBuiltinESMExports();
  }

  remove() {
    this.#removals.splice(0).forEach((remove) => remove());
    this.publish();
  }
}

/** @param {any} error */
function withoutOurFrames(error) {
  if (typeof error?.stack === "string") {
    const lines = /** @type {string} */ (error.stack).split("\n");
    Reflect.set(error, "stack", lines.filter((line) => !line.includes(PLUGIN)).join("\n"));
  }
  return error;
}

/**
 * The files of the functions that led to a spy, innermost first. It is null while Jest compiles a
 * module, since what a compiler reads or starts is no doing of the test that came first.
 */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, {
    prepareStackTrace: (/** @type {Error} */ _, /** @type {NodeJS.CallSite[]} */ sites) =>
      sites.map((site) => site.getFileName() ?? ""),
    stackTraceLimit: DEEPEST_STACK,
  });
  const files = /** @type {string[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  if (files.some((file) => /@jest[\\/]transform[\\/]/.test(file))) return null;
  return files.slice(files.lastIndexOf(__filename) + 1).filter(Boolean);
}

exports.PLUGIN = PLUGIN;
exports.Spies = Spies;
exports.callers = callers;
