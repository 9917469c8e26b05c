//! `spirant fmt`

use std::path::{Path, PathBuf};

use spirant::tooling::{TextFile, unreadable};
use spirant_compiler::Source;

use crate::messages::{Failure, Outcome, counted, error, say};

pub fn run(paths: &[PathBuf], only_checks: bool) -> Outcome {
    let mut scripts = Vec::new();
    paths.iter().try_for_each(|path| gather(path, &mut scripts))?;
    let outcomes = Vec::from_iter(scripts.iter().map(|path| format(path, only_checks)));
    let changed = outcomes.iter().filter(|outcome| **outcome == Some(true)).count();
    say(format!(
        "{changed} of {} {}changed.",
        counted(scripts.len(), "script"),
        if only_checks { "would be " } else { "" }
    ));
    if outcomes.contains(&None) || (only_checks && changed > 0) {
        Err(Failure::Shown)
    } else {
        Ok(())
    }
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("scr"))
}

/// It follows no link to a folder, which may lead out of the project.
fn gather(path: &Path, scripts: &mut Vec<PathBuf>) -> Outcome {
    let failure = |error| Failure::BadInput(format!("`{}` {}", path.display(), unreadable(&error)));
    if !path.metadata().map_err(failure)?.is_dir() {
        scripts.push(path.into());
        return if is_script(path) {
            Ok(())
        } else {
            Err(Failure::BadInput(format!(
                "`{}` is neither a .scr file nor a folder",
                path.display()
            )))
        };
    }
    let entries = path
        .read_dir()
        .map_err(failure)?
        .flatten()
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut inner = Vec::from_iter(
        entries
            .filter(|entry| {
                entry.file_type().is_ok_and(|kind| kind.is_dir()) || is_script(&entry.path())
            })
            .map(|entry| entry.path()),
    );
    inner.sort();
    inner.iter().try_for_each(|inner| gather(inner, scripts))
}

/// Whether it differs. `None` after an error, which leaves the file as it is.
fn format(path: &Path, only_checks: bool) -> Option<bool> {
    let (file, shown) = (TextFile::read(path).map_err(error).ok()?, path.display().to_string());
    let sources = [Source::new(shown.clone(), shown.clone(), &file.text)];
    let show = |errors: Vec<spirant_compiler::Diagnostic>| {
        errors.iter().for_each(|error| say(error.render(&sources, false) + "\n"))
    };
    let text = spirant_compiler::format(&sources[0]).map_err(show).ok()?;
    if text != file.text && only_checks {
        say(format!("`{shown}` is not formatted"));
    } else if text != file.text {
        file.write(path, &text).map_err(error).ok()?;
    }
    Some(text != file.text)
}
