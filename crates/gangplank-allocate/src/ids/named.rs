//! Slots that are also found by name.

use std::hash::{BuildHasher, Hasher};
use std::ops::{Deref, Index, IndexMut};

use foldhash::fast::RandomState;
use gangplank_model::Name;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{Id, Slots};

pub(crate) trait HasName {
    fn name(&self) -> &Name;
}

/// Each name is stored once, in its item. The table keeps hashes, so growing it reads no names.
#[derive(Clone, Debug)]
pub(crate) struct Named<I, T> {
    slots: Slots<I, T>,
    table: HashTable<(I, u32)>,
    hasher: RandomState,
}

impl<I, T> Default for Named<I, T> {
    fn default() -> Self {
        Self { slots: Slots::default(), table: HashTable::new(), hasher: RandomState::default() }
    }
}

#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[inline]
fn same(a: &str, b: &str) -> bool {
    std::ptr::eq(a, b) || a == b
}

impl<I: Id + PartialEq, T: HasName> Named<I, T> {
    #[inline]
    fn hash(&self, name: &str) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(name.as_bytes());
        let hash = hasher.finish();
        (hash >> 32) as u32 ^ hash as u32
    }

    #[inline]
    pub(crate) fn find(&self, name: &str) -> Option<I> {
        let hash = self.hash(name);
        let is_it = |&(id, known): &(I, u32)| known == hash && same(self.slots[id].name(), name);
        self.table.find(widen(hash), is_it).map(|&(id, _)| id)
    }

    /// The slot of a name, and whether it had to be made.
    #[inline(always)]
    pub(crate) fn find_or_insert(&mut self, name: &str, make: impl FnOnce() -> T) -> (I, bool) {
        let hash = self.hash(name);
        let Self { slots, table, .. } = self;
        let is_it = |&(id, known): &(I, u32)| known == hash && same(slots[id].name(), name);
        match table.entry(widen(hash), is_it, |&(_, known)| widen(known)) {
            Entry::Occupied(entry) => (entry.get().0, false),
            Entry::Vacant(entry) => (entry.insert((slots.insert(make()), hash)).get().0, true),
        }
    }

    /// Makes room for so many items in all, if the memory is there.
    pub(crate) fn make_room(&mut self, count: usize) {
        self.slots.make_room(count);
        let more = count.saturating_sub(self.table.len());
        drop(self.table.try_reserve(more, |&(_, known)| widen(known)));
    }

    pub(crate) fn remove(&mut self, id: I) -> Option<T> {
        let item = self.slots.remove(id)?;
        let hash = widen(self.hash(item.name()));
        self.table.find_entry(hash, |&(known, _)| known == id).ok()?.remove();
        Some(item)
    }

    /// The slots that pass a test, by name.
    pub(crate) fn sorted(&self, keep: impl Fn(&T) -> bool) -> Vec<I> {
        let kept = self.slots.iter().filter(|(_, item)| keep(item));
        let mut named: Vec<_> = kept.map(|(id, item)| (item.name().as_str(), id)).collect();
        // Hosts list things nearly in order, which a stable sort takes in linear time.
        named.sort_by(|a, b| a.0.cmp(b.0));
        named.into_iter().map(|(_, id)| id).collect()
    }
}

impl<I, T> Deref for Named<I, T> {
    type Target = Slots<I, T>;

    #[inline]
    fn deref(&self) -> &Slots<I, T> {
        &self.slots
    }
}

impl<I: Id, T> Index<I> for Named<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.slots[id]
    }
}

impl<I: Id, T> IndexMut<I> for Named<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.slots[id]
    }
}
