//! `spirant render`

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use spirant::{Bank, Engine};

use crate::arguments::RunArguments;
use crate::messages::{Failure, Outcome, say};
use crate::run::{self, Plan, Run, Summary};

/// Where a render of an endless sound stops.
const LONGEST_SECONDS: u64 = 600;
/// A render that is over sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn run(arguments: &RunArguments) -> Outcome {
    run::require_subject(arguments)?;
    let summary = render(super::load(&arguments.path)?, arguments)?;
    let unkept = if [&arguments.out, &arguments.events, &arguments.plot].iter().all(|file| file.is_none()) {
        " (`--out` and `--events` keep them)"
    } else {
        ""
    };
    say(format!("Rendered {summary}{unkept}."));
    summary.outcome()
}

pub fn render(bank: Bank, arguments: &RunArguments) -> Outcome<Summary> {
    let (block, rate) = (arguments.block as usize, u64::from(arguments.rate));
    // Scripts run up to two quanta ahead of the audio.
    let plan = Plan::new(&bank, arguments, block as u64 + 512)?;
    let mut settings = plan.settings();
    settings.offline = true;
    let (mut engine, mut renderer) = Engine::detached(bank, settings)?;
    let mut run = Run::begin(&mut engine, plan, Some(LONGEST_SECONDS * rate))?;

    let (mut samples, began, mut progress) =
        (vec![0.0; arguments.layout().channels() * block], Instant::now(), None);
    while !run.is_over() && !run::is_interrupted() {
        run.feed(&mut engine)?;
        renderer.render(&mut samples);
        run.take_events(&mut engine, progress.as_ref(), |_| {})?;
        run.take_audio(&samples)?;
        if run.frames() % rate < block as u64 && began.elapsed() > PATIENCE {
            progress.get_or_insert_with(|| progress_bar(arguments.seconds)).set_position(run.frames() / rate);
        }
    }
    progress.iter().for_each(ProgressBar::finish_and_clear);
    let (is_over, is_endless) = (run.is_over(), run.is_cut_off());
    let summary = run.finish(&engine)?;
    if !is_over {
        return Err(Failure::BadInput(format!("interrupted after {summary}")));
    } else if is_endless {
        say(format!(
            "It had not ended after {} minutes, so the render stops there; `--seconds` sets the length.",
            LONGEST_SECONDS / 60
        ));
    }
    Ok(summary)
}

fn progress_bar(seconds: Option<f64>) -> ProgressBar {
    let template = if seconds.is_some() {
        "Rendering {bar:40} {pos} of {len} s, {eta} left"
    } else {
        "Rendering {spinner} {pos} s"
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(seconds.unwrap_or(0.0).ceil() as u64).with_style(style)
}
