//! Jest and Vitest, with one file for each test. Jest gets CommonJS, and Vitest gets ES modules.

mod calls;
mod coverage;
mod packages;
mod probes;
mod running;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use super::{Kit, Step, Test, value};
use crate::project::Project;

pub struct JavaScript {
    is_jest: bool,
    modules: PathBuf,
}

/// `price` comes first, since Vite quotes only the top of a file that it cannot parse.
const SHOP: &str = "export function price() {
  const amount = 101;
  return amount;
}

const RATE = 303;
let kept;

export function tax() {
  return RATE;
}

function compute() {
  return 404;
}

export function cached() {
  kept ??= compute();
  return kept;
}
";

const DEPOT: &str = r#"import * as fs from "node:fs";

export function stock() {
  const count = 202;
  return count;
}

export function label() {
  return Number(fs.readFileSync(import.meta.dirname + "/label.txt", "utf8"));
}
"#;

const REPORT: &str = r#"import * as depot from "./depot.js";
import * as shop from "./shop.js";

console.log({ ...depot, ...shop }[process.argv[2]]());
"#;

const HEADER: &str = r#"import * as depot from "../../depot.js";
import * as shop from "../../shop.js";
const support = require("../../support.cjs");
"#;

fn statement(step: Step) -> String {
    let check = |function, call: String| format!("expect({call}).toBe({})", value(function).1);
    match step {
        Step::Check(function) => check(function, format!("{}.{function}()", value(function).0)),
        Step::CheckInThread(function) => {
            check(function, format!("await support.inThread('{function}')"))
        }
        Step::CheckStockInChild => check("stock", "support.inChild('stock')".into()),
        Step::Sleep(milliseconds) => format!("await support.sleep({milliseconds})"),
        Step::SetFlag => "support.shared.flag = true".into(),
        Step::NeedFlag => "expect(support.shared.flag).toBe(true)".into(),
        Step::ForbidFlag => "expect(support.shared.flag).toBe(undefined)".into(),
        Step::FailOnce => "support.failOnce()".into(),
        Step::Abort => "process.kill(process.pid, 'SIGKILL')".into(),
        Step::ExitWithSuccess => "process.exit(0)".into(),
        Step::Edit(module, old, new) => format!("support.edit('{module}', '{old}', '{new}')"),
        Step::Skip => String::new(),
    }
}

impl JavaScript {
    fn new(packages: &str) -> Option<&'static Self> {
        let (is_jest, modules) = (packages.starts_with("jest"), packages::install(packages)?);
        Some(Box::leak(Box::new(Self { is_jest, modules })))
    }

    fn runner(&self) -> &'static str {
        self.pick("jest", "vitest run")
    }

    fn pick<T>(&self, for_jest: T, for_vitest: T) -> T {
        if self.is_jest { for_jest } else { for_vitest }
    }

    /// An ES module, line for line in the runner's own kind of module.
    fn module(&self, text: &str) -> String {
        if !self.is_jest {
            return text.to_owned();
        }
        let line = |line: &str| match line.strip_prefix("import * as ") {
            Some(rest) => {
                format!("const {}\n", rest.replace("from ", "= require(").replace(';', ");"))
            }
            None => line.trim_start_matches("export ").replace("import.meta.", "__") + "\n",
        };
        let exported = text
            .lines()
            .filter_map(|line| Some(line.strip_prefix("export function ")?.split_once('(')?.0));
        let names = exported.collect::<Vec<_>>().join(", ");
        text.lines().map(line).collect::<String>() + &format!("module.exports = {{ {names} }};\n")
    }

    /// Replaces parts of the runner's configuration.
    fn configure(&self, project: &Project, for_jest: Value, for_vitest: Value) {
        project.write("settings.json", &self.pick(for_jest, for_vitest).to_string());
    }

    /// Writes `tests/x/NAME.test.js`, whose first line can use `shop`, `depot` and `support`.
    fn write_test(&self, project: &Project, name: &str, text: &str) {
        project.write(&self.id("x", name), &self.module(&format!("{HEADER}{text}\n")));
    }
}

