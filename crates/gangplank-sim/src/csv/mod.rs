//! Traces and nodes from CSV, and results to CSV.

pub(crate) mod jobs;
pub(crate) mod nodes;
mod sheet;
mod trace;

use gangplank::Name;

/// Where a file cannot be read, and why.
///
/// ```
/// # use gangplank_sim::Trace;
/// let error = Trace::from_csv(b"gpus\n8\nmany\n").unwrap_err();
/// assert!(error.to_string().starts_with("line 3: gpus is \"many\""));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {fault}")]
#[non_exhaustive]
pub struct CsvError {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub fault: CsvFault,
}

/// What is wrong with a line of a CSV file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CsvFault {
    /// The bytes are not text.
    #[error("this is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8")]
    Encoding,
    /// The header lacks a column.
    #[error("the first line must name the columns, and has no {column}")]
    MissingColumn {
        /// The column, or the choice of columns.
        column: &'static str,
    },
    /// The header names a column twice.
    #[error("two columns are named {column}; rename or remove one")]
    RepeatedColumn {
        /// The column.
        column: &'static str,
    },
    /// There is nothing below the header.
    #[error("there are no rows below the header")]
    NoRows,
    /// A row has fewer or more cells than the header.
    #[error(
        "the header has {expected} cells, and this row {found}; check its separators and quotes"
    )]
    Cells {
        /// The header's.
        expected: usize,
        /// The row's.
        found: usize,
    },
    /// A row adds up the others.
    #[error("this row looks like a total; remove it, or give it another name")]
    Total,
    /// A quoted cell runs to the end of the file.
    #[error("a quote opens here and never closes")]
    OpenQuote,
    /// A cell does not hold what its column needs.
    #[error("{column} is {value:?}, but must be {expected}")]
    Value {
        /// The column.
        column: &'static str,
        /// The start of the cell.
        value: Name,
        /// What it must be.
        expected: &'static str,
    },
}
