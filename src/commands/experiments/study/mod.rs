//! `firstfail study`.

mod advice;
mod figures;
mod questions;
mod sections;
mod tables;
mod values;
mod words;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use firstfail_core::study::{
    Anova, Class, Design, Facts, FaultCounts, Omission, Recommendation, Study, Subject,
};
use firstfail_core::{Hardness, Technique};
use serde::Serialize;

use self::questions::Answer;
use self::values::Value;
use crate::commands::Common;
use crate::commands::suites::load;
use crate::document::{Destinations, Document};
use crate::output::Printable;

#[derive(clap::Args)]
pub struct Arguments {
    /// Suite folders with faults.csv, as `trial` writes them: one for each program
    #[arg(value_name = "SUITE", required = true)]
    suites: Vec<PathBuf>,
    /// The techniques to set beside random and native [default: all that the data allows]
    #[arg(long, short, value_name = "NAME", value_delimiter = ',')]
    technique: Vec<Technique>,
    /// The faults on which to answer the research questions [default: the hardest there are]
    #[arg(long, value_enum, value_name = "CLASS")]
    hardness: Option<ClassName>,
    /// Treat each fault as a version of its own; otherwise each change is one
    #[arg(long)]
    each_fault: bool,
    /// Add the class `all`, with the faults that over 20% of the tests reveal
    #[arg(long)]
    keep_trivial: bool,
    /// Draw the operations' probabilities at random, and the operations too where a suite has none
    #[arg(long)]
    random_profile: bool,
    /// How many orders `random` is averaged over
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    seeds: u32,
    /// The first seed of `random`, and the seed of the searches and of --random-profile
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// Also print each version's values and every pairwise comparison
    #[arg(long)]
    full: bool,
    /// Write the raw values: one row for each version, class, costing and technique
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    destinations: Destinations,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ClassName {
    Hard,
    Moderate,
    Easy,
    All,
}

#[derive(Serialize)]
struct Results<'a> {
    design: &'a Design,
    subjects: &'a [Facts],
    versions: Vec<Version<'a>>,
    left_out: &'a [Omission],
    classes: &'a [Class],
    factorial: &'a Option<Anova>,
    questions: &'a [Answer<'a>],
    recommendation: &'a Recommendation,
    values: &'a [Value<'a>],
    #[serde(skip)]
    document: &'a Document,
    #[serde(skip)]
    in_full: bool,
}

#[derive(Serialize)]
struct Version<'a> {
    subject: &'a str,
    version: &'a str,
    changed_lines: Option<usize>,
    faults: FaultCounts,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let design = Design {
            techniques: self.technique.clone(),
            seed: self.seed,
            seeds: self.seeds,
            random_profile: self.random_profile,
            each_fault: self.each_fault,
            keep_trivial: self.keep_trivial || self.hardness == Some(ClassName::All),
            focus: self.hardness.map(|class| match class {
                ClassName::Hard => Hardness::Hard,
                ClassName::Moderate => Hardness::Moderate,
                ClassName::Easy => Hardness::Easy,
                ClassName::All => Hardness::Trivial,
            }),
        };
        let study = Study::conduct(self.subjects(common)?, &design)?;
        let (answers, values) = (questions::answers(&study), values::of(&study.data, &design));
        let document = sections::document(&study, &design, &answers);
        self.csv.iter().try_for_each(|path| values::write(path, &values))?;
        self.destinations.save(&document)?;
        let versions = study.data.versions.iter().map(|version| Version {
            subject: &study.data.subjects[version.subject].name,
            version: &version.name,
            changed_lines: version.changed_lines,
            faults: version.faults,
        });
        Ok(common.format.print(&Results {
            design: &design,
            subjects: &study.data.subjects,
            versions: versions.collect(),
            left_out: &study.data.omissions,
            classes: &study.classes,
            factorial: &study.factorial,
            questions: &answers,
            recommendation: &study.recommendation,
            values: &values,
            document: &document,
            in_full: self.full,
        })?)
    }

    /// Each is named after its folder or, where two would share a name, by its path.
    fn subjects(&self, common: &Common) -> anyhow::Result<Vec<Subject>> {
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let folders: Vec<PathBuf> = self.suites.iter().map(real).collect();
        let subject = |(path, folder): (&PathBuf, &PathBuf)| {
            ensure!(
                folders.iter().filter(|&other| other == folder).count() == 1,
                "{} is given twice, which would count its evidence twice",
                path.display()
            );
            let namesakes = folders.iter().filter(|other| other.file_name() == folder.file_name());
            let name =
                folder.file_name().filter(|_| namesakes.count() == 1).map_or(&**path, Path::new);
            Ok(Subject {
                name: name.display().to_string(),
                suite: load::suite(Some(path), common)?,
            })
        };
        self.suites.iter().zip(&folders).map(subject).collect()
    }
}

impl Printable for Results<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.document.write_text(out, self.in_full)
    }
}
