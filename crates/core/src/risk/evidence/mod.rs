//! From what is known to hypotheses: one file for each kind of evidence.

mod lines;
mod names;
mod past;

use super::footprint::Footprints;
use super::hypothesis::{Cause, Hypothesis, Sink};
use super::kinship::{Families, Relatives};
use super::parameters::{ANYWHERE, NAME_WITH_COVERAGE};
use super::sites::Outlines;
use super::words::{Lexicon, module_name};
use crate::history::{Experience, Sign, Status};
use crate::{Change, Coverage, Suite, TestIndex};

/// What the sources of evidence about a change work from.
struct Context<'a> {
    suite: &'a Suite,
    change: &'a Change,
    families: Families<'a>,
    lexicon: Lexicon,
    lines: Option<Lines<'a>>,
}

struct Lines<'a> {
    coverage: &'a Coverage,
    outlines: Outlines<'a>,
    footprints: Footprints<'a>,
}

/// Gives `sink` every hypothesis.
pub(super) fn gather<'a>(
    suite: &'a Suite,
    change: Option<&'a Change>,
    experience: &Experience,
    sink: Sink<'_, 'a>,
) {
    past::suspect(experience, suite.tests.len(), sink);
    let mut anywhere: Vec<(TestIndex, f64)> = (0..).zip(vec![1.0; suite.tests.len()]).collect();
    if let Some(change) = change.filter(|change| !change.edits.is_empty()) {
        let context = Context::new(suite, change);
        names::suspect(&context, sink);
        if let Some(lines) = &context.lines {
            let mut exposure = vec![0.0; suite.tests.len()];
            lines::suspect(&context, lines, &mut |hypothesis| {
                for &(test, chance) in &hypothesis.chances {
                    exposure[test as usize] += hypothesis.weight * chance;
                }
                sink(hypothesis);
            });
            // Where tests never ran, as in a hand-written suite, an empty row means what it says.
            if experience.runs > 0 {
                context.suspect_unrecorded(experience, &exposure, sink);
            }
            for (test, affinity) in &mut anywhere {
                *affinity = lines.footprints.affinity(*test);
            }
            context.families.discount_later_cases(&mut anywhere);
        }
    }
    let total: f64 = anywhere.iter().map(|&(_, affinity)| affinity).sum();
    anywhere.iter_mut().for_each(|(_, affinity)| *affinity /= total);
    let cause = Cause::History(Sign::Background);
    sink(Hypothesis { cause, weight: ANYWHERE, chances: anywhere, is_shared: false });
}

impl<'a> Context<'a> {
    fn new(suite: &'a Suite, change: &'a Change) -> Self {
        let families = Families::new(&suite.tests);
        let coverage = suite.coverage_in_source();
        let outlines = coverage.map(|(_, source)| Outlines::new(suite, source, change));
        let mut texts = Vec::new();
        for edit in &change.edits {
            texts.push(module_name(&edit.file));
            texts.extend(edit.names.iter().map(String::as_str));
            if let Some(outlines) = &outlines {
                let functions = outlines.locate(edit).functions.into_keys();
                texts.extend(functions.map(|function| outlines.function_name(function)));
            }
        }
        let lines = || {
            let ((coverage, _), outlines) = coverage.zip(outlines)?;
            let footprints = Footprints::new(suite, coverage, &families, &outlines);
            Some(Lines { coverage, outlines, footprints })
        };
        let (lines, lexicon) =
            rayon::join(lines, || Lexicon::new(texts.into_iter(), &suite.tests, &families));
        Self { suite, change, families, lexicon, lines }
    }

    fn is_recorded(&self, test: TestIndex) -> bool {
        self.lines.as_ref().is_some_and(|lines| lines.coverage.is_recorded(test))
    }

    /// The factor in a recorded test's affinity for code that goes by `words`.
    fn name_factor(&self, test: TestIndex, words: &[u32]) -> f64 {
        (NAME_WITH_COVERAGE * self.lexicon.similarity(test, words)).exp()
    }

    /// One fault, which the tests with `affinities` reach.
    fn fault(
        &self,
        cause: Cause<'a>,
        weight: f64,
        affinities: Vec<(TestIndex, f64)>,
    ) -> Hypothesis<'a> {
        Hypothesis { cause, weight, chances: self.families.chances(affinities), is_shared: true }
    }

    /// A test without coverage may run anything. It takes the `exposure` of its relatives, and at
    /// least that of an average test. New tests probably came with the change.
    fn suspect_unrecorded(&self, experience: &Experience, exposure: &[f64], sink: Sink<'_, 'a>) {
        let tests = &self.suite.tests;
        let (recorded, mut unrecorded): (Vec<TestIndex>, Vec<TestIndex>) =
            (0..tests.len() as TestIndex).partition(|&test| self.is_recorded(test));
        unrecorded.retain(|&test| {
            experience.track(test).last_status != Some(Status::Skip)
                && self.change.edits.iter().any(|edit| edit.is_pending_for(test))
        });
        if unrecorded.is_empty() {
            return;
        }
        let new = unrecorded
            .iter()
            .filter(|&&test| experience.is_new(&experience.track(test)))
            .map(|&test| (test, 1.0));
        sink(self.fault(Cause::History(Sign::New), 1.0, new.collect()));
        let average = exposure.iter().sum::<f64>() / recorded.len() as f64;
        let relatives =
            Relatives::new(recorded.iter().map(|&at| (&tests[at as usize], exposure[at as usize])));
        let borrowed = |test: TestIndex| relatives.mean(&tests[test as usize]).unwrap_or(0.0);
        let chances = unrecorded.into_iter().map(|test| (test, borrowed(test).max(average)));
        let chances = chances.filter(|&(_, chance)| chance > 0.0).collect();
        sink(Hypothesis { cause: Cause::Unrecorded, weight: 1.0, chances, is_shared: false });
    }
}
