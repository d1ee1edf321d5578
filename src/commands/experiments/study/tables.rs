//! A study's tables.

use firstfail_core::statistics::Effect;
use firstfail_core::study::{
    Anova, Class, Comparison, Costing, Data, FaultCounts, Outcome, Standing, Study, Version,
};
use firstfail_core::{Hardness, Technique};

use super::words::{self, amount, coded, interval, lead, p_value, points};
use crate::document::Table;
use crate::output::or_none;

const COUNTS: [&str; 5] = ["hard", "moderate", "easy", "trivial", "unrevealed"];

fn counts(FaultCounts { hard, moderate, easy, trivial, unrevealed }: FaultCounts) -> [String; 5] {
    [hard, moderate, easy, trivial, unrevealed].map(|count| count.to_string())
}

fn names(data: &Data, version: &Version) -> [String; 2] {
    let name = Some(&version.name).filter(|name| !name.is_empty());
    [data.subjects[version.subject].name.clone(), or_none(name)]
}

pub fn subjects(data: &Data) -> Table {
    let header = ["subject", "tests", "cost", "statements", "functions", "operations", "versions"];
    let rows = data.subjects.iter().enumerate().map(|(index, facts)| {
        let versions = data.versions.iter().filter(|version| version.subject == index).count();
        let sizes = [facts.statements, facts.functions, facts.operations, Some(versions)];
        let cost = or_none(facts.has_costs.then(|| amount(facts.cost)));
        let start = [facts.name.clone(), facts.tests.to_string(), cost];
        start.into_iter().chain(sizes.map(or_none)).chain(counts(facts.faults))
    });
    Table::new(
        "Subjects, tests and faults (Tables 4.1 and 4.2)",
        header.into_iter().chain(COUNTS),
        rows,
    )
}

pub fn versions(data: &Data) -> Table {
    let rows = data.versions.iter().map(|version| {
        let start = names(data, version).into_iter().chain([or_none(version.changed_lines)]);
        start.chain(counts(version.faults))
    });
    let header = ["subject", "version", "changed lines"].into_iter().chain(COUNTS);
    Table::new("Faults of each version, by class (Table 4.3)", header, rows)
}

pub fn means(Study { data, classes, .. }: &Study) -> Table {
    fn find(class: &Class, technique: Technique) -> Option<&Standing> {
        class.techniques.iter().find(|standing| standing.technique == technique)
    }
    let cells = |class: &Class, technique| {
        let standing = find(class, technique);
        let mark = |it: &Standing| if it.values.n < class.versions { "*" } else { "" };
        [
            or_none(standing.map(|it| points(it.mean) + mark(it))),
            or_none(standing.and_then(|it| it.values.deviation).map(points)),
            or_none(standing.map(|it| it.values.n)),
        ]
    };
    let mut techniques = data.techniques.clone();
    techniques.sort_by_key(|&technique| {
        let place = classes[0].techniques.iter().position(|it| it.technique == technique);
        place.unwrap_or(usize::MAX)
    });
    let rows = techniques.into_iter().map(|technique| {
        let start = [technique.label().unwrap_or_default(), technique.to_string()];
        start.into_iter().chain(classes.iter().flat_map(move |class| cells(class, technique)))
    });
    let columns = classes.iter().flat_map(|class| [class.hardness.class_name(), "SD", "n"]);
    let caption = format!(
        "Mean APFDc in percent, ranked on {} (Table 4.4)",
        words::faults(classes[0].hardness)
    );
    Table::new(caption, ["code", "technique"].into_iter().chain(columns), rows)
}

pub fn anovas<'a>(caption: &str, all: impl Iterator<Item = (&'a str, &'a Anova)>) -> Table {
    let header = [
        "faults",
        "effect",
        "techniques",
        "blocks",
        "df",
        "F",
        "ε",
        "p",
        "partial η²",
        "Friedman p",
    ];
    let mut rows = Vec::new();
    for (faults, anova) in all {
        let friedman = anova.friedman.as_ref().map(|test| p_value(test.p));
        let mut add = |effects: &[Effect], blocks: String, friedman: Option<&String>| {
            rows.extend(effects.iter().map(|effect| {
                [
                    faults.to_owned(),
                    effect.name.clone(),
                    anova.techniques.len().to_string(),
                    blocks.clone(),
                    format!("{}, {}", effect.freedom[0], effect.freedom[1]),
                    format!("{:.2}", effect.f),
                    format!("{:.2}", effect.epsilon),
                    p_value(effect.p),
                    format!("{:.2}", effect.eta_squared),
                    or_none(friedman),
                ]
            }))
        };
        add(&anova.by_version, format!("{} versions", anova.versions), friedman.as_ref());
        if anova.subjects < anova.versions {
            add(&anova.by_subject, format!("{} subjects", anova.subjects), None);
        }
    }
    Table::new(caption, header, rows)
}

pub fn comparisons(caption: &str, family: &[Comparison]) -> Table {
    let header = [
        "technique",
        "against",
        "n",
        "lead",
        "95% interval",
        "won/tied/lost",
        "Â12",
        "r",
        "p",
        "Wilcoxon p",
        "outcome",
    ];
    let rows = family.iter().map(|it| {
        let paired = &it.paired;
        let tied = paired.n - paired.wins - paired.losses;
        let outcome = match it.outcome {
            Outcome::Better => "better",
            Outcome::Worse => "worse",
            Outcome::Even => "even",
            Outcome::Unclear => "unclear",
        };
        [
            coded(it.first),
            if it.first == it.second { "algorithm 1".to_owned() } else { coded(it.second) },
            paired.n.to_string(),
            lead(paired.difference),
            interval(paired),
            format!("{}/{tied}/{}", paired.wins, paired.losses),
            format!("{:.2}", paired.a12),
            format!("{:+.2}", paired.rank_biserial),
            or_none(paired.interval.map(|_| p_value(it.p_holm))),
            or_none(paired.interval.map(|_| p_value(it.p_wilcoxon_holm))),
            outcome.to_owned(),
        ]
    });
    Table::new(caption, header, rows)
}

/// The counterpart of one of Tables A.1 to A.6.
pub fn appendix(data: &Data, class: Hardness, is_second: bool) -> Table {
    let cells = || data.versions.iter().filter_map(|it| Some((it, it.cell(class, is_second)?)));
    let rows = cells().map(|(version, cell)| {
        let values = data.techniques.iter().map(|&it| or_none(cell.apfdc(it).map(points)));
        names(data, version).into_iter().chain(values)
    });
    let mut costings: Vec<&str> = Vec::new();
    for (_, cell) in cells() {
        let costing = match cell.costing {
            Costing::SECOND => "fault cost algorithm 2",
            Costing::By(_) => "fault cost algorithm 1",
            Costing::Stated => "stated fault costs",
            Costing::Equal => "equal fault costs",
        };
        costings.extend((!costings.contains(&costing)).then_some(costing));
    }
    let number = 2 * class as usize + usize::from(is_second) + 1;
    let counterpart =
        if class == Hardness::Trivial { String::new() } else { format!(" (Table A.{number})") };
    let caption =
        format!("APFDc on {}, with {}{counterpart}", words::faults(class), costings.join(" or "));
    let header = ["subject", "version"].map(String::from).into_iter();
    Table::new(caption, header.chain(data.techniques.iter().map(|&it| words::short(it))), rows)
}
