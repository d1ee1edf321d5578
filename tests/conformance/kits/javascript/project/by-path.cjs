// A sequencer for either runner, since the scenarios count on one native order.
"use strict";

const pathOf = (file) => file.path ?? file.moduleId;

module.exports = class {
  sort(files) {
    return files.toSorted((one, other) => (pathOf(one) < pathOf(other) ? -1 : 1));
  }

  cacheResults() {}
};
