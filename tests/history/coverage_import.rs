//! `import` of per-test coverage.

use std::collections::BTreeSet;

use crate::project::Project;

/// Three functions, with their bodies on lines 2, 6 and 10.
const SOURCE: &str =
    "int f() {\n  one();\n}\n\nint g() {\n  two();\n}\n\nint h() {\n  three();\n}\n";
const TESTS: [(&str, u32); 3] = [("alpha", 2), ("beta", 6), ("gamma", 10)];

/// Writes a report in which one line of a file ran.
type Writer = fn(&str, u32) -> String;

fn each_line(ran: u32, separator: &str, write: impl Fn(u32, u8) -> String) -> String {
    TESTS.map(|(_, line)| write(line, u8::from(line == ran))).join(separator)
}

fn lcov(path: &str, ran: u32) -> String {
    let lines = each_line(ran, "", |line, hits| format!("DA:{line},{hits}\n"));
    format!("SF:{path}\n{lines}end_of_record\n")
}

fn cobertura(path: &str, ran: u32) -> String {
    let (base, path) = path.split_at(path.find("src").unwrap());
    let lines = each_line(ran, "", |line, hits| format!("<line number='{line}' hits='{hits}'/>"));
    format!(
        "<coverage><sources><source>{base}</source></sources><class filename='{path}'>{lines}</class></coverage>"
    )
}

fn jacoco(path: &str, ran: u32) -> String {
    let (package, file) = path.rsplit_once('/').unwrap();
    let lines = each_line(ran, "", |line, hits| format!("<line nr='{line}' ci='{hits}'/>"));
    format!(
        "<report><package name='{package}'><sourcefile name='{file}'>{lines}</sourcefile></package></report>"
    )
}

fn go(path: &str, ran: u32) -> String {
    let block = |line, hits| format!("{path}:{}.9,{}.2 1 {hits}\n", line - 1, line + 1);
    format!("mode: set\n{}", each_line(ran, "", block))
}

