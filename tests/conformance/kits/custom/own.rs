//! What is particular to the custom runner, and the recipes of its manual.

use super::*;
use crate::kits::Step::*;
use crate::project::{USUAL, has_ended};

crate::scenarios![[custom]:
    ids_reach_the_test_as_arguments,
    a_shell_line_with_an_id_in_it_is_refused,
    a_hang_times_out_with_all_that_it_started,
    jobs_run_side_by_side,
    a_test_that_needs_what_an_earlier_one_left_is_forgiven,
    coverage_comes_from_a_report_of_each_test,
    missing_coverage_and_a_failing_list_are_named,
    an_unknown_command_runs_unchanged_and_is_pointed_here,
    the_automake_recipe_gives_the_verdicts_of_make_check,
    the_recipe_for_scripts_runs_a_folder_of_them,
];

/// A project whose settings name no whole command.
fn with_runner(project: &mut Project, keys: &str) {
    project.write("firstfail.toml", &format!("[runner]\n{keys}\n"));
    project.command.clear();
}

/// The `firstfail.toml` under a heading of the manual.
fn recipe(heading: &str) -> &'static str {
    let manual = include_str!("../../../../docs/runners/custom.md");
    manual.split_once(heading).unwrap().1.split("```").nth(1).unwrap().strip_prefix("toml").unwrap()
}

fn ids_reach_the_test_as_arguments(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &[]);
    let ids = "$(touch run); `touch run`\n'é \"a\" b\\n*\n{scratch} {test}\n";
    project.write("ids", &format!("{ids}\n{ids}").replace('\n', "\r\n"));
    with_runner(
        &mut project,
        r#"list = ["cat", "ids"]
        run = ["sh", "-c", 'printf "%s\n" "$1" >> got', "sh", "{test}"]"#,
    );
    project.run("").passes().says("3 passed");
    assert_eq!(project.read("got"), ids);
    assert!(!project.root.join("run").exists());
}

