//! An arena whose slots are reused, so that a scheduler does not grow with its history.

use std::ops::{Index, IndexMut};

/// A position in one kind of table.
pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Invariant: an id is used only while its slot is live.
#[derive(Clone, Debug)]
pub(crate) struct Slots<I, T> {
    items: Vec<Option<T>>,
    vacant: Vec<I>,
}

impl<I, T> Default for Slots<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), vacant: Vec::new() }
    }
}

impl<I: Id, T> Slots<I, T> {
    #[inline(always)]
    pub(crate) fn insert(&mut self, item: T) -> I {
        if let Some(id) = self.vacant.pop() {
            self.items[id.index()] = Some(item);
            return id;
        }
        if self.items.len() == self.items.capacity() {
            // Doubling would leave up to half of the largest tables unused.
            self.items.reserve_exact(self.items.len() / 8 + self.items.len().clamp(4, 32));
        }
        self.items.push(Some(item));
        I::new(self.items.len() - 1)
    }

    /// Makes room for so many items in all, if the memory is there.
    pub(crate) fn make_room(&mut self, count: usize) {
        drop(self.items.try_reserve_exact(count.saturating_sub(self.items.len())));
    }

    pub(crate) fn remove(&mut self, id: I) -> Option<T> {
        let item = self.items.get_mut(id.index())?.take()?;
        self.vacant.push(id);
        Some(item)
    }

    #[inline]
    pub(crate) fn get(&self, id: I) -> Option<&T> {
        self.items.get(id.index())?.as_ref()
    }

    /// One more than the largest index in use.
    pub(crate) fn bound(&self) -> usize {
        self.items.len()
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len() - self.vacant.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.items.iter().enumerate().filter_map(|(at, item)| Some((I::new(at), item.as_ref()?)))
    }

    pub(crate) fn ids(&self) -> Vec<I> {
        self.iter().map(|(id, _)| id).collect()
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.items.iter().flatten()
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut().flatten()
    }
}

impl<I: Id, T> Index<I> for Slots<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        // The first arm saves working out the slice's length.
        match &self.items[id.index()] {
            Some(item) => item,
            vacant => &vacant.as_slice()[0],
        }
    }
}

impl<I: Id, T> IndexMut<I> for Slots<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        match &mut self.items[id.index()] {
            Some(item) => item,
            vacant => &mut vacant.as_mut_slice()[0],
        }
    }
}
