//! Shards beside declared order, shared fixtures, changing ids and the other ways to leave tests out.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::project;
use crate::kits::Step::*;
use crate::kits::pytest::new_pytest;
use crate::kits::{Kit, Pytest};
use crate::project::{Project, USUAL};

crate::scenarios![[new_pytest]:
    shuffled_shards_with_changing_ids_and_no_plan_run_each_test_once,
    a_plan_cannot_part_a_declared_order,
    a_plan_counts_set_up_and_starts_the_tests_at_risk_on_different_shards,
    the_scout_and_every_selection_keep_to_the_shard,
    an_order_dependent_test_is_forgiven_and_then_planned_with_what_it_needs,
    auto_reads_the_variables_of_each_service,
    a_bad_plan_or_shard_is_an_error_before_any_test,
    without_a_store_the_plan_is_empty_and_without_a_runner_every_shard_runs_all,
];

const PLAN: &str = "../plan.json";

fn plan(project: &Project, shards: &str) -> Value {
    project.ask(&["plan", "--shards", shards, "--out", PLAN]);
    serde_json::from_str(&project.read(PLAN)).unwrap()
}

fn planned(shard: &str) -> String {
    format!("--plan {PLAN} --shard {shard}")
}

fn shuffled_shards_with_changing_ids_and_no_plan_run_each_test_once(kit: &'static Pytest) {
    let names = ["a", "b", "c", "d", "e"];
    let tests = names.map(|name| {
        format!(
            "@pytest.mark.parametrize('n', [1, 2], ids=lambda n: f'{{n}}-{{time.time()}}')\ndef test_it(n): log(f'{name}{{n}}')\n"
        )
    });
    let modules: Vec<_> = names.into_iter().zip(tests.iter().map(String::as_str)).collect();
    let mut project = project(kit, &modules);
    project.add_arguments("-p randomly");
    let shards =
        ["1/2", "2/2"].map(|shard| project.run(&format!("--shard {shard}")).passes().started);
    assert!(shards.iter().all(|started| !started.is_empty()), "{shards:?}");
    assert_eq!((shards.concat().len(), BTreeSet::from_iter(shards.concat()).len()), (10, 10));
}

fn a_plan_cannot_part_a_declared_order(kit: &'static Pytest) {
    let tests = "@pytest.mark.dependency()\ndef test_1(): log('1')\n\
        @pytest.mark.dependency(depends=['test_1'])\ndef test_2(): log('2')\n\
        def test_3(): log('3')\ndef test_step_1(): log('step_1')\ndef test_step_2(): log('step_2')\n";
    let mut project = project(kit, &[("a", tests)]);
    project.add_arguments("-p pytest_dependency");
    project.write("firstfail.toml", "keep-order = ['*_step_*']\n");
    let parted = ["2", "3", "step_2"].map(|name| kit.id("a", name));
    let shards = json!([{ "groups": ["tests/test_a.py", "*_step_*"] }, { "tests": parted }]);
    project.write(PLAN, &json!({ "shards": shards }).to_string());
    project.run(&planned("1/2")).passes().ran_only(&["1", "2", "step_1", "step_2"]);
    project.run(&planned("2/2")).passes().ran_only(&["3"]);
}

fn a_plan_counts_set_up_and_starts_the_tests_at_risk_on_different_shards(kit: &'static Pytest) {
    let slow = "@pytest.fixture(scope='module', autouse=True)\ndef slow(): time.sleep(2)\n\
        def test_a1(): log('a1')\n";
    let project = project(kit, &[("a", slow)]);
    let checks = &[Check("price")];
    project.write_group("b", &[("b1", &[]), ("b2", &[]), ("b3", checks), ("b4", checks)]);
    project.learn();
    project.edit("shop", "101", "100 + 1");
    let shards = plan(&project, "3")["shards"].clone();
    let seconds = [&shards[0]["setups"]["tests/test_a.py::slow"], &shards[0]["seconds"]];
    assert!(seconds.iter().all(|seconds| seconds.as_f64() >= Some(2.0)), "{shards}");
    // Their stores are empty, so only the plan can tell them what goes first.
    let first = |shard| {
        project.run(&format!("{} --store ../{shard}", planned(shard))).passes().started.remove(0)
    };
    assert_eq!(BTreeSet::from(["2/3", "3/3"].map(first)), ["b3", "b4"].map(String::from).into());
}

