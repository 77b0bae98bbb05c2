//! The JSON documents, streamed from borrowed data.

mod explain;
mod layout;
mod plan;

use std::fmt::Display;

use serde::{Serialize, Serializer};

pub(crate) use explain::explanation;
pub(crate) use layout::write;
pub(crate) use plan::plan;

/// A list whose entries are made as they are written.
struct Each<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Each<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// The fields of some data, and its sentence as `message`.
#[derive(Serialize)]
#[serde(bound = "T: Serialize + Display")]
struct Worded<'a, T> {
    #[serde(flatten)]
    data: &'a T,
    #[serde(serialize_with = "as_text")]
    message: &'a T,
}

fn worded<T: Serialize + Display>(list: &[T]) -> impl Serialize {
    Each(list.iter().map(|data| Worded { data, message: data }))
}

fn as_text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}
