//! Which tests exist, where they live, and their native order.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::parts::Part;

/// What a test's dependence on order forbids.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Restraint {
    /// Nothing.
    #[default]
    Free,
    /// It needs earlier tests, so it never moves ahead.
    Unmoved,
    /// Other tests can break it, so all up to it run in native order.
    Barrier,
}

/// Where a runner found a test. Neighbouring tests share one.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Home {
    /// The runner.
    pub runner: String,
    /// The file that defines the test.
    pub file: Option<String>,
    /// The module or binary that holds it.
    pub container: String,
}

/// One test, as a runner last listed it.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Entry {
    pub test: u32,
    /// When that was.
    pub listed: i64,
    /// It was found to be gone, which other machines have to hear of.
    pub is_retired: bool,
    pub restraint: Restraint,
    pub unrecordable: bool,
}

/// In native order.
#[derive(Debug, Clone, Default)]
pub struct Listing(pub Vec<(Entry, Arc<Home>)>);

impl Part for Listing {
    const NAME: &str = "listing";
}

impl Listing {
    /// When any test was last listed.
    pub fn latest(&self) -> Option<i64> {
        self.0.iter().map(|(entry, _)| entry.listed).max()
    }

    /// Takes in another listing. The later word on each test holds, restraints only tighten, and
    /// the later listing gives the order.
    pub fn absorb(&mut self, other: Self) {
        let mine = std::mem::take(self);
        let (Self(mut leading), Self(rest)) =
            if other.latest() > mine.latest() { (other, mine) } else { (mine, other) };
        let places: FxHashMap<u32, usize> = leading.iter().map(|it| it.0.test).zip(0..).collect();
        // A filtered run lists only some tests. Each of the others stays behind the one that it
        // followed.
        let (mut others, mut behind) = (Vec::new(), 0);
        for (entry, home) in rest {
            let Some(&place) = places.get(&entry.test) else {
                others.push((behind, (entry, home)));
                continue;
            };
            behind = place + 1;
            let kept = &mut leading[place];
            let restraint = entry.restraint.max(kept.0.restraint);
            let unrecordable = entry.unrecordable || kept.0.unrecordable;
            if entry.listed > kept.0.listed {
                *kept = (entry, home);
            }
            kept.0 = Entry { restraint, unrecordable, ..kept.0 };
        }
        if others.is_empty() {
            self.0 = leading;
        } else {
            let mut all: Vec<_> = (1..).zip(leading).chain(others).collect();
            all.sort_by_key(|&(place, _)| place);
            self.0 = all.into_iter().map(|(_, test)| test).collect();
        }
    }
}

/// Each home is stored once for all the tests in a row that have it.
impl Serialize for Listing {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let groups = self.0.chunk_by(|a, b| Arc::ptr_eq(&a.1, &b.1) || a.1 == b.1);
        let groups: Vec<(&Home, Vec<Entry>)> =
            groups.map(|tests| (&*tests[0].1, tests.iter().map(|it| it.0).collect())).collect();
        groups.serialize(out)
    }
}

impl<'de> Deserialize<'de> for Listing {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut tests = Vec::new();
        for (home, entries) in Vec::<(Home, Vec<Entry>)>::deserialize(input)? {
            let home = Arc::new(home);
            tests.extend(entries.into_iter().map(|entry| (entry, home.clone())));
        }
        Ok(Self(tests))
    }
}

#[test]
fn tests_outside_a_filter_keep_their_places_whichever_side_merges() {
    let home = Arc::new(Home { runner: String::new(), file: None, container: String::new() });
    let listing = |tests: &[u32], listed| {
        let entry = |&test| (Entry { test, listed, ..Entry::default() }, home.clone());
        Listing(tests.iter().map(entry).collect())
    };
    let cases: [[&[u32]; 3]; 2] =
        [[&[1, 2, 3, 4, 5], &[2, 9, 4], &[1, 2, 3, 9, 4, 5]], [&[1, 2, 3], &[3, 2, 1], &[3, 2, 1]]];
    for [earlier, later, expected] in cases {
        let (earlier, later) = (listing(earlier, 1), listing(later, 2));
        for (mut merged, other) in [(earlier.clone(), later.clone()), (later, earlier)] {
            merged.absorb(other);
            assert_eq!(merged.0.iter().map(|it| it.0.test).collect::<Vec<_>>(), expected);
        }
    }
}
