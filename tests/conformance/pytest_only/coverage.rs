//! What a footprint holds.

use std::collections::BTreeSet;

use super::project;
use crate::kits::Pytest;
use crate::kits::pytest::{new_pytest, old_pytest};
use crate::project::{Project, USUAL};

crate::scenarios![[old_pytest, new_pytest]:
    covered_lines_are_those_that_coverage_py_finds,
    the_projects_own_coverage_is_unchanged,
    a_debugger_sees_the_same_steps,
    generated_code_and_templates_do_no_harm,
    every_user_of_a_shared_fixture_is_affected,
    code_that_runs_at_import_affects_everything,
    a_data_file_affects_its_readers_only_and_they_go_first,
    a_cached_data_file_affects_all_who_may_use_it,
    a_program_that_cannot_be_followed_is_affected_by_every_change,
    an_edited_test_file_affects_its_own_tests,
    a_result_that_is_cached_under_another_name_affects_its_users,
    options_and_code_outside_the_project_count_as_changes,
    a_test_that_patches_os_is_recorded,
    only_stale_tests_are_recorded_again,
    other_tests_run_the_projects_own_bytecode,
];

const SHAPES: &str = include_str!("shapes.py");
const SHAPES_TEST: &str = "import shapes\n\ndef test_shapes():\n    shapes.exercise()\n";

fn covered_lines_are_those_that_coverage_py_finds(kit: &'static Pytest) {
    let mut project = project(kit, &[("a", SHAPES_TEST)]);
    project.write("shapes.py", SHAPES);
    project.learn();
    let covered: BTreeSet<String> =
        (project.exported("coverage.txt") + " " + &project.exported("import.txt"))
            .split_whitespace()
            .map(String::from)
            .collect();
    let units = project.exported("units.csv");
    let rows = units
        .lines()
        .map(|row| row.split(',').collect::<Vec<_>>())
        .filter(|row| row[1] == "shapes.py");
    let (ran, missed): (Vec<_>, Vec<_>) = rows.partition(|row| covered.contains(row[0]));
    let lines = |rows: Vec<Vec<&str>>| {
        rows.iter().map(|row| row[2].parse().unwrap()).collect::<BTreeSet<u64>>()
    };
    let (ran, missed) = (lines(ran), lines(missed));

    project.add_arguments("-p pytest_cov --cov=shapes --cov-report=json");
    project.bare().passes();
    let report: serde_json::Value = serde_json::from_str(&project.read("coverage.json")).unwrap();
    let theirs = |key: &str| {
        report["files"]["shapes.py"][key]
            .as_array()
            .unwrap()
            .iter()
            .map(|line| line.as_u64().unwrap())
            .collect::<BTreeSet<_>>()
    };
    assert!(
        theirs("missing_lines").len() >= 5 && theirs("missing_lines").is_subset(&missed),
        "{missed:?} {}",
        report["files"]
    );
    assert!(
        theirs("executed_lines").iter().all(|line| !missed.contains(line)) && ran.len() > 40,
        "{ran:?} {}",
        report["files"]
    );
}

fn the_projects_own_coverage_is_unchanged(kit: &'static Pytest) {
    let mut project = project(kit, &[("a", SHAPES_TEST)]);
    project.write("shapes.py", SHAPES);
    project
        .add_arguments("-p pytest_cov --cov=. --cov-branch --cov-report=json --cov-fail-under=99");
    let figures = || {
        serde_json::from_str::<serde_json::Value>(&project.read("coverage.json")).unwrap()["files"]
            .take()
    };
    let bare = project.bare().fails();
    let expected = figures();
    project.run("").matches(&bare).says("recorded the coverage of 1 test");
    assert_eq!(figures(), expected);
}

fn a_debugger_sees_the_same_steps(kit: &'static Pytest) {
    let test = "import shapes

def test_traced():
    steps = []

    def trace(frame, event, argument):
        if frame.f_code.co_filename == shapes.__file__:
            steps.append((event, frame.f_lineno))
            return trace

    sys.settrace(trace)
    shapes.branches(1), shapes.errors('x'), shapes.nested()
    sys.settrace(None)
    log(repr(steps))\n";
    let project = project(kit, &[("a", test)]);
    project.write("shapes.py", SHAPES);
    assert_eq!(project.run("").passes().says("recorded").started, project.bare().started);
}

