//! Some nodes ordered by their free amount of one resource, then by name.
//!
//! Each step of that amount has a bitset of ranks, two levels deep, and every word of it carries
//! an upper bound on its nodes' room. Moving a node only raises bounds. A search that finds a
//! bound too high lowers it, so that the next one skips the word.

use super::room::Room;
use super::sketch::{Sketch, step};
use crate::ids::{Column, Id, Rank};

const WORD: usize = 64;
const STEPS: usize = 1024;
const OUTSIDE: u16 = u16::MAX;
/// The step of a member that a rule keeps the pool's pods off.
const TAKEN: u16 = OUTSIDE - 1;

#[derive(Clone, Debug)]
pub(super) struct Pool {
    column: Column,
    version: usize,
    /// Each node's step, `TAKEN` or `OUTSIDE`.
    steps: Vec<u16>,
    buckets: Vec<Option<Box<Bucket>>>,
    /// The steps that may have nodes.
    occupied: [u64; STEPS / WORD],
}

#[derive(Clone, Debug)]
struct Bucket {
    bound: Sketch,
    /// One bit for each of `leaves`.
    branches: Box<[Word]>,
    /// One bit for each node.
    leaves: Box<[Word]>,
}

#[derive(Clone, Copy, Debug)]
struct Word {
    bits: u64,
    bound: Sketch,
}

/// Where a search of a pool goes on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor {
    wanted: Sketch,
    lowest_step: usize,
    emptiest_first: bool,
    step: usize,
    rank: usize,
}

impl Cursor {
    #[inline]
    pub(super) fn new(wanted: Sketch, units: u64, emptiest_first: bool) -> Self {
        let lowest_step = step(units).into();
        let step = if emptiest_first { STEPS - 1 } else { lowest_step };
        Self { wanted, lowest_step, emptiest_first, step, rank: 0 }
    }

    #[inline]
    pub(super) fn skip_step(&mut self) {
        // Stepping below zero wraps past the last step, where nothing is occupied.
        self.step = if self.emptiest_first { self.step.wrapping_sub(1) } else { self.step + 1 };
        self.rank = 0;
    }
}

impl Word {
    #[inline]
    fn set(&mut self, bit: usize, sketch: Sketch) {
        self.bits |= 1 << (bit % WORD);
        self.bound = self.bound.max(sketch);
    }

    /// The first hit among the children from `first` on. `probe` gives a hit, or the child's bound.
    #[inline]
    fn search(
        &mut self,
        first: usize,
        is_whole: bool,
        mut probe: impl FnMut(usize) -> Result<usize, Sketch>,
    ) -> Result<usize, Sketch> {
        let (mut bits, mut seen) = (self.bits >> first << first, Sketch::NONE);
        while bits != 0 {
            match probe(bits.trailing_zeros() as usize) {
                Err(bound) => seen = seen.max(bound),
                hit => return hit,
            }
            bits &= bits.wrapping_sub(1);
        }
        if is_whole {
            self.bound = seen;
        }
        Err(self.bound)
    }
}

impl Bucket {
    fn for_nodes(count: usize) -> Self {
        let words = |bits: usize| vec![Word { bits: 0, bound: Sketch::NONE }; bits.div_ceil(WORD)];
        let leaves = words(count);
        Self { bound: Sketch::NONE, branches: words(leaves.len()).into(), leaves: leaves.into() }
    }

    #[inline(always)]
    fn insert(&mut self, rank: usize, sketch: Sketch) {
        self.leaves[rank / WORD].set(rank, sketch);
        self.branches[rank / WORD / WORD].set(rank / WORD, sketch);
        self.bound = self.bound.max(sketch);
    }

    #[inline]
    fn remove(&mut self, rank: usize) {
        let leaf = &mut self.leaves[rank / WORD];
        leaf.bits &= !(1 << (rank % WORD));
        if leaf.bits == 0 {
            leaf.bound = Sketch::NONE;
            self.branches[rank / WORD / WORD].bits &= !(1 << (rank / WORD % WORD));
        }
    }

    #[inline]
    fn first_from(&mut self, from: usize, wanted: Sketch, sketches: &[Sketch]) -> Option<usize> {
        let mut seen = Sketch::NONE;
        for (at, branch) in self.branches.iter_mut().enumerate().skip(from / WORD / WORD) {
            let search_leaf = |bit: usize| {
                let start = (at * WORD + bit) * WORD;
                let leaf = &mut self.leaves[start / WORD];
                if !leaf.bound.covers(wanted) {
                    return Err(leaf.bound);
                }
                leaf.search(from.saturating_sub(start), from <= start, |bit| {
                    let sketch = sketches[start + bit];
                    if sketch.covers(wanted) { Ok(start + bit) } else { Err(sketch) }
                })
            };
            if branch.bound.covers(wanted) {
                let skipped = from.saturating_sub(at * WORD * WORD);
                if let Ok(rank) = branch.search(skipped / WORD, skipped < WORD, search_leaf) {
                    return Some(rank);
                }
            }
            seen = seen.max(branch.bound);
        }
        if from < WORD * WORD {
            self.bound = seen;
        }
        None
    }
}

