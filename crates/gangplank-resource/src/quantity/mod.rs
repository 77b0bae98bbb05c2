//! Numbers as Kubernetes writes them.

mod parse;

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use parse::QuantityError;

pub(crate) const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// From 10⁻⁹ to 10¹⁸, in steps of 10³.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// A Kubernetes quantity such as `500m`, `1.5Gi` or `1e3`, exact to 10⁻⁹ and 36 digits.
///
/// Anything finer is rounded away from zero. Equality is by value, and printing is canonical.
///
/// ```
/// # use gangplank_resource::Quantity;
/// let quantity: Quantity = "1.5Gi".parse()?;
/// assert_eq!(quantity.to_string(), "1536Mi");
/// assert_eq!(format!("{quantity:>8}"), "  1536Mi");
/// assert_eq!(quantity, "1610612736".parse()?);
/// assert!("1GB".parse::<Quantity>().is_err());
/// # Ok::<(), gangplank_resource::QuantityError>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    /// Never a multiple of ten, unless zero, so that equal values have equal fields.
    digits: u128,
    exponent: i32,
    negative: bool,
    notation: Notation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

impl Quantity {
    fn new(mut digits: u128, mut exponent: i32, negative: bool, notation: Notation) -> Self {
        if digits == 0 {
            return Self::default();
        }
        while digits.is_multiple_of(10) {
            digits /= 10;
            exponent = exponent.saturating_add(1);
        }
        Self { digits, exponent, negative, notation }
    }

    pub(crate) fn from_units(units: u64, decimals: i32, binary: bool) -> Self {
        // Kubernetes caps binary quantities, so a larger one would not parse back.
        let binary = binary && units.is_multiple_of(1024) && i64::try_from(units).is_ok();
        let notation = if binary { Notation::Binary } else { Notation::Decimal };
        Self::new(units.into(), decimals.saturating_neg(), false, notation)
    }

    /// The magnitude in thousandths, rounded up, or `None` if that passes `u128`.
    pub fn thousandths(self) -> Option<u128> {
        self.ceil_scaled(3)
    }

    /// Whether it is below zero.
    pub fn is_negative(self) -> bool {
        self.negative
    }

    /// Whether it has no fraction.
    pub fn is_whole(self) -> bool {
        self.exponent >= 0
    }

    pub(crate) fn ceil_scaled(self, decimals: i32) -> Option<u128> {
        let exponent = self.exponent.saturating_add(decimals);
        let power = 10u128.checked_pow(exponent.unsigned_abs())?;
        if exponent < 0 {
            Some(self.digits.div_ceil(power))
        } else {
            self.digits.checked_mul(power)
        }
    }

    fn value(self) -> (u128, i32, bool) {
        (self.digits, self.exponent, self.negative)
    }

    fn as_binary(self) -> Option<(u128, &'static str)> {
        let whole = self.ceil_scaled(0).filter(|&whole| self.is_whole() && whole >= 1024)?;
        let steps = (whole.trailing_zeros() / 10).min(6);
        Some((whole >> steps.saturating_mul(10), BINARY_SUFFIXES.get(steps as usize)?))
    }

    fn write(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.negative {
            f.write_str("-")?;
        }
        if self.notation == Notation::Binary
            && let Some((count, suffix)) = self.as_binary()
        {
            return write_digits(f, count).and_then(|()| f.write_str(suffix));
        }
        let zeros = self.exponent.rem_euclid(3);
        let exponent = self.exponent.saturating_sub(zeros);
        write_digits(f, self.digits)?;
        (0..zeros).try_for_each(|_| f.write_str("0"))?;
        let suffix = DECIMAL_SUFFIXES.get((exponent.saturating_add(9) / 3) as usize);
        match suffix {
            Some(suffix) if self.notation != Notation::Exponent || exponent == 0 => {
                f.write_str(suffix)
            }
            _ => write!(f, "e{exponent}"),
        }
    }
}

/// Nearly every number fits 64 bits, which print several times faster than 128.
fn write_digits(f: &mut fmt::Formatter<'_>, digits: u128) -> fmt::Result {
    match u64::try_from(digits) {
        Ok(digits) => write!(f, "{digits}"),
        Err(_) => write!(f, "{digits}"),
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.value() == other.value()
    }
}

impl Eq for Quantity {}

impl Hash for Quantity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value().hash(state);
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match f.width() {
            Some(_) => f.pad(&fmt::from_fn(|f| self.write(f)).to_string()),
            None => self.write(f),
        }
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(TextOrNumber)
        } else {
            deserializer.deserialize_str(TextOrNumber)
        }
    }
}

struct TextOrNumber;

impl de::Visitor<'_> for TextOrNumber {
    type Value = Quantity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a quantity such as 2, \"500m\" or \"4Gi\"")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Quantity, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }
}
