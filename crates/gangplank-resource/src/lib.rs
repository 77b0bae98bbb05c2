//! Exact resource arithmetic that never panics, wraps or rounds through a float.
//!
//! Start from [`Resources`], a vector of named amounts, and [`Quantity`], a number as Kubernetes
//! writes it. Subtraction saturates and says what was missing.
//!
//! ```
//! use gangplank_resource::Resources;
//!
//! let free: Resources = "cpu=14,memory=8Gi".parse()?;
//! let wanted: Resources = "cpu=20,memory=1.5Gi".parse()?;
//! let difference = &free - &wanted;
//! assert_eq!(difference.remainder.to_string(), "memory=6656Mi");
//! assert_eq!(difference.shortfall.to_string(), "cpu=6");
//! # Ok::<(), gangplank_resource::ResourceError>(())
//! ```
#![deny(clippy::arithmetic_side_effects)]

mod amount;
mod limits;
mod name;
mod quantity;
mod readable;
mod resources;
mod share;
mod text;

pub use amount::{Amount, Difference};
pub use limits::Limits;
pub use name::ResourceName;
pub use quantity::{Quantity, QuantityError};
pub use resources::{Fit, Resources};
pub use share::Share;
pub use text::ResourceError;
