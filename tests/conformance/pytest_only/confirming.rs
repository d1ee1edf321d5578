//! Confirmation, reports and the scout.

use super::project;
use crate::kits::Pytest;
use crate::kits::Step::*;
use crate::kits::pytest::{new_pytest, old_pytest};
use crate::project::{Project, USUAL};

crate::scenarios![[old_pytest, new_pytest]:
    reports_agree_with_the_final_verdict,
    last_failed_sees_the_cache_from_before_the_run,
    a_stop_tears_down_inside_the_last_test,
    a_session_that_cleans_up_gets_no_scout,
    a_real_failure_under_x_costs_only_its_own_file,
    the_scout_fails_before_a_slow_collection_ends,
    a_test_that_needs_another_modules_import_is_cleared_by_the_main_run,
    a_test_that_coverage_breaks_is_forgiven_and_left_alone,
    probes_add_no_function_to_a_module,
    a_red_run_that_no_test_explains_stays_red_under_affected,
    a_caller_that_is_edited_during_the_collection_still_counts,
];

fn a_red_run_that_no_test_explains_stays_red_under_affected(kit: &'static Pytest) {
    let test = "import atexit\n\ndef test_a():\n    atexit.register(lambda code: code and os._exit(code), shop.price() - 101)\n";
    let project = project(kit, &[("a", test)]);
    project.learn();
    project.edit("shop", "101", "102");
    project.run("").fails();
    project.run("--affected").fails();
}

fn a_caller_that_is_edited_during_the_collection_still_counts(kit: &'static Pytest) {
    let tests = "import mid\n\ndef test_a():\n    mid.cached()\n\ndef test_b():\n    assert mid.cached() == 101\n";
    let edit = "if os.environ.get('EDITS'):\n    open('mid.py', 'a').write('# note')\n";
    let mut project = project(kit, &[("a", &format!("{edit}{tests}"))]);
    let mid = "import shop\nKEPT = []\n\ndef cached():\n    KEPT[:] = KEPT or [shop.price()]\n    return KEPT[0]\n";
    project.write("mid.py", mid);
    // The scan keeps the text of a fresh file.
    project.execute(&["touch", "-t", "202001010000", "mid.py"].map(String::from));
    project.learn();
    // After a run in another configuration, no text is read ahead of the listing.
    project.execute(&[project.words("run"), vec!["-Werror".into()]].concat()).passes();
    project.edit("shop", "101", "102");
    project.set("EDITS", "1");
    project.run("--affected").fails().says("mid.py may affect any test");
}

