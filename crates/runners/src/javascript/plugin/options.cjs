// Loading a file through NODE_OPTIONS, and leaving no trace of that for the tests.
"use strict";

/** @param {string} file */
const option = (file) => `--require "${file.replace(/["\\]/g, "\\$&")}"`;

/**
 * @param {string | undefined} options
 * @param {string} file
 */
exports.withPreload = (options, file) => (options ? `${options} ${option(file)}` : option(file));

/** @param {string} file */
exports.dropPreload = (file) => {
  const rest = process.env.NODE_OPTIONS?.replace(option(file), "").trim();
  if (rest) process.env.NODE_OPTIONS = rest;
  else delete process.env.NODE_OPTIONS;
};
