//! The ways of calling pytest, its versions, and its ids.

use super::project;
use crate::kits::pytest::{new_pytest, old_pytest};
use crate::kits::{Pytest, python};
use crate::project::{Project, USUAL};

crate::scenarios![[old_pytest, new_pytest]:
    launchers_share_one_store,
    pytests_root_may_lie_below_the_projects,
    tests_see_the_bare_environment,
    odd_ids_stay_intact_and_changing_ones_borrow_from_their_function,
    collecting_alone_is_left_alone,
    a_rebuilt_environment_still_helps,
    the_default_command_comes_from_the_settings,
];

fn launchers_share_one_store(kit: &'static Pytest) {
    let mut project = Project::learned(kit, &USUAL);
    project.edit("shop", "101", "102");
    let (python, uv) = (kit.program("python"), kit.program("uv"));
    project.set("VIRTUAL_ENV", kit.programs.parent().unwrap().to_str().unwrap());
    let commands: [&[&str]; 3] = [
        &[&python, "-m", "pytest"],
        &[&uv, "run", "--no-project", "--offline", "pytest"],
        &["env", "PYTHONPATH=tests", &python, "-m", "pytest"],
    ];
    for command in commands {
        project.command = command.iter().map(|word| word.to_string()).collect();
        project
            .run("-x")
            .fails()
            .starts_with("b3_price")
            .never_says("learning")
            .never_says("firstfail: warning");
    }
    project.command = [&python, "-I", "-m", "pytest", "-v"].map(String::from).into();
    project.run("").matches(&project.bare()).says("ignores PYTHONPATH");
}

fn pytests_root_may_lie_below_the_projects(kit: &'static Pytest) {
    let mut project = Project::new(kit, &USUAL);
    project.write("tests/pytest.ini", "[pytest]\npythonpath = ..\n");
    project.learn();
    project.add_arguments("tests");
    project.edit("shop", "101", "102");
    project.run("-x").starts_with("b3_price").says("FAILED tests/test_b.py::test_b3_price");
}

fn tests_see_the_bare_environment(kit: &'static Pytest) {
    let test = "def test_a():
    ours = [name for name in os.environ if name.startswith('FIRSTFAIL')]
    log(repr((ours, os.environ.get('PYTHONPATH'), os.environ.get('PYTEST_ADDOPTS'), sys.argv, sys.path)))\n";
    let mut project = project(kit, &[("a", test)]);
    project.set("PYTEST_ADDOPTS", "-W error");
    project.learn();
    assert_eq!(project.run("").passes().started, project.bare().started);
}

fn odd_ids_stay_intact_and_changing_ones_borrow_from_their_function(kit: &'static Pytest) {
    let tests = "@pytest.mark.parametrize('text', ['a b', 'x/y::z[0]', '=1,\"2\"'])
def test_größe(text):
    log('odd')

@pytest.mark.parametrize('moment', [time.time_ns()])
def test_clock(moment):
    log('clock')
    assert shop.price() == 101\n";
    let project = project(kit, &[("a", tests)]);
    project.learn();
    project.run("").passes();
    let ids: Vec<String> = project.costs().into_keys().collect();
    let odd =
        ["=1,\"2\"", "a b", "x/y::z[0]"].map(|case| format!("tests/test_a.py::test_größe[{case}]"));
    assert_eq!(ids[1..], odd);
    project.edit("shop", "101", "102");
    project.run("-x").fails().starts_with("clock");
    project.run("-x").fails().starts_with("clock");
}

fn collecting_alone_is_left_alone(kit: &'static Pytest) {
    let mut project = Project::learned(kit, &USUAL);
    project.edit("shop", "101", "102");
    project.set("PYTEST_ADDOPTS", "--collect-only -qq");
    let ran = project.run("").passes().never_says("firstfail");
    assert_eq!(
        ran.stdout.lines().take(6).collect::<Vec<_>>(),
        project.bare().stdout.lines().take(6).collect::<Vec<_>>()
    );
}

fn a_rebuilt_environment_still_helps(kit: &'static Pytest) {
    let mut project = Project::learned(kit, &USUAL);
    let packages = project.scratch.path().join("site-packages");
    std::fs::create_dir_all(packages.join("upgraded-2.0.dist-info")).unwrap();
    project.set("PYTHONPATH", packages.to_str().unwrap());
    project.edit("shop", "101", "100 + 1");
    project.run("--affected").passes().starts_with("b3_price").says("5 passed, 1 skipped");
}

fn the_default_command_comes_from_the_settings(kit: &'static Pytest) {
    let mut project = Project::new(kit, &USUAL);
    project.write(
        "firstfail.toml",
        &format!("command = ['{}', 'tests/test_a.py']\n", kit.program("pytest")),
    );
    (project.command, project.folder) = (Vec::new(), project.root.join("tests"));
    project.run("").passes().ran_only(&["a1_stock", "a2_label"]);
}

fn works_on(version: &str, pytest: &str) {
    let Some(programs) = python::environment(&[version], pytest, false) else { return };
    let project = Project::learned(Box::leak(Box::new(Pytest { programs })), &USUAL);
    project.edit("shop", "101", "102");
    project.run("").matches(&project.bare()).starts_with("b3_price");
    project.edit("shop", "102", "100 + 1");
    project.run("--affected").passes().ran_only(&["b3_price"]);
}

#[test]
fn python_3_11_with_pytest_9() {
    works_on("3.11", "9.2.0");
}

#[test]
fn python_3_10_with_pytest_7_0() {
    works_on("3.10", "7.0.1");
}

#[test]
fn python_3_12_with_pytest_7() {
    works_on("3.12", "7.4.4");
}

#[test]
fn python_3_13_with_pytest_8() {
    works_on("3.13", "8.4.2");
}

#[test]
fn python_3_14_with_pytest_9() {
    works_on("3.14", "9.2.0");
}

#[test]
fn an_unsupported_pytest_runs_natively_after_one_warning() {
    let Some(programs) = python::environment(&["3.10", "3.11"], "6.2.5", false) else { return };
    let mut project = Project::new(Box::leak(Box::new(Pytest { programs })), &USUAL);
    project.set("PYTHONPATH", ".");
    assert_eq!(
        project.run("").matches(&project.bare()).says("pytest 7 or later").our_lines().len(),
        1
    );
}
