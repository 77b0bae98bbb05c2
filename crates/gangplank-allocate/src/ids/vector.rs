//! Amounts by column. The four common resources use no heap, and nothing here wraps.

use std::hash::{Hash, Hasher};

use super::Column;

const HEAD: usize = 4;

/// One object's amounts.
pub(crate) type Row = Vector<u64>;
/// A sum of rows, wide enough that whatever was added can be taken out again exactly.
pub(crate) type Sum = Vector<u128>;

/// A column past the end is zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vector<T> {
    head: [T; HEAD],
    tail: Option<Box<Tail<T>>>,
}

/// Boxed, so that a vector without one spends a single word on it.
#[derive(Clone, Debug, Default)]
struct Tail<T>(Vec<T>);

#[inline]
pub(crate) fn narrow(units: u128) -> u64 {
    units.try_into().unwrap_or(u64::MAX)
}

impl<T: Copy + Default + Ord> Vector<T> {
    #[inline]
    fn tail(&self) -> &[T] {
        self.tail.as_ref().map_or(&[], |tail| &tail.0)
    }

    fn tail_of_at_least(&mut self, length: usize) -> &mut [T] {
        let tail = &mut self.tail.get_or_insert_default().0;
        tail.resize(length.max(tail.len()), T::default());
        tail
    }

    #[inline]
    pub(crate) fn get(&self, column: Column) -> T {
        match column.index().checked_sub(HEAD) {
            None => self.head[column.index()],
            Some(at) => self.tail().get(at).copied().unwrap_or_default(),
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, column: Column, units: T) {
        match column.index().checked_sub(HEAD) {
            None => self.head[column.index()] = units,
            Some(at) if units == T::default() && at >= self.tail().len() => {}
            Some(at) => self.tail_of_at_least(at.saturating_add(1))[at] = units,
        }
    }

    /// A number of columns after which all are zero.
    #[inline]
    pub(crate) fn width(&self) -> usize {
        HEAD.saturating_add(self.tail().len())
    }

    #[inline]
    pub(crate) fn from_fn(width: usize, units: impl Fn(Column) -> T) -> Self {
        let units = |at: usize| units(Column(at as u16));
        let tail = (width > HEAD).then(|| Box::new(Tail((HEAD..width).map(units).collect())));
        Self { head: std::array::from_fn(units), tail }
    }

    /// The columns that are not zero.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Column, T)> + Clone {
        let all = (0..self.width()).map(|at| Column(at as u16));
        all.map(|column| (column, self.get(column))).filter(|(_, units)| *units != T::default())
    }

    /// The same as [`Self::iter`] in fewer steps, for hot loops.
    #[inline(always)]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(Column, T)) {
        let mut at = 0usize;
        for columns in [&self.head[..], self.tail()] {
            for &units in columns {
                if units != T::default() {
                    visit(Column(at as u16), units);
                }
                at += 1;
            }
        }
    }

    /// The columns after the common four.
    #[inline]
    pub(crate) fn uncommon(&self) -> &[T] {
        self.tail()
    }

    #[inline]
    pub(crate) fn is_zero(&self) -> bool {
        self.head == [T::default(); HEAD] && self.tail().iter().all(|&units| units == T::default())
    }

    /// Combines column by column. Combining with zero must change nothing.
    #[inline]
    fn merge<U: Copy + Default + Ord>(&mut self, other: &Vector<U>, combine: impl Fn(T, U) -> T) {
        for (own, theirs) in self.head.iter_mut().zip(other.head) {
            *own = combine(*own, theirs);
        }
        if let Some(tail) = &other.tail {
            for (own, &theirs) in self.tail_of_at_least(tail.0.len()).iter_mut().zip(&tail.0) {
                *own = combine(*own, theirs);
            }
        }
    }

    #[inline]
    fn map<U>(&self, convert: impl Fn(T) -> U) -> Vector<U> {
        let tail = |tail: &Tail<T>| Box::new(Tail(tail.0.iter().map(|&n| convert(n)).collect()));
        Vector { head: self.head.map(&convert), tail: self.tail.as_deref().map(tail) }
    }

    /// Whether some column is above zero in both.
    #[inline]
    pub(crate) fn overlaps<U: Copy + Default + Ord>(&self, other: &Vector<U>) -> bool {
        let both = |(&own, &theirs): (&T, &U)| own != T::default() && theirs != U::default();
        self.head.iter().zip(&other.head).any(both)
            || self.tail().iter().zip(other.tail()).any(both)
    }

    #[inline]
    pub(crate) fn raise_to(&mut self, other: &Self) {
        self.merge(other, T::max);
    }

    pub(crate) fn lower_to(&mut self, other: &Self) {
        self.head = std::array::from_fn(|at| self.head[at].min(other.head[at]));
        let theirs = other.tail().iter().copied().chain(std::iter::repeat(T::default()));
        if let Some(tail) = &mut self.tail {
            tail.0.iter_mut().zip(theirs).for_each(|(own, theirs)| *own = theirs.min(*own));
        }
    }

    #[inline]
    pub(crate) fn covers(&self, wanted: &Self) -> bool {
        let own_tail = || self.tail().iter().copied().chain(std::iter::repeat(T::default()));
        self.head.iter().zip(&wanted.head).fold(true, |all, (own, wanted)| all & (own >= wanted))
            && (wanted.tail.is_none() || wanted.tail().iter().zip(own_tail()).all(|(&w, n)| n >= w))
    }
}

