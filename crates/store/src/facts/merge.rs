//! Joining what two machines know. Doing so twice changes nothing.

use firstfail_core::make_set;

use super::{Configuration, Facts, Ledger};
use crate::index::marks;

impl Facts {
    /// Takes in `other`, whose tests have the same numbers.
    pub fn absorb(&mut self, other: Self) {
        let Self { listing, ledgers, sources, line_sets, hints } = other;
        let add_version = |version: &super::FileVersion| {
            let (number, mine) = self.sources.add_version(&version.path, version.digest);
            mine.absorb(version);
            number
        };
        let versions: Vec<u32> = sources.versions.iter().map(add_version).collect();
        let add_snapshot = |snapshot: &super::Snapshot| {
            let members = snapshot.versions.iter().map(|&version| versions[version as usize]);
            self.sources.add_snapshot(members.collect())
        };
        let snapshots: Vec<u32> = sources.snapshots.iter().map(add_snapshot).collect();
        let add_set = |set: super::LineSet| {
            let version = versions[set.version as usize];
            // Lines mean nothing without their hashes, so any change to the file has to count.
            match self.sources.versions[version as usize].is_withheld() {
                true => self.line_sets.add(version, []),
                false => self.line_sets.add_copy(version, set),
            }
        };
        let sets: Vec<u32> = line_sets.iter().map(add_set).collect();
        for mut ledger in ledgers {
            ledger.renumber(&sets, &snapshots);
            self.absorb_ledger(ledger);
        }
        self.listing.absorb(listing);
        self.hints.absorb(hints);
    }

    fn absorb_ledger(&mut self, other: Ledger) {
        let Some(place) = self.ledger_of(other.configuration.key()) else {
            return self.ledgers.push(other);
        };
        let mine = std::mem::take(&mut self.ledgers[place].configuration);
        let configuration = match other.configuration.used > mine.used {
            true => self.joined(other.configuration, &mine),
            false => self.joined(mine, &other.configuration),
        };
        let ledger = &mut self.ledgers[place];
        ledger.configuration = configuration;
        for (test, standing) in other.standings {
            match ledger.standings.get_mut(&test) {
                Some(mine) => mine.absorb(standing),
                None => drop(ledger.standings.insert(test, standing)),
            }
        }
    }

    /// Each shard sees only some of what runs at load time and opens files. So what the earlier
    /// one saw holds too, in files that have not changed since.
    fn joined(&self, mut later: Configuration, earlier: &Configuration) -> Configuration {
        let snapshot = later.last_snapshot.map(|number| &self.sources.snapshots[number as usize]);
        let members = snapshot.into_iter().flat_map(|snapshot| &snapshot.versions).copied();
        let is_current = marks(self.sources.versions.len(), members);
        let holds = |&&set: &&u32| is_current[self.line_sets.get(set).version as usize];
        for (sets, more) in
            [(&mut later.load_time, &earlier.load_time), (&mut later.openings, &earlier.openings)]
        {
            sets.extend(more.iter().filter(holds));
            make_set(sets);
        }
        later.unscoutable |= earlier.unscoutable;
        later
    }
}