impl Pool {
    pub(super) fn new(
        room: &Room,
        column: Column,
        members: impl Iterator<Item = Rank>,
        is_taken: impl Fn(Rank) -> bool,
    ) -> Self {
        let steps = vec![OUTSIDE; room.free.len()];
        let (buckets, occupied) = Default::default();
        let mut pool = Self { column, version: room.version(), steps, buckets, occupied };
        members.for_each(|rank| pool.file(room, rank.index(), is_taken(rank)));
        pool
    }

    /// Roughly the bytes that it holds.
    pub(super) fn weight(&self) -> usize {
        self.steps.len() * (4 + self.buckets.iter().flatten().count()) / 2 + self.buckets.len() * 8
    }

    #[inline(always)]
    fn file(&mut self, room: &Room, rank: usize, is_taken: bool) {
        let new = if is_taken { TAKEN } else { step(room.free[rank].get(self.column)) };
        let old = std::mem::replace(&mut self.steps[rank], new);
        if let Some(Some(bucket)) = self.buckets.get_mut(usize::from(old)).filter(|_| old != new) {
            bucket.remove(rank);
        }
        if is_taken {
            return;
        }
        let new = usize::from(new);
        let bucket = match self.buckets.get_mut(new) {
            Some(Some(bucket)) => bucket,
            _ => self.add_bucket(new),
        };
        bucket.insert(rank, room.sketches[rank]);
        self.occupied[new / WORD] |= 1 << (new % WORD);
    }

    #[cold]
    fn add_bucket(&mut self, step: usize) -> &mut Bucket {
        self.buckets.resize(self.buckets.len().max(step + 1), None);
        self.buckets[step].insert(Bucket::for_nodes(self.steps.len()).into())
    }

    #[inline]
    pub(super) fn catch_up(&mut self, room: &Room, is_taken: impl Fn(Rank) -> bool) {
        let Some(changed) = room.changed_since(self.version) else {
            let members = (0..self.steps.len()).filter(|&rank| self.steps[rank] != OUTSIDE);
            return *self = Self::new(room, self.column, members.map(Rank::new), is_taken);
        };
        for &rank in changed {
            if self.steps[rank.index()] != OUTSIDE {
                self.file(room, rank.index(), is_taken(rank));
            }
        }
        self.version = room.version();
    }

    /// The nearest occupied step at or after the cursor's, in its direction.
    #[inline]
    fn occupied_from(&self, cursor: &Cursor) -> Option<usize> {
        let (word, bit) = (cursor.step / WORD, cursor.step % WORD);
        if cursor.emptiest_first {
            let mask = |at| if at == word { u64::MAX >> (WORD - 1 - bit) } else { u64::MAX };
            let mut words = self.occupied.get(..=word)?.iter().enumerate().rev();
            let found = words.find_map(|(at, bits)| {
                Some(at * WORD + (bits & mask(at)).checked_ilog2()? as usize)
            });
            return found.filter(|&step| step >= cursor.lowest_step);
        }
        self.occupied.iter().enumerate().skip(word).find_map(|(at, &bits)| {
            let bits = if at == word { bits >> bit << bit } else { bits };
            (bits != 0).then(|| at * WORD + bits.trailing_zeros() as usize)
        })
    }

    /// The next node whose sketch covers the cursor's, with its step.
    #[inline]
    pub(super) fn next(&mut self, cursor: &mut Cursor, room: &Room) -> Option<(u16, Rank)> {
        loop {
            let step = self.occupied_from(cursor)?;
            let from = if step == cursor.step { cursor.rank } else { 0 };
            let bucket = self.buckets[step].as_mut()?;
            if bucket.bound.covers(cursor.wanted) {
                if let Some(rank) = bucket.first_from(from, cursor.wanted, &room.sketches) {
                    (cursor.step, cursor.rank) = (step, rank + 1);
                    return Some((step as u16, Rank::new(rank)));
                }
                if bucket.bound == Sketch::NONE {
                    self.occupied[step / WORD] &= !(1 << (step % WORD));
                }
            }
            cursor.step = step;
            cursor.skip_step();
        }
    }

    /// Whether a search finds every member that is not taken, at its step.
    pub(super) fn is_sound(&mut self, room: &Room, is_taken: impl Fn(Rank) -> bool) -> bool {
        self.catch_up(room, &is_taken);
        (0..self.steps.len()).all(|rank| {
            let units = room.free[rank].get(self.column);
            let mut cursor = Cursor { rank, ..Cursor::new(room.sketches[rank], units, false) };
            self.steps[rank] == OUTSIDE
                || is_taken(Rank::new(rank))
                || self.next(&mut cursor, room) == Some((step(units), Rank::new(rank)))
        })
    }
}
