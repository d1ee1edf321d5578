//! Plots as SVG, for a page or a file of their own. Every axis shows a fraction, in percent.

mod boxes;
mod canvas;
mod curves;
mod scatter;

pub use boxes::{BoxRow, boxes};
pub use canvas::{Axis, Colour};
pub use curves::{Curve, curves};
pub use scatter::{Cloud, scatter};

pub struct Plot {
    name: String,
    pub title: String,
    pub svg: String,
}

/// What a plot is called.
pub struct Titles<'a> {
    /// For its file; never from the user's data.
    pub name: &'a str,
    pub title: &'a str,
    pub subtitle: &'a str,
}

impl Plot {
    pub fn file_name(&self) -> String {
        format!("{}.svg", self.name)
    }
}
