// The files that Vitest would run, in its own order, and how it would run them.
"use strict";

const os = require("node:os");

/** @import { TestSpecification } from "vitest/node" */
/** @import { Vitest } from "./main.cjs" */
/** @import { TestFile } from "../pass.cjs" */

/**
 * What Vitest 3 keeps apart for each pool.
 * @typedef {object} PoolOptions
 * @property {boolean} [isolate]
 * @property {boolean} [singleFork]
 * @property {boolean} [singleThread]
 * @property {number} [maxForks]
 * @property {number} [maxThreads]
 */

/**
 * @param {TestSpecification} file
 * @returns {PoolOptions}
 */
const poolOptions = ({ project, pool }) => Reflect.get(project.config, "poolOptions")?.[pool] ?? {};

/** @param {TestSpecification} file */
const hasOneWorker = (file) =>
  Boolean(poolOptions(file).singleFork || poolOptions(file).singleThread);

/** @param {TestSpecification} file */
const tier = (file) => String(file.project.config.sequence.groupOrder ?? 0);

/**
 * Whether Vitest has yet to apply its own `--shard`. From version 5 on, it does so earlier.
 * @param {Vitest} vitest
 */
const isSharded = (vitest) => Boolean(vitest.config.shard) && parseInt(vitest.version) < 5;

/**
 * @param {Vitest} vitest
 * @param {TestSpecification[]} files
 */
async function ownOrder(vitest, files) {
  const sequencer = new vitest.config.sequence.sequencer(/** @type {any} */ (vitest));
  // Vitest 3 shards and sorts each pool of each group by itself.
  const isPiecemeal = parseInt(vitest.version) === 3;
  const batch = (/** @type {TestSpecification} */ file) =>
    isPiecemeal ? tier(file) + file.pool : "";
  const ordered = [];
  for (const name of new Set(files.map(batch))) {
    const some = files.filter((file) => batch(file) === name);
    ordered.push(await sequencer.sort(isSharded(vitest) ? await sequencer.shard(some) : some));
  }
  return ordered.flat().sort((one, other) => Number(tier(one)) - Number(tier(other)));
}

/**
 * @param {TestSpecification} file
 * @returns {TestFile}
 */
function describe(file) {
  const { name, config } = file.project;
  const isolates = config.isolate !== false && poolOptions(file).isolate !== false;
  return {
    path: file.moduleId,
    project: [name, file.pool === "typescript" ? "types" : ""].filter(Boolean).join(" "),
    isIsolated: file.pool.startsWith("vm") || (isolates && !hasOneWorker(file)),
    tier: tier(file),
  };
}

/**
 * @param {Vitest} vitest
 * @param {TestSpecification[]} files
 */
function workers({ config }, files) {
  const isSerial = Reflect.get(config, "fileParallelism") === false;
  /** @type {Map<string, number>} */
  const pools = new Map();
  for (const file of files) {
    const { maxForks, maxThreads } = poolOptions(file);
    const limit = maxForks ?? maxThreads ?? file.project.config.maxWorkers ?? config.maxWorkers;
    const count = isSerial || hasOneWorker(file) ? 1 : limit || os.availableParallelism() - 1;
    pools.set(file.pool, Math.max(pools.get(file.pool) ?? 1, count));
  }
  return Math.max(pools.size, ...pools.values(), 1);
}

module.exports = { describe, isSharded, ownOrder, workers };
