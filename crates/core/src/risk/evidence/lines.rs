//! Evidence from the lines that each test runs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Context, Lines};
use crate::risk::hypothesis::{Cause, Place, Sink};
use crate::risk::kinship::last_name;
use crate::risk::parameters::{
    CACHED, FEW_TESTS, FILE_FOCUS, FUNCTION, FUNCTION_FOCUS, INEXACT_BLOCK, LOAD_TIME, SPREAD,
};
use crate::risk::sites::Site;
use crate::risk::tally::Tally;
use crate::risk::words::module_name;
use crate::{Edit, LineKind, TestIndex, UnitIndex, make_set};

/// A test that resembles the models less than this share of the best match does is no relative.
const LEAST_RESEMBLANCE: f64 = 0.1;

pub(super) fn suspect<'a>(context: &Context<'a>, lines: &Lines<'a>, sink: Sink<'_, 'a>) {
    let tests = context.suite.tests.len();
    let changed_lines = context.change.edits.iter().flat_map(|edit| &edit.lines);
    let mut search = Search {
        context,
        lines,
        sink,
        dependent_lines: changed_lines.filter(|line| line.kind == LineKind::Dependent).count(),
        file_focus: Tally::new(tests),
        function_focus: Tally::new(tests),
        cache_fillers: Vec::new(),
        cache_edits: Vec::new(),
    };
    context.change.edits.iter().for_each(|edit| search.edit(edit));
    search.cached_results();
}

struct Search<'s, 'a> {
    context: &'s Context<'a>,
    lines: &'s Lines<'a>,
    sink: Sink<'s, 'a>,
    dependent_lines: usize,
    file_focus: Tally,
    function_focus: Tally,
    /// The tests that enter a changed function which few do; each function's share one weight.
    cache_fillers: Vec<(TestIndex, f64)>,
    /// The edits of those functions.
    cache_edits: Vec<&'a Edit>,
}

