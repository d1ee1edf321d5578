//! A study's raw values, one a row.

use std::path::Path;

use firstfail_core::Technique;
use firstfail_core::study::{Costing, Data, Design, Score};
use firstfail_formats::table::TableWriter;
use serde::Serialize;

const COLUMNS: [&str; 10] = [
    "subject",
    "version",
    "hardness",
    "fault_cost",
    "profile",
    "faults",
    "technique",
    "apfdc",
    "apfd",
    "wait",
];

#[derive(Serialize)]
pub struct Value<'a> {
    subject: &'a str,
    version: &'a str,
    hardness: &'static str,
    fault_cost: &'static str,
    profile: &'static str,
    faults: usize,
    technique: Technique,
    #[serde(flatten)]
    score: Score,
}

pub fn of<'a>(data: &'a Data, design: &Design) -> Vec<Value<'a>> {
    let mut values = Vec::new();
    for version in &data.versions {
        for cell in &version.cells {
            values.extend(cell.scores.iter().map(|&(technique, score)| Value {
                subject: &data.subjects[version.subject].name,
                version: &version.name,
                hardness: cell.hardness.class_name(),
                fault_cost: cell.costing.name(),
                profile: match cell.costing {
                    Costing::By(_) if design.random_profile => "random",
                    Costing::By(_) => "given",
                    Costing::Stated | Costing::Equal => "none",
                },
                faults: cell.faults,
                technique,
                score,
            }));
        }
    }
    values
}

pub fn write(path: &Path, values: &[Value]) -> anyhow::Result<()> {
    let mut table = TableWriter::create(path, &COLUMNS)?;
    for Value { subject, version, hardness, fault_cost, profile, faults, technique, score } in
        values
    {
        let [apfdc, apfd, wait] = [score.apfdc, score.apfd, score.wait].map(|it| it.to_string());
        let (faults, technique) = (faults.to_string(), technique.name());
        table.row(&[
            subject, version, hardness, fault_cost, profile, &faults, technique, &apfdc, &apfd,
            &wait,
        ])?;
    }
    Ok(table.finish()?)
}
