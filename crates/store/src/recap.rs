//! What the runs come to, kept so that planning need not read them. It is only a cache.

use firstfail_core::history::{Experience, Run, Sign, Status, Track};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::parts::Part;
use crate::runs::{self, Timeline, outcomes};

/// Enough for a median to pass over one slow run, and few enough to follow a real change.
const TIMES_KEPT: usize = 3;

/// A test's latest times, in microseconds.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Times {
    /// Newest first.
    passes: [u64; TIMES_KEPT],
    count: u8,
    /// A failing test stops early, so this time counts only where it never passed.
    failure: Option<u64>,
}

impl Times {
    /// The median pass: of two the shorter, since noise only ever adds time.
    pub fn seconds(mut self) -> Option<f64> {
        let passes = self.passes.get_mut(..usize::from(self.count))?;
        passes.sort_unstable();
        let median = passes.len().checked_sub(1).map(|last| passes[last / 2]);
        median.or(self.failure).map(outcomes::seconds)
    }

    fn note(&mut self, status: Status, time: u64) {
        match status {
            Status::Pass => {
                self.passes = [time, self.passes[0], self.passes[1]];
                self.count = self.count.saturating_add(1).min(TIMES_KEPT as u8);
            }
            Status::Fail | Status::Flaky => self.failure = Some(time),
            Status::Skip => {}
        }
    }
}

/// It grows run by run, so for a while it also holds some runs that have since been dropped.
#[derive(Default, Serialize, Deserialize)]
pub struct Recap {
    /// Another release may weigh runs differently.
    release: String,
    /// How many builds it has taken in.
    pub builds: usize,
    #[serde(with = "StoredExperience")]
    pub experience: Experience,
    /// By test; tests past the end have never run.
    pub times: Vec<Times>,
}

impl Part for Recap {
    const NAME: &str = "recap";
}

impl Recap {
    /// The stored one, if it can be used.
    pub fn cached(fetched: Option<Vec<u8>>) -> Option<Self> {
        Self::decode(fetched).ok().filter(|recap| recap.release == env!("CARGO_PKG_VERSION"))
    }

    /// Reads every run of a store of `tests` ids.
    pub fn rebuild(store: &Connection, timeline: &Timeline, tests: usize) -> Result<Self> {
        let mut recap = Self { release: env!("CARGO_PKG_VERSION").to_owned(), ..Self::default() };
        for shards in &timeline.builds {
            recap.learn(&runs::read(store, shards, tests)?);
        }
        Ok(recap)
    }

    /// Takes in a run that is later than all so far.
    pub fn learn(&mut self, run: &Run) {
        self.builds += 1;
        self.experience.learn(run);
        self.times.resize(self.experience.tracks.len(), Times::default());
        for outcome in &run.outcomes {
            let time = outcomes::microseconds(outcome.seconds);
            self.times[outcome.test as usize].note(outcome.status, time);
        }
    }

    /// How many of its builds are no longer kept.
    pub fn surplus(&self, timeline: &Timeline) -> usize {
        self.builds.saturating_sub(timeline.builds.len())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Experience")]
struct StoredExperience {
    runs: u32,
    #[serde(with = "tracks")]
    tracks: Vec<Track>,
    credit: [f64; Sign::ALL.len()],
    exposure: [f64; Sign::ALL.len()],
    retrials: f64,
    recurrences: f64,
}

mod tracks {
    use firstfail_core::history::{Status, Track};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::runs::outcomes::STATUSES;

    #[derive(Serialize, Deserialize)]
    struct Stored([u32; 7], u8, bool, [f64; 3]);

    pub fn serialize<S: Serializer>(tracks: &[Track], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(tracks.iter().map(|it| {
            let status = STATUSES.iter().take_while(|&&status| Some(status) != it.last_status);
            let (passes, failures) = (it.passes_in_a_row, it.failures_in_a_row);
            Stored(
                [
                    it.last_run,
                    it.verdicts,
                    it.failures,
                    it.flakes,
                    it.last_trouble,
                    passes,
                    failures,
                ],
                status.count() as u8,
                it.was_flaky_last,
                [it.failure_rate, it.flip_rate, it.seconds],
            )
        }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Track>, D::Error> {
        let track = |Stored(counts, status, was_flaky_last, [failure_rate, flip_rate, seconds])| {
            let [last_run, verdicts, failures, flakes, last_trouble, passes, failures_in_a_row] =
                counts;
            let last_status: Option<Status> = STATUSES.get(usize::from(status)).copied();
            Track {
                last_run,
                last_status,
                verdicts,
                failures,
                flakes,
                last_trouble,
                was_flaky_last,
                passes_in_a_row: passes,
                failures_in_a_row,
                failure_rate,
                flip_rate,
                seconds,
            }
        };
        Ok(Vec::<Stored>::deserialize(input)?.into_iter().map(track).collect())
    }
}
