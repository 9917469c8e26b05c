//! `spirant check`

use std::fs;
use std::path::Path;

use spirant::{Bank, tooling};
use spirant_compiler::LineToRecord;

use crate::load;
use crate::messages::{Failure, Outcome, counted, print, say, show_all, show_each};
use crate::protection::{Content, is_stdout, protect};

const HEADINGS: [&str; 5] = ["speaker", "language", "key", "text", "file"];

pub fn run(path: &Path, shows_each: bool, to_record: Option<&Path>) -> Outcome {
    let show = if shows_each { show_each } else { show_all };
    let bank =
        load::show_diagnostics_with(load::listed_bank_quietly(path, &load::measuring()), show)?;
    let warnings = tooling::group_diagnostics(bank.warnings());
    let counts = [
        (tooling::scripts(&bank).count(), "script"),
        (bank.sounds().filter(|sound| !tooling::is_embedded(&bank, sound)).count(), "sound"),
        (bank.scenes().count(), "scene"),
        (bank.tests().count(), "test"),
        (bank.takes().count(), "take"),
        (warnings.iter().map(|group| group.count).sum(), "warning"),
    ];
    let counts: Vec<String> = counts
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    say(format!("ok: {}", counts.join(", ")));
    to_record.map_or(Ok(()), |out| write_lines_to_record(&bank, out))
}

fn write_lines_to_record(bank: &Bank, out: &Path) -> Outcome {
    let Some(lines) = tooling::lines_to_record(bank) else {
        return Err(Failure::BadInput(
            "a built bank does not know what is missing; name its project".into(),
        ));
    };
    let table = to_csv(&lines).map_err(|error| Failure::writing(out, &error))?;
    if is_stdout(out) {
        return print(String::from_utf8_lossy(&table).trim_end());
    }
    // An earlier list is replaced, but no other table.
    let is_list = fs::read(out)
        .is_ok_and(|old| old.starts_with(format!("\u{feff}{}\n", HEADINGS.join(",")).as_bytes()));
    protect(
        tooling::source_files(bank),
        [(out, if is_list { Content::Table } else { Content::Other })],
    )?;
    // Without the byte order mark, Excel reads the file in the system's code page.
    fs::write(out, ["\u{feff}".as_bytes(), &table].concat())
        .map_err(|error| Failure::writing(out, &error))?;
    say(format!("Wrote {} to record to {}.", counted(lines.len(), "line"), out.display()));
    Ok(())
}

fn to_csv(lines: &[LineToRecord]) -> std::io::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(HEADINGS)?;
    for LineToRecord { speaker, language, key, text, file } in lines {
        table.write_record([speaker, language, key, text, file].map(|cell| as_text(cell)))?;
    }
    table.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// Puts an apostrophe before whatever a spreadsheet would run as a formula. One that parts cells
/// at semicolons or tabs begins a new cell after those too.
fn as_text(cell: &str) -> String {
    let guard = |piece: &str| {
        let is_formula = piece.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        format!("{}{piece}", if is_formula { "'" } else { "" })
    };
    cell.split_inclusive([';', '\t', '\r', '\n']).map(guard).collect()
}
