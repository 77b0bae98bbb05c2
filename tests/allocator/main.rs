//! The allocator, checked through its public API. One binary, so that it links once.

mod devices;
mod events;
mod evictions;
mod layers;
mod packing;
mod runs;
mod starvation;
