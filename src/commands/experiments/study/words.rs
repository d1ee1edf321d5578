//! How a study writes its numbers and names.

use firstfail_core::statistics::Paired;
use firstfail_core::study::{Data, Version};
use firstfail_core::{Hardness, Technique};

use crate::output::or_none;

/// A fraction in percent, as the thesis prints APFDc.
pub fn points(value: f64) -> String {
    format!("{:.2}", 100.0 * value)
}

/// A difference of two such, with its sign.
pub fn lead(value: f64) -> String {
    format!("{:+.2}", 100.0 * value).replace("-0.00", "+0.00")
}

pub fn interval(paired: &Paired) -> String {
    or_none(paired.interval.map(|[low, high]| format!("{} to {}", lead(low), lead(high))))
}

pub fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".to_owned() } else { format!("{p:.3}") }
}

/// `p = 0.031`, `p < 0.001`.
pub fn p_phrase(p: f64) -> String {
    format!("p = {}", p_value(p)).replace("= <", "< ")
}

/// To three significant digits, or else whole.
pub fn amount(value: f64) -> String {
    let decimals =
        if value == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 9.0) };
    format!("{value:.*}", decimals as usize)
}

/// `T4 acov-stat`, `risk`.
pub fn coded(technique: Technique) -> String {
    technique.label().map_or_else(|| technique.to_string(), |label| format!("{label} {technique}"))
}

/// `T4`, `risk`.
pub fn short(technique: Technique) -> String {
    technique.label().unwrap_or_else(|| technique.to_string())
}

/// `hard faults`, `all faults`.
pub fn faults(class: Hardness) -> String {
    format!("{} faults", class.class_name())
}

/// `grep v2`.
pub fn version(data: &Data, version: &Version) -> String {
    format!("{} {}", data.subjects[version.subject].name, version.name).trim_end().to_owned()
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
