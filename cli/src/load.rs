//! Opens the projects, banks and captures that a call names, and shows what is wrong with them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use spirant::tooling::Capture;
use spirant::{Bank, BankError, Diagnostic, Severity};

use crate::messages::{Failure, Outcome, counted, say, show_all, warn};

/// Recognises a file by its extension, or else by its first bytes.
fn is_file_of_kind(path: &Path, extension: &str, magic: [u8; 8]) -> bool {
    if !path.is_file() {
        return false;
    }
    if path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
        return true;
    }
    let mut head = [0; 8];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut head));
    read.is_ok() && head == magic
}

pub fn is_bank_file(path: &Path) -> bool {
    is_file_of_kind(path, "bank", *b"SPIRBANK")
}

pub fn is_capture_file(path: &Path) -> bool {
    is_file_of_kind(path, "capture", *b"SPIRCAPT")
}

/// Shows the bank's warnings, or else all of its errors.
pub fn show_diagnostics(compiled: Result<Bank, BankError>) -> Outcome<Bank> {
    show_diagnostics_with(compiled, show_all)
}

pub fn show_diagnostics_with(
    compiled: Result<Bank, BankError>,
    show: fn(&[Diagnostic]),
) -> Outcome<Bank> {
    match compiled {
        Ok(bank) => {
            show(bank.warnings());
            Ok(bank)
        }
        Err(BankError { diagnostics, .. }) => {
            show(&diagnostics);
            let errors = diagnostics.iter().filter(|one| one.severity == Severity::Error).count();
            if errors > 1 {
                say(counted(errors, "error"));
            }
            Err(Failure::Shown)
        }
    }
}

/// Loads a built bank or compiles a project, and shows nothing.
pub fn bank_quietly(path: &Path) -> Result<Bank, BankError> {
    if is_bank_file(path) { Bank::load(path) } else { Bank::compile(path) }
}

pub fn bank(path: &Path) -> Outcome<Bank> {
    show_diagnostics(bank_quietly(path))
}

pub fn banks(paths: &[PathBuf]) -> Outcome<Vec<Bank>> {
    paths.iter().map(|path| bank(path)).collect()
}

pub fn capture(path: &Path) -> Outcome<Capture> {
    if path.is_dir() {
        return Err(Failure::BadInput(format!(
            "`{}` is a folder; the capture comes first, and then the project",
            path.display()
        )));
    }
    let capture = Capture::load(path).map_err(Failure::BadInput)?;
    if !capture.is_complete {
        warn(format!(
            "`{}` breaks off after {:.2} s: its game crashed or is still running, or the file is \
             damaged there",
            capture.name,
            seconds_of(&capture)
        ));
    }
    Ok(capture)
}

pub fn seconds_of(capture: &Capture) -> f64 {
    capture.frames as f64 / f64::from(capture.settings().rate)
}
