//! A study's last section: the technique to use, and what it would save.

use firstfail_core::Technique;
use firstfail_core::study::{FEWEST_VERSIONS, Outcome, Recommendation, Study};

use super::words::{self, amount, lead, listed, p_phrase};
use crate::document::{Document, Table};

pub fn share(value: f64) -> String {
    format!("{}%", amount(100.0 * value))
}

pub fn add(document: &mut Document, study: &Study, has_random_profile: bool) {
    let Recommendation { technique, hardness, rivals, savings, .. } = &study.recommendation;
    document.heading("Recommendation");
    let mut sentences = vec![format!(
        "Of the techniques that can order every version without a search, {technique} has the highest mean APFDc on {}.",
        words::faults(*hardness)
    )];
    let close = rivals.iter().filter(|rival| rival.outcome != Outcome::Better);
    if study.data.blocks(*hardness).count() < FEWEST_VERSIONS {
        sentences
            .push(format!("With fewer than {FEWEST_VERSIONS} versions, that may well be chance."));
    } else if close.clone().next().is_some() {
        let names = listed(close.map(|rival| rival.second));
        sentences.push(format!("Its lead is not significant over {names}."));
    } else {
        sentences.push("It is significantly ahead of each of the others.".to_owned());
    }
    if let Some(default) = rivals.iter().find(|rival| rival.second == Technique::Risk) {
        let test = default.paired.interval.map(|_| format!(" ({})", p_phrase(default.p_holm)));
        let lead = lead(default.paired.difference);
        sentences.push(format!(
            "Against risk, the default, it scores {lead} points{}.",
            test.unwrap_or_default()
        ));
    }
    if has_random_profile {
        sentences.push("The techniques ranked by random criticalities; for advice on a real project, leave out --random-profile.".to_owned());
    }
    document.paragraph(sentences.join(" "));
    let rows = savings.iter().map(|saving| {
        let is_timed =
            study.data.subjects.iter().any(|it| it.name == saving.subject && it.has_costs);
        let waits = [saving.native, saving.random, saving.recommended, saving.saved].map(amount);
        let unit = if is_timed { "cost" } else { "tests" };
        [saving.subject.clone()].into_iter().chain(waits).chain([unit.to_owned()])
    });
    document.table(Table::new(
        "Mean wait for a fault; the costs that trial and export write are seconds",
        ["subject", "own order", "random", "recommended", "saved", "unit"],
        rows,
    ));
    document.paragraph(verdict(&study.recommendation));
}

fn verdict(recommendation: &Recommendation) -> String {
    let &Recommendation { technique, share: own, native_share, held_out_share, .. } =
        recommendation;
    if technique == Technique::Native {
        return format!(
            "Keep the suite's own order: a fault shows after {} of its cost.",
            share(own)
        );
    }
    let advice = match technique {
        Technique::Random => "No technique beats a shuffle, so use random".to_owned(),
        _ => format!("Use {technique}"),
    };
    let gain = match 100.0 * (1.0 - own / native_share) {
        saved if saved > 0.0 => format!("That saves {:.0}% of the wait", saved.min(99.0)),
        _ => "So it saves no time, and gains only by finding the costly faults sooner".to_owned(),
    };
    let held_out = held_out_share.map(share).filter(|held_out| *held_out != share(own));
    let held_out = held_out.map(|held_out| {
        format!("; but choosing for each version on the others alone gives {held_out} of the cost, which is the fairer forecast")
    });
    format!(
        "{advice}: a fault shows after {} of the suite's cost, against {} in its own order. {gain}{}.",
        share(own),
        share(native_share),
        held_out.unwrap_or_default()
    )
}
