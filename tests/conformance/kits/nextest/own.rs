//! What is particular to cargo-nextest.

use crate::kits::Step::*;
use crate::kits::{Kit, Test};
use crate::project::{Project, USUAL};

fn nextest() -> Option<&'static dyn Kit> {
    Some(super::nextest()?)
}

crate::scenarios![[nextest]:
    the_projects_priorities_hold_and_tests_move_within_them,
    a_profiles_scripts_groups_retries_and_report_are_kept,
    crashes_and_timeouts_fail_and_nextests_own_stop_holds,
    a_background_job_is_stopped_when_its_time_is_up,
    filtersets_and_partitions_hold_when_tests_are_left_out,
    ids_equal_cargo_tests_though_a_library_and_a_program_share_names,
];

const CONFIG: &str = ".config/nextest.toml";

/// With the output that people read.
fn project(kit: &'static dyn Kit, groups: &[(&str, &[Test])], config: &str) -> Project {
    let mut project = Project::new(kit, groups);
    project.write(CONFIG, config);
    project.set("NEXTEST_MESSAGE_FORMAT", "human");
    project.command.pop();
    project
}

fn the_projects_priorities_hold_and_tests_move_within_them(kit: &'static dyn Kit) {
    let config = r#"
        [[profile.default.overrides]]
        platform = "cfg(windows)"
        filter = "test(a2)"
        priority = 100

        [[profile.default.overrides]]
        filter = "test(a5)"
        priority = 1

        [[profile.default.overrides]]
        filter = "not test(a1)"
        priority = -1
    "#;
    let tests: &[Test] =
        &[("a1", &[]), ("a2", &[]), ("a3", &[]), ("a4", &[Check("price")]), ("a5", &[])];
    let project = project(kit, &[("a", tests)], config);
    assert_eq!(project.wrapped("record").passes().started, ["a5", "a1", "a2", "a3", "a4"]);
    project.edit("shop", "101", "100 + 1");
    let ran = project.run("").passes();
    assert_eq!(ran.started, ["a5", "a1", "a4", "a2", "a3"]);
    assert_eq!((&*ran.stdout, ran.our_lines().len()), ("", 2), "{}", ran.stderr);
}

fn a_profiles_scripts_groups_retries_and_report_are_kept(kit: &'static dyn Kit) {
    let config = r#"
        experimental = ["setup-scripts"]

        [scripts.setup.zebra]
        command = ["sh", "-c", "echo first script"]
        [scripts.setup.ant]
        command = ["sh", "-c", "echo second script"]

        [test-groups]
        lonely = { max-threads = 1 }

        [profile.thorough]
        fail-fast = false
        retries = 1
        [profile.ci]
        inherits = "thorough"
        junit.path = "report.xml"
        scripts = [{ filter = "all()", setup = ["ant", "zebra"] }]
        overrides = [{ filter = "all()", test-group = "lonely" }]
    "#;
    let tests: &[Test] =
        &[("a1_flaky", &[FailOnce]), ("a2_price", &[Check("price"), Sleep(100)]), ("a3", &[])];
    let mut project = project(kit, &[("a", tests)], config);
    let check = "assert_eq!(std::env::var(\"NEXTEST_TEST_GROUP\").unwrap(), \"lonely\");";
    project.replace("tests/a.rs", "log(\"a3\");", &format!("log(\"a3\"); {check}"));
    project.add_arguments("-Pci -j2");
    project.wrapped("record").passes().says("flaky: store::a a1_flaky");

    project.edit("shop", "101", "102");
    let ran = project.run("").fails().starts_with("a2_price").says("1 failed, 2 passed");
    assert_eq!((&*ran.stdout, ran.code), ("first script\nsecond script\n", 100));
    // The run that confirms the failure leaves out the last test.
    let report = project.read("target/nextest/ci/report.xml");
    assert!(report.contains("name=\"a3\"") && report.contains("<failure"), "{report}");
    assert_eq!(ran.stderr.matches("Finished").count(), 1, "{}", ran.stderr);
}

fn crashes_and_timeouts_fail_and_nextests_own_stop_holds(kit: &'static dyn Kit) {
    let config = r#"
        [[profile.default.overrides]]
        filter = "test(hangs)"
        slow-timeout = { period = "200ms", terminate-after = 1 }
    "#;
    let tests: &[Test] =
        &[("a1", &[]), ("a2_aborts", &[Abort]), ("a3_hangs", &[Sleep(600_000)]), ("a4", &[])];
    let mut project = project(kit, &[("a", tests)], config);
    let ran = project.run("").fails().says("FAILED store::a a2_aborts").says("2 not run");
    assert_eq!(ran.code, project.bare().code);
    project.add_arguments("--no-fail-fast --no-capture");
    let ran = project.run("").fails().says("FAILED store::a a3_hangs").says("2 failed, 2 passed");
    assert!(ran.stdout.contains("test a4 ... ok") && !ran.stdout.contains('{'), "{}", ran.stdout);
}

fn a_background_job_is_stopped_when_its_time_is_up(kit: &'static dyn Kit) {
    let project = project(kit, &[("a", &[("a1", &[]), ("a2_hangs", &[Sleep(600_000)])])], "");
    let ignoring = ["env", "--ignore-signal=INT"].map(String::from);
    let ran = project.execute(&[&ignoring[..], &project.words("run --budget 0.01s")].concat());
    ran.passes().says("due to interrupt").says("1 left out by --budget");
}

fn filtersets_and_partitions_hold_when_tests_are_left_out(kit: &'static dyn Kit) {
    let mut project = project(kit, &USUAL, "profile.default.default-filter = 'not test(tax)'");
    project.learn();
    project.edit("shop", "101", "100 + 1");
    project.add_arguments("-E binary(b) --partition count:2/2");
    project.bare().passes().ran_only(&["b3_price"]);
    project.run("--affected").passes().ran_only(&["b3_price"]);

    project.edit("shop", "100 + 1", "101");
    project.command.truncate(3);
    project.add_arguments("-E binary(b) --ignore-default-filter");
    project.run("--affected").passes().ran_only(&["b2_tax", "b3_price"]);

    project.add_arguments("no_such_test");
    assert_eq!(project.run("").code, project.bare().fails().code);
}

fn ids_equal_cargo_tests_though_a_library_and_a_program_share_names(kit: &'static dyn Kit) {
    let mut project = project(kit, &[("a", &[("a1", &[])])], "");
    project.replace("Cargo.toml", "[lib]\ntest = false", "[lib]");
    project.write("src/lib.rs", &(project.read("src/lib.rs") + "#[test]\nfn twin() {}\n"));
    project.write("src/main.rs", "fn main() {}\n#[test]\nfn twin() {\n    panic!();\n}\n");
    project.add_arguments("--no-fail-fast");
    project.run("").says("FAILED store::bin/store twin").says("1 failed, 2 passed");
    let ids: Vec<String> = project.costs().into_keys().collect();
    assert_eq!(ids, ["store twin", "store::a a1", "store::bin/store twin"]);
    project.command = ["cargo", "test", "--no-fail-fast"].map(String::from).into();
    project.run("").fails();
    assert_eq!(project.costs().into_keys().collect::<Vec<_>>(), ids);
}
