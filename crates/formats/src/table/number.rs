//! Numbers with a decimal point or a decimal comma, and perhaps in groups of three digits.

use std::borrow::Cow;
use std::cell::Cell;

use crate::names::appearance;

const MARKS: [char; 2] = ['.', ','];

/// Reads the numbers of one file, which must agree on their decimal mark.
pub(super) struct Numbers {
    /// Semicolons separate cells where the comma is the decimal mark.
    usual_mark: char,
    mark: Cell<Option<char>>,
}

impl Numbers {
    pub fn new(separator: Option<u8>) -> Self {
        Self { usual_mark: if separator == Some(b';') { ',' } else { '.' }, mark: Cell::new(None) }
    }

    /// A finite number of at least zero, or what is wrong with `text`.
    pub fn parse(&self, text: &str) -> Result<f64, &'static str> {
        const LARGEST: f64 = 1e100;
        let text = appearance(text);
        let (text, whole) = text.strip_suffix('%').map_or((&*text, 1.0), |it| (it.trim(), 100.0));
        let plain = ungrouped(text);
        let mark = plain.chars().find(|mark| MARKS.contains(mark));
        let parsed =
            if mark == Some(',') { plain.replace(',', ".").parse() } else { plain.parse() };
        let number: f64 =
            parsed.map_err(|_| "is not a number; write it like 1234.5, with no unit")?;
        if mark.is_some() {
            let known = self.mark.replace(mark);
            if known.is_some_and(|known| Some(known) != mark) {
                return Err(
                    "has another decimal mark than earlier numbers; write them all like 1234.5",
                );
            }
            if known.is_none() && mark != Some(self.usual_mark) && may_group_thousands(text) {
                return Err(
                    "could have a decimal mark or a thousands separator; write it like 1234 or 1.2340",
                );
            }
        }
        match number / whole {
            ..0.0 => Err("is negative; it must be 0 or more"),
            // `abs` turns −0 into 0.
            number @ ..=LARGEST => Ok(number.abs()),
            _ => Err("is not a number from 0 to 1e100"),
        }
    }
}

/// Without its thousands separators, if they can be nothing else.
fn ungrouped(text: &str) -> Cow<'_, str> {
    let Some(separator) = text.chars().find(|it| !it.is_ascii_digit()) else { return text.into() };
    if !matches!(separator, '.' | ',' | ' ' | '\'' | '’') {
        return text.into();
    }
    let whole = text.split(|it| MARKS.contains(&it) && it != separator).next().unwrap_or(text);
    let is_only_mark = whole.len() == text.len() && text.matches(MARKS).count() == 1;
    match !is_only_mark && is_grouped(whole, separator) {
        true => (whole.replace(separator, "") + &text[whole.len()..]).into(),
        false => text.into(),
    }
}

fn is_grouped(text: &str, separator: char) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once(separator).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && is_digits(first)
            && rest.split(separator).all(|group| group.len() == 3 && is_digits(group))
    })
}

/// Such as `1,234` or `1.234`.
pub(crate) fn may_group_thousands(text: &str) -> bool {
    text.matches(MARKS).count() == 1 && MARKS.iter().any(|&mark| is_grouped(text, mark))
}

/// `1.300` can only be 1300 here, while `1.000` might also be 1.
pub(super) fn parse_whole(text: &str) -> Option<u32> {
    text.parse().ok().or_else(|| {
        let text = appearance(text);
        match may_group_thousands(&text) {
            true if text.ends_with("000") => None,
            true => text.replace(MARKS, "").parse().ok(),
            false => whole(&ungrouped(&text)),
        }
    })
}

/// 12 for `12.0` and `1.2E+01`, as data frames and spreadsheets write it.
pub(crate) fn respelt_whole(text: &str) -> Option<u32> {
    let is_respelt = text.contains(MARKS) || text.contains("E+") || text.contains("e+");
    whole(text).filter(|_| is_respelt && !may_group_thousands(text))
}

fn whole(text: &str) -> Option<u32> {
    let number: f64 = text.replace(',', ".").parse().ok()?;
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}