fn the_scout_and_every_selection_keep_to_the_shard(kit: &'static Pytest) {
    let project = Project::new(kit, &USUAL);
    // Slow loading is what calls for a scout.
    project.write("tests/test_c.py", "import time\ntime.sleep(0.3)\n");
    project.write("firstfail.toml", "always = ['*label', '*plain']\n");
    project.learn();
    project.write(
        PLAN,
        r#"{"shards": [{"groups": ["tests/test_a.py"]}, {"groups": ["tests/test_b.py"]}]}"#,
    );
    project.edit("shop", "101", "102");
    project
        .run(&(planned("1/2") + " --affected"))
        .passes()
        .ran_only(&["a2_label"])
        .says("3 left out by --shard 1/2, 1 left out by --affected");
    project.run(&(planned("1/2") + " --budget 100%")).passes().ran_only(&["a1_stock", "a2_label"]);
    project.run(&(planned("2/2") + " -x")).fails().starts_with("b3_price");
}

fn an_order_dependent_test_is_forgiven_and_then_planned_with_what_it_needs(kit: &'static Pytest) {
    let project = Project::learned(
        kit,
        &[("a", &[("a1", &[SetFlag])]), ("b", &[("b1", &[]), ("b2", &[NeedFlag]), ("b3", &[])])],
    );
    let alone = json!({ "shards": [{ "tests": [kit.id("b", "b2")] }, { "groups": ["tests/test_a.py", "tests/test_b.py"] }] });
    project.write(PLAN, &alone.to_string());
    project.run(&planned("1/2")).passes().says("order-dependent");
    // The heaviest piece goes to the first shard: first with its file, and then with all before it.
    plan(&project, "4");
    let ran = project.run(&planned("1/4")).passes().says("your unchanged command passed");
    assert_eq!(ran.started[..2], ["b1", "b2"]);
    plan(&project, "4");
    project.run(&planned("1/4")).passes().ran_only(&["a1", "b1", "b2"]).never_says("FAILED");
}

fn auto_reads_the_variables_of_each_service(kit: &'static Pytest) {
    let mut project = Project::new(kit, &USUAL);
    project.write(
        PLAN,
        r#"{"shards": [{"groups": ["tests/test_b.py"]}, {"groups": ["tests/test_a.py"]}]}"#,
    );
    let services = [
        ("CI_NODE_INDEX", "2", "CI_NODE_TOTAL"),
        ("CIRCLE_NODE_INDEX", "1", "CIRCLE_NODE_TOTAL"),
        ("BUILDKITE_PARALLEL_JOB", "1", "BUILDKITE_PARALLEL_JOB_COUNT"),
    ];
    let unset = services.iter().flat_map(|&(index, _, count)| [index, count]);
    let unset: Vec<_> = unset.map(|name| (name.to_owned(), String::new())).collect();
    for (index, second, count) in services {
        project.variables = unset.clone();
        project.set(index, second);
        assert_eq!(project.run("--shard auto").says("name no shard").code, 2);
        project.set(count, "2");
        project.run(&planned("auto")).passes().ran_only(&["a1_stock", "a2_label"]);
    }
    project.variables = unset;
    assert_eq!(project.run("--shard auto").says("use --shard I/N").code, 2);
    project.set("CI_NODE_TOTAL", "1");
    assert_eq!(project.run("--shard auto").passes().ran().len(), 5);
}

fn a_bad_plan_or_shard_is_an_error_before_any_test(kit: &'static Pytest) {
    let project = Project::new(kit, &USUAL);
    let refuses = |options: &str, message| {
        assert_eq!(project.run(options).says(message).ran_only(&[]).code, 2);
    };
    refuses(&planned("1/2"), "plan.json: No such file");
    refuses("--shard 0/2", "with I from 1 to N");
    refuses("--plan ../plan.json", "--shard");
    for (text, message) in [
        ("", "plan.json:1: not a plan"),
        ("{\"shards\": [\n{\"groups\": [", "plan.json:2: not a plan"),
        (r#"{"shards": [{"group": []}, {}]}"#, "unknown field `group`"),
        (r#"{"shards": [{}, {}, {}]}"#, "the plan is for --shard I/3, and this is 1/2"),
        (r#"{"shards": [{"tests": ["t"]}, {"tests": ["t"]}]}"#, "`t` is listed twice"),
    ] {
        project.write(PLAN, text);
        refuses(&planned("1/2"), message);
    }
}

fn without_a_store_the_plan_is_empty_and_without_a_runner_every_shard_runs_all(
    kit: &'static Pytest,
) {
    let mut project = Project::new(kit, &USUAL);
    assert_eq!(plan(&project, "2")["shards"][1]["groups"], json!([]));
    project.write("wrapper", &project.command.join(" "));
    project.command = ["sh", "wrapper"].map(String::from).into();
    let ran = project.run(&planned("2/2")).passes().says("with the tests of every shard");
    assert_eq!(ran.ran().len(), 5);
}