fn reports_agree_with_the_final_verdict(kit: &'static Pytest) {
    let mut project = Project::new(
        kit,
        &[
            ("a", &[("a1_sets", &[SetFlag])]),
            ("b", &[("b1_needs", &[NeedFlag, Check("price")]), ("b2_stock", &[Check("stock")])]),
        ],
    );
    project.add_arguments("--junitxml=report.xml --ff");
    project.learn();
    project.edit("shop", "101", "100 + 1");
    let ran = project.run("").passes().says("order-dependent").never_says("report.xml");
    assert!(ran.stdout.lines().last().unwrap().contains(" 3 passed"), "{}", ran.stdout);
    assert!(project.read("report.xml").contains(r#"failures="0" skipped="0" tests="3""#));
    project.edit("depot", "202", "203");
    project.run("").fails().never_says("report.xml");
    assert!(project.read("report.xml").contains(r#"failures="1" skipped="0" tests="3""#));
}

fn last_failed_sees_the_cache_from_before_the_run(kit: &'static Pytest) {
    let mut project = Project::learned(
        kit,
        &[("a", &[("a1_sets", &[SetFlag]), ("a2_needs", &[NeedFlag, Check("price")])])],
    );
    project.add_arguments("--lf");
    project.edit("shop", "101", "100 + 1");
    project.run("").passes().says("order-dependent");
    project.bare().passes().ran_only(&["a1_sets", "a2_needs"]);
}

fn a_stop_tears_down_inside_the_last_test(kit: &'static Pytest) {
    let tests = "@pytest.fixture(scope='module')\ndef shared():\n    yield\n    raise OSError\n\n\
                 def test_1(shared):\n    assert False\n\ndef test_2(shared):\n    pass\n";
    let mut project = project(kit, &[("a", tests)]);
    project.add_arguments("--junitxml=report.xml");
    project.run("-x").fails().never_says("Traceback");
    assert!(project.read("report.xml").contains(r#"errors="1" failures="1""#));
}

fn a_session_that_cleans_up_gets_no_scout(kit: &'static Pytest) {
    let project = project(
        kit,
        &[
            ("a", &SLOW_MODULE.replace("1.5", "0.5")),
            ("b", "def test_price():\n    log('price')\n    shop.price()\n"),
        ],
    );
    project.write("conftest.py", "def pytest_sessionfinish():\n    pass\n");
    project.learn();
    project.edit("shop", "101", "100 + 1");
    assert_eq!(project.run("").passes().started, ["collected", "price", "slow"]);
}

fn a_real_failure_under_x_costs_only_its_own_file(kit: &'static Pytest) {
    let mut project = Project::learned(kit, &USUAL);
    project.edit("shop", "101", "102");
    project.run("-x").fails().ran_only(&["b1_plain", "b2_tax", "b3_price"]);
    project.add_arguments("-x");
    project.run("").fails().ran_only(&["b1_plain", "b2_tax", "b3_price"]);
}

const SLOW_MODULE: &str =
    "time.sleep(1.5)\nlog('collected')\nFLAGS.add(1)\n\ndef test_slow():\n    log('slow')\n";

fn the_scout_fails_before_a_slow_collection_ends(kit: &'static Pytest) {
    // Once the code is broken, collection goes on until the scout's test has run.
    let waits = "while shop.price() != 101 and 'price' not in open(os.environ['TEST_LOG']).read() and time.process_time() < 20:\n    pass\n";
    let tests = "def test_before():\n    log('before')\n\ndef test_price():\n    log('price')\n    assert shop.price() == 101\n";
    let project = project(
        kit,
        &[
            (
                "a",
                &format!(
                    "{}{SLOW_MODULE}",
                    waits.replace("shop.price() != 101", "'102' in open(shop.__file__).read()")
                ),
            ),
            ("b", tests),
        ],
    );
    project.learn();
    project.edit("shop", "101", "102");
    let ran =
        project.run("-x").fails().starts_with("price").ran_only(&["before", "collected", "price"]);
    assert_eq!(
        ran.stderr.matches("FAILED tests/test_b.py::test_price").count(),
        1,
        "{}",
        ran.stderr
    );
    project.edit("shop", "102", "100 + 1");
    project.run("").matches(&project.bare()).never_says("FAILED");
}

#[test]
fn an_interrupted_scout_cleans_up_in_a_background_job() {
    let Some(kit) = new_pytest() else { return };
    let test = "import signal

def test_price(request):
    shop.price()
    if 'test_a' not in sys.modules:
        request.addfinalizer(lambda: log('cleaned'))
        signal.raise_signal(signal.SIGINT)
        time.sleep(600)\n";
    let project = project(kit, &[("a", SLOW_MODULE), ("b", test)]);
    project.learn();
    project.edit("shop", "101", "100 + 1");
    let ignoring = ["env", "--ignore-signal=INT"].map(String::from);
    let ran = project.execute(&[&ignoring[..], &project.words("run")].concat());
    ran.passes().ran_only(&["cleaned", "collected", "slow"]);
}

fn a_test_that_needs_another_modules_import_is_cleared_by_the_main_run(kit: &'static Pytest) {
    let project = project(
        kit,
        &[("a", SLOW_MODULE), ("b", "def test_price():\n    assert shop.price() and FLAGS\n")],
    );
    project.learn();
    project.edit("shop", "101", "100 + 1");
    project.run("-x").passes().says("order-dependent");
    project.edit("shop", "100 + 1", "101");
    project.run("-x").passes().never_says("FAILED");
}

fn probes_add_no_function_to_a_module(kit: &'static Pytest) {
    let test = "def test_a():\n    assert not [k for k, v in vars(depot).items() if callable(v) and k[0] == '_']\n";
    project(kit, &[("a", test)]).run("").passes().never_says("FAILED");
}

fn a_test_that_coverage_breaks_is_forgiven_and_left_alone(kit: &'static Pytest) {
    let test = "def test_inspects():
    log('inspects')
    assert depot.stock() == 202 and not depot.stock.__code__.co_names
    assert not hasattr(sys, 'monitoring') or not sys.monitoring.get_tool(4) or not sys.monitoring.get_events(4)\n";
    let project = project(
        kit,
        &[
            ("a", "def test_price():\n    log('price')\n    assert shop.price() == 101\n"),
            ("b", test),
        ],
    );
    project.run("").passes().says("broken by coverage");
    project.edit("shop", "101", "100 + 1");
    project.run("").passes().never_says("FAILED");
    project.edit("depot", "202", "203");
    project.run("--affected").fails().says("FAILED tests/test_b.py::test_inspects");
}