fn a_shell_line_with_an_id_in_it_is_refused(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &USUAL);
    for (run, cause) in [
        (r#"["bash", "-ec", "./run {test}"]"#, "a shell would run the id as code"),
        (r#""./run {test}""#, "a list of its words"),
        (r#"["./run"]"#, "put {test} where the id goes"),
    ] {
        with_runner(&mut project, &format!("list = [\"ls\"]\nrun = {run}"));
        assert_eq!(project.run("").says(cause).says("firstfail.toml:3:").code, 2);
    }
}

fn a_hang_times_out_with_all_that_it_started(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &[]);
    project
        .write("hangs", "sleep 600 &\necho \"hangs $!\" >> \"$TEST_LOG\"; echo last words; wait");
    project.write("passes", "");
    with_runner(
        &mut project,
        "list = ['ls', 'hangs', 'passes']\nrun = ['sh', '{test}']\ntimeout = '2s'",
    );
    let ran = project.run("").fails().says("1 failed, 1 passed");
    assert!(ran.stdout.contains("FAIL: hangs (timed out") && ran.stdout.contains("last words"));
    assert!(has_ended(ran.processes[0]));
}

fn a_test_that_needs_what_an_earlier_one_left_is_forgiven(kit: &'static dyn Kit) {
    // Without files of their own, tests are confirmed after all earlier ones under -x too.
    for (run, options) in [(r#""{test}""#, ""), (r#""-c", '. "./${0#*=}"', "id={test}""#, "-x")] {
        let project = Project::new(
            kit,
            &[("a", &[("a1_sets", &[SetFlag]), ("a2_needs", &[Check("price"), NeedFlag])])],
        );
        project.replace("firstfail.toml", r#""{test}""#, run);
        project.learn();
        project.edit("shop", "101", "100 + 1");
        project.run(options).passes().starts_with("a2_needs").says("order-dependent");
        project.edit("shop", "100 + 1", "101");
        project.run(options).passes().starts_with("a1_sets").never_says("FAILED");
    }
}

fn jobs_run_side_by_side(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &[]);
    project.write("meet", "touch $1; until test -e a -a -e b; do sleep 0.01; done");
    with_runner(
        &mut project,
        "list = ['printf', 'a\\nb']\nrun = ['sh', 'meet', '{test}']\njobs = 2\ntimeout = 60",
    );
    project.run("").passes().says("2 passed");
}

fn coverage_comes_from_a_report_of_each_test(kit: &'static dyn Kit) {
    for place in ["{scratch}/lcov.info", "target/lcov.info"] {
        let mut project = Project::new(kit, &[]);
        project.write("target/.keep", "");
        project.write("code.txt", "one\ntwo\nthree\n");
        project.write("cover", "echo \"$1 $$\" >> \"$TEST_LOG\"
            test $1 = 4 -o -z \"$2\" || printf 'SF:code.txt\\nDA:%s,1\\nend_of_record\\n' $1 > \"$2\"");
        with_runner(
            &mut project,
            &format!(
                "list = ['seq', '4']\nrun = ['sh', 'cover', '{{test}}']\njobs = 2
            record = ['sh', 'cover', '{{test}}', '{place}']\ncoverage = '{place}'"
            ),
        );
        project.wrapped("record").passes().never_says("warning");
        let lines = project.exported("coverage.txt");
        assert_eq!(
            lines.lines().map(|line| line.split_whitespace().count()).collect::<Vec<_>>(),
            [1, 1, 1, 0]
        );
        project.replace("code.txt", "three", "drei");
        assert_eq!(project.order()[0], "3");
    }
}

fn missing_coverage_and_a_failing_list_are_named(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.replace("Makefile", "--coverage", "");
    project.wrapped("record").matches(&project.bare()).says("build with --coverage");
    project.replace("firstfail.toml", "ls tests", "ls elsewhere");
    project.run("").matches(&project.bare()).says("`list` under [runner] failed");
}

fn an_unknown_command_runs_unchanged_and_is_pointed_here(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &USUAL);
    std::fs::remove_file(project.root.join("firstfail.toml")).unwrap();
    project.edit("shop", "101", "102");
    let ran = project.run("-x").matches(&project.bare()).says("running the command unchanged");
    ran.says("[runner] in firstfail.toml").says("`firstfail import`").says("`firstfail order`");
    project.command.clear();
    assert_eq!(project.run("").says("name a test command").code, 2);
}

fn the_automake_recipe_gives_the_verdicts_of_make_check(kit: &'static dyn Kit) {
    if !c::has(&["autoreconf", "automake"]) {
        return;
    }
    let mut project = Project::new(kit, &USUAL);
    project.move_to(project.scratch.path().join("automake"));
    std::fs::rename(project.scratch.path().join("a project"), &project.root).unwrap();
    project.write("firstfail.toml", recipe("## Automake"));
    project.write("configure.ac", "AC_INIT([store], [1])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile tests/Makefile])\nAC_OUTPUT\n");
    project.write("Makefile.am", "SUBDIRS = . tests\nnoinst_PROGRAMS = target/check\ntarget_check_SOURCES = src/check.c src/shop.c src/depot.c\ntarget_check_LDADD = -lpthread\n");
    project.write("tests/Makefile.am", "TESTS = a/a1_stock a/a2_label a/a3_skip b/b1_plain b/b2_tax b/b3_price\nLOG_COMPILER = sh -c 'cd .. && sh tests/$$0'\n");
    let configure = "autoreconf -i && ./configure CFLAGS=--coverage && make";
    project.execute(&["sh", "-c", configure].map(String::from)).passes();
    project.command = vec!["make".into(), "check".into()];
    project.wrapped("record").matches(&project.bare()).says("1 skipped");
    project.edit("shop", "101", "102");
    let ran = project.run("").fails().starts_with("b3_price");
    assert_eq!(ran.verdicts, project.bare().fails().verdicts);
}

fn the_recipe_for_scripts_runs_a_folder_of_them(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &[("a", &[("not_a_script", &[Abort])])]);
    project.write("firstfail.toml", recipe("## A folder of shell scripts"));
    project.command.clear();
    for (name, code) in [("one two", 0), ("skipped", 77), ("wrong", 1)] {
        project.write(&format!("tests/{name}.sh"), &format!("exit {code}"));
    }
    project.run("").fails().says("1 failed, 1 passed, 1 skipped").says("FAILED tests/wrong.sh");
    project.write("tests/wrong.sh", "");
    project.run("").passes().says("first: tests/wrong.sh").never_says("record");
    project.write("tests/wrong.sh", "sleep 0.5; exit 1");
    project.run("").fails().says("at rank 1 of 3");
}
