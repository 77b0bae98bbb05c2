//! Aligned columns.

use std::fmt::{self, Display, Formatter};

use unicode_width::UnicodeWidthStr;

use super::{FAINT, paint};

/// A longer cell pushes its own row out, and leaves the others as they are.
const WIDEST: usize = 64;

/// Indented rows of unstyled cells. A column that is empty in every row is left out.
#[derive(Default)]
pub(super) struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub(super) fn with_header(titles: &[&str]) -> Self {
        Self { header: titles.iter().map(ToString::to_string).collect(), rows: Vec::new() }
    }

    pub(super) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    fn widths(&self) -> Vec<usize> {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let width = |row: &Vec<String>, at| row.get(at).map_or(0, |cell: &String| cell.width());
        let column = |at| match self.rows.iter().map(|row| width(row, at)).max() {
            None | Some(0) => 0,
            Some(widest) => widest.max(width(&self.header, at)).min(WIDEST),
        };
        (0..columns).map(column).collect()
    }
}

fn line(cells: &[String], widths: &[usize]) -> String {
    let shown = cells.iter().zip(widths).filter(|&(_, &width)| width > 0);
    let padded = shown
        .map(|(cell, width)| format!("  {cell}{}", " ".repeat(width.saturating_sub(cell.width()))));
    padded.collect::<String>().trim_end().to_owned()
}

impl Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let widths = self.widths();
        if !self.header.is_empty() {
            writeln!(f, "{}", paint(FAINT, line(&self.header, &widths)))?;
        }
        self.rows.iter().try_for_each(|row| writeln!(f, "{}", line(row, &widths)))
    }
}
