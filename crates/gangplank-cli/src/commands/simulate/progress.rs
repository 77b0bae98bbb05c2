//! A bar on a terminal's standard error, once a run has turned out to be long.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(500);
const STEPS: f64 = 1000.0;

pub(super) struct Progress(ProgressBar);

impl Progress {
    pub(super) fn new(policies: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {wide_msg}");
        let bar = ProgressBar::new((policies as f64 * STEPS) as u64);
        let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    /// Shows that the policy at this place in the list is `share` done.
    pub(super) fn show(&self, policy: usize, name: &str, share: f64) {
        if self.0.elapsed() > PATIENCE {
            let position = ((policy as f64 + share) * STEPS) as u64;
            // Unlike `set_message`, this draws nothing, so no frame is half up to date.
            self.0.clone().with_message(name.to_owned()).set_position(position);
        }
    }
}
