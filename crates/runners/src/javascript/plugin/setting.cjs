// The conditions that tests run under. Only a digest of them is stored.
"use strict";

const fs = require("node:fs");

// Options that pick, spread or report tests, by how they start. Any other may change a verdict.
const NEUTRAL_SHORT = ["-b", "-f", "-i", "-o", "-t", "-w"];
const NEUTRAL_LONG = `bail cache changed collectcoverage color coverage detectopenhandles exclude
  fileparallelism findrelatedtests forceexit hideskipped ignoreprojects json lastcommit lastfailed
  logheap maxworkers minworkers only outputfile passwithnotests project reporter run$ runinband
  runtestsbypath selectprojects shard silent tagsfilter testnamepattern testpath
  testresultsprocessor usestderr verbose watch`;
const NEUTRAL = new RegExp(`^(${NEUTRAL_LONG.replace(/\s+/g, "|")})`, "i");

/** @param {string} option */
const isNeutral = (option) =>
  option.startsWith("--")
    ? NEUTRAL.test(option.replace(/^--(no-)?|-/g, ""))
    : NEUTRAL_SHORT.includes(option.slice(0, 2));

/**
 * Nothing here knows which options take a value, so a path after one is taken for a test's.
 * @param {string[]} words
 */
function options(words) {
  return words.flatMap((word, position) => {
    if (!word.startsWith("-") || word === "--" || isNeutral(word)) return [];
    const next = words[position + 1] ?? "-";
    const isValue = !word.includes("=") && !next.startsWith("-") && !fs.existsSync(next);
    return isValue || word === "-c" || word === "--config" ? `${word} ${next}` : word;
  });
}

/** @param {string} version The runner's. */
exports.describe = (version) => {
  const node = [process.version, process.platform, process.arch];
  return JSON.stringify([version, node, options(process.argv.slice(2)).sort()]);
};
