//! The three forms of trace, told apart by their headers.

use gangplank::{Name, ResourceName};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::sheet::{Column, Sheet, decode};
use super::{CsvError, CsvFault};
use crate::trace::{Builder, Entry, GPU, Kind, Trace};

const MAX_WORKERS: u32 = 100_000;
const MAX_GPUS: u64 = 800_000 * GPU;

impl Trace {
    /// Reads a trace in one of three forms. Cells are separated by commas, semicolons or tabs.
    ///
    /// | form | required columns | optional columns |
    /// | --- | --- | --- |
    /// | plain | `gpus` | `submitted` with `duration`, `workers`, `cpu`, `memory`, `queue`, `priority`, `name` |
    /// | Philly | `num_gpus` | `timestamp` with `duration`, `cluster` |
    /// | Alibaba | `gpu_milli`, `num_gpu`, `cpu_milli`, `memory_mib` | `creation_time` with `deletion_time`, `scheduled_time`, `gpu_spec`, `name` |
    ///
    /// In the plain form, `gpus` is the job's total, and `cpu` and `memory` are each worker's.
    /// Times are seconds; `submitted` may instead be a date, which counts from the earliest one.
    ///
    /// # Errors
    /// At the first line that cannot be read.
    pub fn from_csv(bytes: &[u8]) -> Result<Self, CsvError> {
        let text = decode(bytes)?;
        let (mut sheet, mut builder) = (Sheet::new(&text), Builder::default());
        if sheet.has("gpu_milli") {
            read_alibaba(&mut sheet, &mut builder)?;
        } else if sheet.has("num_gpus") {
            sheet.column("gpu_time", false)?;
            read_jobs(&mut sheet, &mut builder, ["num_gpus", "timestamp", "cluster"])?;
        } else if sheet.has("gpus") {
            read_jobs(&mut sheet, &mut builder, ["gpus", "submitted", "queue"])?;
        } else {
            let column = "gpus (or Philly's num_gpus, or Alibaba's gpu_milli)";
            return Err(sheet.error(CsvFault::MissingColumn { column }));
        }
        Ok(Self { ignored_columns: sheet.unread_columns(), ..builder.trace })
    }
}

