//! `kill -9` at 200 moments.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use firstfail_store::fingerprint::digest;
use firstfail_store::sync::{Remote, Replica};
use firstfail_store::{DEFAULT_KEPT_RUNS, Store};

use crate::machine::Machine;

/// Ends commands at seeded shares of the time that they take.
struct Killer {
    usual: Duration,
    kills: u32,
    calls: u32,
}

impl Killer {
    fn new(machine: &Machine, words: &str) -> Self {
        let start = Instant::now();
        machine.text(words);
        Self { usual: start.elapsed(), kills: 0, calls: 0 }
    }

    /// Whether the command finished first. Every other kill waits until the store is being written,
    /// which is a small part of the time.
    fn call(&mut self, machine: &Machine, words: &str) -> bool {
        self.calls += 1;
        let share = f64::from(digest(&self.calls.to_le_bytes()) as u16) / f64::from(u16::MAX);
        let journal = machine.root.join(".firstfail/store.sqlite-journal");
        let size = || journal.metadata().map(|it| (it.len(), it.modified().ok())).ok();
        let (before, start) = (size(), Instant::now());
        let mut child =
            machine.command(words).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        if self.calls.is_multiple_of(2) {
            while size() == before && child.try_wait().unwrap().is_none() {
                sleep(Duration::from_micros(200));
            }
        }
        sleep(self.usual.saturating_sub(start.elapsed()).mul_f64(1.1 * share));
        child.kill().unwrap();
        let code = child.wait().unwrap().code();
        assert!(code.is_none_or(|code| code == 0), "{words}: {code:?}");
        // The machine's speed varies, and the kills have to keep reaching the end.
        self.usual = self.usual.mul_f64(if code.is_some() { 0.85 } else { 1.05 });
        self.kills += u32::from(code.is_none());
        code.is_some()
    }
}

fn runs(machine: &Machine) -> BTreeSet<String> {
    machine.runs().into_iter().collect()
}

/// Each call adds one run, and has to do so wholly or not at all.
fn survives(kills: u32, machine: &Machine, outcomes: usize, words: impl Fn(u32) -> String) {
    let mut killer = Killer::new(machine, &words(0));
    let mut kept = runs(machine);
    while killer.kills < kills {
        let has_finished = killer.call(machine, &words(killer.calls + 1));
        let now = runs(machine);
        assert!(now.is_superset(&kept));
        assert!((usize::from(has_finished)..=1).contains(&(now.len() - kept.len())));
        kept = now;
    }
    machine.text(&words(killer.calls + 1));
    let memory = Store::open(&machine.root.join(".firstfail")).unwrap().recall_with_runs().unwrap();
    assert!(memory.runs.unwrap().iter().all(|run| run.outcomes.len() == outcomes));
}

#[test]
fn seventy_kills_of_recording_lose_no_finished_run() {
    let machine = Machine::new();
    survives(70, &machine, crate::machine::TESTS.len(), |call| {
        machine.edit("shop.c", "return x", &format!("return x + {call}"));
        "record".to_owned()
    });
    assert_eq!(machine.text("minimize").lines().count(), 4, "each test has its coverage");
}

#[test]
fn sixty_kills_of_importing_lose_no_finished_run() {
    let machine = Machine::new();
    survives(60, &machine, 100, |call| machine.report(&format!("call{call}"), 100));
}

#[test]
fn seventy_kills_of_syncing_lose_no_run_on_either_side() {
    let (machines, folder) = ([Machine::new(), Machine::new()], tempfile::tempdir().unwrap());
    let address = folder.path().to_str().unwrap();
    let sync = format!("sync {address}");
    machines.iter().for_each(|machine| drop(machine.text("record")));
    let (mut killer, mut shared) = (Killer::new(&machines[0], &sync), 1);
    let mut all = &runs(&machines[0]) | &runs(&machines[1]);
    while killer.kills < 70 {
        let machine = &machines[killer.calls as usize / 2 % 2];
        machine.text(&machine.report(&format!("call{}", killer.calls), 2));
        let before = runs(machine);
        let has_finished = killer.call(machine, &sync);
        let after = runs(machine);
        let replica = Replica::fetch(Remote::open(address).unwrap(), DEFAULT_KEPT_RUNS).unwrap();
        assert!(
            replica.warnings().is_empty() && replica.runs() >= shared && after.is_superset(&before)
        );
        shared = replica.runs();
        assert!(!has_finished || shared == after.len());
        all.extend(before);
    }
    [0, 1, 0].into_iter().for_each(|at| drop(machines[at].text(&sync)));
    assert!(machines.iter().all(|machine| runs(machine) == all));
}
