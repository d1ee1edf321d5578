//! One quantity against another on the same scale, around the line where they are equal.

use super::canvas::{Canvas, mark};
use super::{Axis, Colour, Plot, Titles};

const SIDE: f64 = 444.0;
const MARK: &str = r#"stroke="currentColor" fill="currentColor" fill-opacity=".3""#;

/// Points that share a mark.
pub struct Cloud {
    pub label: String,
    /// Each is x and y, with its name.
    pub points: Vec<([f64; 2], String)>,
}

/// `labels` are of x and y. A band shows where they are within `near` of each other.
pub fn scatter(titles: Titles, labels: [&str; 2], clouds: &[Cloud], near: f64) -> Plot {
    let values = || clouds.iter().flat_map(|cloud| &cloud.points).flat_map(|point| point.0);
    let [horizontal, vertical] = labels.map(|label| Axis::around(label, values()));
    let mut canvas = Canvas::with_axes(horizontal, vertical, SIDE);
    let low = horizontal.low();
    let through = |points: &[[f64; 2]]| {
        let steps =
            points.iter().map(|&it| canvas.at(it, vertical)).map(|[x, y]| format!("{x:.1} {y:.1}"));
        format!("M{}", steps.collect::<Vec<_>>().join("L"))
    };
    let (start, end) = ([low, low], [1.0, 1.0]);
    let band = through(&[
        start,
        [low + near, low],
        [1.0, 1.0 - near],
        end,
        [1.0 - near, 1.0],
        [low, low + near],
    ]);
    let diagonal = through(&[start, end]);
    canvas.path(band, Colour::Grey, r#"fill="currentColor" fill-opacity=".13""#, "");
    canvas.path(diagonal, Colour::Grey, r#"stroke="currentColor""#, "");
    let colour = |index: usize| Colour::ALL[index % Colour::ALL.len()];
    for (index, cloud) in clouds.iter().enumerate() {
        for (point, name) in &cloud.points {
            let tip = format!("{name}: {:.2} against {:.2}", 100.0 * point[1], 100.0 * point[0]);
            canvas.path(mark(index, canvas.at(*point, vertical)), colour(index), MARK, &tip);
        }
    }
    let labels: Vec<&str> = clouds.iter().map(|cloud| cloud.label.as_str()).collect();
    canvas
        .legend(&labels, |canvas, index, at| canvas.path(mark(index, at), colour(index), MARK, ""));
    canvas.finish(titles)
}
