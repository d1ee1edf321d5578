//! `import`.

use crate::project::Project;

#[test]
fn imported_tests_get_the_ids_that_run_gives_them() {
    let project = Project::new();
    project.write("api/tests/test_cart.py", "");
    project.report("out/py.xml", "", "tests.test_cart.TestCart", &["test_total[a.b::c]"]);
    let rust = r#"<testsuites name="ci" uuid="1"><testsuite name="shop::api">
        <testcase classname="shop::api" name="cart::total" time="1"/></testsuite></testsuites>"#;
    project.write("out/rust.xml", rust);
    project.text("import out");
    assert_eq!(
        project.text("order --technique fastest"),
        "api/tests/test_cart.py::TestCart::test_total[a.b::c]\nshop::api cart::total\n"
    );
}

#[test]
fn importing_again_changes_nothing_even_from_another_place() {
    let project = Project::new();
    for folder in ["ci/1", "ci/2", "copy"] {
        project.report(&format!("{folder}/r.xml"), "", "test_a", &["a", "b!"]);
    }
    assert_eq!(
        project.text("import ci"),
        "Read 2 reports as 2 runs of 2 tests: 2 passed, 2 failed.\nAdded 2 runs to the store.\n"
    );
    assert_eq!(project.json("import ci")["added"], 0);
    assert_eq!(project.json("import copy/r.xml")["added"], 0);
    assert_eq!(project.json("replay")["runs"], 2);
}

#[test]
fn subfolders_are_runs_in_time_order_or_else_in_the_order_of_their_numbers() {
    for [(old, then), (new, now)] in [
        [("z", "2020-01-01T09:00:00Z"), ("a", "2020-01-01T09:00:00-01:00")],
        [("9", ""), ("10", "")],
    ] {
        let project = Project::new();
        project.report(&format!("ci/{new}/deep/r.xml"), now, "test_a", &["a", "b!"]);
        project.report(&format!("ci/{old}/r.xml"), then, "test_a", &["a!", "b"]);
        project.text("import ci");
        assert_eq!(project.json("why")["tests"][0]["summary"], "failed in the last run; 40 ms");
        assert_eq!(project.text("order"), "test_a.py::b\ntest_a.py::a\n");
    }
}

#[test]
fn the_modules_of_one_build_are_one_run() {
    let project = Project::new();
    project.report("build/one/r.xml", "", "test_a", &["a"]);
    project.report("build/two/r.xml", "", "test_b", &["a"]);
    project.write("build/two/pom.xml", "<project/>");
    let runs = |arguments| project.json(arguments)["runs"].as_array().unwrap().len();
    assert_eq!((runs("import build"), runs("import build --runs per-folder")), (1, 2));
}

#[test]
fn reports_that_repeat_a_test_keep_its_failure_and_draw_a_warning() {
    let project = Project::new();
    project.report("linux.xml", "", "test_a", &["a!"]);
    project.report("mac.xml", "", "test_a", &["a"]);
    assert!(project.complaint("import linux.xml mac.xml", 0).contains("--runs per-file"));
    assert_eq!(project.json("import linux.xml mac.xml")["runs"][0]["failed"], 1);
}

#[test]
fn one_bad_file_stops_the_whole_import() {
    let project = Project::new();
    project.report("ci/a.xml", "", "test_a", &["a"]);
    project.write("ci/b.xml", "<testsuite>\n<testcase name=\"a\">");
    project.write("pom.xml", "<project/>");
    assert!(project.complaint("import ci", 2).contains("b.xml:2: the file ends inside an element"));
    assert!(project.complaint("import ci/a.xml pom.xml", 2).contains("not a JUnit report"));
    assert!(project.complaint("import ci/a.xml gone.xml", 2).contains("cannot read gone.xml"));
    assert!(!project.0.path().join(".firstfail").exists());
}
