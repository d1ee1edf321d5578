//! CTest. It runs from a shadow of the build folder that only adds costs and variables, so its own
//! fixtures, dependencies, locks and verdicts all hold.

mod arguments;
mod build;
mod catalog;
mod output;
mod shadow;
mod tally;

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use firstfail_core::TestIndex;
use rustc_hash::FxHashSet;

use self::arguments::Arguments;
use self::build::Build;
use self::catalog::Catalog;
use self::output::{Followed, Screen};
use self::shadow::Shadow;
use crate::command::program_name;
use crate::covered::Covered;
use crate::words::Words;
use crate::{
    Capabilities, Conductor, Ending, Event, Listing, Pass, Plan, Recognition, Runner, TestCommand,
    gcov, was_interrupted,
};

/// C, C++ and their headers.
pub const SOURCE_SUFFIXES: &[&str] =
    &[".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp"];

struct CTest {
    arguments: Arguments,
    /// From the first pass.
    survey: OnceLock<Survey>,
}

struct Survey {
    build: Build,
    /// What the command would run.
    listed: Catalog,
    /// The names, by CTest's numbers, once the command's own filters are taken away.
    numbered: Vec<String>,
}

pub fn recognize(command: &TestCommand) -> Option<Recognition> {
    let arguments = Arguments::new(command);
    ["ctest", "ctest3"].contains(&program_name(&command.program)).then(|| {
        arguments.refusal().unwrap_or_else(|| {
            Recognition::Runner(Box::new(CTest { arguments, survey: OnceLock::new() }))
        })
    })
}

impl Runner for CTest {
    fn name(&self) -> &'static str {
        "ctest"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            reorders_tests: true,
            records_as_it_runs: false,
            fails_mid_line: false,
            source_suffixes: SOURCE_SUFFIXES,
        }
    }

    fn execute(&self, pass: &Pass, conductor: &mut dyn Conductor) -> Result<Ending> {
        let survey = match self.survey.get() {
            Some(survey) => survey,
            None => self.take_survey().map(|survey| self.survey.get_or_init(|| survey))?,
        };
        if survey.listed.tests.is_empty() {
            return Ok(Ending {
                code: self.arguments.command.run_unchanged()?,
                ..Ending::default()
            });
        }
        conductor.begin(survey.build.setting.clone());
        let mut plan = conductor.plan(self.listing(survey));
        plan.order = survey.listed.complete(&plan.order);
        conductor.observe(Event::Amended(plan.order.clone()));
        if plan.order.is_empty() {
            return Ok(Ending::default());
        }

        let is_native = plan.order.iter().copied().eq(0..survey.listed.tests.len() as TestIndex);
        let shadow = (!is_native || !plan.record.is_empty() || pass.is_aside())
            .then(|| Shadow::new(&survey.build, &survey.listed, &plan))
            .transpose()?;
        let words = match &shadow {
            Some(shadow) => self.shadowed(survey, shadow, &plan.order, pass)?,
            None => self.arguments.audible(),
        };
        let words = words.with(plan.stops_at_failure.then_some("--stop-on-failure"));
        let screen = Screen {
            is_on: !pass.is_aside() && !self.arguments.is_quiet(),
            disguise: shadow.as_ref().map(Shadow::disguise),
        };
        let followed =
            output::follow(&self.arguments, &words, &survey.listed, &plan, &screen, conductor)?;
        let mut trouble = self.clean_up(survey, &followed, &plan).err();
        if let Some(shadow) = shadow.filter(|_| !pass.is_aside()) {
            let handed = shadow.hand_back(!plan.record.is_empty());
            trouble = trouble.or(handed.context("cannot write CTest's logs").err());
            if !plan.record.is_empty() && *pass == Pass::Record {
                let reported = self.report_coverage(survey, &shadow, &followed, &plan, conductor);
                trouble = trouble.or(reported.err());
            }
        }
        Ok(Ending {
            code: followed.code,
            is_interrupted: was_interrupted(),
            warning: trouble.map(|error| format!("{error:#}")),
        })
    }

    fn unbuilt<'a>(&self, paths: &[&'a str]) -> Option<&'a str> {
        self.survey.get()?.build.unbuilt(&self.arguments.command.root, paths)
    }
}

impl CTest {
    fn take_survey(&self) -> Result<Survey> {
        let arguments = &self.arguments;
        let unreported = arguments.unreported();
        let (build, listed) = rayon::join(
            || Build::find(arguments),
            || {
                // Listing a preset's tests twice at once would discover them twice at once.
                (!arguments.has_preset()).then(|| Catalog::list(arguments, &unreported))
            },
        );
        let build = build?;
        let listed = listed.unwrap_or_else(|| Catalog::list(arguments, &unreported))?;
        let unfiltered = arguments::without_filters(&unreported);
        let numbered = if unfiltered == unreported && !arguments.has_preset() {
            listed.numbered.clone()
        } else {
            Catalog::list(arguments, &unfiltered.with(arguments::NO_FIXTURES))?.numbered
        };
        Ok(Survey { build, listed, numbered })
    }

