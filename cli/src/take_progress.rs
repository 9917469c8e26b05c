//! Shows how far the reading or the encoding of a project's takes has come.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use spirant::tooling::{Progress, Stage};

/// A stage that is over within this time shows no progress.
const DELAY: Duration = Duration::from_millis(500);
/// Where there is no terminal, such as on a build server, a line is written this often.
const LINE_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct TakeProgress(Mutex<Option<Running>>);

struct Running {
    bar: ProgressBar,
    is_shown: bool,
    latest_line: Instant,
}

impl TakeProgress {
    fn running(&self) -> MutexGuard<'_, Option<Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for TakeProgress {
    fn begin(&self, stage: Stage, takes: usize) {
        let template = "{msg} {bar:40} {human_pos} of {human_len} takes, {eta} left";
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(takes as u64), ProgressDrawTarget::hidden());
        let bar = bar.with_style(style).with_message(match stage {
            Stage::Reading => "Reading",
            Stage::Encoding => "Encoding",
        });
        *self.running() = Some(Running { bar, is_shown: false, latest_line: Instant::now() });
    }

    fn finish_take(&self) {
        let mut running = self.running();
        let Some(Running { bar, is_shown, latest_line }) = &mut *running else { return };
        bar.inc(1);
        let total = bar.length().unwrap_or(0);
        if bar.position() >= total {
            bar.finish_and_clear();
        } else if !*is_shown && bar.elapsed() > DELAY {
            *is_shown = true;
            bar.set_draw_target(ProgressDrawTarget::stderr());
        } else if bar.is_hidden() && latest_line.elapsed() > LINE_INTERVAL {
            *latest_line = Instant::now();
            crate::messages::say(format!("{}: {} of {total} takes", bar.message(), bar.position()));
        }
    }
}
