//! What all plots share: a frame with axes, text, marks and a legend.

use std::fmt::Display;

use askama::filters::{Html, escape};

use super::{Plot, Titles};
use crate::output::{number, visible};

const WIDTH: f64 = 520.0;
const TOP: f64 = 56.0;
const RIGHT: f64 = WIDTH - 20.0;
/// Below the frame, for the horizontal axis.
const FOOT: f64 = 48.0;
const LINE: f64 = 18.0;

/// Colours that stay apart for colour-blind readers, after Okabe and Ito.
#[derive(Clone, Copy)]
pub enum Colour {
    Blue,
    Orange,
    Green,
    Purple,
    Gold,
    Grey,
}

impl Colour {
    pub const ALL: [Self; 6] =
        [Self::Blue, Self::Orange, Self::Green, Self::Purple, Self::Gold, Self::Grey];
}

/// It always ends at 100%.
#[derive(Clone, Copy)]
pub struct Axis<'a> {
    label: &'a str,
    low: f64,
    is_logarithmic: bool,
}

impl<'a> Axis<'a> {
    pub fn whole(label: &'a str) -> Self {
        Self { label, low: 0.0, is_logarithmic: false }
    }

    /// From a round value below all of `values`.
    pub fn around(label: &'a str, values: impl Iterator<Item = f64>) -> Self {
        let lowest = values.fold(1.0, f64::min);
        let low = [0.95, 0.9, 0.75, 0.5].into_iter().find(|&low| low < lowest);
        Self { low: low.unwrap_or(0.0), ..Self::whole(label) }
    }

    /// From 0.01%.
    pub fn logarithmic(label: &'a str) -> Self {
        Self { label, low: 1e-4, is_logarithmic: true }
    }

    pub(super) fn low(&self) -> f64 {
        self.low
    }

    /// From 0 to 1 along the axis.
    fn position(&self, value: f64) -> f64 {
        let value = value.clamp(self.low, 1.0);
        if self.is_logarithmic {
            1.0 - value.ln() / self.low.ln()
        } else {
            (value - self.low) / (1.0 - self.low)
        }
    }

    fn ticks(&self) -> Vec<f64> {
        if self.is_logarithmic {
            return vec![1e-4, 1e-3, 1e-2, 1e-1, 1.0];
        }
        (0..=5).map(|step| self.low + (1.0 - self.low) * f64::from(step) / 5.0).collect()
    }
}

pub(super) struct Canvas<'a> {
    horizontal: Axis<'a>,
    left: f64,
    bottom: f64,
    /// Where the next line of the legend would go.
    end: f64,
    body: String,
}

