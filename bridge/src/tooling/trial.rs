//! Runs a `test` block.

use super::Coverage;
use crate::{Diagnostic, EndReason, Error, EventKind, Place, TestInfo};

/// Gives its first problem. Each test has a world of its own. Nothing is mixed, since logic never depends on that.
pub fn run_test(
    test: &TestInfo,
    seed: u64,
    seconds: f64,
    coverage: &mut Coverage,
) -> Result<Option<Diagnostic>, Error> {
    let bank = &coverage.bank.clone();
    let mut settings = super::command_line_settings();
    (settings.seed, settings.offline, settings.capacities.audible_takes) = (seed, true, 0);
    let rate = f64::from(settings.rate);
    let (mut engine, mut renderer) = coverage.engine(settings)?;
    let voice = engine.start_test(test)?;
    engine.update();
    let problem = |place: &Place, frame: u64, cause: &str| {
        let at = super::Unit::Time.show((frame as f64 / rate * 1e3).round() / 1e3);
        Some(super::error_at(bank, place, &format!("in \"{}\" at {at}: {cause}", test.name)))
    };
    // A quantum at a time, so that little runs after the test's end and counts as covered.
    let (mut samples, last) = ([0.0; 256], (seconds * rate) as u64);
    let found = 'run: loop {
        renderer.render(&mut samples);
        for event in engine.events() {
            coverage.add_event(&event);
            match &event.kind {
                EventKind::Fault { message, place, .. } => {
                    break 'run problem(place, event.frame, message);
                }
                EventKind::End { reason, .. }
                    if event.origin.as_ref().is_some_and(|origin| origin.voice == voice) =>
                {
                    let cause = format!("the test was {} before its last statement", reason.name());
                    break 'run problem(&test.place, event.frame, &cause)
                        .filter(|_| *reason != EndReason::Finished);
                }
                _ => {}
            }
        }
        if engine.frame() > last {
            break problem(
                &test.place,
                last,
                "the test is still waiting; if it needs longer, give `--seconds`",
            );
        }
    };
    coverage.add_run(&renderer);
    Ok(found)
}
