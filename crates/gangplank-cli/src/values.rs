//! The values that flags take.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gangplank::{Labels, Placement, Resources, Time};
use jiff::{Span, SpanRelativeTo, Timestamp};
use serde::Deserialize;
use serde::de::value::{Error, StringDeserializer};

/// The most nodes that one flag may describe.
const MAX_NODES: u32 = 100_000;

/// Like nodes: `COUNT:RESOURCES`, then optionally `:LABELS`.
#[derive(Clone)]
pub(crate) struct NodeSet {
    pub(crate) count: u32,
    pub(crate) allocatable: Resources,
    pub(crate) labels: Labels,
}

impl FromStr for NodeSet {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        const FORM: &str = "write COUNT:RESOURCES, as in 4:cpu=96,memory=1Ti,nvidia.com/gpu=8";
        let (count, rest) = text.split_once(':').context(FORM)?;
        let (resources, labels) = rest.split_once(':').unwrap_or((rest, ""));
        let count = count.trim().parse().ok().filter(|&count| count <= MAX_NODES);
        let count = count.with_context(|| format!("the count must be from 0 to {MAX_NODES}"))?;
        let allocatable: Resources = resources.parse()?;
        ensure!(!allocatable.is_empty(), FORM);
        let labels = labels.split(',').map(str::trim).filter(|pair| !pair.is_empty()).map(|pair| {
            pair.split_once('=').with_context(|| format!("the label {pair:?} is not KEY=VALUE"))
        });
        Ok(Self { count, allocatable, labels: labels.collect::<Result<_, _>>()? })
    }
}

/// How long a group is blocked before nodes are reserved for it; `None` is never.
#[derive(Clone, Copy)]
pub(crate) struct ReserveAfter(pub(crate) Option<Duration>);

impl FromStr for ReserveAfter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let duration = || {
            let span: Span = text.parse().ok()?;
            span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
        };
        match text {
            "never" => Ok(Self(None)),
            "0" => Ok(Self(Some(Duration::ZERO))),
            _ => duration()
                .map(|duration| Self(Some(duration)))
                .ok_or("write a duration such as 90s, 30m or 1h30m, or never"),
        }
    }
}

pub(crate) fn placement() -> impl TypedValueParser<Value = Placement> {
    PossibleValuesParser::new(["pack", "spread", "least-stranded"])
        .try_map(|name| Placement::deserialize(StringDeserializer::<Error>::new(name)))
}

pub(crate) fn time(text: &str) -> Result<Time, &'static str> {
    let time: Timestamp = text.parse().or(Err("write a time such as 2026-03-01T09:30:00Z"))?;
    Ok(Time::from_millis(time.as_millisecond()))
}

/// A time in RFC 3339, or `None` past the year 9999.
pub(crate) fn timestamp(time: Time) -> Option<String> {
    Timestamp::from_millisecond(time.as_millis()).ok().map(|time| time.to_string())
}
