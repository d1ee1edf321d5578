//! The six research questions, answered in words.

use firstfail_core::Technique;
use firstfail_core::statistics::{Correlation, Paired};
use firstfail_core::study::{
    Class, Contrast, FEWEST_VERSIONS, Finding, NEAR, Outcome, Questions, SIGNIFICANCE, Study, Trend,
};
use serde::Serialize;

use super::figures::Sides;
use super::words::{self, interval, lead, listed, p_phrase, points};
use crate::output::{counted, or_none};

#[derive(Serialize)]
pub struct Answer<'a> {
    pub id: &'static str,
    pub question: &'static str,
    /// The class that it rests on; RQ2 uses all.
    hardness: Option<&'static str>,
    pub answer: &'static str,
    /// The figures behind it, in words.
    pub grounds: String,
    pub thesis: &'static str,
    /// `None` if the data lacks what the thesis compared.
    pub finding: Option<Finding>,
    pub evidence: Option<Evidence<'a>>,
    #[serde(skip)]
    pub sides: Option<&'static Sides>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Evidence<'a> {
    Contrast(&'a Contrast),
    Trend(&'a Trend),
}

/// One of RQ3 to RQ6.
struct Question {
    id: &'static str,
    text: &'static str,
    thesis: &'static str,
    needs: &'static str,
    /// If the first side is better, worse or even.
    verdicts: [&'static str; 3],
    sides: Sides,
}

static QUESTIONS: [Question; 4] = [
    Question {
        id: "RQ3",
        text: "Does feedback help?",
        thesis: "additional techniques beat total ones in about 90% of pairs",
        needs: "coverage, and an additional technique beside its total one",
        verdicts: ["Yes.", "No, it does harm.", "No, it makes little difference."],
        sides: Sides {
            name: "feedback",
            title: "Feedback against none",
            labels: ["with feedback", "without feedback"],
        },
    },
    Question {
        id: "RQ4",
        text: "Are statements better than functions?",
        thesis: "the two levels are about even",
        needs: "a technique at both levels, and so coverage of both statements and functions",
        verdicts: ["Yes.", "No, functions are better.", "No, they are about even."],
        sides: Sides {
            name: "granularity",
            title: "Statements against functions",
            labels: ["by statements", "by functions"],
        },
    },
    Question {
        id: "RQ5",
        text: "Does it help to know the changed functions?",
        thesis: "it does not help, and is worse in about 55% of pairs",
        needs: "changes.csv, units.csv, and one of T6 to T9 beside its general technique",
        verdicts: ["Yes.", "No, it does harm.", "No, it makes little difference."],
        sides: Sides {
            name: "change",
            title: "Knowing the changed functions against not",
            labels: ["with the change", "without the change"],
        },
    },
    Question {
        id: "RQ6",
        text: "Does fault cost algorithm 2 give higher values than algorithm 1?",
        thesis: "algorithm 2 gives equal or higher values",
        needs: "an operational profile (or --random-profile), and a version with several faults of the class, since a lone fault's cost cancels out",
        verdicts: ["Yes.", "No, lower ones.", "No, about the same."],
        sides: Sides {
            name: "fault-cost",
            title: "Fault cost algorithm 2 against 1",
            labels: ["under algorithm 2", "under algorithm 1"],
        },
    },
];

const UNCLEAR: &str = "The data cannot tell.";

pub fn answers(study: &Study) -> Vec<Answer<'_>> {
    let Questions { hardness, random, trend, feedback, granularity, change, algorithm } =
        &study.questions;
    let class = study.classes.iter().find(|it| it.hardness == *hardness).expect("it has faults");
    let hardness = Some(hardness.class_name());
    let (answer, grounds) = against_random(class, random.as_ref());
    let first = Answer {
        id: "RQ1",
        question: "Does prioritization beat a random order?",
        hardness,
        answer,
        grounds,
        thesis: "T4, T5 and T9 beat random",
        finding: random.as_ref().map(|it| it.finding),
        evidence: random.as_ref().map(Evidence::Contrast),
        sides: None,
    };
    let needs = "coverage, and one of T4, T5 and T9";
    let (answer, grounds) = trend.as_ref().map_or_else(|| left_out(needs), by_hardness);
    let second = Answer {
        id: "RQ2",
        question: "Does the hardness of faults matter?",
        hardness: None,
        answer,
        grounds,
        thesis: "the lead over random shrinks as faults get easier",
        finding: trend.as_ref().map(|it| it.finding),
        evidence: trend.as_ref().map(Evidence::Trend),
        sides: None,
    };
    let contrasts = [feedback, granularity, change, algorithm].map(Option::as_ref);
    let others = QUESTIONS.iter().zip(contrasts).map(|(question, contrast)| {
        let (answer, grounds) =
            contrast.map_or_else(|| left_out(question.needs), |it| contrasted(question, it));
        Answer {
            id: question.id,
            question: question.text,
            hardness,
            answer,
            grounds,
            thesis: question.thesis,
            finding: contrast.map(|it| it.finding),
            evidence: contrast.map(Evidence::Contrast),
            sides: Some(&question.sides),
        }
    });
    [first, second].into_iter().chain(others).collect()
}

/// An answer and its grounds.
type Reply = (&'static str, String);

fn left_out(needs: &str) -> Reply {
    ("Left out.", format!("It needs {needs}."))
}

/// `+3.20 points (95% interval +1.00 to +5.40, p = 0.012, 8 versions)`.
fn measured(paired: &Paired, unit: &str) -> String {
    let test = match paired.interval {
        Some(_) => format!("95% interval {}, {}, ", interval(paired), p_phrase(paired.p)),
        None => String::new(),
    };
    let caveat = if paired.n < FEWEST_VERSIONS { ", too few to decide" } else { "" };
    format!("{} points ({test}{}{caveat})", lead(paired.difference), counted(paired.n, unit))
}

/// The lead by version, and by subject where that is something else.
fn at_both_levels(Contrast { by_version, by_subject, .. }: &Contrast) -> String {
    let own = measured(by_version, "version");
    if (2..by_version.n).contains(&by_subject.n) {
        format!("{own}, or by subject {}", measured(by_subject, "subject"))
    } else {
        own
    }
}

fn against_random(class: &Class, winners: Option<&Contrast>) -> Reply {
    // The suite's own order is no prioritization.
    let techniques = || class.against_random.iter().filter(|it| it.first != Technique::Native);
    let with = |outcome| {
        let found = techniques().filter(|it| it.outcome == outcome);
        Some(listed(found.map(|it| it.first))).filter(|names| !names.is_empty())
    };
    let Some(best) = techniques().next().map(|it| it.first) else {
        return left_out("a technique beside random and native");
    };
    let verdict = match with(Outcome::Better) {
        Some(_) => "Yes.",
        None if winners.is_some_and(|it| it.outcome == Outcome::Better) => {
            "Yes, but no one technique stands out."
        }
        None if with(Outcome::Unclear).is_none() => "No.",
        None => UNCLEAR,
    };
    let mut sentences = Vec::from_iter(
        with(Outcome::Better).map(|names| format!("Significantly better than random: {names}.")),
    );
    sentences.extend(with(Outcome::Worse).map(|names| format!("Significantly worse: {names}.")));
    let mean = |technique| {
        class.techniques.iter().find(|it| it.technique == technique).map(|it| points(it.mean))
    };
    let [own, random] = [best, Technique::Random].map(|it| or_none(mean(it)));
    sentences
        .push(format!("The best technique, {best}, has a mean of {own}, and random has {random}."));
    if let Some(winners) = winners {
        let names = listed(winners.pairs.iter().map(|pair| words::short(pair.first)));
        sentences.push(format!("The mean lead of {names} is {}.", at_both_levels(winners)));
    }
    (verdict, sentences.join(" "))
}

fn by_hardness(Trend { leads, correlation, finding }: &Trend) -> Reply {
    let verdict = match finding {
        Finding::Holds => "Yes, easier faults leave a smaller lead.",
        Finding::DoesNotHold => "Yes, easier faults give a larger lead.",
        Finding::Undecided => UNCLEAR,
    };
    let leads = leads.iter().map(|it| {
        format!("{} points on {}", lead(it.paired.difference), words::faults(it.hardness))
    });
    let test = match correlation {
        Some(Correlation { n, rho, p }) => format!(
            "Within subjects, a fault's lead correlates with the share of tests that reveal it at Spearman's ρ = {rho:+.2} ({}, {}).",
            p_phrase(*p),
            counted(*n, "fault")
        ),
        None => "The faults are too few or too alike for a test.".to_owned(),
    };
    let leads = listed(leads);
    (
        verdict,
        format!(
            "The mean lead over random of those of T4, T5 and T9 that could run is {leads}. {test}"
        ),
    )
}

fn contrasted(question: &Question, contrast: &Contrast) -> Reply {
    let verdict = match contrast.outcome {
        Outcome::Better => question.verdicts[0],
        Outcome::Worse => question.verdicts[1],
        Outcome::Even => question.verdicts[2],
        Outcome::Unclear => UNCLEAR,
    };
    let [first, second] = question.sides.labels;
    let [above, below, near] = [contrast.above, contrast.below, contrast.near].map(|it| 100.0 * it);
    let spread = match contrast.deviations.map(|it| it.map(points)) {
        [Some(own), Some(other)] => format!(" Its standard deviation is {own}, against {other}."),
        _ => String::new(),
    };
    let grounds = format!(
        "APFDc {first} differs from that {second} by {}. It is higher in {above:.0}% of {} \
         and lower in {below:.0}%; {near:.0}% are within {} points.{spread}{}",
        at_both_levels(contrast),
        counted(contrast.points.len(), "pair"),
        100.0 * NEAR,
        caveats(contrast),
    );
    (verdict, grounds)
}

/// What a mean alone would hide.
fn caveats(Contrast { by_version, outcome, pairs, .. }: &Contrast) -> String {
    let has = |outcome| pairs.iter().any(|pair| pair.outcome == outcome);
    let mut caveats = String::new();
    if matches!(outcome, Outcome::Better | Outcome::Worse) && !by_version.ranks_agree(SIGNIFICANCE)
    {
        let p = p_phrase(by_version.p_wilcoxon);
        caveats += &format!(
            " Wilcoxon's test ({p}) does not confirm it, so it may rest on a few versions."
        );
    }
    if has(Outcome::Better) && has(Outcome::Worse) {
        caveats += " The pairs of techniques differ in direction.";
    }
    caveats
}
