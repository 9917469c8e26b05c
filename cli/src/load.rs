//! Opens the projects, banks and captures that a call names, and shows what is wrong with them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spirant::tooling::{self, Cache, Capture, TakeOptions};
use spirant::{Bank, BankError, BankSource, Diagnostic, OpenOptions, Severity};

use crate::messages::{Failure, Outcome, counted, say, show_all, warn};
use crate::take_progress::TakeProgress;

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

/// The options with which a project is compiled to be played.
fn playing() -> TakeOptions {
    let cache = tooling::user_folder().map(|folder| Arc::new(Cache::new(&folder.join("cache"))));
    TakeOptions { cache, progress: Some(Arc::<TakeProgress>::default()), ..TakeOptions::default() }
}

/// The options with which a project is compiled to be checked, listed or built.
pub fn measuring() -> TakeOptions {
    TakeOptions { measures_only: true, ..playing() }
}

/// Reads all of a built bank or a project, keeps no samples, and shows nothing.
pub fn listed_bank_quietly(path: &Path, options: &TakeOptions) -> Result<Bank, BankError> {
    if is_bank_file(path) {
        tooling::check_bank(path)
    } else {
        tooling::compile_with(path, options)
    }
}

pub fn listed_bank(path: &Path, options: &TakeOptions) -> Outcome<Bank> {
    show_diagnostics(listed_bank_quietly(path, options))
}

/// Opens a built bank by its index, or compiles a project.
fn open(path: &Path, options: &OpenOptions) -> Outcome<Bank> {
    show_diagnostics(match is_bank_file(path) {
        true => Bank::open(BankSource::path(path), options),
        false => tooling::compile_with(path, &playing()),
    })
}

pub fn whole_bank(path: &Path) -> Outcome<Bank> {
    open(path, &OpenOptions::default())
}

/// Of a built bank, this keeps only the dubs of `language` in memory, or else those of its first.
pub fn bank_in(path: &Path, language: Option<&str>) -> Outcome<Bank> {
    let mut options = OpenOptions::default();
    options.one_language = true;
    options.language = language.map(String::from);
    open(path, &options)
}

pub fn banks(paths: &[PathBuf]) -> Outcome<Vec<Bank>> {
    paths.iter().map(|path| whole_bank(path)).collect()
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
