//! Policies side by side, as SVG.
#![expect(clippy::arithmetic_side_effects, reason = "only positions on the page")]

use gangplank::Name;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::{Fill, Replay};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
type Line = Vec<(f64, f64)>;

const FONT: &str = "sans-serif";
const WIDTH: u32 = 860;
const PANEL_HEIGHT: u32 = 330;
const LEGEND_ROW: u32 = 22;
const HOUR: f64 = 3600.0;
const PERIODS: usize = 100;
/// The palette of Okabe and Ito, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(0, 0, 0),
];

/// An SVG of the GPUs that each policy leaves free as the cluster fills.
pub fn fill_chart(title: &str, fills: &[Fill]) -> String {
    let legend =
        fills.iter().map(|f| format!("{}: {:.2}% allocated", f.policy, f.gpu_allocated_percent));
    page(title, &legend.collect::<Vec<_>>(), 1, |panels| {
        // Until the first job is refused, every policy is on the same straight line.
        let ends = fills.iter().map(|fill| fill.gpu_allocated_percent);
        let from = (ends.fold(100.0, f64::min) as usize / 10 * 10).saturating_sub(10);
        let line = |fill: &Fill| {
            let points = fill.curve.iter().enumerate().skip(from);
            points.map(|(asked, allocated)| (asked as f64, 100.0 - allocated)).collect()
        };
        let axes = ["GPUs asked for, % of the cluster", "GPUs left free, %"];
        lines(&panels[0], axes, &fills.iter().map(line).collect::<Vec<_>>())
    })
}

/// An SVG of each policy's waits by job size, and of its use of the GPUs over time.
///
/// ```
/// # use gangplank::Node;
/// # use gangplank_sim::{Policy, Simulation, Trace};
/// # let nodes = vec![Node::new("n1", "nvidia.com/gpu=8".parse()?)];
/// # let trace = Trace::from_csv(b"submitted,duration,gpus\n0,600,8\n60,600,4\n")?;
/// # let simulation = Simulation::new(trace, nodes)?;
/// let replays = [simulation.replay(&Policy::default(), |_| ())?];
/// assert!(gangplank_sim::replay_chart("Two jobs", &replays).starts_with("<svg"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn replay_chart(title: &str, replays: &[Replay<'_>]) -> String {
    let legend: Vec<_> = replays.iter().map(|replay| replay.report.policy.to_string()).collect();
    page(title, &legend, 2, |panels| {
        wait_bars(&panels[0], replays)?;
        let span = replays.iter().map(|replay| replay.usage.span()).fold(1.0, f64::max);
        let period = span / PERIODS as f64;
        let (unit, hours) = if span > 72e3 * HOUR { ("days", 24.0) } else { ("hours", 1.0) };
        let line = |replay: &Replay<'_>| {
            let means = replay.usage.by_period(period, PERIODS).into_iter().enumerate();
            let time = |at| (at as f64 + 0.5) * period / (1000.0 * HOUR * hours);
            means.map(|(at, gpus)| (time(at), replay.simulation.percent(gpus))).collect()
        };
        let axes = [&format!("{unit} since the first job"), "GPUs in use, %"];
        lines(&panels[1], axes, &replays.iter().map(line).collect::<Vec<_>>())
    })
}

fn colour(policy: usize) -> RGBColor {
    COLOURS[policy % COLOURS.len()]
}

/// The backend escapes markup. This escapes or drops the characters that XML cannot hold at all.
fn printable(text: &str) -> String {
    Name::from(text).to_string().replace(['\u{fffe}', '\u{ffff}'], "")
}