impl Kit for JavaScript {
    fn project(&self) -> Vec<(String, String)> {
        let configuration = self.pick(
            ("jest.config.cjs", include_str!("project/jest.config.cjs")),
            ("vitest.config.mjs", include_str!("project/vitest.config.mjs")),
        );
        let plain = [
            configuration,
            ("package.json", self.pick("{}", r#"{"type": "module"}"#)),
            ("settings.json", "{}"),
            ("by-path.cjs", include_str!("project/by-path.cjs")),
            ("support.cjs", include_str!("project/support.cjs")),
            ("verdicts.cjs", include_str!("project/verdicts.cjs")),
            ("label.txt", "505"),
        ];
        let modules = [("shop.js", SHOP), ("depot.js", DEPOT), ("report.js", REPORT)];
        let plain = plain.map(|(path, text)| (path.to_owned(), text.to_owned()));
        // Vitest looks for its settings only in the folder that it is called from.
        let below =
            ("tests/vitest.config.mjs", "export { default } from '../vitest.config.mjs';\n");
        plain
            .into_iter()
            .chain((!self.is_jest).then(|| (below.0.into(), below.1.into())))
            .chain(modules.map(|(path, text)| (path.into(), self.module(text))))
            .collect()
    }

    fn group(&self, group: &str, tests: &[Test]) -> Vec<(String, String)> {
        let file = |(name, steps): &Test| {
            let skip = if matches!(steps, [Step::Skip]) { ".skip" } else { "" };
            let body: String =
                steps.iter().map(|&step| format!("  {};\n", statement(step))).collect();
            let test = format!(
                "test{skip}('it', async () => {{\n  await support.log('{name}');\n{body}}});\n"
            );
            (self.id(group, name), self.module(&format!("{HEADER}\n{test}")))
        };
        tests.iter().map(file).collect()
    }

    /// The packages go above the project, where its clones find them too.
    fn build(&self, project: &Project) {
        let link = project.scratch.path().join("node_modules");
        if !link.exists() {
            std::os::unix::fs::symlink(&self.modules, link).unwrap();
        }
    }

    fn source(&self, module: &str) -> String {
        format!("{module}.js")
    }

    fn command(&self) -> Vec<String> {
        let program = format!("{}/.bin/{}", self.modules.display(), self.pick("jest", "vitest"));
        let arguments = self.pick(&[][..], &["run", "--configLoader=native"]);
        ["node".to_owned(), program]
            .into_iter()
            .chain(arguments.iter().map(|it| it.to_string()))
            .collect()
    }

    fn environment(&self) -> Vec<(&'static str, &'static str)> {
        vec![("NO_COLOR", "1"), ("npm_config_update_notifier", "false")]
    }

    fn id(&self, group: &str, name: &str) -> String {
        format!("tests/{group}/{name}.test.js")
    }

    fn verdicts(&self, stdout: &str) -> BTreeMap<String, &'static str> {
        let verdict = |line: &str| {
            let (name, verdict) = line.strip_prefix("verdict ")?.rsplit_once(' ')?;
            Some((name.to_owned(), ["pass", "fail", "skip"].into_iter().find(|it| *it == verdict)?))
        };
        stdout.lines().filter_map(verdict).collect()
    }

    fn records_as_it_runs(&self) -> bool {
        true
    }
}

fn jest() -> Option<&'static JavaScript> {
    JavaScript::new("jest@30.5.2 @babel/preset-typescript@7.29.17")
}

fn jest_29() -> Option<&'static JavaScript> {
    JavaScript::new("jest@29.7.0 @babel/preset-typescript@7.29.17")
}

fn vitest() -> Option<&'static JavaScript> {
    JavaScript::new("vitest@5.1.2 vite@8.4.6 @vitest/coverage-v8@5.1.2")
}

fn vitest_3() -> Option<&'static JavaScript> {
    JavaScript::new("vitest@3.2.7 vite@7.3.8")
}

fn vitest_4() -> Option<&'static JavaScript> {
    JavaScript::new("vitest@4.1.12 vite@8.4.6")
}

// Under `-x`, a file that ran changed code and fails alone has failed for good. `running` has that
// scenario without `-x`.
crate::conforms!(jest, except[a_test_that_needs_an_earlier_one_is_forgiven_and_kept_in_place]);
crate::conforms!(vitest, except [
    a_test_that_needs_an_earlier_one_is_forgiven_and_kept_in_place,
    // Vitest turns `process.exit` into an ordinary failure.
    a_test_that_exits_with_success_is_no_pass,
]);
