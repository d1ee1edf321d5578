//! Annotations and the job summary.

use std::fs;

use crate::kits::Pytest;
use crate::kits::pytest::new_pytest;
use crate::project::{Project, Ran};

crate::scenarios![[new_pytest]:
    failures_are_marked_in_their_files_and_ids_stay_text,
    many_failures_are_counted_and_a_summary_that_cannot_be_written_is_a_warning,
    nothing_is_reported_elsewhere_or_when_turned_off,
];

/// The project is a folder of the repository.
fn on_github(kit: &'static Pytest, file: &str, tests: &str) -> Project {
    let mut project = Project::new(kit, &[]);
    project.write(file, tests);
    let workspace = project.scratch.path().to_str().unwrap().to_owned();
    project.set("GITHUB_ACTIONS", "true");
    project.set("GITHUB_WORKSPACE", &workspace);
    project.set("GITHUB_STEP_SUMMARY", &format!("{workspace}/summary.md"));
    project
}

fn commands(ran: &Ran) -> Vec<&str> {
    ran.stderr.lines().filter(|line| line.trim_start().starts_with("::")).collect()
}

const ODD_TESTS: &str = r#"import pytest

def test_it():
    pass

class TestOdd:
    @pytest.mark.parametrize("_", ["5%0A\n::notice::a</code><b>&`@b`"])
    def test_it(self, _):
        assert False
"#;

fn failures_are_marked_in_their_files_and_ids_stay_text(kit: &'static Pytest) {
    let project = on_github(kit, "test_a,b%.py", ODD_TESTS);
    let raw_ids = "disable_test_id_escaping_and_forfeit_all_rights_to_community_support = true";
    project.write("pytest.ini", &format!("[pytest]\n{raw_ids}\n"));
    project.write("../summary.md", "Earlier");
    let ran = project.run("").fails();
    let error = r"::error file=a project/test_a%2Cb%25.py,line=8,title=Test failed::test_a,b%25.py::TestOdd::test_it[5%250A\n::notice::a</code><b>&`@b`]";
    assert_eq!(commands(&ran), [error]);
    assert!(ran.stderr.lines().last().unwrap().starts_with("firstfail: 1 failed, 1 passed"));
    let summary = project.read("../summary.md");
    assert!(
        summary.starts_with("Earlier\n### firstfail: failed\n\n<p>1 failed, 1 passed;"),
        "{summary}"
    );
    let item = r"<li><code>test_a,b%.py::TestOdd::test_it[5%0A\n::notice::a&lt;/code&gt;&lt;b&gt;&amp;`@b`]</code></li>";
    assert!(summary.ends_with(&format!("#### Failed\n\n<ul>\n{item}\n</ul>\n\n")), "{summary}");
}

fn many_failures_are_counted_and_a_summary_that_cannot_be_written_is_a_warning(
    kit: &'static Pytest,
) {
    let tests =
        "import pytest\n@pytest.mark.parametrize('n', range(53))\ndef test_n(n): assert not n\n";
    let mut project = on_github(kit, "test_a.py", tests);
    project.add_arguments("--tb=no");
    assert_eq!(commands(&project.run("--shard 1/1").fails()).len(), 10);
    let summary = project.read("../summary.md");
    assert!(
        summary.contains("firstfail, shard 1/1: failed") && summary.contains("<li>and 2 more</li>")
    );
    project.set("GITHUB_STEP_SUMMARY", "tests/missing/summary.md");
    project.add_arguments("test_a.py::test_n[0]");
    project.run("").passes().says("warning: cannot write the job summary");
}

fn nothing_is_reported_elsewhere_or_when_turned_off(kit: &'static Pytest) {
    let mut project = on_github(kit, "test_a.py", "def test_a(): assert False\n");
    project.run("--no-annotations").fails().never_says("::error");
    project.set("GITHUB_ACTIONS", "");
    project.run("").fails().never_says("::error");
    assert!(!fs::exists(project.scratch.path().join("summary.md")).unwrap());
}
