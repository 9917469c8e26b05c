//! `spirant render`

use spirant::{Bank, Engine};

use crate::arguments::{OutputArguments, RunArguments};
use crate::messages::{Failure, Outcome, say};
use crate::run::why::{self, Why};
use crate::run::{self, Plan, Progress, Run, Summary};

/// Where a render of an endless sound stops.
const LONGEST_SECONDS: u64 = 600;

pub fn run(arguments: &RunArguments, tells_why: bool) -> Outcome {
    if tells_why && arguments.files.events.as_deref() == Some("-".as_ref()) {
        return Err(Failure::WrongCall(
            "`--why` goes to standard output, so give `--events` a file".into(),
        ));
    }
    run::require_subject(arguments)?;
    let summary = render(super::load(&arguments.path)?, arguments, tells_why)?;
    say(format!("Rendered {summary}{}.", hint_if_unkept(&arguments.files)));
    summary.outcome()
}

pub fn hint_if_unkept(files: &OutputArguments) -> &'static str {
    if files.paths().next().is_none() { " (`--out` and `--events` keep them)" } else { "" }
}

pub fn render(bank: Bank, arguments: &RunArguments, tells_why: bool) -> Outcome<Summary> {
    let (block, rate) = (
        (arguments.block as usize).min(if tells_why { why::LONGEST_BLOCK } else { usize::MAX }),
        u64::from(arguments.rate),
    );
    // Scripts run up to two quanta ahead of the audio.
    let plan = Plan::new(&bank, arguments, block as u64 + 512)?;
    let mut settings = plan.settings();
    settings.offline = true;
    let (mut engine, mut renderer) = Engine::detached(bank, settings)?;
    let mut why = tells_why.then(|| Why::begin(&mut engine));
    let mut run = Run::begin(&mut engine, plan, Some(LONGEST_SECONDS * rate))?;

    let (mut samples, mut progress) = (
        vec![0.0; arguments.layout().channels() * block],
        Progress::new(arguments.seconds, arguments.rate),
    );
    while !run.is_over() && !run::is_interrupted() {
        run.feed(&mut engine)?;
        renderer.render(&mut samples);
        run.take_events(&mut engine, progress.bar(), |_| {})?;
        run.take_audio(&samples)?;
        match why.as_mut().map_or(Ok(()), |why| why.tell(&mut engine, run.limits().0)) {
            // The files are still wanted.
            Err(Failure::ReaderLeft) if arguments.outputs().next().is_some() => why = None,
            told => told?,
        }
        progress.reach(run.frames());
    }
    drop(progress);
    let told = why.into_iter().try_for_each(|why| why.finish(run.frames()));
    let (is_over, is_endless) = (run.is_over(), run.is_cut_off());
    let summary = run.finish(&mut engine)?;
    if !matches!(told, Err(Failure::ReaderLeft)) {
        told?;
    }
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
