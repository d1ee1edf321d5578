//! What is particular to CTest.

use super::*;
use crate::kits::Step::*;
use crate::project::USUAL;

crate::scenarios![[ctest]:
    fixtures_and_dependencies_go_with_the_tests_that_need_them,
    a_change_to_a_set_up_reaches_its_users,
    a_stop_still_cleans_up,
    workers_start_the_top_test_and_keep_to_locks,
    filters_labels_and_presets_pick_the_bare_commands_tests,
    reports_and_logs_are_where_the_bare_command_leaves_them,
    a_stale_build_leaves_the_change_pending,
    code_that_runs_at_build_time_reaches_every_test,
    a_build_without_coverage_says_how_to_get_one,
    a_retry_is_flaky_and_a_crash_or_timeout_fails,
    names_stay_text_and_namesakes_all_run,
    a_call_in_the_build_folder_sees_the_same_tests,
];

fn with_properties(kit: &'static dyn Kit, groups: &[(&str, &[Test])], script: &str) -> Project {
    let project = Project::new(kit, groups);
    project.write("more.cmake", script);
    project.learn();
    project
}

const STAGED: [(&str, &[Test]); 1] = [(
    "a",
    &[
        ("down", &[]),
        ("other", &[Check("stock")]),
        ("price", &[Check("price")]),
        ("seed", &[]),
        ("tax", &[Check("tax")]),
        ("up", &[]),
    ],
)];
const STAGING: &str = "set_tests_properties(a/up PROPERTIES FIXTURES_SETUP db)
set_tests_properties(a/down PROPERTIES FIXTURES_CLEANUP db)
set_tests_properties(a/price a/tax PROPERTIES FIXTURES_REQUIRED db)
set_tests_properties(a/price PROPERTIES DEPENDS a/seed)";

fn fixtures_and_dependencies_go_with_the_tests_that_need_them(kit: &'static dyn Kit) {
    let project = with_properties(kit, &STAGED, STAGING);
    assert_eq!(project.run("").started, project.bare().started);
    project.edit("shop", "101", "100 + 1");
    let ran = project.run("--affected").passes().says("2 left out").never_says("overrode");
    assert_eq!(ran.started, ["seed", "up", "price", "down"]);
    project.edit("depot", "202", "200 + 2");
    project.run("").matches(&project.bare()).starts_with("other").never_says("overrode");
}

fn a_change_to_a_set_up_reaches_its_users(kit: &'static dyn Kit) {
    let project = with_properties(
        kit,
        &USUAL,
        "set_tests_properties(b/b1_plain PROPERTIES DEPENDS a/a1_stock)",
    );
    project.edit("depot", "202", "200 + 2");
    project.run("--affected").passes().ran_only(&["a1_stock", "b1_plain"]);
}

fn a_stop_still_cleans_up(kit: &'static dyn Kit) {
    let project = with_properties(kit, &STAGED, STAGING);
    project.edit("shop", "101", "102");
    let ran = project.run("-x").fails();
    assert_eq!(ran.started[..4], ["seed", "up", "price", "down"]);
    assert!(
        !ran.ran().contains("tax") && ran.started.last().unwrap() == "down",
        "{:?}",
        ran.started
    );
}

fn workers_start_the_top_test_and_keep_to_locks(kit: &'static dyn Kit) {
    let mut project = with_properties(
        kit,
        &USUAL,
        "set_tests_properties(b/b2_tax b/b3_price PROPERTIES RESOURCE_LOCK till)",
    );
    project.add_arguments("-j2");
    project.edit("depot", "202", "203");
    project.bare().fails();
    project.edit("depot", "203", "202");
    project.edit("shop", "101", "102");
    project.edit("shop", "303", "304");
    let ran = project.run("").matches(&project.bare());
    let lines =
        ran.stdout.lines().filter(|line| line.contains("Start") || line.contains(" Test #"));
    assert!(lines.clone().next().unwrap().contains(": b/b"), "{}", ran.stdout);
    let starts = lines.filter(|line| line.contains("b2_tax") || line.contains("b3_price"));
    assert!(
        starts.map(|line| line.contains("Start")).eq([true, false, true, false]),
        "{}",
        ran.stdout
    );
}

fn filters_labels_and_presets_pick_the_bare_commands_tests(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &USUAL);
    project
        .write("more.cmake", "set_tests_properties(a/a2_label b/b3_price PROPERTIES LABELS quick)");
    let presets = r#"{"version": 3,
        "configurePresets": [{"name": "usual", "binaryDir": "target"}],
        "testPresets": [{"name": "some", "configurePreset": "usual", "filter": {"exclude": {"name": "a1"}}}]}"#;
    project.write("CMakePresets.json", presets);
    project.learn();
    project.edit("shop", "101", "102");
    for arguments in [
        "-L quick",
        "-E a1",
        "-LE slow -R b/",
        "-I 2,6,2",
        "-R a1 -I 6,6 -U 1",
        "--schedule-random",
    ] {
        project.command = kit.command();
        project.add_arguments(arguments);
        project.run("").matches(&project.bare()).starts_with("b3_price").never_says("warning");
    }
    project.command = ["ctest", "--preset", "some"].map(String::from).into();
    project.run("").matches(&project.bare()).starts_with("b3_price").never_says("warning");
    assert_eq!(project.order().len(), 6);
}

