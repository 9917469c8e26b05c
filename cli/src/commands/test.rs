//! `spirant test`

use console::style;
use spirant::TestInfo;
use spirant::tooling::{self, Coverage};

use crate::arguments::TestArguments;
use crate::load;
use crate::messages::{
    Failure, Outcome, counted, ignore_broken_pipe, print, printable, show, show_print, warn,
};

pub fn run(arguments: &TestArguments) -> Outcome {
    let bank = load::whole_bank(&arguments.path)?;
    let wanted = arguments.only.as_deref().unwrap_or_default().to_lowercase();
    let tests: Vec<TestInfo> =
        bank.tests().filter(|test| test.name.to_lowercase().contains(&wanted)).collect();
    match &arguments.only {
        Some(only) if tests.is_empty() => {
            return Err(Failure::BadInput(format!("no test has `{only}` in its name")));
        }
        None if load::is_bank_file(&arguments.path) => {
            return Err(Failure::BadInput("a built bank holds no tests; name its project".into()));
        }
        None if tests.is_empty() => warn("there are no `test` blocks"),
        _ => {}
    }

    let mut failed = 0;
    let mut coverage = Coverage::new(&bank);
    for test in &tests {
        let problem = tooling::run_test(
            test,
            arguments.seed,
            arguments.seconds,
            &mut coverage,
            &mut show_print,
        )?;
        let name = printable(&test.name);
        if let Some(problem) = problem {
            print_result(&format!("{}  {name}", style("FAIL").red().bold()))?;
            show(&problem);
            failed += 1;
        } else {
            print_result(&format!("{}  {name}", style("ok  ").green()))?;
        }
    }

    print_result(&format!("{} passed, {failed} failed", counted(tests.len() - failed, "test")))?;
    if arguments.coverage {
        print_result(&printable(coverage_report(&coverage)))?;
    }
    if failed == 0 { Ok(()) } else { Err(Failure::Shown) }
}

/// The tests go on when nobody reads the list, since the exit status still tells their result.
fn print_result(text: &str) -> Outcome {
    ignore_broken_pipe(print(text))
}

fn coverage_report(coverage: &Coverage) -> String {
    let (lines, uncovered) = coverage.lines();
    let covered = lines - uncovered.len();
    let mut report = format!("\n{covered} of {} ran in full", counted(lines, "line"));
    for line in uncovered {
        let part = if line.is_partial { "this part " } else { "" };
        report += &format!("\n  {}: {part}never ran: {}", line.place, line.text);
    }

    let (takes, unplayed) = coverage.takes();
    report += &format!("\n{} of {} played", takes - unplayed.len(), counted(takes, "take"));
    for take in unplayed {
        report += &format!("\n  never played: {take}");
    }
    report
}
