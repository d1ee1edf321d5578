//! Workers, retries, and the runners' own memory of the last run.

use std::os::unix::process::CommandExt;

use serde_json::json;

use super::*;
use crate::kits::Step::*;

fn in_parallel(kit: &JavaScript, project: &Project) {
    // With a memory limit, Jest uses its workers however quick the tests are.
    let of_jest = json!({"maxWorkers": 2, "workerIdleMemoryLimit": "2GB"});
    kit.configure(project, of_jest, json!({"maxWorkers": 2, "isolate": true, "pool": "forks"}));
}

fn workers_record_and_stop(kit: &'static JavaScript) {
    let tests: &[Test] = &[
        ("a1", &[Sleep(300)]),
        ("a2", &[Sleep(300)]),
        ("a3", &[Sleep(300)]),
        ("a4_price", &[Check("price")]),
    ];
    let project = Project::new(kit, &[("a", tests)]);
    in_parallel(kit, &project);
    let ran = project.run("--budget 0.01s").passes().says("left out by --budget");
    assert!(ran.ran().len() <= 2, "{:?}", ran.started);
    project.learn();
    project.edit("shop", "101", "102");
    let ran = project.run("-x --affected").fails().ran_only(&["a4_price"]);
    ran.says(&format!("FAILED {}", kit.id("a", "a4_price")));
}

fn x_does_not_wait_for_another_workers_file(kit: &'static JavaScript) {
    let project = Project::new(kit, &[]);
    in_parallel(kit, &project);
    let endless = "for (let i = 0; i < 6000; i++) test(`${i}`, () => support.sleep(100));";
    kit.write_test(&project, "a_endless", endless);
    kit.write_test(&project, "a_broken", "test('it', () => expect(1).toBe(2));");
    let ran = project.run("-x").fails().says("1 failed, 1 left out by -x").never_says("gracefully");
    assert_eq!(ran.verdicts["a_broken"], "fail");
    assert_eq!(project.history("x", "a_endless"), [""; 0]);
}

fn a_failure_is_printed_before_its_file_ends_unless_it_is_retried(kit: &'static JavaScript) {
    let project = Project::new(kit, &[]);
    let retried = kit.pick(
        "jest.retryTimes(1);\ntest('it', support.failOnce);",
        "test('it', { retry: 1 }, () => support.failOnce());",
    );
    kit.write_test(&project, "a_retried", retried);
    // Its second test ends only once the first one's failure is in our output.
    let waiting = "test('first', () => expect(1).toBe(2));
        test('second', async () => {
          const output = () => require('node:fs').readFileSync(__dirname + '/../../../output', 'utf8');
          while (!output().includes('FAILED')) await support.sleep(10);
        });";
    kit.write_test(&project, "b_waiting", waiting);
    let output = std::fs::File::create(project.scratch.path().join("output")).unwrap();
    assert_eq!(
        project.prepare(&project.words("run")).stderr(output).output().unwrap().status.code(),
        Some(1)
    );
    let output = project.read("../output");
    let failed: Vec<&str> = output.lines().filter(|line| line.starts_with("FAILED")).collect();
    assert_eq!(failed, [format!("FAILED {}", kit.id("x", "b_waiting"))]);
    assert_eq!(project.history("x", "a_retried"), ["flaky"]);
}

/// Both runners start with what failed last, which would make the unchanged command fail too.
fn a_file_that_needs_an_earlier_one_is_forgiven_and_kept_in_place(kit: &'static JavaScript) {
    // They start with the largest file, and later with the slowest.
    let tests: &[Test] = &[
        ("a1_sets", &[SetFlag, SetFlag, SetFlag, SetFlag, SetFlag, Sleep(1500)]),
        ("a2_needs", &[Check("price"), NeedFlag]),
    ];
    let project = Project::new(kit, &[("a", tests)]);
    let of_jest = json!({"testSequencer": "@jest/test-sequencer", "reporters": null});
    kit.configure(&project, of_jest, json!({"sequence": {}, "reporters": []}));
    project.learn();
    project.edit("shop", "101", "100 + 1");
    project.run("").passes().starts_with("a2_needs").says("order-dependent");
    project.edit("shop", "100 + 1", "101");
    project.run("").passes().starts_with("a1_sets").never_says("FAILED");
}

fn a_lost_worker_and_an_unhandled_error_fail_their_files(kit: &'static JavaScript) {
    let project = Project::new(kit, &[("a", &[("a1_aborts", &[Abort])])]);
    let rejecting = "test('it', () => { Promise.reject(new Error()); return support.sleep(20); });";
    kit.write_test(&project, "rejects", rejecting);
    kit.configure(&project, json!({}), json!({"isolate": true, "pool": "forks"}));
    project.run("").fails().says("2 failed");
}

#[test]
fn a_background_job_heeds_ctrl_c_as_node_does() {
    let Some(kit) = jest() else { return };
    let project = Project::new(kit, &[]);
    let interrupting = "test('it', async () => {
          await support.log('it');
          process.kill(0, 'SIGINT');
          await support.sleep(600_000);
        });";
    kit.write_test(&project, "interrupts", interrupting);
    let ignoring = ["env", "--ignore-signal=INT"].map(String::from);
    let mut command = project.prepare(&[&ignoring[..], &project.words("run")].concat());
    let ran = project.outcome(command.process_group(0).output().unwrap());
    ran.fails().says("interrupted").never_says("FAILED");
}

crate::scenarios!([jest, vitest]:
    workers_record_and_stop,
    x_does_not_wait_for_another_workers_file,
    a_failure_is_printed_before_its_file_ends_unless_it_is_retried,
    a_file_that_needs_an_earlier_one_is_forgiven_and_kept_in_place,
);

mod only {
    use super::*;
    crate::scenarios!([vitest]: a_lost_worker_and_an_unhandled_error_fail_their_files);
}
