//! Typed reads. Each reports what is wrong and goes on, so that all faults are found at once.
//!
//! A null is the same as an absent field everywhere.

use std::time::Duration;

use gangplank_model::{Labels, Name, Time};
use smallvec::SmallVec;

use super::scope::Scope;
use super::wording::{did_you_mean, likely, quoted};
use crate::syntax::{Shape, Value};

/// Fields that are valid and have no bearing on scheduling.
macro_rules! ignored {
    ($($key:ident)*) => { &[$(stringify!($key)),*] };
}

/// [`Scope::fields`] for many fields, with each key beside the variable that gets its value.
macro_rules! fields {
    ($scope:ident, $map:expr, $ignored:expr, { $($key:literal => $value:pat,)* }) => {
        let [$($value),*] = $scope.fields($map, [$($key),*], $ignored);
    };
}

pub(super) type Pairs<'v> = SmallVec<[(&'v str, &'v str); 16]>;

impl Scope<'_> {
    #[cold]
    pub(super) fn wrong_type(&mut self, value: Value<'_>, expected: &str) {
        let found = match value.shape() {
            Shape::Map => "a mapping".into(),
            Shape::List => "a list".into(),
            Shape::Null => "nothing".into(),
            Shape::Bare | Shape::Quoted => quoted(value.text()),
        };
        self.error(value, "WrongType", &format!("expected {expected}, found {found}"), "");
    }

    #[cold]
    pub(super) fn repeated(&mut self, value: Value<'_>) {
        self.error(value, "DuplicateKey", "this key is given twice", "remove one");
    }

    #[inline]
    pub(super) fn entries<'v>(
        &mut self,
        map: Value<'v>,
    ) -> impl Iterator<Item = (&'v str, Value<'v>)> + Clone + use<'v> {
        if !matches!(map.shape(), Shape::Map | Shape::Null) {
            self.wrong_type(map, "a mapping");
        }
        map.entries()
    }

    #[inline]
    pub(super) fn items<'v>(
        &mut self,
        list: Value<'v>,
    ) -> impl Iterator<Item = Value<'v>> + use<'v> {
        if !matches!(list.shape(), Shape::List | Shape::Null) {
            self.wrong_type(list, "a list");
        }
        list.items().filter(|item| !item.is_null())
    }

    /// Reads each item of a list.
    pub(super) fn each<'v, T>(
        &mut self,
        list: Value<'v>,
        mut read: impl FnMut(&mut Self, Value<'v>) -> Option<T>,
    ) -> Vec<T> {
        let mut all = Vec::with_capacity(list.items().count());
        all.extend(self.items(list).filter_map(|item| read(self, item)));
        all
    }

    /// The values of the `wanted` keys. Any other key that is not `ignored` is reported.
    #[inline]
    pub(super) fn fields<'v, const N: usize>(
        &mut self,
        map: Value<'v>,
        wanted: [&str; N],
        ignored: &[&str],
    ) -> [Value<'v>; N] {
        let mut found = [map.absent(); N];
        for (key, value) in self.entries(map) {
            match wanted.iter().position(|&known| known == key) {
                Some(at) if found[at].is_null() => found[at] = value,
                Some(_) => self.repeated(value),
                None if ignored.contains(&key) => {}
                None => self.unknown_field(key, value, &wanted, ignored),
            }
        }
        found
    }

    #[cold]
    fn unknown_field(&mut self, key: &str, value: Value<'_>, wanted: &[&str], ignored: &[&str]) {
        // A cluster stores only fields that it knows, so there an unknown one is merely newer.
        let stored = self.origin.uid.is_some();
        let candidates = wanted.iter().chain(if stored { &[] } else { ignored });
        let fix = match likely(key, candidates.copied()) {
            Some(word) => did_you_mean(word),
            None if stored || value.is_null() => return,
            None if wanted.len() <= 5 => format!("use {}", wanted.join(", ")),
            None => "check its spelling and indentation".into(),
        };
        self.warn(value, "UnknownField", "this field is not known here, and is ignored", &fix);
    }

    /// A scalar's text; empty if it is absent.
    #[inline]
    pub(super) fn text<'v>(&mut self, value: Value<'v>) -> &'v str {
        if matches!(value.shape(), Shape::Map | Shape::List) {
            self.wrong_type(value, "text");
        }
        value.text()
    }

    /// Shared text, unless it is absent or empty.
    #[inline]
    pub(super) fn name(&mut self, value: Value<'_>) -> Option<Name> {
        let text = self.text(value);
        (!text.is_empty()).then(|| self.reading.pool.name(text))
    }

    /// The name of another object in this one's namespace.
    pub(super) fn sibling(&mut self, value: Value<'_>) -> Option<Name> {
        let text = self.text(value);
        (!text.is_empty()).then(|| self.reading.pool.qualified(&self.namespace, text))
    }

    pub(super) fn required_name(&mut self, parent: Value<'_>, key: &str) -> Name {
        let value = parent.get(key);
        if value.text().is_empty() && !value.has_children() {
            self.missing(parent, key);
        }
        self.name(value).unwrap_or_default()
    }

    pub(super) fn names(&mut self, list: Value<'_>) -> Vec<Name> {
        self.each(list, |scope, item| Some(scope.name(item).unwrap_or_default()))
    }

    /// One of a few words.
    #[inline]
    pub(super) fn choice<T: Copy>(&mut self, value: Value<'_>, words: &[(&str, T)]) -> Option<T> {
        let text = self.text(value);
        let found = words.iter().find(|&&(word, _)| word == text).map(|&(_, meaning)| meaning);
        if found.is_none() && !text.is_empty() {
            self.unknown_word(value, &Vec::from_iter(words.iter().map(|&(word, _)| word)));
        }
        found
    }

    #[cold]
    fn unknown_word(&mut self, value: Value<'_>, words: &[&str]) {
        let fix = likely(value.text(), words.iter().copied())
            .map_or_else(|| format!("use one of {}", words.join(", ")), did_you_mean);
        self.error(
            value,
            "UnknownValue",
            &format!("{} is not allowed", quoted(value.text())),
            &fix,
        );
    }

    /// Also in the spellings of YAML 1.1, which kubectl reads.
    pub(super) fn flag(&mut self, value: Value<'_>) -> Option<bool> {
        let among = |words: [&str; 4]| words.iter().any(|w| w.eq_ignore_ascii_case(value.text()));
        if value.is_null() {
            return None;
        }
        let flag = among(["true", "yes", "on", "y"]);
        if !flag && !among(["false", "no", "off", "n"]) {
            self.wrong_type(value, "true or false");
            return None;
        }
        self.unquote(value);
        Some(flag)
    }

    #[inline]
    fn unquote(&mut self, value: Value<'_>) {
        if value.shape() == Shape::Quoted {
            self.warn(value, "Quoted", "Kubernetes refuses this in quotes", "remove them");
        }
    }

    /// A field that holds an integer within a range.
    #[inline]
    pub(super) fn integer<T: TryFrom<i64>>(
        &mut self,
        value: Value<'_>,
        range: [i64; 2],
    ) -> Option<T> {
        let number = self.integer_in_text(value, range)?;
        self.unquote(value);
        Some(number)
    }

    /// An integer where text is expected, as in an annotation.
    #[inline]
    pub(super) fn integer_in_text<T: TryFrom<i64>>(
        &mut self,
        value: Value<'_>,
        range: [i64; 2],
    ) -> Option<T> {
        if value.is_null() {
            return None;
        }
        let text = value.text();
        let octal = text.starts_with('0') && text.len() > 1;
        let plain = text.parse().ok().filter(|n| !octal && (range[0]..=range[1]).contains(n));
        plain.or_else(|| self.unusual_integer(value, range))?.try_into().ok()
    }

    #[cold]
    fn unusual_integer(&mut self, value: Value<'_>, [least, most]: [i64; 2]) -> Option<i64> {
        let text = value.text().replace('_', "");
        // Every 32-bit integer is exact as a float, and larger ones are only compared.
        let Some(number) = text.parse::<f64>().ok().filter(|number| number.fract() == 0.0) else {
            self.wrong_type(value, "a whole number");
            return None;
        };
        let (number, text) = (number as i64, quoted(&text));
        let (message, fix) = if !(least..=most).contains(&number) {
            (format!("{text} is out of range"), format!("give a number from {least} to {most}"))
        } else if value.shape() == Shape::Bare && value.text().starts_with('0') && number > 7 {
            (format!("kubectl may read {text} as octal"), "remove the leading zero".into())
        } else {
            return Some(number);
        };
        self.error(value, "OutOfRange", &message, &fix);
        None
    }

    #[inline]
    pub(super) fn count(&mut self, value: Value<'_>) -> Option<u32> {
        self.integer(value, COUNT)
    }

    pub(super) fn seconds(&mut self, value: Value<'_>) -> Option<Duration> {
        self.integer(value, [0, i64::MAX]).map(Duration::from_secs)
    }

    /// A duration as Go writes it.
    pub(super) fn duration(&mut self, value: Value<'_>) -> Option<Duration> {
        let parsed = value.text().parse::<jiff::SignedDuration>().ok();
        let duration = parsed.and_then(|duration| Duration::try_from(duration).ok());
        if duration.is_none() && !value.is_null() && value.text() != "0" {
            self.wrong_type(value, "a duration such as 1h30m");
        }
        duration.filter(|duration| !duration.is_zero())
    }

    #[inline]
    pub(super) fn time(&mut self, value: Value<'_>) -> Option<Time> {
        let text = Some(self.text(value)).filter(|text| !text.is_empty())?;
        let time = parse_time(text);
        if time.is_none() {
            self.wrong_type(value, "a time such as 2026-01-31T09:00:00Z");
        }
        time
    }

    /// A mapping of text, sorted by key.
    pub(super) fn pairs<'v>(&mut self, map: Value<'v>) -> Pairs<'v> {
        let mut pairs: Pairs<'v> = self.entries(map).map(|(k, v)| (k, self.text(v))).collect();
        pairs.sort_unstable();
        if let Some(twice) = pairs.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            self.repeated(map.get(twice[0].0));
        }
        pairs
    }

    pub(super) fn labels(&mut self, map: Value<'_>) -> Labels {
        let pairs = self.pairs(map);
        self.reading.pool.labels(&pairs)
    }
}

pub(super) const COUNT: [i64; 2] = [0, i32::MAX as i64];
pub(super) const INT32: [i64; 2] = [i32::MIN as i64, i32::MAX as i64];

pub(super) fn parse_time(text: &str) -> Option<Time> {
    text.parse().ok().map(|time: jiff::Timestamp| Time::from_millis(time.as_millisecond()))
}
