//! The ways in which the runners are called and configured.

use serde_json::json;

use super::*;
use crate::kits::Step::*;
use crate::project::USUAL;

const PAIR: [(&str, &[Test]); 1] =
    [("a", &[("a1_stock", &[Check("stock")]), ("a2_price", &[Check("price")])])];

fn call(project: &mut Project, line: &str) {
    project.command = line.split(' ').map(String::from).collect();
}

fn write_scripts(project: &Project, scripts: Value) {
    let mut package: Value = serde_json::from_str(&project.read("package.json")).unwrap();
    package["scripts"] = scripts;
    project.write("package.json", &package.to_string());
}

fn a_script_keeps_its_options_and_its_other_steps_run_once(kit: &'static JavaScript) {
    let mut project = Project::new(kit, &PAIR);
    let test = format!("NODE_OPTIONS=--no-deprecation {} && echo after >> ../steps", kit.runner());
    write_scripts(&project, json!({"pretest": "echo before >> ../steps", "test": test}));
    kit.write_test(
        &project,
        "unaware",
        "test('it', () => {
          expect(process.env.NODE_OPTIONS).toBe('--no-deprecation');
          expect(Object.keys(process.env).filter((name) => name.startsWith('FIRSTFAIL'))).toEqual([]);
          expect(process.env.PATH).not.toMatch(/firstfail-[a-z0-9]+.bin:/i);
        });",
    );
    call(&mut project, "npm test");
    project.learn();
    project.edit("shop", "101", "102");
    let ran = project.run("-x").fails().never_says("warning");
    assert_eq!(ran.started, ["a2_price", "a2_price"], "once in sight, and once to confirm");
    assert_eq!(project.read("../steps"), "before\nafter\nbefore\n");

    write_scripts(&project, json!({"test": format!("echo step && exit 7 && {}", kit.runner())}));
    let ran = project.run("").never_says("firstfail");
    assert_eq!((ran.code, ran.stdout.matches("\nstep\n").count()), (7, 1), "{}", ran.stdout);
}

fn a_filter_by_name_leaves_the_change_pending(kit: &'static JavaScript) {
    let mut project = Project::new(kit, &[]);
    let cases = "test('quick', () => {});\ntest('price', () => expect(shop.price()).toBe(101));";
    kit.write_test(&project, "two", cases);
    call(&mut project, &format!("npx --no -- {}", kit.runner()));
    project.learn();
    let costs = project.costs();
    project.edit("shop", "101", "102");
    project.command = [kit.command(), vec!["-t".into(), "quick".into()]].concat();
    project.run("").passes().says("1 passed");
    assert_eq!(project.costs(), costs);
    project.command = kit.command();
    project.run("--affected").fails();
}

fn a_file_in_two_projects_is_two_tests(kit: &'static JavaScript) {
    let mut project = Project::new(kit, &PAIR);
    let cache = project.scratch.path().join("cache");
    let of_jest = |name| json!({"displayName": name, "transform": {}, "cacheDirectory": cache});
    let of_vitest = |name, order| json!({"test": {"name": name, "globals": true, "sequence": {"groupOrder": order}}});
    kit.configure(
        &project,
        json!({"projects": [of_jest("one"), of_jest("two")]}),
        json!({"projects": [of_vitest("one", 1), of_vitest("two", 2)]}),
    );
    project.learn();
    let id = kit.id("a", "a2_price");
    project.edit("shop", "101", "102");
    project.add_arguments(kit.pick("--selectProjects two", "--project two"));
    project.run("-x").fails().starts_with("a2_price").says(&format!("FAILED {id}[two]\n"));
    assert!(project.costs().contains_key(&format!("{id}[one]")));
}

fn the_runners_own_shard_and_bail_hold(kit: &'static JavaScript) {
    let mut project = Project::new(kit, &USUAL);
    kit.configure(
        &project,
        json!({"testSequencer": "@jest/test-sequencer"}),
        json!({"sequence": {}}),
    );
    project.learn();
    project.edit("shop", "101", "102");
    project.add_arguments(kit.pick("--bail", "--bail=1"));
    project.run("").fails().ran_only(&["b3_price"]).says("1 failed");
    project.command.pop();
    project.add_arguments("--shard=2/2");
    assert_eq!(project.run("").matches(&project.bare()).verdicts.len(), 3);
}

fn watch_mode_and_unknown_versions_are_left_alone(kit: &'static JavaScript) {
    let mut project = Project::new(kit, &[]);
    let stand_in = "console.log(process.env.NODE_OPTIONS ?? 'untouched')";
    project.write("vitest/vitest.mjs", stand_in);
    project.write("vitest/package.json", r#"{"version": "99.0.0"}"#);
    call(&mut project, "node vitest/vitest.mjs run");
    assert_eq!(project.run("").passes().says("it is version 99.0.0").stdout, "untouched\n");

    // The first file's end also ends the watch.
    project.write("end.mjs", "export default class { onTestModuleEnd() { process.exit(0); } }");
    kit.write_test(&project, "one", "test('it', () => {});");
    kit.configure(&project, json!({}), json!({"watch": true, "reporters": ["./end.mjs"]}));
    project.command = kit.command();
    project.command.retain(|word| word != "run");
    project.run("").passes().says("watch mode is left alone").never_says("learning");
}

crate::scenarios!([jest, vitest]:
    a_script_keeps_its_options_and_its_other_steps_run_once,
    a_filter_by_name_leaves_the_change_pending,
    a_file_in_two_projects_is_two_tests,
    the_runners_own_shard_and_bail_hold,
);

mod only {
    use super::*;
    crate::scenarios!([vitest]: watch_mode_and_unknown_versions_are_left_alone);
}
