// NODE_OPTIONS loads this into a process or thread that a recorded test starts.
"use strict";

const { dropPreload } = require("../options.cjs");
const { Recorder } = require("./recorder.cjs");

// A thread that it starts unseen inherits the option, but no orders.
if (process.env.FIRSTFAIL_RECORD) {
  const { name, ...orders } = JSON.parse(process.env.FIRSTFAIL_RECORD);
  delete process.env.FIRSTFAIL_RECORD;
  dropPreload(__filename);
  const recorder = new Recorder(orders, false);
  process.on("exit", () => recorder.save(name));
}
