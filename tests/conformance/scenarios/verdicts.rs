//! The verdict is the bare command's.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::kits::Kit;
use crate::kits::Step::*;
use crate::project::{Project, USUAL, has_ended};

pub fn clean_and_broken_trees_get_the_bare_verdicts(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.wrapped("record").matches(&project.bare());
    for (module, old, new) in
        [("shop", "101", "102"), ("depot", "202", "203"), ("shop", "303", "304")]
    {
        project.edit(module, old, new);
        project.run("").matches(&project.bare()).fails();
        project.edit(module, new, old);
        project.run("").matches(&project.bare()).passes();
    }
}

pub fn a_green_run_prints_what_the_bare_command_does_and_two_lines(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    let without_times = |text: &str| {
        text.replace(|character: char| character.is_ascii_digit() || character == '=', "")
    };
    let (bare, ran) = (project.bare(), project.run(""));
    assert_eq!(without_times(&ran.stdout), without_times(&bare.stdout));
    assert_eq!(ran.our_lines().len(), 2, "{}", ran.stderr);
    assert_eq!(ran.stderr.lines().last(), ran.our_lines().last().copied());
}

pub fn a_test_that_needs_an_earlier_one_is_forgiven_and_kept_in_place(kit: &'static dyn Kit) {
    let project = Project::new(
        kit,
        &[("a", &[("a1_sets", &[SetFlag]), ("a2_needs", &[Check("price"), NeedFlag])])],
    );
    project.learn();
    project.edit("shop", "101", "100 + 1");
    let named =
        format!("order-dependent, and kept in place from now on: {}", kit.id("a", "a2_needs"));
    project.run("-x").passes().starts_with("a2_needs").says(&named);
    project.edit("shop", "100 + 1", "101");
    project.run("-x").passes().starts_with("a1_sets").never_says("FAILED");
    project.edit("shop", "101", "102");
    project.run("--affected").fails().starts_with("a1_sets");
}

pub fn a_test_that_a_later_one_breaks_does_not_turn_the_build_red(kit: &'static dyn Kit) {
    let project = Project::learned(
        kit,
        &[("a", &[("a1_forbids", &[ForbidFlag]), ("a2_sets", &[Check("price"), SetFlag])])],
    );
    project.edit("shop", "101", "100 + 1");
    project.run("").passes().starts_with("a2_sets");
    project.edit("shop", "100 + 1", "101");
    project.run("").passes().never_says("FAILED");
}

pub fn a_flaky_failure_stays_red(kit: &'static dyn Kit) {
    let project = Project::new(
        kit,
        &[("a", &[("a1", &[]), ("a2", &[])]), ("b", &[("b1_flaky", &[Check("price"), FailOnce])])],
    );
    let mark = project.log().with_extension("once");
    std::fs::write(&mark, "").unwrap();
    project.learn();
    project.edit("shop", "101", "100 + 1");
    std::fs::remove_file(mark).unwrap();
    project
        .run("")
        .fails()
        .starts_with("b1_flaky")
        .says(&format!("flaky: {}", kit.id("b", "b1_flaky")));
    assert_eq!(project.history("b", "b1_flaky"), ["pass", "flaky"]);
}

pub fn code_that_does_not_load_gets_the_runners_own_message(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    project.edit("shop", "101", "101 +* (");
    let (bare, ran) = (project.bare(), project.run("").fails());
    let errors = |ran: &crate::project::Ran| {
        format!("{}{}", ran.stdout, ran.stderr).matches("101 +* (").count()
    };
    assert_eq!(
        (ran.code, errors(&ran)),
        (bare.code, errors(&bare)),
        "{}{}",
        ran.stdout,
        ran.stderr
    );
    assert!(errors(&ran) > 0 && !ran.stdout.contains("_firstfail"), "{}", ran.stdout);
    project.edit("shop", "101 +* (", "102");
    project.run("-x").fails().starts_with("b3_price");
}

pub fn a_test_that_aborts_fails_and_finished_results_are_kept(kit: &'static dyn Kit) {
    let project = Project::new(kit, &[("a", &[("a1", &[]), ("a2_aborts", &[Abort]), ("a3", &[])])]);
    let ran = project
        .run("")
        .fails()
        .says(&format!("FAILED {}", kit.id("a", "a2_aborts")))
        .says("1 not run");
    assert_eq!(ran.code, project.bare().code);
    let history = ["a1", "a2_aborts", "a3"].map(|name| project.history("a", name).concat());
    assert_eq!(history, ["pass", "fail", ""]);
}

pub fn a_test_that_exits_with_success_is_no_pass(kit: &'static dyn Kit) {
    let project = Project::new(kit, &[("a", &[("a1_exits", &[ExitWithSuccess]), ("a2", &[])])]);
    project.run("").fails().says("1 not run");
}

pub fn ctrl_c_keeps_finished_results_and_leaves_no_process(kit: &'static dyn Kit) {
    for (options, signal, target) in
        [("run", "-INT", "-"), ("run -x", "-INT", "-"), ("run", "-TERM", "")]
    {
        let project = Project::new(kit, &[("a", &[("a1", &[]), ("a2_hangs", &[Sleep(600_000)])])]);
        // A shell's background job ignores Ctrl-C, and so would all that it starts.
        let heeding = ["env", "--default-signal"].map(String::from);
        let mut command = project.prepare(&[&heeding[..], &project.words(options)].concat());
        let mut child =
            command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        while !std::fs::read_to_string(project.log())
            .is_ok_and(|log| log.contains("a2_hangs") && log.ends_with('\n'))
        {
            assert!(child.try_wait().unwrap().is_none(), "it ended before the test hung");
            std::thread::sleep(Duration::from_millis(20));
        }
        let kill = format!("kill -s {} -- {target}{}", &signal[1..], child.id());
        assert!(Command::new("bash").args(["-c", &kill]).status().unwrap().success());
        let ran = project
            .outcome(child.wait_with_output().unwrap())
            .fails()
            .says("interrupted")
            .never_says("FAILED");
        assert!(has_ended(ran.processes[1]));
        let history = ["a1", "a2_hangs"].map(|name| project.history("a", name).concat());
        assert_eq!(history, ["pass", ""]);
    }
}

pub fn help_is_the_runners_own(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &USUAL);
    project.add_arguments("--help");
    let ran = project.run("").passes().never_says("firstfail");
    assert_eq!(ran.stdout, project.bare().stdout);
    assert!(!project.root.join(".firstfail").exists());
}
