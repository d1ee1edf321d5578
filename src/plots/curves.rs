//! Rising curves: how much has been found by how much of the cost.

use super::canvas::Canvas;
use super::{Axis, Colour, Plot, Titles};

const HEIGHT: f64 = 300.0;
/// Points closer than this many pixels to the last one drawn are left out.
const RESOLUTION: f64 = 0.2;
const DASHES: [&str; 5] = ["none", "7 3", "2 2.5", "9 3 2 3", "4 4"];

pub struct Curve {
    pub label: String,
    /// From left to right.
    pub points: Vec<[f64; 2]>,
}

pub fn curves(
    titles: Titles,
    horizontal: Axis,
    vertical: &str,
    all: &[Curve],
    is_shaded: bool,
) -> Plot {
    let vertical = Axis::whole(vertical);
    let mut canvas = Canvas::with_axes(horizontal, vertical, HEIGHT);
    let colour = |index: usize| Colour::ALL[index % Colour::ALL.len()];
    let line = |index: usize| {
        let dashes = DASHES[index % DASHES.len()];
        format!(
            r#"fill="none" stroke="currentColor" stroke-width="2" stroke-linejoin="round" stroke-dasharray="{dashes}""#
        )
    };
    // The first curve goes on top.
    for (index, Curve { label, points }) in all.iter().enumerate().rev() {
        let mut pixels: Vec<[f64; 2]> = points.iter().map(|&it| canvas.at(it, vertical)).collect();
        pixels.dedup_by(|a, b| (a[0] - b[0]).abs().max((a[1] - b[1]).abs()) < RESOLUTION);
        let steps: Vec<String> = pixels.iter().map(|[x, y]| format!("{x:.1} {y:.1}")).collect();
        let data = format!("M{}", steps.join("L"));
        if is_shaded {
            let opacity = 0.2 / (all.len() as f64).sqrt();
            let fill = format!(r#"fill="currentColor" fill-opacity="{opacity:.2}""#);
            canvas.path(format!("{data}V{}z", canvas.y(0.0)), colour(index), &fill, "");
        }
        canvas.path(data, colour(index), &line(index), label);
    }
    let labels: Vec<&str> = all.iter().map(|curve| curve.label.as_str()).collect();
    canvas.legend(&labels, |canvas, index, [x, y]| {
        canvas.path(format!("M{x} {y}m-11 0h22"), colour(index), &line(index), "")
    });
    canvas.finish(titles)
}