fn generated_code_and_templates_do_no_harm(kit: &'static Pytest) {
    let tests = "def test_generated():
    log('generated')
    for name in ['<string>', 'page', 'templates/page.html', 'missing.py', shop.__file__]:
        exec(compile('\\n' * 900 + 'def f():\\n    return 1\\nf()', name, 'exec'), {})

def test_price():
    log('price')
    assert shop.price() == 101\n";
    let project = project(kit, &[("a", tests)]);
    project.learn();
    project.edit("shop", "101", "100 + 1");
    project.run("--affected").passes().ran_only(&["price"]);
}

fn every_user_of_a_shared_fixture_is_affected(kit: &'static Pytest) {
    let tests = "def test_1(shared):\n    log('1')\n\ndef test_2(request):\n    log('2')\n    request.getfixturevalue('shared')\n\ndef test_3():\n    log('3')\n";
    let project = project(kit, &[("a", tests)]);
    project.write("tests/conftest.py", "import pytest, shop\n\n@pytest.fixture(scope='session')\ndef shared():\n    return getattr(shop, 'pri' + 'ce')()\n");
    project.learn();
    project.edit("shop", "101", "100 + 1");
    project.run("--affected").passes().ran_only(&["1", "2"]);
}

fn code_that_runs_at_import_affects_everything(kit: &'static Pytest) {
    let tests = "def test_1():\n    log('1')\n    import prices\n\ndef test_2():\n    log('2')\n    assert sys.modules.get('prices') is None or sys.modules['prices'].ALL == [101]\n";
    let project = project(kit, &[("a", tests)]);
    project.write("prices.py", "import shop\n\nALL = [shop.price()]\n");
    project.learn();
    project.edit("shop", "101", "102");
    project.run("--affected").fails().says("FAILED tests/test_a.py::test_2");
}

fn a_data_file_affects_its_readers_only_and_they_go_first(kit: &'static Pytest) {
    let project = project(
        kit,
        &[(
            "a",
            "def test_1():\n    log('1')\n\ndef test_2():\n    log('2')\n    assert depot.label() == 505\n",
        )],
    );
    project.write(".gitignore", "label.txt\n");
    project.learn();
    project.write("label.txt", "505\n");
    project.run("--affected").passes().ran_only(&["2"]);
    project.write("label.txt", "506");
    project.run("-x").fails().starts_with("2");
}

fn a_cached_data_file_affects_all_who_may_use_it(kit: &'static Pytest) {
    let tests = "import functools, django.template
ENGINE = django.template.Engine(dirs=[os.path.dirname(shop.__file__)])

@functools.cache
def label():
    return depot.label()

@pytest.mark.parametrize('n', '12')
def test_own_cache(n):
    log('own' + n)
    label()

def test_template():
    log('template')
    ENGINE.get_template('page.html')

def test_template_again():
    log('again')
    ENGINE.get_template('page.html')\n";
    let project = project(kit, &[("a", tests)]);
    project.write("page.html", "Old");
    project.learn();
    project.write("label.txt", "506");
    project.run("--affected").passes().ran_only(&["own1", "own2"]);
    project.write("page.html", "New");
    assert!(project.run("--affected").passes().ran().contains("again"));
}

fn a_program_that_cannot_be_followed_is_affected_by_every_change(kit: &'static Pytest) {
    let tests = "import subprocess

def test_plain():
    log('plain')

def test_isolated():
    log('isolated')
    subprocess.run([sys.executable, '-E', '-c', 'pass'])

def test_shell():
    log('shell')
    os.system('true')\n";
    let project = project(kit, &[("a", tests)]);
    project.learn();
    project.run("--affected").passes().ran_only(&[]);
    project.edit("depot", "202", "203");
    project.run("--affected").passes().ran_only(&["isolated", "shell"]);
}

