//! What is recorded, and that the project's own coverage is none the worse for it.

use std::collections::BTreeSet;

use serde_json::json;

use super::*;
use crate::kits::Step::*;

/// Its types make the compiled lines differ from these.
const FARES: &str = "interface Trip {
  zones: number;
  isChild?: boolean;
}

type Cents = number;

enum Band {
  Near,
  Far,
}

const band = (trip: Trip): Band => (trip.zones > 1 ? Band.Far : Band.Near);

export class Fares {
  private readonly sign: string = '😀€';

  fare(trip: Trip): Cents {
    if (trip.isChild) {
      return 50;
    }
    return band(trip) === Band.Far ? 300 : 200;
  }

  unused(): string {
    return this.sign;
  }
}
";

/// Vitest as it runs by default, but for one worker.
fn isolated() -> Value {
    json!({"isolate": true, "pool": "forks"})
}

/// The lines of `file` that `test` ran, with their functions.
pub fn covered(project: &Project, test: &str, file: &str) -> BTreeSet<(u32, String)> {
    let rows = |name| {
        let text = project.exported(name);
        csv::Reader::from_reader(text.as_bytes()).into_records().flatten().collect::<Vec<_>>()
    };
    let position = rows("tests.csv").iter().position(|row| &row[0] == test).unwrap();
    let coverage = project.exported("coverage.txt");
    let units: Vec<&str> = coverage.lines().nth(position).unwrap().split(' ').collect();
    let own =
        rows("units.csv").into_iter().filter(|row| &row[1] == file && units.contains(&&row[0]));
    own.map(|row| (row[2].parse().unwrap(), row[3].to_owned())).collect()
}

/// This is also the test of the older and newer versions.
fn typescript_is_covered_by_its_own_lines_and_ordered_by_them(kit: &'static JavaScript) {
    let project = Project::new(kit, &[]);
    let presets = [json!(["@babel/preset-typescript"])];
    let plugins = ["@babel/plugin-transform-modules-commonjs"];
    let babel = json!(["babel-jest", {"presets": presets, "plugins": plugins}]);
    kit.configure(&project, json!({"transform": {"\\.ts$": babel}}), isolated());
    project.write("fares.ts", FARES);
    for (name, trip, fare) in [("adult", "zones: 2", 300), ("child", "isChild: true", 50)] {
        let test = format!(
            "import * as fares from \"../../fares.ts\";
            test('it', async () => {{
              await support.log('{name}');
              expect(new fares.Fares().fare({{ {trip} }})).toBe({fare});
            }});"
        );
        kit.write_test(&project, name, &test.replace("\n            ", "\n"));
    }
    project.learn();
    let in_functions = |name| {
        let lines = covered(&project, &kit.id("x", name), "fares.ts").into_iter();
        // Compilers differ in what they make of enums, fields and closing braces.
        let own = lines.filter(|(line, _)| [13, 18, 19, 20, 22, 25, 26].contains(line));
        own.map(|(line, function)| format!("{line} {function}")).collect::<Vec<_>>()
    };
    assert_eq!(in_functions("adult"), ["13 band", "18 fare", "19 fare", "22 fare"]);
    assert_eq!(in_functions("child"), ["18 fare", "19 fare", "20 fare"]);

    project.replace("fares.ts", "return 50", "return 51");
    let ran = project.run("-x").fails().ran_only(&["child"]).says("1 left out by -x");
    assert_eq!(ran.our_lines().len(), 2, "{}", ran.stderr);
}

fn the_projects_own_coverage_and_threshold_are_unchanged(kit: &'static JavaScript) {
    let tests: &[Test] = &[("a1_stock", &[Check("stock")]), ("a2_price", &[Check("price")])];
    let project = Project::new(kit, &[("a", tests)]);
    let mut of_jest = json!({
        "collectCoverage": true, "coverageProvider": "v8", "coverageDirectory": "../coverage",
        "coverageReporters": ["lcovonly"], "coverageThreshold": {"global": {"lines": 100}},
    });
    let mut of_vitest = json!({"isolate": true, "coverage": {
        "enabled": true, "reportsDirectory": "../coverage", "reportOnFailure": true,
        "reporter": ["lcovonly"], "thresholds": {"lines": 100},
    }});
    kit.configure(&project, of_jest.clone(), of_vitest.clone());
    let (bare, report) = (project.bare().fails(), project.read("../coverage/lcov.info"));
    project.run("").matches(&bare).says("threshold");
    assert_eq!(project.read("../coverage/lcov.info"), report);
    let lines = covered(&project, &kit.id("a", "a2_price"), "shop.js");
    assert!(
        lines.contains(&(2, "price".into())) && !lines.contains(&(10, "tax".into())),
        "{lines:?}"
    );

    // Only a green run lets tests be left out.
    of_jest["coverageThreshold"]["global"]["lines"] = 0.into();
    of_vitest["coverage"]["thresholds"]["lines"] = 0.into();
    kit.configure(&project, of_jest, of_vitest);
    project.run("--affected").passes().ran_only(&["a1_stock", "a2_price"]);
    project.edit("shop", "101", "102");
    // The confirmation runs other files than these, and must leave their report alone.
    project.run("--affected").fails().ran_only(&["a1_stock", "a2_price"]);
    assert!(project.read("../coverage/lcov.info").contains("FNDA:0,stock"));
}

