//! `spirant test`

use console::style;
use spirant::TestInfo;
use spirant::tooling::{self, Coverage};

use crate::arguments::TestArguments;
use crate::messages::{Failure, Outcome, counted, plain, print, show, warn};

pub fn run(arguments: &TestArguments) -> Outcome {
    let bank = super::load(&arguments.path)?;
    let wanted = arguments.only.as_deref().unwrap_or_default().to_lowercase();
    let tests: Vec<TestInfo> =
        bank.tests().filter(|test| test.name.to_lowercase().contains(&wanted)).collect();
    match &arguments.only {
        Some(only) if tests.is_empty() => {
            return Err(Failure::BadInput(format!("no test has `{only}` in its name")));
        }
        None if super::is_built(&arguments.path) => {
            return Err(Failure::BadInput("a built bank holds no tests; name its project".into()));
        }
        None if tests.is_empty() => warn("there are no `test` blocks"),
        _ => {}
    }
    // Whether all passed is still told by the exit status when nobody reads the list.
    let list = |line: String| {
        print(line).or_else(|failure| {
            if matches!(failure, Failure::ReaderLeft) { Ok(()) } else { Err(failure) }
        })
    };
    let (mut failed, mut coverage) = (0, Coverage::new(&bank));
    for test in &tests {
        let problem = tooling::run_test(test, arguments.seed, arguments.seconds, &mut coverage)?;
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
