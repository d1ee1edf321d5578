//! What the rows of the engine can be made of.

use std::borrow::{Borrow, Cow};

use super::{Feedback, Greedy, Stake};
use crate::{Rows, TestIndex};

/// An item of a test's row: it draws on one slot of the weights.
pub trait Gain: Copy + Sync {
    /// What a slot holds.
    type Weight: Copy + Sync;
    /// A position in the weights.
    fn slot(self) -> usize;
    /// Equal for items that behave alike.
    fn identity(self) -> u128;
    /// The summed gain of a row.
    fn gain(row: &[Self], weights: &[Self::Weight]) -> f64;
    /// Lowers the weight in its slot, now that the test has passed.
    fn discount(self, weight: &mut Self::Weight);
}

/// A hypothesis that a test can expose.
pub trait Exposure: Copy + Sync {
    /// A position in the weights.
    fn hypothesis(self) -> usize;
    /// The chance that the test exposes it, from 0 to 1.
    fn chance(self) -> f64;
}

/// A covered unit is exposed for certain.
impl Exposure for u32 {
    fn hypothesis(self) -> usize {
        self as usize
    }
    fn chance(self) -> f64 {
        1.0
    }
}

/// A hypothesis and the chance of exposing it.
impl Exposure for (u32, f32) {
    fn hypothesis(self) -> usize {
        self.0 as usize
    }
    fn chance(self) -> f64 {
        self.1.into()
    }
}

impl<E: Exposure> Gain for E {
    type Weight = f64;

    fn slot(self) -> usize {
        self.hypothesis()
    }
    fn identity(self) -> u128 {
        (self.hypothesis() as u128) << 64 | u128::from(self.chance().to_bits())
    }
    fn gain(row: &[Self], weights: &[f64]) -> f64 {
        row.iter().map(|item| weights[item.hypothesis()] * item.chance()).sum()
    }
    fn discount(self, weight: &mut f64) {
        *weight *= 1.0 - self.chance();
    }
}

/// Up to 32 neighbouring units of weight 1, as bits. Its slot holds those not yet covered.
#[derive(Clone, Copy)]
struct Block {
    index: u32,
    units: u32,
}

impl Gain for Block {
    type Weight = u32;

    fn slot(self) -> usize {
        self.index as usize
    }
    fn identity(self) -> u128 {
        u128::from(self.index) << 32 | u128::from(self.units)
    }
    fn gain(row: &[Self], uncovered: &[u32]) -> f64 {
        row.iter()
            .map(|block| (block.units & uncovered[block.slot()]).count_ones())
            .sum::<u32>()
            .into()
    }
    fn discount(self, uncovered: &mut u32) {
        *uncovered &= !self.units;
    }
}

/// The greedy order when every unit has weight 1.
pub(crate) fn cover<'a>(
    rows: Cow<'a, Rows>,
    stakes: Vec<Stake>,
    feedback: Feedback,
) -> Box<dyn Iterator<Item = TestIndex> + 'a> {
    let units = rows.columns();
    match pack(rows.borrow()) {
        Some(blocks) => {
            let uncovered = vec![u32::MAX; units.div_ceil(32)];
            Box::new(Greedy::<Block>::new(blocks, uncovered, stakes, feedback))
        }
        None => Box::new(Greedy::<u32, _>::new(rows, vec![1.0; units], stakes, feedback)),
    }
}

/// Tests run stretches of lines, so blocks are usually far fewer than units. Gives up once they
/// would take more memory than the rows themselves.
fn pack(rows: &Rows) -> Option<Rows<Block>> {
    let mut packed = Rows::with_capacity(rows.items().len() / 2);
    for piece in Rows::pieces(rows.len(), |index, blocks| pack_row(rows.row(index), blocks)) {
        packed.append(&piece);
        if size_of_val(packed.items()) > size_of_val(rows.items()) {
            return None;
        }
    }
    Some(packed)
}

/// Without branches, since where a block ends cannot be predicted.
fn pack_row(row: &[u32], blocks: &mut Vec<Block>) {
    let (mut count, mut block) = (0, Block { index: u32::MAX, units: 0 });
    blocks.resize(row.len(), block);
    for unit in row {
        let is_new = unit / 32 != block.index;
        count += usize::from(is_new);
        let units = (block.units * u32::from(!is_new)) | 1 << (unit % 32);
        block = Block { index: unit / 32, units };
        blocks[count - 1] = block;
    }
    blocks.truncate(count);
}