impl<T: Copy + Default + Ord> PartialEq for Vector<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.head == other.head
            && ((self.tail.is_none() && other.tail.is_none()) || self.iter().eq(other.iter()))
    }
}

impl<T: Copy + Default + Ord> Eq for Vector<T> {}

impl<T: Copy + Default + Ord + Hash> Hash for Vector<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.iter().for_each(|entry| entry.hash(state));
    }
}

impl Row {
    /// How many copies of `each` fit, up to `most`.
    #[inline]
    pub(crate) fn how_many(&self, each: &Self, most: u32) -> u32 {
        if !self.covers(each) {
            return 0;
        }
        if most <= 1 {
            return most;
        }
        let limit = |count: u64, (&free, &each): (&u64, &u64)| {
            // Multiplying is cheaper than dividing, and most columns do not bind.
            if each.checked_mul(count).is_some_and(|needed| needed <= free) {
                count
            } else {
                free.checked_div(each).unwrap_or(count)
            }
        };
        let count = self.head.iter().zip(&each.head).fold(most.into(), limit);
        self.tail().iter().zip(each.tail()).fold(count, limit) as u32
    }

    #[inline]
    pub(crate) fn take(&mut self, each: &Self, count: u32) {
        self.merge(each, |free, each| free.saturating_sub(each.saturating_mul(count.into())));
    }

    #[inline]
    pub(crate) fn give(&mut self, each: &Self, count: u32) {
        self.merge(each, |free, each| free.saturating_add(each.saturating_mul(count.into())));
    }

    /// What is left after `used`, which is zero where that is more.
    #[inline]
    pub(crate) fn less(mut self, used: &Sum) -> Self {
        self.merge(used, |free, used| free.saturating_sub(narrow(used)));
        self
    }

    #[inline]
    pub(crate) fn wide(&self) -> Sum {
        self.map(u128::from)
    }
}

/// What so many pods ask for.
#[inline]
pub(crate) fn product(each: u64, count: u32) -> u128 {
    u128::from(each).wrapping_mul(count.into()) // 96 bits always hold it
}

impl Sum {
    #[inline]
    pub(crate) fn add_rows(&mut self, each: &Row, count: u32) {
        self.merge(each, |sum, each| sum.saturating_add(product(each, count)));
    }

    #[inline]
    pub(crate) fn sub_rows(&mut self, each: &Row, count: u32) {
        self.merge(each, |sum, each| sum.saturating_sub(product(each, count)));
    }

    /// Adds `count` rows to an account, or takes out that many that were added.
    #[inline]
    pub(crate) fn post(&mut self, each: &Row, count: u32, enters: bool) {
        // Fewer than 2^32 pods cannot fill 128 bits, and none leaves that did not enter.
        if enters {
            self.merge(each, |sum, each| sum.wrapping_add(product(each, count)));
        } else {
            self.merge(each, |sum, each| sum.wrapping_sub(product(each, count)));
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, other: &Self) {
        self.merge(other, u128::saturating_add);
    }

    /// Stops at zero.
    #[inline]
    pub(crate) fn sub(&mut self, other: &Self) {
        self.merge(other, u128::saturating_sub);
    }

    /// By how much this is more than `other`.
    #[inline]
    pub(crate) fn beyond(&self, other: &Self) -> Self {
        let mut excess = self.clone();
        excess.sub(other);
        excess
    }

    #[inline]
    pub(crate) fn narrow(&self) -> Row {
        self.map(narrow)
    }
}