fn reports_and_logs_are_where_the_bare_command_leaves_them(kit: &'static dyn Kit) {
    let mut project = Project::learned(kit, &USUAL);
    // With nothing to move, no scratch folder is needed.
    let mut in_place = project.prepare(&project.words("run"));
    let output = in_place.env("TMPDIR", project.root.join("missing")).output().unwrap();
    project.outcome(output).passes().says("5 passed").never_says("warning");

    project.edit("shop", "101", "102");
    project.add_arguments("--output-junit report.xml");
    let ran = project.run("").fails();
    assert!(ran.stdout.contains("a project/target\n"), "{}", ran.stdout);
    assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("firstfail-"), "{}", ran.stdout);
    assert_eq!(project.read("target/report.xml").matches("<testcase").count(), 6);
    project.add_arguments("--rerun-failed");
    project.bare().fails().ran_only(&["b3_price"]);
    project.run("").fails().says("FAILED b/b3_price").never_says("passed,");
}

fn a_stale_build_leaves_the_change_pending(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    let without_building = project.words("run");
    project.write("unused.c", "");
    project.execute(&without_building).passes().never_says("warning");
    project.edit("shop", "101", "102");
    project.execute(&without_building).passes().says("src/shop.c is newer than the build");
    project.run("--affected").fails().starts_with("b3_price");
    project.write("CMakeLists.txt", &(project.read("CMakeLists.txt") + "\n"));
    project.execute(&without_building).says("CMakeLists.txt is newer than the build");
    project.run("").never_says("warning");
}

fn code_that_runs_at_build_time_reaches_every_test(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.write("make.c", "int stock(void);\nint main(void) {\n    return !stock();\n}\n");
    project.write(
        "more.cmake",
        "add_executable(maker make.c src/depot.c)
        add_custom_command(TARGET maker POST_BUILD COMMAND maker)",
    );
    project.learn();
    project.edit("shop", "101", "100 + 1");
    project.run("--affected").passes().ran_only(&["b3_price"]);
    project.edit("depot", "202", "200 + 2");
    project.run("--affected").passes().says("src/depot.c may affect any test");

    project.edit("shop", "int price", "/* constexpr */ int price");
    project.learn();
    project.edit("shop", "100 + 1", "101");
    project.run("--affected").passes().says("src/shop.c may affect any test");
}

fn a_build_without_coverage_says_how_to_get_one(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.write("more.cmake", "set(CMAKE_C_FLAGS \"\")");
    project.wrapped("record").matches(&project.bare()).says("-DCMAKE_C_FLAGS=--coverage");
}

fn a_retry_is_flaky_and_a_crash_or_timeout_fails(kit: &'static dyn Kit) {
    let mut project = Project::new(
        kit,
        &[("a", &[("aborts", &[Abort]), ("flips", &[FailOnce]), ("hangs", &[Sleep(600_000)])])],
    );
    project.write("more.cmake", "set_tests_properties(a/hangs PROPERTIES TIMEOUT 0.5)");
    project.add_arguments("--repeat until-pass:2");
    let ran = project.run("").says("FAILED a/aborts").says("FAILED a/hangs").says("flaky: a/flips");
    assert_eq!(ran.never_says("FAILED a/flips").code, project.bare().code);
}

fn names_stay_text_and_namesakes_all_run(kit: &'static dyn Kit) {
    let name = "x]=]) message(FATAL_ERROR ${y} \"é; ***Failed #1: Passed";
    let script = format!(
        "add_test(NAME [===[{name}]===] COMMAND check price 101)
add_subdirectory(first)\nadd_subdirectory(second)"
    );
    let project = Project::new(kit, &USUAL);
    project.write("more.cmake", &script);
    project.write("first/CMakeLists.txt", "add_test(NAME twin COMMAND check tax 303)");
    project.write("second/CMakeLists.txt", "add_test(NAME twin COMMAND check stock 202)");
    project.learn();
    project.edit("shop", "101", "102");
    project.edit("depot", "202", "203");
    project
        .run("--affected")
        .fails()
        .says(&format!("FAILED {name}\n"))
        .says("FAILED twin")
        .says("4 failed");
}

fn a_call_in_the_build_folder_sees_the_same_tests(kit: &'static dyn Kit) {
    let mut project = Project::learned(kit, &USUAL);
    project.folder = project.root.join("target");
    project.command = vec!["ctest".into(), "-Q".into()];
    project.edit("shop", "101", "102");
    assert_eq!(project.run("-x").fails().starts_with("b3_price").stdout, "");
    assert!(!project.folder.join(".firstfail").exists());
}