fn istanbul(path: &str, ran: u32) -> String {
    let at = |line, _| format!(r#""{line}":{{"start":{{"line":{line}}},"end":{{"line":{line}}}}}"#);
    let counts = each_line(ran, ",", |line, hits| format!(r#""{line}":{hits}"#));
    format!(r#"{{"{path}":{{"statementMap":{{{}}},"s":{{{counts}}}}}}}"#, each_line(ran, ",", at))
}

fn gcov(path: &str, ran: u32) -> String {
    let lines = each_line(ran, ",", |at, hits| format!(r#"{{"line_number":{at},"count":{hits}}}"#));
    format!(
        r#"{{"current_working_directory":"/ci/build","files":[{{"file":"{path}","lines":[{lines}]}}]}}"#
    )
}

fn project_with(files: &[&str]) -> Project {
    let project = Project::new();
    files.iter().for_each(|file| project.write(file, SOURCE));
    project
}

fn first_after_editing(project: &Project, file: &str, call: &str) -> String {
    project.write(file, &format!("// moved down\n{}", SOURCE.replace(call, "broken")));
    project.text("order").lines().next().unwrap().to_owned()
}

fn covered_files(project: &Project) -> BTreeSet<String> {
    project.text("export out");
    let units = std::fs::read_to_string(project.0.path().join("out/units.csv")).unwrap();
    units.lines().skip(1).map(|row| row.split(',').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn in_every_format_the_test_that_covers_a_later_edit_goes_first() {
    let cases: [(Writer, &str, &str, &str); 6] = [
        (lcov, "TEST.info", "/home/ci/work/shop/src/a.c", "src/a.c"),
        (cobertura, "TEST.xml", r"D:\agent\src\A.cs", "src/A.cs"),
        (jacoco, "TEST/jacoco.xml", "com/shop/A.java", "core/src/main/java/com/shop/A.java"),
        (go, "TEST.out", "example.com/shop/v2/cart/a.go", "api/cart/a.go"),
        (istanbul, "TEST/coverage-final.json", "/app/src/a.js", "web/src/a.js"),
        (gcov, "TEST/a.gcov.json", "../src/a.c", "src/a.c"),
    ];
    for (write, report, path, file) in cases {
        let project = project_with(&[file, "other/cart/a.go"]);
        project.write("api/go.mod", "module example.com/shop/v2\n");
        for (test, line) in TESTS {
            project.write(&format!("cov/{}", report.replace("TEST", test)), &write(path, line));
        }
        let said = project.text("import cov");
        assert!(said.starts_with("Added the coverage of 3 tests from 3 reports: "), "{said}");
        assert_eq!(first_after_editing(&project, file, "two"), "beta", "{report}");
        assert_eq!(first_after_editing(&project, file, "three"), "gamma", "{report}");
    }
}

#[test]
fn lcov_test_names_find_the_ids_of_junit_reports_whenever_those_were_imported() {
    for commands in [&["import r.xml all.info"][..], &["import r.xml", "import all.info"]] {
        let project = project_with(&["a.py", "tests/test_a.py"]);
        project.report("r.xml", "", "tests.test_a", &["alpha", "beta", "gamma"]);
        let section = |(test, line)| format!("TN:tests_test_a_py__{test}\n{}", lcov("a.py", line));
        project.write("all.info", &(TESTS.map(section).concat() + &section(("gone", 2))));
        let said: String = commands.iter().map(|command| project.complaint(command, 0)).collect();
        assert!(said.contains("no known test has them") && said.contains("py__gone"), "{said}");
        assert_eq!(first_after_editing(&project, "a.py", "three"), "tests/test_a.py::gamma");
        assert_eq!(project.text("order").lines().count(), 3);
    }
}

#[test]
fn a_report_that_merges_all_tests_is_recognized_and_adds_nothing() {
    let project = project_with(&["a.c"]);
    project.write("shop.info", &lcov("a.c", 2));
    project.write("labelled.info", &format!("TN:shop\n{}", lcov("a.c", 2)));
    project.write("packages/one/coverage/lcov.info", &lcov("a.c", 2));
    project.write("packages/two/coverage/lcov.info", &lcov("a.c", 6));
    project.write("shards/coverage-1.info", &lcov("a.c", 2));
    project.write("shards/lcov.shard2.info", &lcov("a.c", 6));
    for path in ["shop.info", "labelled.info", "packages", "shards"] {
        let said = project.complaint(&format!("import {path}"), 2);
        assert!(said.contains("merge all tests") && said.contains(path), "{said}");
    }
    assert!(!project.0.path().join(".firstfail").exists());
    project.report("r.xml", "", "test_a", &["a"]);
    assert!(project.complaint("import r.xml shop.info", 0).contains("merge all tests"));
    assert_eq!(project.text("order"), "test_a.py::a\n");
}

#[test]
fn a_dependency_is_not_taken_for_the_projects_file_of_the_same_name() {
    let project = project_with(&["src/a.c", "src/b.c", "lib/string.h", "index.js"]);
    let paths = ["/ci/src/a.c", "/ci/src/b.c", "/sdk/string.h", "/ci/node_modules/x/index.js"];
    for (test, line) in TESTS {
        project.write(&format!("cov/{test}.info"), &paths.map(|path| lcov(path, line)).concat());
    }
    assert!(project.complaint("import cov", 0).contains("not in the project: 2"));
    assert_eq!(covered_files(&project), ["src/a.c", "src/b.c"].map(String::from).into());
}

#[test]
fn among_like_packages_the_reports_place_decides_and_nothing_is_guessed() {
    let project = project_with(&["one/src/index.js", "two/src/index.js"]);
    for (test, line) in TESTS {
        for folder in ["cov", "two/cov"] {
            project.write(&format!("{folder}/{test}.info"), &lcov("src/index.js", line));
        }
    }
    assert!(project.complaint("import cov", 2).contains("fit several files"));
    project.text("import two/cov");
    assert_eq!(covered_files(&project), ["two/src/index.js".to_owned()].into());
}

#[test]
fn coberturas_sources_choose_between_files_of_one_name() {
    let project = project_with(&["one/util.py", "two/util.py"]);
    for (test, line) in TESTS {
        let report = cobertura("/ci/two/src", line).replace("'src'", "'util.py'");
        let report = report.replace("</sources>", "<source>/ci/three</source></sources>");
        project.write(&format!("cov/{test}.xml"), &report);
    }
    project.text("import cov");
    assert_eq!(covered_files(&project), ["two/util.py".to_owned()].into());
}

#[test]
fn a_later_import_replaces_one_tests_coverage_and_keeps_the_others() {
    let project = project_with(&["a.c"]);
    project.write("cov/alpha.info", &lcov("a.c", 2));
    project.write("cov/beta.info", &lcov("a.c", 6));
    project.write("new/beta.info", &lcov("a.c", 10));
    project.text("import cov");
    assert_eq!(project.json("import new")["coverage"]["tests"], 1);
    assert_eq!(first_after_editing(&project, "a.c", "three"), "beta");
    assert_eq!(first_after_editing(&project, "a.c", "one"), "alpha");
}

#[test]
fn reports_of_another_version_or_without_a_reset_are_pointed_out() {
    let project = project_with(&["a.c"]);
    project.write("cov/alpha.info", "SF:a.c\nDA:99,1\nend_of_record\n");
    project.write("cov/beta.info", "SF:a.c\nDA:99,2\nend_of_record\n");
    let said = project.complaint("import cov", 0);
    assert!(said.contains("of a longer version: 1, first a.c"), "{said}");
    assert!(said.contains("all 2 tests cover the same lines"), "{said}");
}

#[test]
fn one_broken_coverage_report_stops_the_whole_import() {
    let project = project_with(&["a.c"]);
    project.report("ci/r.xml", "", "test_a", &["alpha"]);
    project.write("ci/alpha.info", "SF:a.c\nDA:two,1\nend_of_record\n");
    assert!(project.complaint("import ci", 2).contains("alpha.info:2: `two` is not a line number"));
    assert!(!project.0.path().join(".firstfail").exists());
}

#[test]
fn imported_coverage_orders_a_run_and_leaves_no_test_out() {
    let project = project_with(&["a.c"]);
    let runner = "[runner]\nlist = ['printf', 'alpha\\nbeta\\ngamma\\n']\nrun = ['true', '{test}']";
    project.write("firstfail.toml", runner);
    for (test, line) in TESTS {
        project.write(&format!("cov/{test}.info"), &lcov("a.c", line));
    }
    project.text("run");
    project.text("import cov");
    project.write("a.c", &SOURCE.replace("three", "broken"));
    let said = project.text("run --affected");
    let passed: Vec<&str> = said.lines().filter_map(|line| line.strip_prefix("PASS: ")).collect();
    assert_eq!((passed.len(), passed[0]), (3, "gamma"), "{said}");
}

#[test]
fn a_named_file_is_read_by_its_contents() {
    let project = project_with(&["a.c"]);
    project.report("results.txt", "", "test_a", &["alpha"]);
    project.write("alpha.trace", &lcov("a.c", 2));
    project.write("package.json", r#"{"name": "shop"}"#);
    let summary = project.json("import results.txt alpha.trace");
    assert_eq!([&summary["added"], &summary["coverage"]["tests"]], [1, 1]);
    assert!(project.complaint("import package.json", 2).contains("not a coverage report: LCOV"));
}
