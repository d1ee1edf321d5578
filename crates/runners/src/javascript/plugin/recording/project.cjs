// Which files are the project's own.
"use strict";

const path = require("node:path");
const { fileURLToPath } = require("node:url");

/** @param {string} file */
const isInstalled = (file) => file.includes(`${path.sep}node_modules${path.sep}`);
exports.isInstalled = isInstalled;

/**
 * @param {string} root
 * @param {string} file
 */
exports.isInProject = (root, file) =>
  file.startsWith(root + path.sep) && !isInstalled(file.slice(root.length));

/**
 * The path that a script's name stands for. Vite's names can end in a query, which is kept.
 * @param {string} name A path or a URL.
 */
exports.toPath = (name) => (name.startsWith("file:///") ? fileURLToPath(name) : name);
