//! Sorting a list's items into classes of equals.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;

use super::few;

/// For each of `count` items, the position of the first that is the `same`. Such items have equal
/// keys.
#[inline]
pub(crate) fn classify<K: Hash>(
    count: usize,
    key: impl Fn(usize) -> K,
    same: impl Fn(usize, usize) -> bool,
) -> SmallVec<[usize; 4]> {
    const FEW: usize = 8;
    if count <= FEW {
        return few((0..count).map(|at| (0..at).find(|&first| same(first, at)).unwrap_or(at)));
    }
    let (mut firsts, hasher) = (HashTable::new(), RandomState::default());
    let hash = |&at: &usize| hasher.hash_one(key(at));
    (0..count)
        .map(|at| *firsts.entry(hash(&at), |&first| same(first, at), hash).or_insert(at).get())
        .collect()
}
