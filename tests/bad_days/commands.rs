//! A call of each command, in a project that [`prepared`] made.

use crate::machine::Machine;

/// Those that run tests, whatever the state of the store.
pub const RUNNING: [&str; 2] = ["run", "record"];
/// Those that have nothing to say without a store.
pub const NEEDING_THE_STORE: [&str; 9] = [
    "order",
    "show",
    "score --order tests.txt",
    "minimize",
    "export ../exported",
    "why",
    "import ../extra.xml",
    "replay",
    "report",
];
pub const SYNC: &str = "sync ../remote";
pub const PLAN: &str = "plan --shards 2";
pub const WITHOUT_THE_STORE: [&str; 4] =
    ["study ../suite", "trial --patches ../patches --out ../trial", "generate man", "help"];
/// It needs no project, but the user's cargo, and so has a test of its own.
pub const DEMO: &str = "demo";

pub fn all() -> Vec<&'static str> {
    [&RUNNING[..], &NEEDING_THE_STORE, &[SYNC, PLAN], &WITHOUT_THE_STORE].concat()
}

pub fn prepared() -> Machine {
    let machine = Machine::new();
    machine.text("record");
    machine.text(SYNC);
    machine.report("extra", 3);
    machine
}

#[test]
fn no_command_is_forgotten_here() {
    let help = Machine::new().text("--help");
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|it| !it.is_empty());
    let mut listed: Vec<_> = listed
        .filter(|it| !it.starts_with("   "))
        .flat_map(|it| it.split_whitespace().next())
        .collect();
    let mut known: Vec<_> =
        all().into_iter().flat_map(|it| it.split(' ').next()).chain([DEMO]).collect();
    listed.sort_unstable();
    known.sort_unstable();
    assert_eq!(known, listed);
}
