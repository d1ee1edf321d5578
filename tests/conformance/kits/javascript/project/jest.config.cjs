"use strict";

module.exports = {
  cacheDirectory: "<rootDir>/../cache",
  maxWorkers: 1,
  reporters: ["<rootDir>/verdicts.cjs"],
  testSequencer: require.resolve("./by-path.cjs"),
  testTimeout: 1_000_000,
  // Loading Babel would double the cost of a start.
  transform: {},
  watchman: false,
  ...require("./settings.json"),
};
