//! The loop over seeds, and the shrinker.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::{Dice, Verdict, story};

const MOST_FAILURES: usize = 50;
const MOST_KINDS_SHOWN: usize = 5;
const MOST_SHRINK_TRIES: usize = 800;

/// Checks a property on `cases` seeds, times `GANGPLANK_SCALE`, starting at `GANGPLANK_SEED`.
///
/// # Panics
///
/// If it fails, with a shrunk instance of each kind of failure.
pub fn check(cases: u64, mut property: impl FnMut(&mut Dice) -> Verdict) {
    let first = setting("GANGPLANK_SEED", 0);
    let mut failures = BTreeMap::<String, Vec<u64>>::new();
    let mut tried = 0;
    for seed in first..first + cases * setting("GANGPLANK_SCALE", 1) {
        tried += 1;
        if let Err(message) = attempt(&mut property, &mut Dice::seeded(seed)) {
            failures.entry(kind(&message).into()).or_default().push(seed);
            if failures.values().map(Vec::len).sum::<usize>() == MOST_FAILURES {
                break;
            }
        }
    }
    let mut report = String::new();
    for (at, (kind, seeds)) in failures.iter().enumerate() {
        let (count, seed) = (seeds.len(), seeds[0]);
        writeln!(report, "\n== {kind}: {count} of {tried}, first GANGPLANK_SEED={seed}").unwrap();
        if at < MOST_KINDS_SHOWN {
            report += &shrunk_story(&mut property, Dice::seeded(seed), kind);
        }
    }
    assert!(failures.is_empty(), "{report}");
}

/// Checks a property on the choices that a fuzzer made.
///
/// # Panics
///
/// If it fails, with a shrunk instance.
pub fn check_tape(tape: &[u8], mut property: impl FnMut(&mut Dice) -> Verdict) {
    if let Err(message) = property(&mut Dice::replaying(tape)) {
        panic!("{}", shrunk_story(&mut property, Dice::replaying(tape), kind(&message)));
    }
}

fn shrunk_story(property: &mut impl FnMut(&mut Dice) -> Verdict, dice: Dice, kind: &str) -> String {
    let tape = shrink(property, dice, kind);
    let (story, verdict) = story::of(|| attempt(property, &mut Dice::replaying(&tape)));
    format!("{story}=> {}\n", verdict.err().unwrap_or_default())
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

fn kind(message: &str) -> &str {
    message.split(':').next().unwrap_or_default()
}

fn attempt(property: &mut impl FnMut(&mut Dice) -> Verdict, dice: &mut Dice) -> Verdict {
    catch_unwind(AssertUnwindSafe(|| property(dice))).unwrap_or_else(|payload| {
        if payload.is::<TooLarge>() { Ok(()) } else { Err("a panic".into()) }
    })
}

struct TooLarge;

/// Ends a case that brute force cannot decide in reasonable time. It neither passes nor fails.
pub(crate) fn skip_case() -> ! {
    println!("skipped a case that is too large for brute force");
    resume_unwind(Box::new(TooLarge))
}

/// Drops items from lists and lowers choices, for as long as the same kind of failure remains.
fn shrink(property: &mut impl FnMut(&mut Dice) -> Verdict, dice: Dice, wanted: &str) -> Vec<u8> {
    let mut tries = 0..MOST_SHRINK_TRIES;
    let mut still_fails = |mut dice: Dice| {
        tries.next()?;
        let message = attempt(property, &mut dice).err()?;
        dice.tape.truncate(dice.used);
        (kind(&message) == wanted).then_some(dice)
    };
    let mut best = still_fails(dice).expect("a property is deterministic");
    let mut adopt = |best: &mut Dice, tape: Vec<u8>| {
        let simpler = |new: &Dice| (new.used, &new.tape) < (best.used, &best.tape);
        still_fails(Dice::replaying(&tape)).filter(simpler).map(|new| *best = new).is_some()
    };
    loop {
        let before = best.tape.clone();
        for at in (0..best.items.len()).rev() {
            let Some(item) = best.items.get(at) else { continue };
            let tape = [&best.tape[..item.start], &best.tape[item.end..]].concat();
            adopt(&mut best, tape);
        }
        for at in 0..best.used {
            let Some(&choice @ 1..) = best.tape.get(at) else { continue };
            // A simpler choice may read less of the tape, so try without what follows it too.
            for (lower, skip) in [(0, 0), (0, 1), (0, 2), (0, 3), (choice - 1, 0)] {
                let rest = best.tape.get(at + 1 + skip..).unwrap_or_default();
                let tape = [&best.tape[..at], &[lower], rest].concat();
                if adopt(&mut best, tape) {
                    break;
                }
            }
        }
        if best.tape == before {
            return before;
        }
    }
}
