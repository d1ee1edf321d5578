//! Ordering each version by each technique, and scoring the orders.
//!
//! APFDc is the mean of each fault's own APFDc, weighted by cost. So an order is scored once a
//! fault, and every cell follows from those scores.

use rayon::prelude::*;

use super::data::Single;
use super::omissions::{self, Lack};
use super::versions::{self, Draft};
use super::{Cell, Costing, Data, Design, Score, Subject, Version};
use crate::metrics::Timeline;
use crate::{
    Change, Fault, FaultCost, Hardness, RankError, Suite, Technique, TestIndex, WeighedFault,
};

const CLASSES: [Hardness; 4] =
    [Hardness::Hard, Hardness::Moderate, Hardness::Easy, Hardness::Trivial];

pub(super) fn all(subjects: &[Subject], design: &Design) -> Data {
    let mut data =
        Data { subjects: subjects.par_iter().map(versions::facts).collect(), ..Data::default() };
    // Where every fault is trivial, hardness is the factor to leave out.
    let has_trivial = design.keep_trivial || data.subjects.iter().all(|it| it.faults.easy == 0);
    let classes = &CLASSES[..if has_trivial { 4 } else { 3 }];
    let is_chosen = |technique: &Technique| {
        design.techniques.is_empty()
            || design.techniques.contains(technique)
            || [Technique::Random, Technique::Native].contains(technique)
    };
    let others = Technique::all().filter(|technique| technique.label().is_none());
    let techniques: Vec<_> =
        Technique::THESIS.into_iter().chain(others).filter(is_chosen).collect();
    let measure = |(index, subject): (usize, &Subject)| {
        Bench { suite: &subject.suite, design, classes }.versions(index, &techniques)
    };
    let (versions, lacks): (Vec<_>, Vec<_>) = subjects.par_iter().enumerate().map(measure).unzip();
    data.versions = versions.into_iter().flatten().collect();
    let cells = || data.versions.iter().flat_map(|version| &version.cells);
    let is_measured = |&it: &Technique| cells().any(|cell| cell.score(it).is_some());
    data.techniques = techniques.iter().copied().filter(is_measured).collect();
    data.omissions = omissions::of(subjects, &data, &lacks, design);
    data
}

struct Bench<'a> {
    suite: &'a Suite,
    design: &'a Design,
    classes: &'a [Hardness],
}

/// By version, a technique's score on each of its faults.
type Column = Vec<Result<Vec<Score>, Lack>>;

