//! Packing pieces into shards of the smallest capacity that holds them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Balance;
use super::pieces::Piece;
use crate::TestIndex;
use crate::running::Workload;

/// A piece that takes this share of a shard's time leaves no room for a test at risk.
const GIANT: f64 = 0.9;
/// The share of a shard's time that may go on repeating set-up in order to start a test at risk.
const REPEATED_SETUP: f64 = 0.01;
/// How near the search for the smallest capacity has to come, as a share of it.
const PRECISION: f64 = 1e-6;

pub struct Packer<'a> {
    workload: &'a Workload,
    /// Heaviest first.
    pieces: &'a [Piece],
    /// No balance of these pieces is faster.
    pub bound: f64,
    /// With the giants and the tests at risk in place.
    start: Bins<'a>,
}

/// What is left to place of a group.
struct Rest {
    pieces: Vec<usize>,
    whole: Piece,
    /// A shard that has some of the group already.
    home: Option<usize>,
}

impl<'a> Packer<'a> {
    pub fn new(
        workload: &'a Workload,
        pieces: &'a [Piece],
        count: usize,
        at_risk: &[TestIndex],
    ) -> Self {
        let heaviest = pieces.first().map_or(0.0, |piece| piece.weight);
        let bound = heaviest.max(workload.total() / count as f64);
        let mut piece_of = vec![0; workload.jobs.len()];
        for (index, piece) in pieces.iter().enumerate() {
            piece.tests.iter().for_each(|&test| piece_of[test as usize] = index);
        }
        let mut start = Bins {
            setups: &workload.setups,
            loads: vec![0.0; count],
            made: FxHashSet::default(),
            places: vec![None; pieces.len()],
        };
        let giants = pieces.iter().take_while(|piece| piece.weight > GIANT * bound).count();
        let (mut shard, mut made) = (0, FxHashSet::default());
        for index in (0..giants).chain(at_risk.iter().map(|&test| piece_of[test as usize])) {
            let piece = &pieces[index];
            let repeated = piece.setups.iter().filter(|&setup| made.contains(setup));
            let is_cheap = repeated.map(|&setup| workload.setups[setup as usize]).sum::<f64>()
                <= REPEATED_SETUP * bound;
            if shard < count && start.places[index].is_none() && is_cheap {
                start.put(shard, piece, &[index]);
                made.extend(piece.setups.iter().copied());
                shard += 1;
            }
        }
        Self { workload, pieces, bound, start }
    }

    /// Gives the `singled_out` heaviest pieces each to the shard that ends soonest with it, and
    /// keeps the rest in their groups as far as they fit.
    pub fn pack(&self, singled_out: usize) -> Balance {
        let mut start = self.start.clone();
        for (index, piece) in self.pieces.iter().enumerate().take(singled_out) {
            if start.places[index].is_none() {
                start.put(start.soonest(piece), piece, &[index]);
            }
        }
        let rests = self.rests(&start);
        let mut best = self.fill(&start, &rests, f64::INFINITY).expect("everything fits");
        let mut too_small = self.bound.max(start.slowest());
        while best.slowest() > too_small * (1.0 + PRECISION) {
            let capacity = too_small.midpoint(best.slowest());
            match self.fill(&start, &rests, capacity) {
                Some(bins) => best = bins,
                None => too_small = capacity,
            }
        }
        let mut shards = vec![0; self.workload.jobs.len()];
        for (piece, place) in self.pieces.iter().zip(best.places) {
            piece.tests.iter().for_each(|&test| shards[test as usize] = place.expect("it fitted"));
        }
        Balance { shards, seconds: best.loads }
    }

    /// Groups with the heaviest pieces come first, which leaves the finest to fill the gaps.
    fn rests(&self, start: &Bins) -> Vec<Rest> {
        let (mut homes, mut positions) = (FxHashMap::default(), FxHashMap::default());
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            if let Some(shard) = start.places[index] {
                homes.entry(piece.group).or_insert(shard);
            } else {
                let position = *positions.entry(piece.group).or_insert(groups.len());
                groups.resize(groups.len().max(position + 1), Vec::new());
                groups[position].push(index);
            }
        }
        let rest = |pieces: Vec<usize>| {
            let tests = pieces.iter().flat_map(|&index| &self.pieces[index].tests).copied();
            let home = homes.get(&self.pieces[pieces[0]].group).copied();
            Rest { whole: self.workload.piece(tests.collect()), home, pieces }
        };
        groups.into_iter().map(rest).collect()
    }

    /// A group that fits nowhere whole is poured into the emptiest shards.
    fn fill(&self, start: &Bins<'a>, rests: &[Rest], capacity: f64) -> Option<Bins<'a>> {
        let mut bins = start.clone();
        for Rest { pieces, whole, home } in rests {
            let mut places = home.iter().copied().chain([bins.soonest(whole)]);
            if let Some(shard) = places.find(|&shard| bins.load_with(shard, whole) <= capacity) {
                bins.put(shard, whole, pieces);
                continue;
            }
            let (mut left, mut shards) = (pieces.clone(), Vec::from_iter(0..bins.loads.len()));
            shards.sort_by(|&a, &b| bins.loads[a].total_cmp(&bins.loads[b]));
            for shard in home.iter().copied().chain(shards) {
                left.retain(|&index| {
                    let fits = bins.load_with(shard, &self.pieces[index]) <= capacity;
                    if fits {
                        bins.put(shard, &self.pieces[index], &[index]);
                    }
                    !fits
                });
            }
            if !left.is_empty() {
                return None;
            }
        }
        Some(bins)
    }
}

#[derive(Clone)]
struct Bins<'a> {
    setups: &'a [f64],
    loads: Vec<f64>,
    /// Shards, with the set-ups that they make.
    made: FxHashSet<(usize, u32)>,
    /// By piece.
    places: Vec<Option<usize>>,
}

impl Bins<'_> {
    fn load_with(&self, shard: usize, piece: &Piece) -> f64 {
        let fresh = piece.setups.iter().filter(|&&setup| !self.made.contains(&(shard, setup)));
        self.loads[shard]
            + piece.cost
            + fresh.map(|&setup| self.setups[setup as usize]).sum::<f64>()
    }

    fn soonest(&self, piece: &Piece) -> usize {
        let loads = (0..self.loads.len()).map(|shard| (self.load_with(shard, piece), shard));
        loads.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a shard").1
    }

    /// `whole` is made of the pieces `parts`.
    fn put(&mut self, shard: usize, whole: &Piece, parts: &[usize]) {
        self.loads[shard] = self.load_with(shard, whole);
        self.made.extend(whole.setups.iter().map(|&setup| (shard, setup)));
        parts.iter().for_each(|&index| self.places[index] = Some(shard));
    }

    fn slowest(&self) -> f64 {
        self.loads.iter().copied().fold(0.0, f64::max)
    }
}
