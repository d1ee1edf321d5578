//! A study's plots.

use firstfail_core::Technique;
use firstfail_core::study::{Class, Contrast, Data, NEAR, Study};

use super::words;
use crate::output::counted;
use crate::plots::{self, Axis, BoxRow, Cloud, Colour, Plot, Titles};

/// What a scatter plot sets against what.
pub struct Sides {
    pub name: &'static str,
    pub title: &'static str,
    /// The vertical axis's, and the horizontal's.
    pub labels: [&'static str; 2],
}

/// A plot travels without its page, so it has to say this itself.
fn subtitle(versions: usize, has_random_profile: bool) -> String {
    counted(versions, "version")
        + if has_random_profile { "; random operational profiles" } else { "" }
}

/// Figure 4.1, with one scale for all classes.
pub fn boxes(Study { data, classes, .. }: &Study, has_random_profile: bool) -> Vec<Plot> {
    let cells = classes.iter().flat_map(|class| data.blocks(class.hardness));
    let values = cells.flat_map(|(_, cell)| &cell.scores).map(|(_, score)| score.apfdc);
    let axis = Axis::around("APFDc (%)", values);
    let plot = |class: &Class| {
        let standing = |technique| class.techniques.iter().find(|it| it.technique == technique);
        let row = |&technique: &Technique| {
            let values = data.blocks(class.hardness).filter_map(|(version, cell)| {
                Some((cell.apfdc(technique)?, words::version(data, version)))
            });
            let (label, summary) = (words::coded(technique), &standing(technique)?.values);
            let label = if summary.n < class.versions { label + "*" } else { label };
            Some(BoxRow { label, colour: colour(technique), summary, values: values.collect() })
        };
        let rows: Vec<BoxRow> = data.techniques.iter().filter_map(row).collect();
        let lacks = rows.iter().any(|row| row.summary.n < class.versions);
        let titles = Titles {
            name: &format!("apfdc-{}", class.hardness.class_name()),
            title: &format!("APFDc on {}", words::faults(class.hardness)),
            subtitle: &(subtitle(class.versions, has_random_profile)
                + if lacks { "; * lacks some" } else { "" }),
        };
        Some(plots::boxes(
            titles,
            axis,
            &rows,
            (standing(Technique::Random)?.mean, "random's mean"),
            &[
                (Colour::Orange, "total"),
                (Colour::Blue, "additional"),
                (Colour::Green, "not in the thesis"),
            ],
        ))
    };
    classes.iter().filter_map(plot).collect()
}

fn colour(technique: Technique) -> Colour {
    use Technique::{AcovFunc, AcovStat, FiAcovFuncBdiff, FiAcovStatBdiff, Native, Oracle, Random};
    match technique {
        Random | Native | Oracle => Colour::Grey,
        AcovStat | AcovFunc | FiAcovFuncBdiff | FiAcovStatBdiff => Colour::Blue,
        _ if technique.label().is_some() => Colour::Orange,
        _ => Colour::Green,
    }
}

/// One of Figures 4.2 to 4.5.
pub fn scatter(
    study: &Study,
    sides: &Sides,
    contrast: &Contrast,
    has_random_profile: bool,
) -> Plot {
    let data: &Data = &study.data;
    let mut clouds: Vec<Cloud> = Vec::new();
    for point in &contrast.points {
        let [first, second] = point.techniques.map(words::short);
        let name = format!("{}, {first}", words::version(data, &data.versions[point.version]));
        let label =
            if first == second { "T1 to T9".to_owned() } else { format!("{first} vs {second}") };
        let point = ([point.values[1], point.values[0]], name);
        match clouds.iter_mut().find(|cloud| cloud.label == label) {
            Some(cloud) => cloud.points.push(point),
            None => clouds.push(Cloud { label, points: vec![point] }),
        }
    }
    let subtitle = format!(
        "On {}; {}; the band is ±{} points",
        words::faults(study.questions.hardness),
        subtitle(contrast.by_version.n, has_random_profile),
        100.0 * NEAR
    );
    let [y, x] = sides.labels.map(|label| format!("APFDc {label} (%)"));
    plots::scatter(
        Titles { name: sides.name, title: sides.title, subtitle: &subtitle },
        [&x, &y],
        &clouds,
        NEAR,
    )
}