impl Bench<'_> {
    fn versions(
        &self,
        subject: usize,
        techniques: &[Technique],
    ) -> (Vec<Version>, Vec<(Technique, Lack)>) {
        let mut drafts = versions::drafts(self.suite, self.design);
        let counts: Vec<_> = drafts.iter().map(|draft| draft.counts(self.suite)).collect();
        let twins = versions::twins(self.suite);
        let widest = self.classes[self.classes.len() - 1];
        let has_time = self.suite.tests.iter().any(|test| test.cost > 0.0);
        for draft in &mut drafts {
            draft.faults.retain(|&fault| has_time && self.is_in(fault, widest));
        }
        let blind = techniques.par_iter().filter(|&&technique| technique != Technique::Oracle);
        let columns: Vec<(Technique, Column)> =
            blind.map(|&it| (it, self.column(it, &drafts))).collect();
        let version = |(index, draft): (usize, &Draft)| {
            let known = columns
                .iter()
                .filter_map(|(it, column)| Some((*it, &column[index].as_ref().ok()?[..])));
            let known: Vec<(Technique, &[Score])> = known.collect();
            let single = |(at, &fault): (usize, &usize)| {
                let Fault { tests, change, .. } = &self.suite.faults[fault];
                let scores = known.iter().map(|(technique, all)| (*technique, all[at])).collect();
                let share = tests.len() as f64 / self.suite.tests.len() as f64;
                let is_first = index == 0 || change.is_some() || self.design.each_fault;
                (is_first && !twins[fault]).then_some(Single { share, scores })
            };
            Version {
                subject,
                name: draft.name.to_owned(),
                changed_lines: draft.changed_lines(),
                faults: counts[index],
                cells: self.cells(draft, &known, techniques.contains(&Technique::Oracle)),
                singles: draft.faults.iter().enumerate().filter_map(single).collect(),
            }
        };
        let lack = |(technique, column): &(Technique, Column)| {
            Some((*technique, *column.iter().find_map(|scores| scores.as_ref().err())?))
        };
        (
            drafts.par_iter().enumerate().map(version).collect(),
            columns.iter().filter_map(lack).collect(),
        )
    }

    fn is_in(&self, fault: usize, class: Hardness) -> bool {
        self.suite.faults[fault].hardness(self.suite.tests.len()).is_some_and(|own| own <= class)
    }

    /// An order that does not depend on the change is made once for all versions.
    fn column(&self, technique: Technique, drafts: &[Draft]) -> Column {
        let uses_change = technique.is_version_specific() || technique == Technique::Risk;
        let own_change = |draft: &Draft| uses_change && draft.change.is_some();
        let mut shared: Vec<usize> =
            drafts.iter().filter(|it| !own_change(it)).flat_map(|it| &it.faults).copied().collect();
        shared.sort_unstable();
        shared.dedup();
        let general = self.scores(technique, None, &shared);
        let of_draft = |draft: &Draft| {
            if own_change(draft) || draft.faults.is_empty() {
                return self.scores(technique, draft.change, &draft.faults);
            }
            let general = general.as_ref().map_err(|&lack| lack)?;
            let places = draft.faults.iter().filter_map(|fault| shared.binary_search(fault).ok());
            Ok(places.map(|place| general[place]).collect())
        };
        drafts.par_iter().map(of_draft).collect()
    }

    fn scores(
        &self,
        technique: Technique,
        change: Option<&Change>,
        faults: &[usize],
    ) -> Result<Vec<Score>, Lack> {
        if faults.is_empty() {
            return Ok(Vec::new());
        }
        omissions::check(technique, self.suite, change)?;
        let faults: Vec<&Fault> = faults.iter().map(|&fault| &self.suite.faults[fault]).collect();
        let seeds = if technique == Technique::Random { self.design.seeds.max(1) } else { 1 };
        let mut means = vec![Score::default(); faults.len()];
        for seed in (0..seeds).map(|offset| self.design.seed.wrapping_add(offset.into())) {
            let order = technique.order(self.suite, change, seed).map_err(|error| match error {
                RankError::Needs(_, missing) => Lack::from(missing),
                RankError::UnknownTechnique(_) => unreachable!("no name is parsed here"),
            })?;
            for (mean, score) in means.iter_mut().zip(each_alone(self.suite, &order.tests, &faults))
            {
                mean.apfdc += score.apfdc / f64::from(seeds);
                mean.apfd += score.apfd / f64::from(seeds);
                mean.wait += score.wait / f64::from(seeds);
            }
        }
        Ok(means)
    }

    fn cells(
        &self,
        draft: &Draft,
        known: &[(Technique, &[Score])],
        with_oracle: bool,
    ) -> Vec<Cell> {
        let mut cells = Vec::new();
        for costing in self.costings() {
            let cost = |fault: &Fault| match (costing, &self.suite.profile) {
                (Costing::By(algorithm), Some(profile)) => fault.cost_by(profile, algorithm),
                _ => self.suite.fault_cost(fault),
            };
            let faults = draft.faults.iter().map(|&fault| &self.suite.faults[fault]);
            let faults: Vec<_> =
                faults.map(|fault| WeighedFault { fault, cost: cost(fault) }).collect();
            for &hardness in self.classes {
                let places = (0..faults.len()).filter(|&at| self.is_in(draft.faults[at], hardness));
                let members: Vec<WeighedFault> = places.clone().map(|at| faults[at]).collect();
                if members.iter().all(|member| member.cost == 0.0) {
                    continue;
                }
                let scores = match cells.last() {
                    // The classes nest, so this one has no fault of its own.
                    Some(Cell { costing: same, faults, scores, .. })
                        if *same == costing && *faults == members.len() =>
                    {
                        scores.clone()
                    }
                    _ => {
                        let of =
                            |all: &[Score]| together(places.clone().map(|at| all[at]), &members);
                        let oracle =
                            with_oracle.then(|| (Technique::Oracle, self.oracle(&members)));
                        known
                            .iter()
                            .map(|&(technique, all)| (technique, of(all)))
                            .chain(oracle)
                            .collect()
                    }
                };
                cells.push(Cell { hardness, costing, faults: members.len(), scores });
            }
        }
        cells
    }

    fn costings(&self) -> Vec<Costing> {
        match &self.suite.profile {
            Some(_) => vec![Costing::By(FaultCost::Algorithm1), Costing::SECOND],
            None if self.suite.faults.iter().any(|it| it.cost.is_some()) => vec![Costing::Stated],
            None => vec![Costing::Equal],
        }
    }

    /// The best order for just these faults, at these costs.
    fn oracle(&self, members: &[WeighedFault]) -> Score {
        let costed = |it: &WeighedFault| Fault { cost: Some(it.cost), ..it.fault.clone() };
        let (tests, faults) = (self.suite.tests.clone(), members.iter().map(costed).collect());
        let suite = Suite { tests, faults, ..Suite::default() };
        let order = Technique::Oracle.order(&suite, None, self.design.seed).expect("it has faults");
        let faults: Vec<&Fault> = suite.faults.iter().collect();
        together(each_alone(&suite, &order.tests, &faults).into_iter(), members)
    }
}

fn each_alone(suite: &Suite, order: &[TestIndex], faults: &[&Fault]) -> Vec<Score> {
    let timeline = Timeline::complete(suite, order).expect("techniques order every test");
    let alone = |&fault: &&Fault| {
        let scores = timeline.fault_scores(&[WeighedFault { fault, cost: 1.0 }]);
        let [apfdc, apfd, wait] = [scores.apfdc, scores.apfd, scores.ttf]
            .map(|metric| metric.expect("the fault is revealed, and the suite takes time"));
        Score { apfdc, apfd, wait }
    };
    faults.iter().map(alone).collect()
}

fn together(scores: impl Iterator<Item = Score>, members: &[WeighedFault]) -> Score {
    let (total, count) = (members.iter().map(|it| it.cost).sum::<f64>(), members.len() as f64);
    scores.zip(members).fold(Score::default(), |sum, (score, member)| Score {
        apfdc: sum.apfdc + score.apfdc * (member.cost / total),
        apfd: sum.apfd + score.apfd / count,
        wait: sum.wait + score.wait / count,
    })
}
