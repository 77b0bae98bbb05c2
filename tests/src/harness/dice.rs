//! Choices read from a tape of bytes, which a seed or a fuzzer supplies.

use std::ops::{Range, RangeInclusive};

/// A source of choices. A zero on the tape is always the simplest one, so tapes can be shrunk.
#[derive(Debug, Default)]
pub struct Dice {
    pub(super) tape: Vec<u8>,
    pub(super) used: usize,
    /// Where on the tape each optional item of a list lies.
    pub(super) items: Vec<Range<usize>>,
    beyond_tape: Option<fastrand::Rng>,
}

impl Dice {
    /// Endless choices that follow from a seed.
    pub fn seeded(seed: u64) -> Self {
        Self { beyond_tape: Some(fastrand::Rng::with_seed(seed)), ..Self::default() }
    }

    /// The choices on a tape, and after it the simplest ones.
    pub fn replaying(tape: &[u8]) -> Self {
        Self { tape: tape.to_vec(), ..Self::default() }
    }

    /// A number below `bound`, which is from 1 to 256.
    pub fn below(&mut self, bound: usize) -> usize {
        if self.used == self.tape.len() {
            self.tape.push(self.beyond_tape.as_mut().map_or(0, |rng| rng.usize(..bound) as u8));
        }
        let choice = usize::from(self.tape[self.used]) % bound;
        self.tape[self.used] = choice as u8;
        self.used += 1;
        choice
    }

    /// A number in a range.
    pub fn within(&mut self, range: RangeInclusive<u32>) -> u32 {
        range.start() + self.below((range.end() - range.start()) as usize + 1) as u32
    }

    /// True once in so many times.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == times - 1
    }

    /// One of some options, of which the first is the simplest.
    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// One of some options, if there are any.
    pub fn any<T>(&mut self, options: impl IntoIterator<Item = T>) -> Option<T> {
        let mut options: Vec<T> = options.into_iter().take(256).collect();
        (!options.is_empty()).then(|| options.swap_remove(self.below(options.len())))
    }

    /// A value once in so many times.
    pub fn sometimes<T>(&mut self, times: usize, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(times).then(|| make(self))
    }

    /// Takes a step some number of times, until one fails.
    pub fn repeat<E>(
        &mut self,
        times: RangeInclusive<usize>,
        mut step: impl FnMut(&mut Self, usize) -> Result<(), E>,
    ) -> Result<(), E> {
        for at in 0..*times.end() {
            let start = self.used;
            if at >= *times.start() && self.below((times.end() - at + 1).min(256)) == 0 {
                break;
            }
            let outcome = step(self, at);
            self.items.push(start..self.used);
            outcome?;
        }
        Ok(())
    }

    /// A list whose items are made from their positions.
    pub fn list<T>(
        &mut self,
        length: RangeInclusive<usize>,
        mut make: impl FnMut(&mut Self, usize) -> T,
    ) -> Vec<T> {
        let mut items = Vec::new();
        let Ok(()) = self.repeat::<std::convert::Infallible>(length, |dice, at| {
            items.push(make(dice, at));
            Ok(())
        });
        items
    }

    /// Puts items in any order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for at in 0..items.len() {
            items.swap(at, at + self.below((items.len() - at).min(256)));
        }
    }
}