impl<'a> Canvas<'a> {
    /// A frame of this height that starts at `left`, with its horizontal axis.
    pub fn new(horizontal: Axis<'a>, left: f64, height: f64) -> Self {
        let bottom = TOP + height;
        let mut canvas = Self { horizontal, left, bottom, end: bottom + FOOT, body: String::new() };
        for tick in horizontal.ticks() {
            let x = canvas.x(tick);
            canvas.add(format_args!(r#"<path class="grid" d="M{x:.1} {TOP}V{bottom}"/>"#));
            canvas.text(
                [x, bottom + 18.0],
                r#"class="faint" text-anchor="middle""#,
                &number(100.0 * tick),
            );
        }
        canvas.text(
            [left.midpoint(RIGHT), bottom + 37.0],
            r#"text-anchor="middle""#,
            horizontal.label,
        );
        canvas
    }

    /// The same with both axes.
    pub fn with_axes(horizontal: Axis<'a>, vertical: Axis, height: f64) -> Self {
        const LEFT: f64 = 56.0;
        let mut canvas = Self::new(horizontal, LEFT, height);
        for tick in vertical.ticks() {
            let y = canvas.y(vertical.position(tick));
            canvas.add(format_args!(r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#));
            canvas.text(
                [LEFT - 8.0, y + 4.0],
                r#"class="faint" text-anchor="end""#,
                &number(100.0 * tick),
            );
        }
        canvas.text(
            [-canvas.y(0.5), 16.0],
            r#"text-anchor="middle" transform="rotate(-90)""#,
            vertical.label,
        );
        canvas
    }

    pub fn x(&self, value: f64) -> f64 {
        self.left + (RIGHT - self.left) * self.horizontal.position(value)
    }

    /// At a share of the frame's height.
    pub fn y(&self, share: f64) -> f64 {
        self.bottom - (self.bottom - TOP) * share
    }

    pub fn at(&self, [x, y]: [f64; 2], vertical: Axis) -> [f64; 2] {
        [self.x(x), self.y(vertical.position(y))]
    }

    /// Markup, which must hold none of the user's text.
    fn add(&mut self, markup: impl Display) {
        self.body += &format!("{markup}\n");
    }

    pub fn text(&mut self, [x, y]: [f64; 2], attributes: &str, text: &str) {
        self.add(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#,
            escaped(text)
        ));
    }

    /// Draws the path `data`. `tip`, unless it is empty, shows on hovering.
    pub fn path(&mut self, data: impl Display, colour: Colour, attributes: &str, tip: &str) {
        let tip =
            if tip.is_empty() { String::new() } else { format!("<title>{}</title>", escaped(tip)) };
        self.add(format_args!(
            r#"<path class="c{}" d="{data}" {attributes}>{tip}</path>"#,
            colour as u8
        ));
    }

    /// Labels in as many columns as fit. `sample` draws each one's mark around a point.
    pub fn legend(&mut self, labels: &[&str], mut sample: impl FnMut(&mut Self, usize, [f64; 2])) {
        const MARK: f64 = 28.0;
        let labels: Vec<String> = labels.iter().map(|it| fitted(it, RIGHT - 20.0 - MARK)).collect();
        let width = MARK + labels.iter().map(|it| text_width(it)).fold(0.0, f64::max) + 10.0;
        let columns = (((WIDTH - 20.0) / width) as usize).max(1);
        for (index, label) in labels.iter().enumerate() {
            let x = 20.0 + width * (index % columns) as f64;
            let y = self.end + LINE * (index / columns) as f64 + 10.0;
            sample(self, index, [x + 10.0, y]);
            self.text([x + MARK, y + 4.0], "", label);
        }
        self.end += LINE * labels.len().div_ceil(columns) as f64 + 6.0;
    }

    pub fn finish(mut self, Titles { name, title, subtitle }: Titles) -> Plot {
        self.text([8.0, 20.0], r#"class="title""#, title);
        self.text([8.0, 38.0], r#"class="faint""#, subtitle);
        let (height, label, body) = (self.end, escaped(title), self.body);
        let style = include_str!("../../templates/plot.css");
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="plot" role="img" aria-label="{label}" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">
<style>{style}</style>
<rect class="paper" width="{WIDTH}" height="{height}"/>
{body}</svg>
"#
        );
        Plot { name: name.to_owned(), title: title.to_owned(), svg }
    }
}

/// A generous guess, since the reader's fonts are not known.
fn text_width(text: &str) -> f64 {
    let width = |letter: char| match letter {
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '\u{2000}'.. => 12.5,
        'A'..='Z' | '&' | '<' | '>' | '=' | '+' | '#' | '~' | '^' => 9.5,
        'i' | 'l' | 't' | 'f' | 'r' | ' ' | '.' | ':' | '-' | '/' => 4.8,
        _ => 7.7,
    };
    text.chars().map(width).sum()
}

/// As much of the end of `label` as fits, since the end of a path tells the most.
fn fitted(label: &str, room: f64) -> String {
    let label = visible(label);
    let shortened = label.char_indices().map(|(start, _)| format!("…{}", &label[start..]));
    [label.clone()]
        .into_iter()
        .chain(shortened)
        .find(|it| text_width(it) <= room)
        .unwrap_or_default()
}

fn escaped(text: &str) -> String {
    let Ok(escaped) = escape(visible(text), Html);
    escaped.to_string()
}

/// The path of a circle, square, triangle or diamond, by `index`.
pub(super) fn mark(index: usize, [x, y]: [f64; 2]) -> String {
    let outline = [
        "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0",
        "m-3-3h6v6h-6",
        "m0-4.2l3.8 6.8h-7.6",
        "m0-4.2l4.2 4.2l-4.2 4.2l-4.2-4.2",
    ];
    format!("M{x:.1} {y:.1}{}z", outline[index % outline.len()])
}
