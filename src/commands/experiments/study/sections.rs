//! A study as a document.

use firstfail_core::study::{Design, Finding, Study};

use super::questions::{Answer, Evidence};
use super::words::{self, listed};
use super::{advice, figures, tables};
use crate::document::{Document, Table};
use crate::output::{counted, or_none};

/// A table of more versions than this goes with the details.
const MOST_LISTED_VERSIONS: usize = 25;
const MOST_NAMED_SUBJECTS: usize = 6;

pub fn document(study: &Study, design: &Design, answers: &[Answer]) -> Document {
    let subjects = &study.data.subjects;
    let names = match subjects.len() {
        ..=MOST_NAMED_SUBJECTS => listed(subjects.iter().map(|facts| &facts.name)),
        count => counted(count, "subject"),
    };
    let mut document = Document::new(format!("Test prioritization on {names}"));
    opening(&mut document, study, design);
    materials(&mut document, study);
    results(&mut document, study, design);
    questions(&mut document, study, design, answers);
    advice::add(&mut document, study, design.random_profile);
    document
}

fn opening(document: &mut Document, study: &Study, design: &Design) {
    let Study { data, recommendation, .. } = study;
    let versions = data.blocks(recommendation.hardness).count();
    document.highlights([
        (recommendation.technique.to_string(), "Recommended"),
        (advice::share(recommendation.share), "Of the suite until a fault shows"),
        (advice::share(recommendation.native_share), "In the suite's own order"),
        (versions.to_string(), "Versions measured"),
    ]);
    document.paragraph(format!(
        "This is the experiment of Goel's thesis (2002), whose table numbers are given in brackets: \
         {} on {}. APFDc says how soon an order reveals a version's faults, and higher is better. \
         Each value of random is the mean of {}.",
        counted(data.techniques.len(), "technique"),
        counted(versions, "version"),
        counted(design.seeds as usize, "order"),
    ));
    if design.random_profile {
        document.paragraph(format!(
            "The operational profiles are random (seed {}), so criticalities and fault costs say nothing of real use.",
            design.seed
        ));
    }
}

fn materials(document: &mut Document, Study { data, .. }: &Study) {
    document.heading("Subjects");
    document.table(tables::subjects(data));
    if data.versions.len() <= MOST_LISTED_VERSIONS {
        document.table(tables::versions(data));
    } else {
        let mut details = Document::new("Faults of each version");
        details.table(tables::versions(data));
        document.details(details);
    }
    document.paragraph(
        "A fault is hard if at most 1.25% of the tests reveal it, moderate at 5% and easy at 20%, \
         so each class holds the harder ones.",
    );
    if !data.omissions.is_empty() {
        document.subheading("Left out");
        document.list(data.omissions.iter().map(|omission| {
            let subjects = match omission.subjects.len() {
                count if count > 1 && count == data.subjects.len() => "every subject".to_owned(),
                _ => listed(&omission.subjects),
            };
            format!("{}, for {subjects}: {}.", listed(&omission.what), omission.reason)
        }));
    }
}

fn results(document: &mut Document, study: &Study, design: &Design) {
    let Study { data, classes, factorial, .. } = study;
    document.heading("Techniques");
    document.table(tables::means(study));
    if classes.iter().any(|class| class.techniques.iter().any(|it| it.values.n < class.versions)) {
        document.paragraph(
            "A mean marked * lacks some versions. It is adjusted by how much easier or harder those \
             are for the other techniques. The plots are not adjusted.",
        );
    }
    document.plots(figures::boxes(study, design.random_profile));
    let mut appendix = Document::new("Each version's APFDc");
    for class in classes {
        for is_second in [false, true] {
            appendix.table(tables::appendix(data, class.hardness, is_second));
        }
    }
    document.details(appendix);

    document.heading("Analysis of variance");
    let within =
        || classes.iter().filter_map(|it| Some((it.hardness.class_name(), it.anova.as_ref()?)));
    document.paragraph(if within().all(|(_, anova)| anova.by_version.is_empty()) {
        "There is none: it needs two versions whose results differ. --each-fault takes each fault for a version."
    } else {
        "Each version is a block, and p is corrected by Greenhouse and Geisser's ε. Versions of one \
         subject share a suite, so only a test with subjects as blocks speaks for other programs. \
         The oracle knows the faults, and takes part in no test."
    });
    document.table(tables::anovas("Techniques within each class", within()));
    if let Some(anova) = factorial {
        if anova.by_version.iter().any(|effect| effect.name != "technique") {
            let caption = "All factors, on the versions with a fault of every class";
            document.table(tables::anovas(caption, [("each", anova)].into_iter()));
        } else {
            document.paragraph(
                "Hardness and the fault cost algorithm have no test here, since they make no \
                 difference within a version, as when each has one fault.",
            );
        }
    }
    let mut pairs = Document::new("Every pair of techniques");
    for class in classes {
        let caption = format!(
            "On {}, corrected for {}",
            words::faults(class.hardness),
            counted(class.pairs.len(), "comparison")
        );
        pairs.table(tables::comparisons(&caption, &class.pairs));
    }
    document.details(pairs);
}

fn questions(document: &mut Document, study: &Study, design: &Design, answers: &[Answer]) {
    let focus = study.questions.hardness;
    document.heading("Research questions");
    document.paragraph(format!(
        "All but RQ2 are answered on {}. In each table, a lead is in points of APFDc, paired by \
         version; Â12 and the rank-biserial r are effect sizes; and both the t test's p and \
         Wilcoxon's are corrected for the table's rows by Holm's method.",
        words::faults(focus)
    ));
    let rows = answers.iter().map(|it| {
        let finding = it.finding.map(|finding| match finding {
            Finding::Holds => "holds",
            Finding::DoesNotHold => "does not hold",
            Finding::Undecided => "undecided",
        });
        [it.id.to_owned(), it.thesis.to_owned(), or_none(finding)]
    });
    document.table(Table::new("", ["question", "the thesis found that", "here"], rows));
    for answer in answers {
        document.subheading(format!("{}. {}", answer.id, answer.question));
        let plotted = match answer.evidence {
            Some(Evidence::Contrast(contrast)) => answer.sides.zip(Some(contrast)),
            _ => None,
        };
        document.plots(
            plotted.map(|(sides, it)| figures::scatter(study, sides, it, design.random_profile)),
        );
        document.paragraph(format!("{} {}", answer.answer, answer.grounds));
        if let Some((_, contrast)) = plotted {
            document.table(tables::comparisons("", &contrast.pairs));
        } else if answer.id == "RQ1" {
            against_random(document, study);
        }
    }
}

fn against_random(document: &mut Document, study: &Study) {
    let mut others = Document::new("Against random in the other classes");
    for class in &study.classes {
        let caption = format!("Against random, on {}", words::faults(class.hardness));
        let place =
            if class.hardness == study.questions.hardness { &mut *document } else { &mut others };
        place.table(tables::comparisons(&caption, &class.against_random));
    }
    document.details(others);
}
