//! Other plugins, shared fixtures and parallel workers.

use super::project;
use crate::kits::Pytest;
use crate::kits::pytest::{new_pytest, old_pytest};
use crate::project::{Project, Ran, USUAL};

crate::scenarios![[old_pytest, new_pytest]:
    declared_order_holds,
    dependencies_move_with_their_test_and_are_never_left_out,
    djangos_tiers_hold,
    a_shuffle_yields_to_us,
    an_order_that_is_overridden_is_noticed,
    a_slow_fixture_is_set_up_once_and_billed_to_no_test,
    a_retried_test_is_flaky_and_green,
    a_retried_crash_does_not_stop_the_run,
    workers_share_the_top_tests_and_start_the_longest_early,
    a_stop_reaches_every_worker,
];

/// A test that logs its name, and runs `price` if its name says so.
fn test(decorator: &str, name: &str, arguments: &str) -> String {
    let check = if name.contains("price") { "    assert shop.price() == 101\n" } else { "" };
    format!("{decorator}\ndef test_{name}({arguments}):\n    log('{name}')\n{check}\n")
}

fn plain(names: &[&str]) -> String {
    names.iter().map(|name| test("", name, "")).collect()
}

/// The tests of the run that the user sees, after a harmless edit of `price`.
fn after_edit(mut project: Project, plugins: &str, options: &str) -> Ran {
    project.add_arguments(plugins);
    project.learn();
    project.edit("shop", "101", "100 + 1");
    let mut ran = project.run(options).passes().never_says("FAILED");
    // A scout may have gone ahead, in a process of its own.
    let main = ran.processes.last().copied();
    ran.started.drain(
        ..ran
            .processes
            .iter()
            .position(|&process| Some(process) == main)
            .filter(|_| !plugins.contains("xdist"))
            .unwrap_or(0),
    );
    ran
}

fn declared_order_holds(kit: &'static Pytest) {
    let tests = test("@pytest.mark.order(-1)", "price_last", "")
        + &plain(&["other", "price"])
        + &test("@pytest.mark.order(0)", "first", "");
    assert_eq!(
        after_edit(project(kit, &[("a", &tests)]), "-p pytest_order.plugin", "").started,
        ["first", "price", "other", "price_last"]
    );
}

fn dependencies_move_with_their_test_and_are_never_left_out(kit: &'static Pytest) {
    let tests = plain(&["other"])
        + &test("@pytest.mark.dependency()", "base", "")
        + &test("@pytest.mark.dependency(depends=['test_base'])", "price", "");
    assert_eq!(
        after_edit(project(kit, &[("a", &tests)]), "-p pytest_dependency", "--affected").started,
        ["base", "price"]
    );
    let kept = project(kit, &[("a", &plain(&["other", "step_1", "step_2_price"]))]);
    kept.write("firstfail.toml", "keep-order = ['*::test_step_*']\n");
    assert_eq!(after_edit(kept, "", "").started, ["step_1", "step_2_price", "other"]);
}

fn djangos_tiers_hold(kit: &'static Pytest) {
    let (rolls_back, flushes) =
        ("@pytest.mark.django_db", "@pytest.mark.django_db(transaction=True)");
    let tests = plain(&["other", "price"])
        + &test(flushes, "flushes", "")
        + &test(rolls_back, "db", "")
        + &test(rolls_back, "db_price", "");
    let mut project = project(kit, &[("a", &tests)]);
    project.write(
        "settings.py",
        "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': ':memory:'}}\n",
    );
    project.set("DJANGO_SETTINGS_MODULE", "settings");
    assert_eq!(
        after_edit(project, "-p pytest_django.plugin", "").started,
        ["db_price", "db", "flushes", "price", "other"]
    );
}

fn a_shuffle_yields_to_us(kit: &'static Pytest) {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "price"];
    after_edit(
        project(kit, &[("a", &plain(&names))]),
        "-p pytest_randomly -p no:cacheprovider -p pytest_order.plugin",
        "",
    )
    .starts_with("price");
}

