//! The user's own cargo: it builds, prints and exits as ever, and we answer its calls to run tests.
//!
//! A binary that the plan wants sooner than cargo does is run ahead, and its output is shown when
//! cargo gets to it. So a green run reads just as the bare command's.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::Cargo;
use super::coverage::{self, Profiles, Strays};
use super::launch::Launch;
use super::recording::record;
use super::shim::Shims;
use super::survey::{Survey, runs_tests};
use super::whole::{Binaries, Output};
use crate::process::{Exit, Grouping};
use crate::shim::{Answer, Call};
use crate::{Conductor, Ending, was_interrupted};

pub fn execute(
    runner: &Cargo,
    launch: Arc<Launch>,
    conductor: &mut dyn Conductor,
) -> Result<Ending> {
    let (shims, queue) = Shims::queued().context("cannot prepare a temporary folder")?;
    let cargo = launch
        .command
        .start(&mut launch.cargo(launch.arguments.own.clone(), &shims), Grouping::Ours)?;
    let mut calls = queue.calls(&cargo);
    let first = loop {
        match calls.next() {
            Some((call, caller)) if !runs_tests(&call) => {
                caller.answer(&Answer::Become(launch.words(&call)))
            }
            first => break first,
        }
    };
    let mut warning = None;
    // With no call at all, the build failed or there is nothing to test.
    if let Some(first) = first {
        let calls = [first].into_iter().chain(calls);
        match Survey::take(Arc::clone(&launch)) {
            Ok(survey) => {
                let survey = runner.survey.get_or_init(|| survey);
                let mut session = Session::start(runner, survey, conductor);
                calls.for_each(|(call, caller)| caller.answer(&session.answer(&call)));
                warning = session.finish();
            }
            Err(error) => {
                calls
                    .for_each(|(call, caller)| caller.answer(&Answer::Become(launch.words(&call))));
                warning = (!was_interrupted())
                    .then(|| format!("{error:#}; the tests ran in their own order"));
            }
        }
    }
    Ok(Ending { code: cargo.wait()?.code(), is_interrupted: was_interrupted(), warning })
}

struct Session<'a> {
    survey: &'a Survey,
    binaries: Binaries<'a>,
    ran_ahead: FxHashMap<usize, (Exit, Output)>,
    /// How much of the planned order has run.
    progress: usize,
    profiles: Option<Profiles<'a>>,
    trouble: Option<String>,
}

impl<'a> Session<'a> {
    fn start(runner: &Cargo, survey: &'a Survey, conductor: &'a mut dyn Conductor) -> Self {
        let is_recording = conductor.begin(survey.setting.clone()).is_some()
            && survey.launch.instrumented.is_some();
        let plan = conductor.plan(survey.listing.clone());
        Self {
            survey,
            binaries: Binaries::new(survey, &plan, conductor, runner.scouted_messages()),
            ran_ahead: FxHashMap::default(),
            progress: 0,
            profiles: is_recording.then(|| Profiles::new(&survey.launch, &survey.programs)),
            trouble: None,
        }
    }

    fn answer(&mut self, call: &Call) -> Answer {
        let known = self.survey.binaries.iter().position(|binary| binary.call.key() == call.key());
        // What we cannot start, the shim can try, and cargo then says what is wrong.
        let exit = known.and_then(|binary| self.run(binary, call).ok());
        exit.map_or_else(|| Answer::Become(self.survey.launch.words(call)), Answer::End)
    }

    fn run(&mut self, called: usize, call: &Call) -> std::io::Result<Exit> {
        let turn = self.binaries.order.iter().position(|&binary| binary == called).unwrap_or(0);
        while self.progress < turn && !self.binaries.is_stopped && !was_interrupted() {
            let ahead = self.binaries.order[self.progress];
            self.progress += 1;
            if ahead > called {
                let (binary, output) = (&self.survey.binaries[ahead], Output::saved()?);
                self.ran_ahead
                    .insert(ahead, (self.binaries.run(binary, &binary.call, &output)?, output));
            }
        }
        if let Some((exit, output)) = self.ran_ahead.remove(&called) {
            output.show();
            return Ok(exit);
        }
        let binary = &self.survey.binaries[called];
        let (start, _strays) =
            (Instant::now(), self.profiles.as_ref().map(|_| Strays::watch(&call.folder)));
        let exit = self.binaries.run(binary, call, &Output::Shown)?;
        if let Some(profiles) = self.profiles.as_mut().filter(|_| !call.is_rustdoc()) {
            let conductor = &mut *self.binaries.conductor;
            let recorded = record(self.survey, binary, start.elapsed(), profiles, conductor);
            self.trouble = recorded.err().map(coverage::warning).or(self.trouble.take());
        }
        Ok(exit)
    }

    /// Returns what went wrong with recording.
    fn finish(self) -> Option<String> {
        // Cargo stopped at an earlier binary, and these failures would otherwise go unexplained.
        let mut unshown: Vec<_> =
            self.ran_ahead.into_iter().filter(|(_, (exit, _))| *exit != Exit::SUCCESS).collect();
        unshown.sort_by_key(|(binary, _)| *binary);
        unshown.into_iter().for_each(|(_, (_, output))| output.show());
        if let Some(profiles) = self.profiles {
            profiles.finish(self.binaries.conductor);
        }
        self.trouble
    }
}
