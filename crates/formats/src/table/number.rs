//! Numbers with a decimal point or a decimal comma.

use std::cell::Cell;

/// Reads the numbers of one file, which must agree on their decimal mark.
pub(super) struct Numbers {
    /// Semicolons separate cells where the comma is the decimal mark.
    expects_comma: bool,
    mark: Cell<Option<char>>,
}

impl Numbers {
    pub fn new(separator: u8) -> Self {
        Self { expects_comma: separator == b';', mark: Cell::new(None) }
    }

    /// A finite number of at least zero, or what is wrong with `text`.
    pub fn parse(&self, text: &str) -> Result<f64, &'static str> {
        const LARGEST: f64 = 1e100;
        let mark = text.chars().find(|mark| matches!(mark, '.' | ','));
        let parsed = if mark == Some(',') { text.replace(',', ".").parse() } else { text.parse() };
        let number: f64 = parsed.map_err(
            |_| "is not a number; write it like 1234.5, with no unit or thousands separator",
        )?;
        if mark.is_some() {
            let known = self.mark.replace(mark);
            if known.is_some_and(|known| Some(known) != mark) {
                return Err(
                    "has another decimal mark than earlier numbers; write them all like 1234.5",
                );
            }
            if known.is_none() && !self.expects_comma && may_group_thousands(text) {
                return Err(
                    "could have a decimal comma or a thousands separator; write it like 1234.5",
                );
            }
        }
        match number {
            ..0.0 => Err("is negative; it must be 0 or more"),
            // `abs` turns −0 into 0.
            ..=LARGEST => Ok(number.abs()),
            _ => Err("is not a number from 0 to 1e100"),
        }
    }
}

fn may_group_thousands(text: &str) -> bool {
    text.split_once(',').is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
    })
}

/// `12.0` and `1.2E+01` are whole numbers, as data frames and spreadsheets write them; `1.200`
/// might be 1200.
pub(super) fn parse_whole(text: &str) -> Option<u32> {
    text.parse().ok().or_else(|| {
        let text = text.replace('.', ",");
        let number: f64 =
            text.replace(',', ".").parse().ok().filter(|_| !may_group_thousands(&text))?;
        Some(number as u32).filter(|&whole| f64::from(whole) == number)
    })
}
