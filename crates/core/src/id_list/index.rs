//! Finding ids and their repeats. Sorting hashes is several times faster than a table of millions,
//! whose every entry is a wait for memory.

use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::IdList;

/// Where each id of an [`IdList`] first comes.
pub struct IdIndex<'a, T> {
    list: &'a IdList<T>,
    /// Each id's hash in the high half, and its position in the low; ascending.
    keys: Vec<u64>,
    /// By position, the first that has the same id.
    pub firsts: Vec<u32>,
}

impl<T> IdList<T> {
    /// Finds the positions of ids.
    pub fn index(&self) -> IdIndex<'_, T> {
        let mut keys = Vec::with_capacity(self.len());
        self.for_each(|id, _| keys.push(hash(id) << 32 | keys.len() as u64));
        keys.par_sort_unstable();
        let mut firsts: Vec<u32> = (0..self.len() as u32).collect();
        for alike in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            alike[1..].iter().for_each(|&key| firsts[key as u32 as usize] = alike[0] as u32);
        }
        let (mut index, mut position) = (IdIndex { list: self, keys, firsts }, 0);
        self.for_each(|id, _| {
            let first = index.firsts[position] as usize;
            if first != position && self.id(first) != id {
                index.firsts[position] = index.search(id).expect("it is in the list");
            }
            position += 1;
        });
        index
    }
}

impl<T> IdIndex<'_, T> {
    /// The first position of `id`. It is found soonest if it is at `guess`.
    pub fn find(&self, id: &str, guess: u32) -> Option<u32> {
        let guessed =
            self.firsts.get(guess as usize).filter(|_| self.list.id(guess as usize) == id);
        guessed.copied().or_else(|| self.search(id))
    }

    /// How many different ids there are.
    pub fn distinct(&self) -> usize {
        (0..).zip(&self.firsts).filter(|&(position, &first)| position == first).count()
    }

    fn search(&self, id: &str) -> Option<u32> {
        let hash = hash(id);
        let from = &self.keys[self.keys.partition_point(|key| key >> 32 < hash)..];
        let mut alike = from.iter().take_while(|&key| key >> 32 == hash).map(|&key| key as u32);
        alike.find(|&position| self.list.id(position as usize) == id)
    }
}

fn hash(id: &str) -> u64 {
    FxBuildHasher.hash_one(id) >> 32
}

#[test]
fn different_ids_with_one_hash_stay_apart() {
    let mut seen = std::collections::HashMap::new();
    let mut ids = (0_u64..).map(|number| format!("test_{:x}", number.wrapping_mul(number + 99)));
    let (a, b) = ids.find_map(|id| Some((seen.insert(hash(&id), id.clone())?, id))).unwrap();
    let list: IdList = [&a, &b, &b, &a].into_iter().map(|id| (id, ())).collect();
    let index = list.index();
    assert_eq!((index.find(&b, 0), index.distinct()), (Some(1), 2));
    assert_eq!(index.firsts, [0, 1, 1, 0]);
}
