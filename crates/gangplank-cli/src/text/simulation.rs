//! The results of simulations, with a column for each policy.

use std::fmt::{self, Display, Formatter};

use gangplank::Name;
use gangplank_sim::{Fill, ReplayReport, Waits, WaitsOf};

use super::table::Table;
use super::{
    CAUTION, NAMES, ROWS, STRONG, counted, heading, left_out, number, paint, room, some_of,
};

pub(crate) fn simulation_title(trace: &str, jobs: usize, nodes: usize) -> String {
    format!("{} of {} on {}", counted(jobs, "job"), Name::from(trace), counted(nodes, "node"))
}

pub(crate) fn ignored_columns(titles: &[Name]) -> impl Display {
    fmt::from_fn(move |f| {
        if titles.is_empty() {
            return Ok(());
        }
        let titles = some_of(titles.iter(), NAMES);
        writeln!(f, "{} these columns mean nothing here: {titles}", paint(CAUTION, "warning:"))
    })
}

pub(crate) fn fills(title: &str, fills: &[Fill]) -> impl Display {
    fmt::from_fn(move |f| {
        let mut table = table(["".into()], fills.iter().map(|fill| &fill.policy));
        let mut row = |label: &str, cell: fn(&Fill) -> String| {
            table.row([label.into()].into_iter().chain(fills.iter().map(cell)));
        };
        row("GPUs allocated", |fill| format!("{:.2}%", fill.gpu_allocated_percent));
        row("worst and best seed", |fill| {
            let seeds = fill.gpu_allocated_percent_by_seed.iter().copied();
            let (worst, best) = (seeds.clone().fold(100.0, f64::min), seeds.fold(0.0, f64::max));
            format!("{worst:.2}-{best:.2}%")
        });
        row("GPUs stranded", |fill| format!("{:.1}", fill.stranded_gpus));
        row("jobs placed", |fill| number(fill.placed_jobs.round() as usize));
        row("jobs refused", |fill| number(fill.refused_jobs.round() as usize));
        write!(f, "{}\n\n{table}", paint(STRONG, format_args!("Filled with {title}")))
    })
}

pub(crate) fn replays(title: &str, reports: &[ReplayReport], all: bool) -> impl Display {
    fmt::from_fn(move |f| {
        let Some(first) = reports.first() else { return Ok(()) };
        writeln!(f, "{}\n", paint(STRONG, format_args!("Replayed {title}")))?;
        totals(f, reports)?;
        if let Some(cause) = &first.never_started_because {
            let jobs = format!("{} never started.", counted(first.never_started, "job"));
            writeln!(f, "\n{} The first is {cause}", paint(CAUTION, jobs))?;
        }
        waits(f, "size", reports, usize::MAX, |report| &report.wait_by_size)?;
        if first.wait_by_queue.len() > 1 {
            waits(f, "queue", reports, room(all, ROWS), |report| &report.wait_by_queue)?;
        }
        Ok(())
    })
}

fn table<'a>(
    titles: impl IntoIterator<Item = String>,
    policies: impl Iterator<Item = &'a Name>,
) -> Table {
    let titles: Vec<_> = titles.into_iter().chain(policies.map(Name::to_string)).collect();
    Table::with_header(&titles.iter().map(String::as_str).collect::<Vec<_>>())
}

fn totals(f: &mut Formatter<'_>, reports: &[ReplayReport]) -> fmt::Result {
    let mut table = table(["".into()], reports.iter().map(|report| &report.policy));
    let mut row = |label: &str, cell: fn(&ReplayReport) -> String| {
        table.row([label.into()].into_iter().chain(reports.iter().map(cell)));
    };
    row("mean wait", |report| duration(report.wait.mean_seconds));
    row("longest wait", |report| duration(report.wait.max_seconds));
    row("last job ends after", |report| duration(report.span_seconds));
    row("GPUs in use", |report| format!("{:.1}%", report.gpu_utilisation_percent));
    row("GPUs idle while jobs wait", |report| format!("{:.1}", report.stranded_gpus));
    row("evictions", |report| number(report.evictions as usize));
    if reports.iter().any(|report| report.evictions > 0) {
        row("GPU hours lost to them", |report| number(report.lost_gpu_hours.round() as usize));
    }
    table.fmt(f)
}

/// The waits of the classes with the most jobs, as many as there is room for.
fn waits(
    f: &mut Formatter<'_>,
    noun: &str,
    reports: &[ReplayReport],
    room: usize,
    classes: fn(&ReplayReport) -> &Vec<WaitsOf>,
) -> fmt::Result {
    let mut listed: Vec<_> = reports.iter().take(1).flat_map(classes).enumerate().collect();
    if listed.is_empty() {
        return Ok(());
    } else if listed.len() > room {
        listed.sort_by_key(|(_, class)| std::cmp::Reverse(class.waits.jobs));
    }
    heading(f, STRONG, &format!("Waits by {noun}: mean / 95th percentile"))?;
    let mut table = table([noun.into(), "jobs".into()], reports.iter().map(|r| &r.policy));
    for &(at, class) in listed.iter().take(room) {
        let cell = |report| {
            let same = classes(report).get(at).filter(|same| same.name == class.name);
            same.map_or("-".into(), |same| mean_and_tail(&same.waits))
        };
        let start = [class.name.to_string(), number(class.waits.jobs)];
        table.row(start.into_iter().chain(reports.iter().map(cell)));
    }
    table.fmt(f)?;
    left_out(f, listed.len(), room, noun)
}

fn mean_and_tail(waits: &Waits) -> String {
    format!("{:>7} / {:>7}", duration(waits.mean_seconds), duration(waits.p95_seconds))
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..100.0 => format!("{seconds:.0} s"),
        ..3600.0 => format!("{:.0} min", seconds / 60.0),
        ..360_000.0 => format!("{:.1} h", seconds / 3600.0),
        ..3_600_000.0 => format!("{:.0} h", seconds / 3600.0),
        _ => format!("{:.1} d", seconds / 86_400.0),
    }
}
