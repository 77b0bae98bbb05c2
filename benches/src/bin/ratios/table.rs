//! Which rows run, how they are repeated, and how they print.

use std::fmt::Display;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::Options;

/// The usual numbers of nodes.
pub(crate) const SIZES: [usize; 2] = [1000, 10_000];

#[derive(Clone, Copy)]
pub(crate) enum Target {
    AtMost(f64),
    AtLeast(f64),
}

pub(crate) struct Table {
    pub(crate) options: Options,
    pub(crate) rows: usize,
    pub(crate) missed: usize,
}

impl Table {
    pub(crate) fn new(options: Options) -> Self {
        println!("{:<46} {:>17} {:>10}", "row", "figure", "target");
        Self { options, rows: 0, missed: 0 }
    }

    pub(crate) fn wants(&self, row: &str) -> bool {
        let (filters, large) = (&self.options.filters, row.starts_with("large"));
        let mut allowed = filters.iter().filter(|filter| !large || filter.starts_with("large"));
        (filters.is_empty() && !large) || allowed.any(|filter| format!("{row}$").contains(filter))
    }

    pub(crate) fn print(
        &mut self,
        row: &str,
        figure: f64,
        unit: &str,
        target: Target,
        note: impl Display,
    ) {
        let (met, target) = match target {
            Target::AtMost(most) => (figure <= most, format!("<= {most:.1}")),
            Target::AtLeast(least) => (figure >= least, format!(">= {least:.1}")),
        };
        self.rows += 1;
        self.missed += usize::from(!met);
        let verdict = if met { "met" } else { "MISSED" };
        println!("{row:<46} {figure:>9.2} {unit:<7} {target:>10} {verdict:<6} {note}");
    }

    /// The least of each time that `turn` gives, over three turns or more, unless they are slow.
    pub(crate) fn fastest<const N: usize>(
        &self,
        mut turn: impl FnMut() -> Result<[Duration; N]>,
    ) -> Result<[Duration; N]> {
        let start = Instant::now();
        let mut least = turn()?;
        for turns in 1.. {
            let patience = if turns < 3 { 10.0 } else { 1.0 };
            if start.elapsed().as_secs_f64() > self.options.seconds * patience {
                break;
            }
            least.iter_mut().zip(turn()?).for_each(|(least, time)| *least = time.min(*least));
        }
        Ok(least)
    }
}
