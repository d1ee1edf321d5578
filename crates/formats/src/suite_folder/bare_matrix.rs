//! Coverage as lines of 0s and 1s, with no names. As lists of units, these would all be `0 1`.

use firstfail_core::UnitIndex;

use super::unit_lists::UnitNames;
use crate::folder::UNITS;

/// A list of two units can be `0 1`, while a longer one would repeat a unit.
const NARROWEST: usize = 3;

/// The first line that holds anything decides whether a file is one.
#[derive(Default)]
pub(super) enum BareMatrix {
    #[default]
    Undecided,
    Of(usize),
    Lists,
}

impl BareMatrix {
    /// Appends the units of a line, unless the file is no matrix. Its columns are the units of
    /// `units.csv` in their order, or else those numbered from 1.
    pub fn parse(
        &mut self,
        line: &str,
        names: &mut UnitNames,
        units: &mut Vec<UnitIndex>,
    ) -> Result<bool, String> {
        if matches!(self, Self::Lists) || line.trim_ascii().is_empty() {
            return Ok(false);
        }
        let cells = || line.split([' ', '\t', ',', ';']).filter(|cell| !cell.is_empty());
        let width = cells().all(|cell| matches!(cell, "0" | "1")).then(|| cells().count());
        match (&*self, width) {
            (&Self::Of(first), _) if width != Some(first) => {
                return Err(format!("the first line is {first} 0s and 1s; make this one so too"));
            }
            (Self::Undecided, Some(width @ NARROWEST..)) => {
                if !names.are_declared {
                    (1..=width).for_each(|unit| _ = names.names.add(&unit.to_string()));
                }
                let count = names.names.count();
                if count != width {
                    return Err(format!(
                        "the line is {width} 0s and 1s, but {UNITS} has {count} units; give each a column"
                    ));
                }
                *self = Self::Of(width);
            }
            (Self::Undecided, _) => {
                *self = Self::Lists;
                return Ok(false);
            }
            _ => {}
        }
        units.extend((0..).zip(cells()).filter(|&(_, cell)| cell == "1").map(|(unit, _)| unit));
        Ok(true)
    }
}
