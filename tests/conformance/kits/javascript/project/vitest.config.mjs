import { readFileSync } from "node:fs";
import ByPath from "./by-path.cjs";
import Verdicts from "./verdicts.cjs";

export default {
  root: import.meta.dirname,
  cacheDir: "../cache",
  test: {
    fsModuleCachePath: "../cache/modules",
    globals: true,
    // One thread for all files is the cheapest way to run, and the one in which they share state.
    isolate: false,
    maxWorkers: 1,
    pool: "threads",
    reporters: [new Verdicts()],
    sequence: { sequencer: ByPath },
    testTimeout: 0,
    ...JSON.parse(readFileSync(new URL("settings.json", import.meta.url), "utf8")),
  },
};
