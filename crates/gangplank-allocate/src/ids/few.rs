//! Short lists that use no heap.

use smallvec::{Array, SmallVec};

/// Appends to a list. For one or two items, this takes fewer steps than `extend`.
#[inline(always)]
pub(crate) fn append<A: Array>(list: &mut SmallVec<A>, items: impl IntoIterator<Item = A::Item>) {
    items.into_iter().for_each(|item| list.push(item));
}

/// The same for `collect`.
#[inline(always)]
pub(crate) fn few<A: Array>(items: impl IntoIterator<Item = A::Item>) -> SmallVec<A> {
    let mut list = SmallVec::new();
    append(&mut list, items);
    list
}
