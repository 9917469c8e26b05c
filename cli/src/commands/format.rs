//! `spirant fmt`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use spirant::tooling::{TextFile, unreadable};
use spirant_compiler::Source;

use crate::messages::{Failure, Outcome, counted, error, say};

pub fn run(paths: &[PathBuf], only_checks: bool) -> Outcome {
    let mut scripts = Vec::new();
    for path in paths {
        find_scripts(path, &mut scripts)?;
    }

    let mut changed = 0;
    let mut has_failed = false;
    for script in &scripts {
        match format(script, only_checks) {
            Ok(true) => changed += 1,
            Ok(false) => {}
            Err(failure) => {
                if let Failure::BadInput(message) = failure {
                    error(message);
                }
                has_failed = true;
            }
        }
    }

    let verb = if only_checks { "would be changed" } else { "changed" };
    say(format!("{changed} of {} {verb}.", counted(scripts.len(), "script")));
    if has_failed || (only_checks && changed > 0) { Err(Failure::Shown) } else { Ok(()) }
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scr"))
}

/// Adds the script at `path`, or all scripts below it. Links to folders are not followed, since
/// they may lead out of the project.
fn find_scripts(path: &Path, scripts: &mut Vec<PathBuf>) -> Outcome {
    let shown = path.display();
    let failure = |error| Failure::BadInput(format!("`{shown}` {}", unreadable(&error)));
    if !path.metadata().map_err(failure)?.is_dir() {
        if !is_script(path) {
            return Err(Failure::BadInput(format!(
                "`{shown}` is neither a .scr file nor a folder"
            )));
        }
        scripts.push(path.into());
        return Ok(());
    }

    let mut children = Vec::new();
    for entry in path.read_dir().map_err(failure)?.flatten() {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if !is_hidden && (is_folder || is_script(&entry.path())) {
            children.push(entry.path());
        }
    }
    children.sort();

    for child in children {
        find_scripts(&child, scripts)?;
    }
    Ok(())
}

/// Returns whether the script needed formatting. After an error the file is as it was.
fn format(path: &Path, only_checks: bool) -> Outcome<bool> {
    let file = TextFile::read(path).map_err(Failure::BadInput)?;
    let shown = path.display().to_string();
    let sources: [Arc<Source>; 1] = [Source::new(shown.clone(), shown.clone(), &file.text).into()];
    let formatted = match spirant_compiler::format(&sources[0]) {
        Ok(formatted) => formatted,
        Err(errors) => {
            for error in errors {
                say(error.render(&sources, false) + "\n");
            }
            return Err(Failure::Shown);
        }
    };

    if formatted == file.text {
        return Ok(false);
    }
    if only_checks {
        say(format!("`{shown}` is not formatted"));
    } else {
        file.write(path, &formatted).map_err(Failure::BadInput)?;
    }
    Ok(true)
}