#[test]
fn vitest_raises_its_thresholds_only_after_a_whole_run() {
    const SETTINGS: &str = r#"import ByPath from "./by-path.cjs";
export default { cacheDir: "../cache", test: {
  globals: true, isolate: false, maxWorkers: 1, pool: "threads", sequence: { sequencer: ByPath },
  coverage: {
    enabled: true, reportsDirectory: "../coverage", reportOnFailure: true, reporter: [],
    thresholds: { lines: 1, autoUpdate: true },
  },
} };
"#;
    let Some(kit) = vitest() else { return };
    let tests: &[Test] = &[("a1_price", &[Check("price")]), ("a2_stock", &[Check("stock")])];
    let project = Project::new(kit, &[("a", tests)]);
    let is_raised = || project.read("vitest.config.mjs") != SETTINGS;
    project.write("vitest.config.mjs", SETTINGS);
    project.edit("shop", "101", "102");
    project.run("-x").fails().says("1 left out by -x");
    assert!(!is_raised());
    project.edit("shop", "102", "101");
    project.run("--budget 1%").passes().says("1 left out by --budget");
    assert!(!is_raised());
    project.run("--budget 600s").passes().says("2 passed");
    assert!(is_raised());
}

fn what_has_no_lines_is_read_and_what_cannot_be_followed_is_always_affected(
    kit: &'static JavaScript,
) {
    let project = Project::new(kit, &[]);
    kit.configure(&project, json!({}), json!({"isolate": true, "pool": "vmThreads"}));
    project.write("rates.json", "[1]");
    let load =
        kit.pick("require('../../rates.json')", "(await import('../../rates.json')).default");
    for (name, step) in [
        ("data", format!("expect({load}).toHaveLength(1)")),
        ("manifest", "require('node:fs').readFileSync(__dirname + '/../../package.json')".into()),
        ("shell", "require('node:child_process').execSync('true')".into()),
    ] {
        let test =
            format!("test('it', async () => {{\n  await support.log('{name}');\n  {step};\n}});");
        kit.write_test(&project, name, &test);
    }
    project.learn();
    project.write("rates.json", "[2]");
    project.run("--affected").passes().ran_only(&["data", "shell"]);
    project.write("package.json", &(project.read("package.json") + "\n"));
    project.run("--affected").passes().ran_only(&["data", "manifest", "shell"]);
}

fn code_that_global_set_up_runs_affects_every_test(kit: &'static JavaScript) {
    let tests: &[Test] = &[("a1_stock", &[Check("stock")]), ("a2_price", &[Check("price")])];
    let project = Project::new(kit, &[("a", tests)]);
    let set_up = kit.pick(
        "module.exports = () => void require('./shop.js').price();",
        "import { price } from './shop.js';\nexport default () => void price();",
    );
    project.write("set-up.js", set_up);
    let setting = json!({"globalSetup": "./set-up.js"});
    kit.configure(&project, setting.clone(), setting);
    project.learn();
    project.edit("shop", "101", "100 + 1");
    project.run("--affected").passes().ran_only(&["a1_stock", "a2_price"]);
}

crate::scenarios!([jest, vitest]:
    the_projects_own_coverage_and_threshold_are_unchanged,
    what_has_no_lines_is_read_and_what_cannot_be_followed_is_always_affected,
    code_that_global_set_up_runs_affects_every_test,
);

mod versions {
    use super::*;
    crate::scenarios!([jest, jest_29, vitest, vitest_3, vitest_4]:
        typescript_is_covered_by_its_own_lines_and_ordered_by_them,
    );
}
