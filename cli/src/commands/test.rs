//! `spirant test`

use console::style;
use spirant::tooling::{self, Coverage};
use spirant::{Bank, Diagnostic, EndReason, EventKind, TestInfo};

use crate::arguments::TestArguments;
use crate::messages::{Failure, Outcome, counted, plain, print, show, warn};
use crate::run;

pub fn run(arguments: &TestArguments) -> Outcome {
    let bank = super::load(&arguments.path)?;
    let wanted = arguments.only.as_deref().unwrap_or_default().to_lowercase();
    let tests: Vec<TestInfo> =
        bank.tests().filter(|test| test.name.to_lowercase().contains(&wanted)).collect();
    match &arguments.only {
        Some(only) if tests.is_empty() => {
            return Err(Failure::BadInput(format!("no test has `{only}` in its name")));
        }
        None if tests.is_empty() => warn("there are no `test` blocks"),
        _ => {}
    }
    // Whether all passed is still told by the exit status when nobody reads the list.
    let list = |line: String| {
        print(line)
            .or_else(|failure| if matches!(failure, Failure::ReaderLeft) { Ok(()) } else { Err(failure) })
    };
    let (mut failed, mut coverage) = (0, Coverage::new(&bank));
    for test in &tests {
        let problem = problem_in(&bank, test, arguments, &mut coverage)?;
        list(format!(
            "{}  {}",
            if problem.is_some() { style("FAIL").red().bold() } else { style("ok  ").green() },
            plain(&test.name)
        ))?;
        problem.iter().for_each(show);
        failed += usize::from(problem.is_some());
    }
    list(format!("{} passed, {failed} failed", counted(tests.len() - failed, "test")))?;
    if arguments.coverage {
        list(plain(report(&coverage)))?;
    }
    if failed == 0 { Ok(()) } else { Err(Failure::Shown) }
}

fn report(coverage: &Coverage) -> String {
    let ((lines, gaps), (takes, unplayed)) = (coverage.lines(), coverage.takes());
    let mut report = format!("\n{} of {} ran in full", lines - gaps.len(), counted(lines, "line"));
    report.extend(gaps.iter().map(|gap| {
        format!(
            "\n  {}: {}never ran: {}",
            gap.place,
            if gap.is_partial { "this part " } else { "" },
            gap.text
        )
    }));
    report += &format!("\n{} of {} played", takes - unplayed.len(), counted(takes, "take"));
    report.extend(unplayed.iter().map(|take| format!("\n  never played: {take}")));
    report
}

/// Each test has a world of its own. Nothing is mixed, since logic never depends on that.
fn problem_in(
    bank: &Bank,
    test: &TestInfo,
    arguments: &TestArguments,
    coverage: &mut Coverage,
) -> Outcome<Option<Diagnostic>> {
    let mut settings = run::roomy_settings();
    (settings.seed, settings.offline, settings.capacities.audible_takes) = (arguments.seed, true, 0);
    let rate = f64::from(settings.rate);
    let (mut engine, mut renderer) = coverage.engine(settings)?;
    let voice = engine.start_test(test)?;
    engine.update();
    let problem = |place: &spirant::Place, frame: u64, cause: &str| {
        let at = tooling::Unit::Time.show((frame as f64 / rate * 1e3).round() / 1e3);
        Some(tooling::error_at(bank, place, &format!("in \"{}\" at {at}: {cause}", test.name)))
    };
    // A quantum at a time, so that little runs after the test's end and counts as covered.
    let (mut samples, last) = ([0.0; 256], (arguments.seconds * rate) as u64);
    let found = 'run: loop {
        renderer.render(&mut samples);
        for event in engine.events() {
            coverage.add_event(&event);
            match &event.kind {
                EventKind::Fault { message, place, .. } => break 'run problem(place, event.frame, message),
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
