//! The probes that Jest's modules get.

use super::coverage::covered;
use super::*;

crate::scenarios!([jest, jest_29]: probes_tell_blocks_apart_and_leave_no_trace,);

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
"#;

const TEST: &str = r#"const odd = require("../../odd.js");
test("it", async () => {
  await support.log("odd");
  const { strict } = odd;
  expect([strict(), odd.pick(1), odd.place()]).toEqual([undefined, "one", "odd.js:17:25"]);
  expect(String(odd.pair)).toBe("(a) => ({ a })");
  expect(require("node:vm").runInNewContext(`(${odd.pick})(2)`)).toBe("many");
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
    assert_eq!(lines, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 16, 17, 18]);
}
