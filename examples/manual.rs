//! Runs the Rust blocks of the READMEs and of `docs/` as doctests. `build.rs` lists the pages.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