fn page(
    title: &str,
    legend: &[String],
    panels: u32,
    draw: impl FnOnce(&[Area<'_>]) -> Drawn,
) -> String {
    let mut svg = String::new();
    let top = 48 + LEGEND_ROW * legend.len() as u32;
    let size = (WIDTH, top + PANEL_HEIGHT * panels);
    let paint = |page: Area<'_>| {
        page.fill(&WHITE)?;
        page.draw(&Text::new(printable(title), (24, 16), (FONT, 24)))?;
        for (policy, name) in legend.iter().enumerate() {
            let y = 48 + LEGEND_ROW as i32 * policy as i32;
            page.draw(&Rectangle::new([(24, y), (38, y + 14)], colour(policy).filled()))?;
            page.draw(&Text::new(printable(name), (46, y + 1), (FONT, 17)))?;
        }
        draw(&page.split_vertically(top).1.split_evenly((panels as usize, 1)))?;
        page.present()
    };
    // Only writing to a file can fail, and this writes to a string.
    let _: Drawn = paint(SVGBackend::with_string(&mut svg, size).into_drawing_area());
    svg
}

fn frame<'a, 'b>(panel: &'a Area<'b>) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut frame = ChartBuilder::on(panel);
    frame.margin(14).margin_right(28).x_label_area_size(46).y_label_area_size(62);
    frame
}

fn short(number: &f64) -> String {
    ((number * 1000.0).round() / 1000.0).to_string()
}

fn lines(panel: &Area<'_>, [x_title, y_title]: [&str; 2], lines: &[Line]) -> Drawn {
    let points = || lines.iter().flatten();
    let left = points().map(|point| point.0).fold(f64::MAX, f64::min).floor().min(100.0);
    let right = points().map(|point| point.0).fold(left + 0.01, f64::max);
    let top = points().map(|point| point.1).fold(1.0, f64::max).ceil();
    let mut chart = frame(panel).build_cartesian_2d(left..right, 0.0..top)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.1)).label_style((FONT, 16));
    mesh.x_label_formatter(&short).y_label_formatter(&short);
    mesh.x_desc(x_title).y_desc(y_title).draw()?;
    for (policy, line) in lines.iter().enumerate() {
        chart.draw_series(LineSeries::new(line.iter().copied(), colour(policy).stroke_width(2)))?;
    }
    Ok(())
}

fn wait_bars(panel: &Area<'_>, replays: &[Replay<'_>]) -> Drawn {
    let sizes = replays.first().map_or(&[][..], |replay| &replay.report.wait_by_size);
    let all = replays.iter().flat_map(|replay| &replay.report.wait_by_size);
    let top = 1.1 * all.map(|size| size.waits.p95_seconds / HOUR).fold(0.01, f64::max);
    let mut chart = frame(panel).build_cartesian_2d(0.0..sizes.len().max(1) as f64, 0.0..top)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.1)).label_style((FONT, 16));
    mesh.disable_x_mesh().x_labels(0).y_label_formatter(&short);
    mesh.y_desc("95th percentile wait, hours").draw()?;
    let label = |size: u32, side| TextStyle::from((FONT, size)).pos(Pos::new(HPos::Center, side));
    let width = 0.8 / replays.len().max(1) as f64;
    for (at, size) in sizes.iter().enumerate() {
        let (x, y) = chart.backend_coord(&(at as f64 + 0.5, 0.0));
        let below = (x, y + 10 - panel.get_base_pixel().1);
        panel.draw(&Text::new(size.name.as_str(), below, label(16, VPos::Top)))?;
        for (policy, replay) in replays.iter().enumerate() {
            let same = replay.report.wait_by_size.iter().find(|other| other.name == size.name);
            let hours = same.map_or(0.0, |same| same.waits.p95_seconds / HOUR);
            let left = at as f64 + 0.1 + width * policy as f64;
            let bar = Rectangle::new([(left, 0.0), (left + width, hours)], colour(policy).filled());
            let figure = format!("{hours:.*}", usize::from(hours < 10.0));
            let figure = Text::new(figure, (left + width / 2.0, hours), label(14, VPos::Bottom));
            chart.plotting_area().draw(&bar)?;
            chart.plotting_area().draw(&figure)?;
        }
    }
    Ok(())
}
