//! The GPUs in use over time. Times are in milliseconds, and GPUs in thousandths.

/// The state from one moment until the next step.
#[derive(Clone, Copy, Debug)]
struct Step {
    from: i64,
    allocated: u64,
    jobs_wait: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Usage(Vec<Step>);

impl Usage {
    pub(super) fn record(&mut self, from: i64, allocated: u64, jobs_wait: bool) {
        self.0.push(Step { from, allocated, jobs_wait });
    }

    /// The time from the first arrival to the last end.
    pub(crate) fn span(&self) -> f64 {
        self.0.first().zip(self.0.last()).map_or(0.0, |(a, b)| b.from.abs_diff(a.from) as f64)
    }

    /// Each step, with when it starts and ends, counted from the first.
    fn steps(&self) -> impl Iterator<Item = (Step, f64, f64)> {
        let since_first = |step: Step| step.from.abs_diff(self.0[0].from) as f64;
        self.0
            .array_windows()
            .map(move |&[step, next]| (step, since_first(step), since_first(next)))
    }

    fn mean(&self, value: impl Fn(Step) -> u64) -> f64 {
        let areas = self.steps().map(|(step, from, to)| value(step) as f64 * (to - from));
        areas.fold(0.0, |sum, area| sum + area) / self.span().max(1.0)
    }

    pub(super) fn mean_allocated(&self) -> f64 {
        self.mean(|step| step.allocated)
    }

    pub(super) fn mean_idle_while_jobs_wait(&self, capacity: u64) -> f64 {
        self.mean(|step| if step.jobs_wait { capacity.saturating_sub(step.allocated) } else { 0 })
    }

    /// The mean allocation in each of `count` periods of length `period`.
    pub(crate) fn by_period(&self, period: f64, count: usize) -> Vec<f64> {
        let mut means = vec![0.0; count];
        for (step, from, to) in self.steps() {
            let touched = means.iter_mut().enumerate().skip((from / period) as usize);
            for (at, mean) in touched.take_while(|&(at, _)| at as f64 * period < to) {
                let overlap = to.min((at as f64 + 1.0) * period) - from.max(at as f64 * period);
                *mean += step.allocated as f64 * overlap / period;
            }
        }
        means
    }
}
