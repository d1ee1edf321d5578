//! Box plots, lying down so that their names can be read.

use firstfail_core::statistics::Summary;

use super::canvas::{Canvas, mark};
use super::{Axis, Colour, Plot, Titles};

const ROW: f64 = 23.0;
const NAMES: f64 = 165.0;
/// A box says little of so few values, so each is drawn too.
const FEW: usize = 12;
const DOT: usize = 0;
const DIAMOND: usize = 3;

pub struct BoxRow<'a> {
    pub label: String,
    pub colour: Colour,
    pub summary: &'a Summary,
    /// Each value, with its name.
    pub values: Vec<(f64, String)>,
}

/// `reference` is a value to draw a line at, with its name. `keys` explain colours.
pub fn boxes(
    titles: Titles,
    axis: Axis,
    rows: &[BoxRow],
    reference: (f64, &str),
    keys: &[(Colour, &str)],
) -> Plot {
    const DASHED: &str = r#"stroke="currentColor" stroke-dasharray="4 3""#;
    const HOLLOW: &str = r#"fill="none" stroke="currentColor" stroke-opacity=".7""#;
    const BOX: &str = r#"stroke="currentColor" fill="currentColor" fill-opacity=".18""#;
    const SOLID: &str = r#"fill="currentColor""#;
    let is_few = rows.iter().all(|row| row.values.len() <= FEW);
    let mut canvas = Canvas::new(axis, NAMES, ROW * rows.len() as f64);
    let line = format!("M{:.1} {}V{}", canvas.x(reference.0), canvas.y(0.0), canvas.y(1.0));
    canvas.path(line, Colour::Grey, DASHED, "");
    for (place, BoxRow { label, colour, summary, values }) in rows.iter().enumerate() {
        let y = canvas.y(1.0) + ROW * (place as f64 + 0.5);
        canvas.text([NAMES - 10.0, y + 4.0], r#"text-anchor="end""#, label);
        let [low, high] = summary.whiskers.map(|value| canvas.x(value));
        let [lower, median, upper] = summary.quartiles.map(|value| canvas.x(value));
        let (top, cap) = (y - 7.5, y - 4.0);
        let outline = format!(
            "M{lower:.1} {top}H{upper:.1}v15H{lower:.1}zM{low:.1} {cap}v8m0-4H{lower:.1}M{high:.1} {cap}v8m0-4H{upper:.1}"
        );
        let [first, second, third] = summary.quartiles.map(|value| 100.0 * value);
        let tip = format!("{label}: quartiles {first:.2}, {second:.2} and {third:.2}");
        canvas.path(outline, *colour, BOX, &tip);
        canvas.path(
            format!("M{median:.1} {top}v15"),
            *colour,
            r#"stroke="currentColor" stroke-width="2.5""#,
            "",
        );
        for (value, name) in values {
            if is_few || summary.outliers.contains(value) {
                let tip = format!("{name}: {:.2}", 100.0 * value);
                canvas.path(mark(DOT, [canvas.x(*value), y]), *colour, HOLLOW, &tip);
            }
        }
        let tip = format!("{label}: mean {:.2}", 100.0 * summary.mean);
        canvas.path(mark(DIAMOND, [canvas.x(summary.mean), y]), *colour, SOLID, &tip);
    }
    let mut labels = vec!["mean", if is_few { "one version" } else { "outlier" }, reference.1];
    labels.extend(keys.iter().map(|key| key.1));
    canvas.legend(&labels, |canvas, index, [x, y]| match index {
        0 => canvas.path(mark(DIAMOND, [x, y]), Colour::Grey, SOLID, ""),
        1 => canvas.path(mark(DOT, [x, y]), Colour::Grey, HOLLOW, ""),
        2 => canvas.path(format!("M{x} {y}m-9 0h18"), Colour::Grey, DASHED, ""),
        key => canvas.path(format!("M{x} {y}m-8-5h16v10h-16z"), keys[key - 3].0, BOX, ""),
    });
    canvas.finish(titles)
}