    fn listing(&self, Survey { build, listed, numbered }: &Survey) -> Listing {
        let command = &self.arguments.command;
        let is_left = |name: &&String| listed.position(name).is_none();
        Listing {
            tests: listed.tests.iter().map(|test| test.listed(command, &build.folder)).collect(),
            filtered_out: numbered.iter().filter(is_left).cloned().collect(),
            has_whole_containers: true,
            is_complete: !self.arguments.has_preset(),
            stops_at_failure: self.arguments.stops_at_failure(),
            workers: self.arguments.workers(),
            ..Listing::default()
        }
    }

    /// The arguments that run just `order`, from the shadow.
    fn shadowed(
        &self,
        survey: &Survey,
        shadow: &Shadow,
        order: &[TestIndex],
        pass: &Pass,
    ) -> Result<Words> {
        let names: FxHashSet<&str> = order.iter().map(|&test| survey.listed.name(test)).collect();
        let chosen = shadow.choose(&survey.numbered, &names)?;
        let words = self.arguments.moved(&survey.build.folder, shadow.folder(), pass).with(chosen);
        if self.arguments.has_preset() {
            let listed = Catalog::list(&self.arguments, &arguments::without_output(&words))?;
            let is_listed = |name: &&str| listed.position(name).is_some();
            ensure!(
                listed.tests.len() == names.len() && names.iter().all(is_listed),
                "the preset picks its tests in a way that firstfail cannot narrow"
            );
        }
        Ok(words)
    }

    /// CTest skips its fixtures' clean-up at a stop, which would not have come without us.
    fn clean_up(&self, survey: &Survey, followed: &Followed, plan: &Plan) -> Result<()> {
        let owed = survey.listed.owed_clean_ups(&plan.order, &followed.tally.started);
        if owed.is_empty()
            || was_interrupted()
            || !plan.may_stop
            || self.arguments.stops_at_failure()
        {
            return Ok(());
        }
        let plan = Plan { order: owed, ..Plan::default() };
        let shadow = Shadow::new(&survey.build, &survey.listed, &plan)?;
        let names = plan.order.iter().map(|&test| survey.listed.name(test)).collect();
        let words = self.arguments.moved(
            &survey.build.folder,
            shadow.folder(),
            &Pass::Check { is_serial: true },
        );
        let words =
            words.with(shadow.choose(&survey.numbered, &names)?).with(arguments::NO_FIXTURES);
        let has_passed = self.arguments.call(&words).output()?.status.success();
        ensure!(has_passed, "a fixture's clean-up failed after the stop");
        Ok(())
    }

    fn report_coverage(
        &self,
        survey: &Survey,
        shadow: &Shadow,
        followed: &Followed,
        plan: &Plan,
        conductor: &mut dyn Conductor,
    ) -> Result<()> {
        let command = &self.arguments.command;
        let recorded: FxHashSet<&TestIndex> = plan.record.iter().collect();
        let ran = |&test: &TestIndex| {
            Some((test, *followed.tally.statuses.get(&test)?, shadow.counts(test)))
        };
        let tests =
            plan.order.iter().filter(|test| recorded.contains(test)).filter_map(ran).collect();
        let is_tested = |counts: &Path| {
            plan.record.iter().any(|&test| gcov::redirected(&shadow.counts(test), counts).exists())
        };
        let built = gcov::read_files(command, &survey.build.own_counts(is_tested))?;
        let mut covered = Covered::new(command);
        let at_build_time = covered.footprint(built, conductor);
        conductor.observe(Event::Loaded(at_build_time));
        let read = |counts: &Path| gcov::read(command, counts);
        let mut footprints = covered.read_all(tests, read, conductor)?;
        survey.listed.pass_on(&mut footprints);
        if Covered::report(footprints, conductor) {
            return Ok(());
        }
        if gcov::files_under(&survey.build.folder, "gcno").next().is_some() {
            bail!("no test wrote gcov's counts for a file of {}", command.root.display());
        }
        bail!(
            "this build gives no coverage; make one with `cmake -B build-coverage -DCMAKE_C_FLAGS=--coverage -DCMAKE_CXX_FLAGS=--coverage && cmake --build build-coverage`, and record `ctest --test-dir build-coverage`"
        )
    }
}
