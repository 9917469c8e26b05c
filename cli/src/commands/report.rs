//! `spirant report`

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use spirant::Bank;
use spirant::tooling::{self, Replay};

use super::replay::{self, BLOCK_FRAMES};
use crate::arguments::ReportArguments;
use crate::messages::{Failure, Outcome, counted, say, warn};
use crate::report::Report;
use crate::run::{Content, protect};

const READINGS_PER_SECOND: u64 = 10;

pub fn run(arguments: &ReportArguments) -> Outcome {
    let banks = super::load_all(&arguments.with)?;
    let inputs =
        banks.iter().flat_map(tooling::source_files).chain(&arguments.with).chain(&arguments.files);
    protect(inputs.map(PathBuf::as_path), [(&*arguments.out, Content::Other)])?;
    let mut report = Report::new(arguments, &banks)?;
    for path in &arguments.files {
        report.begin_run(path.display().to_string());
        if super::is_file_of(path, "capture", b"SPIRCAPT") {
            read_capture(path, &banks, &mut report)?;
        } else {
            read_log(path, arguments.rate, &mut report)?;
        }
    }
    std::fs::write(&arguments.out, report.page()?)
        .map_err(|error| Failure::writing(&arguments.out, &error))?;
    say(format!(
        "Wrote {} from {}.",
        arguments.out.display(),
        counted(arguments.files.len(), "run")
    ));
    Ok(())
}

fn read_log(path: &Path, rate: u32, report: &mut Report) -> Outcome {
    let (name, bytes) =
        (path.display(), std::fs::read(path).map_err(|error| tooling::unreadable(&error)));
    let text = bytes
        .and_then(|bytes| tooling::decode_text(&bytes))
        .map_err(|cause| Failure::BadInput(format!("`{name}` {cause}")))?
        .text;
    for (line, number) in
        text.split_inclusive('\n').zip(1..).filter(|(line, _)| !line.trim().is_empty())
    {
        match report.note_event(line, rate) {
            Err(_) if number > 1 && !line.ends_with('\n') => {
                warn(format!("{name}:{number}: the log breaks off in this line"))
            }
            noted => {
                noted.map_err(|cause| Failure::BadInput(format!("{name}:{number}: {cause}")))?
            }
        }
    }
    Ok(())
}

fn read_capture(path: &Path, banks: &[Bank], report: &mut Report) -> Outcome {
    if banks.is_empty() {
        return Err(Failure::WrongCall(format!(
            "`{}` is a capture; give its project or bank with `--with`",
            path.display()
        )));
    }
    let capture = replay::open(path)?;
    let (mut replay, rate) =
        (Replay::new(&capture, banks, true).map_err(Failure::BadInput)?, capture.settings().rate);
    let (mut samples, mut emitters, mut readings) =
        (vec![0.0; BLOCK_FRAMES * capture.settings().layout.channels()], HashSet::new(), 0);
    while !replay.is_finished() {
        replay.render(&mut samples);
        while let Some(event) = replay.next_event() {
            emitters.extend(event.origin.as_ref().map(|origin| origin.emitter));
            report.note_event(&event.to_json(), rate).map_err(Failure::BadInput)?;
        }
        let due = replay.engine.frame().min(capture.frames) * READINGS_PER_SECOND / u64::from(rate);
        if due > readings {
            emitters.extend(replay.emitters());
            let seconds =
                (due - std::mem::replace(&mut readings, due)) as f64 / READINGS_PER_SECOND as f64;
            report
                .heats
                .iter_mut()
                .for_each(|heat| heat.note_variables(&replay.engine, &mut emitters, seconds));
        }
    }
    replay.warnings().for_each(warn);
    report.reach(replay::seconds(&capture));
    Ok(())
}
