// Vitest's main process. The plugin steps in once the configuration is resolved, since a reporter
// given on the command line would replace the project's own.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { describe, isSharded, ownOrder, workers } = require("./listing.cjs");
const { Reporter } = require("./reporter.cjs");

/** @import { TestSpecification, Vitest as PublicVitest } from "vitest/node" */
/** @import { Pass, Plan } from "../pass.cjs" */
/** @import { Session } from "../preload.cjs" */

/**
 * The private members that are used here.
 * @typedef {object} Internals
 * @property {object[]} reporters
 * @property {(files: TestSpecification[], isAll: boolean) => Promise<unknown>} runFiles
 * @property {(coverage: unknown, isAll: boolean) => Promise<void>} reportCoverage
 * @property {{ _results?: { path: string | null }, results?: { getCachePath?(): string } }} cache
 */

/** @typedef {Pick<PublicVitest, keyof PublicVitest> & Internals} Vitest */

/** @type {[number, number]} */
const MAJORS = [3, 5];

/** @param {Pass} pass */
exports.attach = (pass) => {
  const home = path.dirname(fs.realpathSync(process.argv[1]));
  // The class is in place long before the command line has started a server and made an instance.
  findClass(pass, home).then(
    (found) => found && takeOver(pass, found.prototype, home),
    () => pass.decline("it is not laid out as firstfail expects"),
  );
};

/**
 * No public module exports the class itself.
 * @param {Pass} pass
 * @param {string} home
 * @returns {Promise<{ prototype: Vitest } | undefined>}
 */
async function findClass(pass, home) {
  if (!pass.knows(require(path.join(home, "package.json")).version, MAJORS)) return undefined;
  const chunks = path.join(home, "dist", "chunks");
  const chunk = fs.readdirSync(chunks).find((name) => /^cli-api\..*js$/.test(name)) ?? "";
  const exported = await import(pathToFileURL(path.join(chunks, chunk)).href);
  return Object.values(exported).find((value) => value?.prototype?.runFiles);
}

/**
 * @param {Pass} pass
 * @param {Vitest} prototype
 * @param {string} home
 */
function takeOver(pass, prototype, home) {
  const { start } = prototype;
  prototype.start = async function (filters) {
    prototype.start = start;
    if (this.config.watch) pass.decline("watch mode is left alone; use `vitest run`");
    else await begin(pass, this, home);
    return this.start(filters);
  };
}

/**
 * @param {Pass} pass
 * @param {Vitest} vitest
 * @param {string} home
 */
async function begin(pass, vitest, home) {
  await pass.begin(vitest.version);
  if (pass.session.is_aside) {
    vitest.reporters = [];
    // Vitest would empty the folder of coverage reports.
    for (const { config } of [vitest, ...vitest.projects]) config.coverage.enabled = false;
  }
  const { runFiles } = vitest;
  vitest.runFiles = async (files, isAll) => {
    vitest.runFiles = runFiles;
    return vitest.runFiles(await conduct(pass, vitest, files, home), isAll);
  };
}

/**
 * Gets a plan for `found`, sets Vitest up to follow it, and returns the files to give it.
 * @param {Pass} pass
 * @param {Vitest} vitest
 * @param {TestSpecification[]} found
 * @param {string} home
 */
async function conduct(pass, vitest, found, home) {
  const { config } = vitest;
  const files = await ownOrder(vitest, found);
  const count = workers(vitest, files);
  const { testNamePattern, tagsFilter } = config;
  const plan = await pass.plan(files.map(describe), {
    workers: count,
    bails: config.bail === 1,
    runsParts: Boolean(
      testNamePattern || tagsFilter?.length || files.some((file) => file.testLines?.length),
    ),
  });
  const results = vitest.cache._results?.path ?? vitest.cache.results?.getCachePath?.();
  if (results) pass.link.tell({ state_file: results });

  const chosen = plan.order.map((test) => files[test]);
  /** @param {TestSpecification[]} some */
  const sort = async (some) => {
    const given = new Set(some);
    return chosen.filter((file) => given.has(file));
  };
  Object.assign(config.sequence.sequencer.prototype, { sort, shard: sort });
  if (plan.record.length > 0) equipWorkers(pass.session, plan, files, home);
  vitest.reporters.push(new Reporter(pass, vitest, files, count === 1));
  if (chosen.length === 0 && files.length > 0) {
    config.passWithNoTests = true;
    // No coverage threshold can be met by no tests.
    vitest.reportCoverage = async () => {};
  } else {
    // After all tests, Vitest may write the figures that it reached into its settings.
    const { reportCoverage } = vitest;
    const isWhole = () => chosen.length === files.length && !pass.link.isStopped;
    vitest.reportCoverage = (coverage, isAll) =>
      reportCoverage.call(vitest, coverage, isAll && isWhole());
  }
  // Vitest refuses fewer files than shards.
  return isSharded(vitest) ? found : chosen;
}

/**
 * Gives each project a runner that records. One that has its own, or that runs outside Node's own
 * workers, goes without.
 * @param {Session} session
 * @param {Plan} plan
 * @param {TestSpecification[]} files
 * @param {string} home
 */
function equipWorkers({ root, scratch }, plan, files, home) {
  // Vitest leaves what is in such a folder for Node to load.
  const folder = path.join(scratch, "node_modules");
  fs.mkdirSync(folder);
  const oldRunners = path.join(home, "dist", "runners.js");
  const [index, worker] = [path.join(home, "dist", "index.js"), require.resolve("./worker.cjs")];
  const hasOldName = !/\bTestRunner\b/.test(fs.readFileSync(index, "utf8"));
  const [name, module] = hasOldName ? ["VitestTestRunner", oldRunners] : ["TestRunner", index];
  const url = (/** @type {string} */ file) => JSON.stringify(pathToFileURL(file).href);

  const wanted = plan.record.filter((test) => /^(vm)?(forks|threads)$/i.test(files[test].pool));
  const projects = [...new Set(wanted.map((test) => files[test].project))];
  for (const [number, project] of projects.filter(({ config }) => !config.runner).entries()) {
    const own = wanted.filter((test) => files[test].project === project);
    const { coverage } = project.vitest.config;
    /** @type {import("./worker.cjs").VitestOrders} */
    const orders = {
      root,
      spool: scratch,
      record: Object.fromEntries(own.map((test) => [files[test].moduleId, test])),
      isIsolated: describe(files[own[0]]).isIsolated,
      sharesCounters: coverage.enabled && coverage.provider !== "istanbul",
    };
    project.config.runner = path.join(folder, `runner-${number}.mjs`);
    const lines = [
      `import { ${name} } from ${url(module)};`,
      `import worker from ${url(worker)};`,
      `export default worker.recording(${name}, ${JSON.stringify(orders)});`,
    ];
    fs.writeFileSync(project.config.runner, lines.join("\n"));
  }
}
