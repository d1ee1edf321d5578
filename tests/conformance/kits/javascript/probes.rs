//! The probes that Jest's modules get.

use super::coverage::covered;
use super::*;

crate::scenarios!([jest, jest_29]:
    probes_tell_blocks_apart_and_leave_no_trace,
    code_that_an_environment_imports_counts_for_the_tests_that_call_it,
);

const ODD: &str = r#"exports.strict = function () {
  "use strict"
  return this
}
exports.pair = (a) => ({ a })
exports.pick = function (key) {
  if (key === 0) return "none"
  switch (key) {
    case 1:
      return "one"
    default:
      break
  }
  return "many"
}
exports.place = function () {
  if (exports) { return new Error().stack.match(/odd.js:\d+:\d+/)[0] }
}
exports.unused = () => 1
exports.remote = function (key) {
  return key + 1
}
exports.needy = function (
  { a },
) {
  return a
}
"#;

const TEST: &str = r#"const odd = require("../../odd.js");
test("it", async () => {
  await support.log("odd");
  const { strict } = odd;
  expect([strict(), odd.pick(1), odd.place()]).toEqual([undefined, "one", "odd.js:17:25"]);
  expect(String(odd.pair)).toBe("(a) => ({ a })");
  expect(require("node:vm").runInNewContext(`(${odd.remote})(2)`)).toBe(3);
  expect(odd.needy).toThrow();
  expect(odd.pair(1)).toEqual({ a: 1 });
});"#;

fn probes_tell_blocks_apart_and_leave_no_trace(kit: &'static JavaScript) {
    let project = Project::new(kit, &[]);
    project.write("odd.js", ODD);
    kit.write_test(&project, "odd", TEST);
    let ran = project.run("").passes().never_says("FAILED");
    assert_eq!(ran.started, ["odd"]);
    let lines = covered(&project, &kit.id("x", "odd"), "odd.js").into_iter();
    let lines: Vec<u32> = lines.map(|(line, _)| line).collect();
    assert_eq!(lines, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 16, 17, 18, 20, 21, 22, 23, 24]);
}

fn code_that_an_environment_imports_counts_for_the_tests_that_call_it(kit: &'static JavaScript) {
    const ENVIRONMENT: &str = "import { TestEnvironment } from 'jest-environment-node';
import { fee } from './fee.mjs';
export default class extends TestEnvironment {
  async setup() { await super.setup(); this.global.fee = fee; }
}
";
    let project = Project::new(kit, &[]);
    project.write("environment.mjs", ENVIRONMENT);
    project.write("fee.mjs", "export function fee() {\n  return 1;\n}\n");
    let settings = serde_json::json!({"testEnvironment": "./environment.mjs"});
    kit.configure(&project, settings, Value::Null);
    kit.write_test(&project, "calls", "test('it', () => expect(fee()).toBe(1));");
    kit.write_test(&project, "other", "test('it', () => {});");
    project.learn();
    project.replace("fee.mjs", "return 1", "return 2");
    project.run("--affected").fails().says("1 failed, 1 left out");
}