fn an_order_that_is_overridden_is_noticed(kit: &'static Pytest) {
    let project = Project::new(kit, &USUAL);
    project.write("conftest.py", "def pytest_runtestloop(session):\n    session.items.reverse()\n");
    project.run("").matches(&project.bare()).says("another plugin overrode our order");
}

fn a_slow_fixture_is_set_up_once_and_billed_to_no_test(kit: &'static Pytest) {
    let fixture = "@pytest.fixture(scope='module', autouse=True)\ndef slow():\n    log('set-up')\n    time.sleep(0.5)\n    yield\n    time.sleep(0.5)\n";
    let tests = format!("{fixture}{}", plain(&["one", "price_1", "two", "price_2"]));
    let project = project(kit, &[("a", &tests), ("b", &tests)]);
    project.learn();
    assert!(project.costs().values().all(|&cost| cost < 0.45), "{:?}", project.costs());
    let ran = after_edit(project, "", "");
    assert_eq!(ran.started.iter().filter(|name| *name == "set-up").count(), 2, "{:?}", ran.started);
    assert!(ran.started[1].contains("price"), "{:?}", ran.started);
}

fn a_retried_test_is_flaky_and_green(kit: &'static Pytest) {
    let mut project = project(
        kit,
        &[("a", "def test_retried():\n    FLAGS.add(len(FLAGS))\n    assert len(FLAGS) > 1\n")],
    );
    project.add_arguments("-p pytest_rerunfailures --reruns 2");
    project.run("-x").passes().says("flaky: tests/test_a.py::test_retried").never_says("FAILED");
}

fn a_retried_crash_does_not_stop_the_run(kit: &'static Pytest) {
    let test = "def test_crashes_once():\n    log('try')\n    if open(os.environ['TEST_LOG']).read().count('try') == 1:\n        os._exit(3)\n";
    let mut project = project(kit, &[("a", test)]);
    project.add_arguments("-p xdist -p pytest_rerunfailures -n 1 --reruns 1");
    project.bare().passes();
    project.run("-x").passes();
}

fn many(count: usize, seconds: f64) -> String {
    format!(
        "@pytest.mark.parametrize('n', range({count}))\ndef test_many(n):\n    log('many')\n    time.sleep({seconds})\n\n"
    )
}

fn workers_share_the_top_tests_and_start_the_longest_early(kit: &'static Pytest) {
    let tests = many(40, 0.01)
        + &plain(&["price_1", "price_2"])
        + "def test_long():\n    log('long')\n    time.sleep(1.5)\n";
    let ran = after_edit(project(kit, &[("a", &tests)]), "-p xdist.plugin -n 2", "");
    let of = |process: u32| {
        ran.started
            .iter()
            .zip(&ran.processes)
            .filter(|&(_, &other)| other == process)
            .map(|(name, _)| name.as_str())
            .collect::<Vec<_>>()
    };
    let processes: std::collections::BTreeSet<u32> = ran.processes.iter().copied().collect();
    let workers: Vec<Vec<&str>> =
        processes.into_iter().map(of).filter(|tests| tests.contains(&"many")).collect();
    assert!(
        workers.len() == 2 && workers.iter().all(|tests| tests[0].starts_with("price")),
        "{workers:?}"
    );
    assert!(workers.iter().any(|tests| tests[..3].contains(&"long")), "{workers:?}");
}

fn a_stop_reaches_every_worker(kit: &'static Pytest) {
    let mut project = project(kit, &[("a", &many(200, 0.02)), ("b", &plain(&["price"]))]);
    project.add_arguments("-p xdist.plugin -n 2");
    project.learn();
    project.edit("shop", "101", "102");
    let ran = project.run("-x").says("left out by -x");
    assert!(
        ran.code == 1 && ran.started.len() < 25,
        "{} after {} tests",
        ran.code,
        ran.started.len()
    );
}
