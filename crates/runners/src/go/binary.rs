//! A package's test binary, which exists for as long as go waits for its shim.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use firstfail_core::TestIndex;

use super::inventory::{Inventory, Package};
use super::transcript::Transcript;
use crate::shim::Call;
use crate::words::Words;

/// Linux takes no argument of more than 128 KiB.
const LONGEST_PATTERN: usize = 120_000;

pub struct Binary<'a> {
    inventory: &'a Inventory,
    pub package: &'a Package,
    call: Call,
}

impl<'a> Binary<'a> {
    pub fn new(inventory: &'a Inventory, package: usize, call: Call) -> Self {
        Self { inventory, package: &inventory.packages[package], call }
    }

    pub fn path(&self) -> &Path {
        self.call.arguments[0].as_ref()
    }

    /// Only with `-v` does it name the tests that pass or are skipped, so we add that where the
    /// tests do not mind.
    pub fn is_made_verbose(&self) -> bool {
        !self.was_verbose() && !self.package.minds_verbosity
    }

    fn was_verbose(&self) -> bool {
        let levels = Words(self.call.arguments.clone()).values("-test.v");
        levels.last().is_some_and(|level| level != "false")
    }

    /// For `tests`, with `flags` in place of its own of the same names.
    pub fn command(&self, tests: &[TestIndex], mut flags: Vec<String>) -> Command {
        if tests.len() < self.package.tests.len() {
            let names: Vec<&str> = tests.iter().map(|&test| self.inventory.name(test)).collect();
            let pattern = self.inventory.run.narrowed(&names);
            flags.extend((pattern.len() < LONGEST_PATTERN).then(|| format!("-test.run={pattern}")));
        }
        flags.extend(self.is_made_verbose().then(|| "-test.v=true".to_owned()));
        let names: Vec<&str> = flags.iter().filter_map(|flag| flag.split('=').next()).collect();
        let own = Words(self.call.arguments[1..].to_vec()).without(&[], &names);
        // Ours go first, as a binary reads no flags after a word that is none.
        let words = Words(self.inventory.own_exec.clone()).with([self.path()]).with(&flags);
        let mut command = self.call.command(&words.with(own.0).0);
        command.stdin(Stdio::null());
        command
    }

    /// For the output of [`Self::command`].
    pub fn transcript(&self, tests: &[TestIndex]) -> Transcript<'a> {
        let names = tests.iter().map(|&test| (self.inventory.name(test), test));
        Transcript::new(names, self.was_verbose() || self.is_made_verbose())
    }
}

/// What go would have run without us.
pub fn unchanged(inventory: &Inventory, call: &Call) -> Vec<OsString> {
    [&inventory.own_exec[..], &call.arguments].concat()
}
