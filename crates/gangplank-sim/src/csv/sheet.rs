//! Rows of cells under named columns, as people and spreadsheets save them.

use std::borrow::Cow;

use csv::{Reader, ReaderBuilder, StringRecord};
use gangplank::{Name, ResourceName};

use super::{CsvError, CsvFault};

/// The most characters of a cell that a message repeats.
const QUOTED: usize = 40;
/// Three centuries: room for seconds since 1970, and none for milliseconds mistaken for them.
const MAX_MILLIS: f64 = 1e13;
const TOTALS: [&str; 4] = ["total", "totals", "subtotal", "grand total"];

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, CsvError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    match malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
        Some(at) => Err(CsvError { line: line_at(&text, at), fault: CsvFault::Encoding }),
        None => Ok(text),
    }
}

/// The line of the first character at or after `offset` that does not end a line.
fn line_at(text: &str, offset: usize) -> usize {
    let rest = text.get(offset..).unwrap_or_default().trim_start_matches(['\r', '\n']);
    let before = text.strip_suffix(rest).unwrap_or(text);
    before.split("\r\n").flat_map(|part| part.split(['\r', '\n'])).count()
}

/// A column that the file may or may not have. If it does not, its cells are empty.
#[derive(Clone, Copy)]
pub(super) struct Column {
    name: &'static str,
    at: Option<usize>,
}

/// A file, and its current row, which at first is the header.
pub(super) struct Sheet<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    row: StringRecord,
    header: Vec<String>,
    unread: Vec<String>,
    /// Spreadsheets separate cells by semicolons where the comma is the decimal mark.
    decimal_commas: bool,
}