/// The plain form, and Philly's, which has other titles for three of its columns.
fn read_jobs(
    sheet: &mut Sheet<'_>,
    builder: &mut Builder,
    [gpus, submitted, queue]: [&'static str; 3],
) -> Result<(), CsvError> {
    let is_philly = submitted == "timestamp";
    let timed = sheet.has(submitted) || sheet.has("duration");
    let (submitted, duration) = (sheet.column(submitted, timed)?, sheet.column("duration", timed)?);
    let (queue, name) = (sheet.column(queue, false)?, sheet.column("name", false)?);
    let priority = sheet.column("priority", false)?;
    let request = Request {
        gpus: sheet.column(gpus, true)?,
        workers: sheet.column("workers", false)?,
        cpu: sheet.column("cpu", false)?,
        memory: sheet.column("memory", false)?,
    };
    // A number under Philly's title is a spreadsheet's count of days, not seconds.
    let mut dated = is_philly.then_some(true);
    sheet.for_each_row(|row| {
        let whole = |row: &Sheet<'_>, column| row.integer(column, "a whole number of 32 bits");
        builder.add(Entry {
            name: row.text(name),
            submitted: if timed { moment(row, submitted, &mut dated)? } else { 0 },
            duration: if timed { row.seconds(duration)? } else { 0 },
            priority: row.optional(priority, whole)?.unwrap_or(0),
            kind: request.read(row)?,
            queue: row.text(queue),
        });
        Ok(())
    })?;
    builder.trace.timed = timed;
    if dated == Some(true) {
        let rows = &mut builder.trace.rows;
        let earliest = rows.iter().map(|row| row.submitted).min().unwrap_or(0);
        rows.iter_mut().for_each(|row| row.submitted = row.submitted.saturating_sub(earliest));
    }
    Ok(())
}

/// A date or seconds, whichever the first row has, as milliseconds.
fn moment(row: &Sheet<'_>, column: Column, dated: &mut Option<bool>) -> Result<i64, CsvError> {
    let text = row.text(column);
    if !*dated.get_or_insert_with(|| text.replace(',', "").parse::<f64>().is_err()) {
        return row.seconds(column).map(u64::cast_signed);
    }
    // A civil time would read an offset and drop it. It can only follow the date's ten bytes.
    let zoned = text.bytes().skip(10).any(|byte| matches!(byte, b'Z' | b'z' | b'+' | b'-'));
    let time = match zoned {
        true => text.parse(),
        false => text.parse().and_then(|time: DateTime| Offset::UTC.to_timestamp(time)),
    };
    // Eight digits are a date to the parser, and seconds to anyone else.
    let time = time.ok().filter(|_| text.contains('-'));
    let expected = "a date as in 2026-03-01 09:30:00";
    time.map(Timestamp::as_millisecond).ok_or_else(|| row.bad_cell(column, expected))
}

struct Request {
    gpus: Column,
    workers: Column,
    cpu: Column,
    memory: Column,
}

impl Request {
    fn read(&self, row: &Sheet<'_>) -> Result<Kind, CsvError> {
        let mut kind = Kind::of_gpus(row.quantity(self.gpus, &ResourceName::GPU)?);
        if kind.gpus > MAX_GPUS {
            return Err(row.bad_cell(self.gpus, "at most 800000"));
        }
        let expected = "a whole number from 1 to 100000";
        match row.optional(self.workers, |row, column| row.integer(column, expected))? {
            Some(workers @ 1..=MAX_WORKERS) => kind.workers = workers,
            Some(_) => return Err(row.bad_cell(self.workers, expected)),
            None => {}
        }
        if !kind.splits() {
            let expected = "whole GPUs, or the same part of one for each worker";
            return Err(row.bad_cell(self.gpus, expected));
        }
        let amount = |column, of| row.optional(column, |row, column| row.quantity(column, &of));
        kind.cpu = amount(self.cpu, ResourceName::CPU)?.unwrap_or(0);
        kind.memory = amount(self.memory, ResourceName::MEMORY)?.unwrap_or(0);
        Ok(kind)
    }
}

/// Lone pods. One runs from when it was scheduled, or else created, until it was deleted.
fn read_alibaba(sheet: &mut Sheet<'_>, builder: &mut Builder) -> Result<(), CsvError> {
    let timed = sheet.has("creation_time") || sheet.has("deletion_time");
    let created = sheet.column("creation_time", timed)?;
    let deleted = sheet.column("deletion_time", timed)?;
    let scheduled = sheet.column("scheduled_time", false)?;
    let (cpu, memory) = (sheet.column("cpu_milli", true)?, sheet.column("memory_mib", true)?);
    let (devices, part) = (sheet.column("num_gpu", true)?, sheet.column("gpu_milli", true)?);
    let (models, name) = (sheet.column("gpu_spec", false)?, sheet.column("name", false)?);
    sheet.column("qos", false)?;
    sheet.column("pod_phase", false)?;
    builder.trace.timed = timed;
    sheet.for_each_row(|row| {
        let gpus = match (row.count(devices)?, row.count(part)?) {
            (count @ (0 | 1), each @ 0..=GPU) | (count @ 0..=64, each @ GPU) => {
                count.saturating_mul(each)
            }
            (0..=64, _) => {
                return Err(row.bad_cell(part, "at most 1000, and 1000 for several GPUs"));
            }
            _ => return Err(row.bad_cell(devices, "at most 64")),
        };
        let models = row.text(models).split('|').map(str::trim).filter(|model| !model.is_empty());
        let mut models: Vec<_> = models.map(Name::from).collect();
        models.sort();
        models.dedup();
        let (cpu, memory) = (row.count(cpu)?, row.mebibytes(memory)?);
        let kind = Kind { gpus, workers: 1, cpu, memory, models };
        let mut entry = Entry { name: row.text(name), kind, ..Entry::default() };
        if timed {
            let submitted = row.seconds(created)?;
            let started = row.optional(scheduled, Sheet::seconds)?.unwrap_or(submitted);
            let duration = row.seconds(deleted)?.checked_sub(started);
            let expected = "no earlier than the pod was created and scheduled";
            entry.duration = duration.ok_or_else(|| row.bad_cell(deleted, expected))?;
            entry.submitted = submitted.cast_signed();
        }
        builder.add(entry);
        Ok(())
    })
}
