//! Sets of targets, as bits.

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Targets(Box<[u64]>);

impl Targets {
    pub fn all(count: usize) -> Self {
        Self(vec![u64::MAX; count.div_ceil(64)].into())
    }

    pub fn has(&self, target: usize) -> bool {
        self.0[target / 64] >> (target % 64) & 1 == 1
    }

    pub fn without(&self, targets: impl Iterator<Item = usize>) -> Self {
        let mut rest = self.clone();
        targets.for_each(|target| rest.0[target / 64] &= !(1 << (target % 64)));
        rest
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, others)| own & !others == 0)
    }
}