impl<'a> Sheet<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let first = text.trim_start().lines().next().unwrap_or_default();
        let delimiter = [b'\t', b';', b','].into_iter();
        let delimiter = delimiter.max_by_key(|&d| first.bytes().filter(|&byte| byte == d).count());
        let reader = ReaderBuilder::new()
            .delimiter(delimiter.unwrap_or(b','))
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let (row, header, unread) = Default::default();
        let decimal_commas = delimiter == Some(b';');
        let mut sheet = Self { text, reader, row, header, unread, decimal_commas };
        sheet.skip_to_content();
        // Excel's way to name the separator.
        if first.starts_with("sep=") {
            sheet.skip_to_content();
        }
        let plain = |title: &str| title.trim().to_lowercase().replace([' ', '-'], "_");
        sheet.header = sheet.row.iter().map(plain).collect();
        while sheet.header.pop_if(|title| title.is_empty()).is_some() {}
        sheet.unread = sheet.header.clone();
        sheet
    }

    fn skip_to_content(&mut self) -> bool {
        // Text in memory, with rows of any length, gives the reader nothing to fail on.
        while matches!(self.reader.read_record(&mut self.row), Ok(true)) {
            if self.row.iter().any(|cell| !cell.trim().is_empty()) {
                return true;
            }
        }
        false
    }

    /// Calls `read` on each row that is not blank, of which there must be one.
    pub(super) fn for_each_row(
        &mut self,
        mut read: impl FnMut(&Self) -> Result<(), CsvError>,
    ) -> Result<(), CsvError> {
        let mut outcome = Err(self.error(CsvFault::NoRows));
        while self.skip_to_content() {
            let (expected, found) = (self.header.len(), self.row.len());
            let spills = || self.row.iter().skip(expected).any(|cell| !cell.trim().is_empty());
            if self.swallows_the_rest() {
                return Err(self.error(CsvFault::OpenQuote));
            } else if found < expected || (found > expected && spills()) {
                return Err(self.error(CsvFault::Cells { expected, found }));
            } else if self.is_a_total() {
                return Err(self.error(CsvFault::Total));
            }
            outcome = Ok(read(self)?);
        }
        outcome
    }

    /// A row of sums would pass for one more job or node.
    fn is_a_total(&self) -> bool {
        let first = self.row.get(0).unwrap_or_default().trim().trim_end_matches(':');
        TOTALS.iter().any(|word| word.eq_ignore_ascii_case(first))
    }

    /// The reader takes a quote that never closes for one last cell, with every row below in it.
    fn swallows_the_rest(&self) -> bool {
        self.reader.position().byte() == self.text.len() as u64
            && self.row.iter().next_back().is_some_and(|cell| cell.contains(['\r', '\n']))
            && !self.text.trim_end().ends_with('"')
    }

    pub(super) fn error(&self, fault: CsvFault) -> CsvError {
        let offset = self.row.position().map_or(0, |position| position.byte() as usize);
        CsvError { line: line_at(self.text, offset), fault }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.header.iter().any(|title| title == name)
    }

    pub(super) fn column(
        &mut self,
        name: &'static str,
        required: bool,
    ) -> Result<Column, CsvError> {
        self.unread.retain(|title| title != name);
        let mut places = (0..self.header.len()).filter(|&at| self.header[at] == name);
        match (places.next(), places.next()) {
            (None, _) if required => Err(self.error(CsvFault::MissingColumn { column: name })),
            (at, None) => Ok(Column { name, at }),
            _ => Err(self.error(CsvFault::RepeatedColumn { column: name })),
        }
    }

    /// The titles that no call of [`column`](Self::column) asked for.
    pub(super) fn unread_columns(&self) -> Vec<Name> {
        self.unread.iter().filter(|title| !title.is_empty()).map(|t| t.as_str().into()).collect()
    }

    pub(super) fn text(&self, column: Column) -> &str {
        column.at.and_then(|at| self.row.get(at)).unwrap_or_default().trim()
    }

    pub(super) fn bad_cell(&self, column: Column, expected: &'static str) -> CsvError {
        let value: String = self.text(column).chars().take(QUOTED).collect();
        self.error(CsvFault::Value { column: column.name, value: value.into(), expected })
    }

    /// What `read` makes of the cell, or `None` if it is empty.
    pub(super) fn optional<T>(
        &self,
        column: Column,
        read: impl FnOnce(&Self, Column) -> Result<T, CsvError>,
    ) -> Result<Option<T>, CsvError> {
        (!self.text(column).is_empty()).then(|| read(self, column)).transpose()
    }

    /// A cell that should hold a number, with a point as its decimal mark.
    fn number(&self, column: Column) -> Result<Cow<'_, str>, CsvError> {
        let text = self.text(column);
        let Some((whole, rest)) = text.split_once(['.', ',']).filter(|_| self.decimal_commas)
        else {
            return Ok(text.into());
        };
        let decimals = rest.bytes().take_while(u8::is_ascii_digit).count();
        if decimals == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
            let expected = "free of thousands marks; for three decimals, add a fourth";
            return Err(self.bad_cell(column, expected));
        }
        Ok([whole, ".", rest].concat().into())
    }

    /// A whole number, which a table of floats may have written as `8.0`.
    pub(super) fn integer<T: TryFrom<i64>>(
        &self,
        column: Column,
        expected: &'static str,
    ) -> Result<T, CsvError> {
        let number = self.number(column)?.parse::<f64>().ok();
        let whole = number.filter(|number| number.fract() == 0.0);
        let fitting = whole.and_then(|whole| (whole as i64).try_into().ok());
        fitting.ok_or_else(|| self.bad_cell(column, expected))
    }

    pub(super) fn count(&self, column: Column) -> Result<u64, CsvError> {
        self.integer::<u32>(column, "a whole number from 0 to 4294967295").map(u64::from)
    }

    /// Mebibytes, as bytes.
    pub(super) fn mebibytes(&self, column: Column) -> Result<u64, CsvError> {
        self.count(column).map(|count| count.saturating_mul(1 << 20))
    }

    /// Seconds, as milliseconds.
    pub(super) fn seconds(&self, column: Column) -> Result<u64, CsvError> {
        let millis = self.number(column)?.parse().map(|seconds: f64| (seconds * 1000.0).round());
        let millis = millis.ok().filter(|millis| (0.0..=MAX_MILLIS).contains(millis));
        let expected = "seconds from 0 to 1e10, as in 90 or 1.5";
        millis.map(|millis| millis as u64).ok_or_else(|| self.bad_cell(column, expected))
    }

    /// A Kubernetes quantity, in the resource's smallest unit.
    pub(super) fn quantity(&self, column: Column, of: &ResourceName) -> Result<u64, CsvError> {
        let amount =
            self.number(column)?.parse().ok().and_then(|quantity| of.amount(quantity).ok());
        let expected = "a quantity of 0 or more, as in 2, 0.5 or 64Gi";
        amount.map(|amount| amount.units()).ok_or_else(|| self.bad_cell(column, expected))
    }
}
