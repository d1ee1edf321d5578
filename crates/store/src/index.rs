//! Finding a value's position in a list that is kept elsewhere.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Ten bytes or so an entry, where a map would hold each key again.
#[derive(Debug, Clone, Default)]
pub struct Index {
    positions: HashTable<u32>,
    /// It has taken in this many of the list's entries.
    length: usize,
}

impl Index {
    /// Where `key` is in a list of `length` keys, which has only grown since the last call.
    pub fn find<K: Hash + Eq>(
        &mut self,
        key: K,
        length: usize,
        key_at: impl Fn(u32) -> K,
    ) -> Option<u32> {
        let hash_at = |&position: &u32| FxBuildHasher.hash_one(key_at(position));
        self.positions.reserve(length - self.length, hash_at);
        for position in self.length as u32..length as u32 {
            self.positions.insert_unique(hash_at(&position), position, hash_at);
        }
        self.length = length;
        self.positions.find(FxBuildHasher.hash_one(&key), |&at| key_at(at) == key).copied()
    }
}

/// New positions for the entries of a list that are kept.
pub struct Renumbering {
    /// The old positions, in their new order.
    pub kept: Vec<u32>,
    /// By old position; meaningless for an entry that is dropped.
    pub numbers: Vec<u32>,
}

impl Renumbering {
    /// Keeps the entries that are `needed`, in order of `key` and then as they were.
    pub fn new<K: Ord>(needed: &[bool], key: impl Fn(usize) -> K) -> Self {
        let mut kept: Vec<u32> = (0..).zip(needed).filter(|it| *it.1).map(|it| it.0).collect();
        kept.sort_by_key(|&old| key(old as usize));
        let mut numbers = vec![0; needed.len()];
        (0..).zip(&kept).for_each(|(new, &old)| numbers[old as usize] = new);
        Self { kept, numbers }
    }

    pub fn changes_nothing(&self) -> bool {
        self.kept.len() == self.numbers.len() && self.kept.is_sorted()
    }

    pub fn apply<T: Default>(&self, list: &mut Vec<T>) {
        *list = self.kept.iter().map(|&old| std::mem::take(&mut list[old as usize])).collect();
    }
}

/// For each position below `length`, whether `positions` has it.
pub fn marks(length: usize, positions: impl IntoIterator<Item = u32>) -> Vec<bool> {
    let mut marks = vec![false; length];
    positions.into_iter().for_each(|position| marks[position as usize] = true);
    marks
}
