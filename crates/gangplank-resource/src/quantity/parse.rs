//! The quantity grammar: a sign, a number and at most one suffix.

use std::str::FromStr;

use smallvec::SmallVec;

use super::{BINARY_SUFFIXES, DECIMAL_SUFFIXES, Notation, Quantity};

const MAX_DIGITS: usize = 36;
const MAX_EXPONENT: i64 = 1_000_000_000;
const FINEST_EXPONENT: i64 = -9;

/// Why some text is not a [`Quantity`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QuantityError {
    /// There is no number.
    #[error("it has no digits")]
    NoDigits,
    /// What follows the number is no suffix.
    #[error("{suffix:?} is not a unit; {}", match likely {
        Some(likely) => format!("did you mean {likely:?}?"),
        None => "use m, k, M, G, T, P, E, Ki, Mi, Gi, Ti, Pi or Ei".into(),
    })]
    UnknownSuffix {
        /// The text after the number.
        suffix: String,
        /// The suffix that was probably meant.
        likely: Option<&'static str>,
    },
    /// The value is above 10 to the power of a billion.
    #[error("its exponent is too large")]
    ExponentTooLarge,
}

/// Decimal digits, least significant first.
type Digits = SmallVec<[u8; 40]>;

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        let text = text.trim();
        let negative = text.starts_with('-');
        let (whole, rest) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        if whole.is_empty() && fraction.is_empty() {
            return Err(QuantityError::NoDigits);
        }
        let (notation, power) = read_suffix(suffix)?;
        let mut digits: Digits =
            whole.bytes().chain(fraction.bytes()).rev().map(|digit| digit & 0xf).collect();
        let mut exponent = (fraction.len() as i64).saturating_neg();
        match notation {
            Notation::Binary => multiply(&mut digits, 1 << power),
            _ => exponent = exponent.saturating_add(power),
        }
        let (digits, exponent) = round_away_from_zero(digits, exponent)?;
        let quantity = Self::new(digits, exponent, negative, notation);
        let cap = i64::MAX as u128;
        if notation == Notation::Binary && quantity.ceil_scaled(0).is_none_or(|whole| whole > cap) {
            return Ok(Self::new(cap, 0, negative, notation));
        }
        Ok(quantity)
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The notation, with the power of two or of ten that the suffix stands for.
fn read_suffix(suffix: &str) -> Result<(Notation, i64), QuantityError> {
    let decimal = (FINEST_EXPONENT..).step_by(3).zip(DECIMAL_SUFFIXES);
    let binary = (0..).step_by(10).zip(BINARY_SUFFIXES);
    let mut known = decimal
        .map(|(power, text)| (Notation::Decimal, power, text))
        .chain(binary.map(|(power, text)| (Notation::Binary, power, text)));
    if let Some((notation, power, _)) = known.find(|&(.., text)| text == suffix) {
        return Ok((notation, power));
    }
    match suffix.strip_prefix(['e', 'E']).map(str::parse) {
        Some(Ok(power)) => Ok((Notation::Exponent, power)),
        _ => Err(QuantityError::UnknownSuffix {
            suffix: suffix.chars().take(32).collect(),
            likely: likely_suffix(suffix.trim()),
        }),
    }
}

/// People who write `GB`, `gi` or `GiB` nearly always mean `Gi`.
fn likely_suffix(written: &str) -> Option<&'static str> {
    let exact = DECIMAL_SUFFIXES.into_iter().find(|known| !known.is_empty() && *known == written);
    let letter = written.trim_end_matches(['b', 'B']).trim_end_matches(['i', 'I']);
    exact.or_else(|| {
        let starts_alike =
            |known: &&str| known.get(..1).is_some_and(|k| k.eq_ignore_ascii_case(letter));
        BINARY_SUFFIXES.into_iter().find(starts_alike)
    })
}

/// `factor` is at most 2⁶⁰, so the carry stays below ten times that.
fn multiply(digits: &mut Digits, factor: u64) {
    let mut carry = 0u64;
    for digit in digits.iter_mut() {
        carry = carry.saturating_add(factor.saturating_mul((*digit).into()));
        *digit = (carry % 10) as u8;
        carry /= 10;
    }
    while carry > 0 {
        digits.push((carry % 10) as u8);
        carry /= 10;
    }
}

fn round_away_from_zero(mut digits: Digits, exponent: i64) -> Result<(u128, i32), QuantityError> {
    while digits.last() == Some(&0) {
        digits.pop();
    }
    let too_fine = usize::try_from(FINEST_EXPONENT.saturating_sub(exponent)).unwrap_or(0);
    let dropped = too_fine.max(digits.len().saturating_sub(MAX_DIGITS)).min(digits.len());
    let (lost, kept) = digits.split_at(dropped);
    let value =
        kept.iter().rfold(0u128, |sum, &digit| sum.saturating_mul(10).saturating_add(digit.into()));
    let value = value.saturating_add(lost.iter().any(|&digit| digit != 0).into());
    let exponent = exponent.saturating_add(dropped as i64).max(FINEST_EXPONENT);
    if value
        .checked_ilog10()
        .is_some_and(|rest| exponent.saturating_add(rest.into()) > MAX_EXPONENT)
    {
        return Err(QuantityError::ExponentTooLarge);
    }
    Ok((value, exponent.min(MAX_EXPONENT) as i32))
}