fn an_edited_test_file_affects_its_own_tests(kit: &'static Pytest) {
    let project = Project::learned(kit, &USUAL);
    project.replace("tests/test_b.py", "ROOT =", "EXTRA = 1\nROOT =");
    project.run("--affected").passes().ran_only(&["b1_plain", "b2_tax", "b3_price"]);
    project.replace("tests/test_b.py", "== 303", "== 300 + 3");
    project.run("--affected").passes().ran_only(&["b2_tax"]);
}

fn other_tests_run_the_projects_own_bytecode(kit: &'static Pytest) {
    let tests = "def test_names():\n    log(f'names {depot.stock.__code__.co_names}')\n\ndef test_price():\n    log('price')\n    shop.price()\n";
    let project = project(kit, &[("a", tests)]);
    project.learn();
    project.edit("shop", "101", "100 + 1");
    project.run("").passes().says("coverage of 1 test").ran_only(&["price", "names ()"]);
}

fn a_result_that_is_cached_under_another_name_affects_its_users(kit: &'static Pytest) {
    let tests = "import names\n\n@pytest.mark.parametrize('n', '12')\ndef test_user(n):\n    log(n)\n    names.get('a')\n\ndef test_other():\n    log('other')\n";
    let project = project(kit, &[("a", tests)]);
    project.write("names.py", "import functools\nfrom shop import price as make\n\nMAKERS = {\n    'a': make,\n}\n\ndef _get(key):\n    return MAKERS[key]()\n\nget = functools.cache(_get)\n");
    project.learn();
    project.edit("shop", "101", "102");
    project.run("--affected").passes().ran_only(&["1", "2"]).says("coverage of 1 test\n");
}

fn options_and_code_outside_the_project_count_as_changes(kit: &'static Pytest) {
    let mut project = project(
        kit,
        &[(
            "a",
            "import outside, warnings\n\ndef test_a():\n    assert outside.VALUE\n    warnings.warn('old')\n",
        )],
    );
    project.write("../library/outside.py", "VALUE = 1\n");
    let library = project.scratch.path().join("library");
    project.set("PYTHONPATH", library.to_str().unwrap());
    project.learn();
    project.add_arguments("-k test_a --tb=short");
    project.run("--affected").passes().says("1 left out");
    project.write("../library/outside.py", "VALUE = 0\n");
    project.run("--affected").fails();
    project.write("../library/outside.py", "VALUE = 1\n");
    project.run("--affected").passes();
    project.add_arguments("-W error");
    project.run("--affected").fails();
}

fn a_test_that_patches_os_is_recorded(kit: &'static Pytest) {
    let test = "from unittest import mock\n\ndef test_a():\n    with mock.patch('os.getcwd') as getcwd, open('label.txt'):\n        getcwd.assert_not_called()\n";
    project(kit, &[("a", test)]).run("").passes().never_says("FAILED");
}

fn only_stale_tests_are_recorded_again(kit: &'static Pytest) {
    let project = Project::learned(kit, &USUAL);
    project.run("").passes().never_says("recorded");
    project.edit(
        "shop",
        "amount = 101",
        "amount = getattr(__import__('depot'), 'sto' + 'ck')() - 101",
    );
    project.run("").passes().says("recorded the coverage of 1 test\n");
    project.edit("depot", "202", "200 + 2");
    project.run("--affected").passes().ran_only(&["a1_stock", "b3_price"]);
}

/// Newer pytests correct the paths in their cached code by themselves.
#[test]
fn test_files_that_moved_with_their_cached_code_keep_their_coverage() {
    let Some(kit) = old_pytest() else { return };
    let mut project = Project::new(kit, &USUAL);
    let writes_cache = "import sys\n\nsys.dont_write_bytecode = False\n";
    project.write("tests/conftest.py", writes_cache);
    project.bare().passes();
    project.learn();
    let moved = project.root.with_file_name("moved");
    std::fs::rename(&project.root, &moved).unwrap();
    project.move_to(moved);
    let covered = |project: &Project| project.exported("coverage.txt").split_whitespace().count();
    let before = covered(&project);
    project.edit("shop", "101", "100 + 1");
    project.run("").passes().says("recorded the coverage of 1 test");
    assert_eq!(covered(&project), before);
}