impl<'a> Search<'_, 'a> {
    fn edit(&mut self, edit: &'a Edit) {
        let Lines { outlines, footprints, .. } = self.lines;
        let units = outlines.units(&edit.file);
        let sites = outlines.locate(edit);
        let mut bodies = FxHashMap::<u32, Vec<UnitIndex>>::default();
        units
            .iter()
            .for_each(|&unit| bodies.entry(outlines.function(unit)).or_default().push(unit));
        footprints.focus(units, &mut self.file_focus);
        let weight = (sites.functions.len() as f64).powf(-SPREAD);
        let mut may_be_cached = false;
        for (function, sites) in &sites.functions {
            let place = Place { file: &edit.file, function: outlines.function_name(*function) };
            footprints.focus(&bodies[function], &mut self.function_focus);
            self.function(edit, place, sites, weight);
            may_be_cached |= self.note_cache_fillers(place, sites, weight);
        }
        if may_be_cached {
            self.cache_edits.push(edit);
        }
        if !edit.alters_file() {
            return;
        }
        if sites.affects_loading {
            self.load_time_code(edit);
        } else if may_be_cached {
            let users = self.file_affinities(edit, self.file_focus.tests().iter().copied());
            (self.sink)(self.context.fault(Cause::SameFile(&edit.file), CACHED, users));
        }
    }

    /// Suspects the function as a whole, and each of its blocks: changed units run by the same tests.
    fn function(&mut self, edit: &Edit, place: Place<'a>, sites: &[Site], weight: f64) {
        let words = self.context.lexicon.find([module_name(place.file), place.function]);
        let affinities: FxHashMap<TestIndex, f64> = (self.function_focus.tests().iter())
            .filter(|&&test| edit.is_pending_for(test))
            .map(|&test| {
                let focus = FUNCTION_FOCUS * self.function_focus.get(test).sqrt();
                (test, self.file_affinity(test, &words) * focus.exp())
            })
            .collect();
        let among = |tests: &[TestIndex]| {
            tests.iter().filter_map(|test| Some((*test, *affinities.get(test)?))).collect()
        };
        let mut blocks = BTreeMap::<(&[TestIndex], bool), Vec<Site>>::new();
        for &site in sites {
            let runners = self.lines.footprints.runners(site.unit);
            if !runners.is_empty() {
                blocks.entry((runners, is_dependent(&site))).or_default().push(site);
            }
        }
        let certainty = |sites: &[Site]| match sites.iter().any(|site| site.is_exact) {
            true => 1.0,
            false => INEXACT_BLOCK,
        };
        // A constant with many users is one edit, not many.
        let part = |is_dependent| {
            if is_dependent { (self.dependent_lines as f64).powf(-0.5) } else { 1.0 }
        };
        let block_weight = weight * (blocks.len() as f64).powf(-SPREAD);
        for (&(runners, is_dependent), sites) in &blocks {
            let mut lines = sites.iter().map(|site| site.line.line).collect();
            make_set(&mut lines);
            let cause = if is_dependent { Cause::DependentLines } else { Cause::ChangedLines };
            let weight = block_weight * certainty(sites) * part(is_dependent);
            (self.sink)(self.context.fault(cause(place, lines.len()), weight, among(runners)));
        }
        let is_dependent = sites.iter().all(is_dependent);
        if !place.function.is_empty() && (blocks.is_empty() || !is_dependent) {
            let cause =
                if is_dependent { Cause::DependentFunction } else { Cause::ChangedFunction };
            let (cause, weight) =
                (cause(place), FUNCTION * weight * certainty(sites) * part(is_dependent));
            (self.sink)(self.context.fault(cause, weight, among(self.function_focus.tests())));
        }
    }

    /// Coverage credits a cached result or a shared fixture to the first test that asks for it.
    /// Says whether the function looks like one.
    fn note_cache_fillers(&mut self, place: Place, sites: &[Site], weight: f64) -> bool {
        let entrants = self.function_focus.tests();
        let is_the_function = |&test: &TestIndex| {
            let test = &self.context.suite.tests[test as usize];
            test.home() == place.file && test.function() == last_name(place.function)
        };
        let is_run = |site: &Site| !self.lines.footprints.runners(site.unit).is_empty();
        let may_be_cached = entrants.len() <= FEW_TESTS
            && sites.iter().any(is_run)
            && !entrants.iter().any(is_the_function);
        if may_be_cached {
            let share = weight / entrants.len() as f64;
            self.cache_fillers.extend(entrants.iter().map(|&test| (test, share)));
        }
        may_be_cached
    }

    fn load_time_code(&mut self, edit: &'a Edit) {
        let Search { context, lines, .. } = *self;
        let users = self.file_affinities(edit, self.file_focus.tests().iter().copied());
        (self.sink)(context.fault(Cause::LoadTimeCode(&edit.file), LOAD_TIME, users));
        // Coverage does not show who uses a constant, unless dependent lines point them out.
        let units = lines.outlines.units(&edit.file);
        if units.iter().any(|&unit| lines.outlines.runs_at_load(unit)) && self.dependent_lines == 0
        {
            let is_run = !self.file_focus.tests().is_empty();
            let cause = if is_run { Cause::Imports } else { Cause::LoadedFile };
            let everyone = self.file_affinities(edit, 0..context.suite.tests.len() as TestIndex);
            (self.sink)(context.fault(cause(&edit.file), LOAD_TIME, everyone));
        }
    }

    fn cached_results(&mut self) {
        if self.cache_fillers.is_empty() {
            return;
        }
        let mut resemblance = self.lines.footprints.resemblance(&self.cache_fillers);
        self.cache_fillers.iter().for_each(|&(test, _)| resemblance[test as usize] = 0.0);
        let least = LEAST_RESEMBLANCE * resemblance.iter().copied().fold(0.0, f64::max);
        let is_pending = |test| self.cache_edits.iter().any(|edit| edit.is_pending_for(test));
        let relatives = (0..)
            .zip(resemblance)
            .filter(|&(test, resemblance)| resemblance > least && is_pending(test))
            .map(|(test, resemblance)| (test, resemblance * self.lines.footprints.affinity(test)));
        let weight = CACHED * self.cache_fillers.iter().map(|&(_, share)| share).sum::<f64>();
        (self.sink)(self.context.fault(Cause::Resemblance, weight, relatives.collect()));
    }

    fn file_affinities(
        &self,
        edit: &Edit,
        tests: impl Iterator<Item = TestIndex>,
    ) -> Vec<(TestIndex, f64)> {
        let names = edit.names.iter().map(String::as_str);
        let words = self.context.lexicon.find(names.chain([module_name(&edit.file)]));
        let pending = tests.filter(|&test| edit.is_pending_for(test));
        pending.map(|test| (test, self.file_affinity(test, &words))).collect()
    }

    fn file_affinity(&self, test: TestIndex, words: &[u32]) -> f64 {
        self.lines.footprints.affinity(test)
            * (FILE_FOCUS * self.file_focus.get(test).sqrt()).exp()
            * self.context.name_factor(test, words)
    }
}

fn is_dependent(site: &Site) -> bool {
    site.line.kind == LineKind::Dependent
}
