//! Shows how far an offline run has come.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

/// A run that is over within this time shows no progress.
const DELAY: Duration = Duration::from_millis(500);

pub struct Progress {
    total_seconds: Option<f64>,
    rate: u64,
    began: Instant,
    rendered_seconds: u64,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(total_seconds: Option<f64>, rate: u32) -> Self {
        let began = Instant::now();
        Self { total_seconds, rate: rate.into(), began, rendered_seconds: 0, bar: None }
    }

    pub fn bar(&self) -> Option<&ProgressBar> {
        self.bar.as_ref()
    }

    pub fn reach(&mut self, frame: u64) {
        let seconds = frame / self.rate;
        if seconds == self.rendered_seconds {
            return;
        }
        self.rendered_seconds = seconds;

        if self.began.elapsed() > DELAY {
            let bar = self.bar.get_or_insert_with(|| new_bar(self.total_seconds));
            bar.set_position(seconds);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

fn new_bar(total_seconds: Option<f64>) -> ProgressBar {
    let template = if total_seconds.is_some() {
        "Rendering {bar:40} {pos} of {len} s, {eta} left"
    } else {
        "Rendering {spinner} {pos} s"
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total_seconds.unwrap_or(0.0).ceil() as u64).with_style(style)
}
