//! How far an offline run has come.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

/// A run that is over sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Progress {
    seconds: Option<f64>,
    rate: u64,
    began: Instant,
    reached: u64,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(seconds: Option<f64>, rate: u32) -> Self {
        Self { seconds, rate: rate.into(), began: Instant::now(), reached: 0, bar: None }
    }

    pub fn bar(&self) -> Option<&ProgressBar> {
        self.bar.as_ref()
    }

    pub fn reach(&mut self, frame: u64) {
        if std::mem::replace(&mut self.reached, frame / self.rate) != self.reached
            && self.began.elapsed() > PATIENCE
        {
            self.bar.get_or_insert_with(|| new_bar(self.seconds)).set_position(self.reached);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn new_bar(seconds: Option<f64>) -> ProgressBar {
    let template = if seconds.is_some() {
        "Rendering {bar:40} {pos} of {len} s, {eta} left"
    } else {
        "Rendering {spinner} {pos} s"
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(seconds.unwrap_or(0.0).ceil() as u64).with_style(style)
}
