//! The subcommands. Those of a few lines stand here.

pub mod demo;
pub mod diff;
pub mod format;
pub mod inspect;
pub mod new;
pub mod play;
pub mod render;
pub mod replay;
pub mod report;
pub mod test;

use std::path::{Path, PathBuf};

use spirant::{Bank, BankError, Severity, tooling};

use crate::arguments::Language;
use crate::messages::{Failure, Outcome, bytes, counted, plain, print, say, show};
use crate::run::{Content, protect};

/// Shows the warnings, or all that is wrong.
fn accept(compiled: Result<Bank, BankError>) -> Outcome<Bank> {
    let bank = compiled.map_err(|BankError { diagnostics, .. }| {
        diagnostics.iter().for_each(show);
        let errors =
            diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
        if errors > 1 {
            say(counted(errors, "error"));
        }
        Failure::Shown
    })?;
    bank.warnings().iter().for_each(show);
    Ok(bank)
}

/// By its ending, or else by its first bytes.
fn is_file_of(path: &Path, ending: &str, magic: &[u8; 8]) -> bool {
    let mut head = [0; 8];
    let mut read_head = || {
        std::fs::File::open(path)
            .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut head))
    };
    path.is_file()
        && (path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
            || (read_head().is_ok() && head == *magic))
}

fn is_built(path: &Path) -> bool {
    is_file_of(path, "bank", b"SPIRBANK")
}

pub fn open(path: &Path) -> Result<Bank, BankError> {
    if is_built(path) { Bank::load(path) } else { Bank::compile(path) }
}

fn load(path: &Path) -> Outcome<Bank> {
    accept(open(path))
}

fn load_all(paths: &[PathBuf]) -> Outcome<Vec<Bank>> {
    paths.iter().map(|path| load(path)).collect()
}

pub fn build(path: &Path, out: &Path, needs: &[PathBuf]) -> Outcome {
    let (bank, needed) = (load(path)?, load_all(needs)?);
    let sources = needed.iter().chain([&bank]).flat_map(tooling::source_files).chain(needs);
    protect(sources.map(PathBuf::as_path), [(out, Content::Bank)])?;
    let built = accept(bank.build(out, &needed).and_then(|()| Bank::load(out)))?;
    let size = out.metadata().map_or(0, |metadata| metadata.len());
    say(format!(
        "Wrote {} ({} with {}).",
        out.display(),
        bytes(size),
        counted(built.takes().count(), "take")
    ));
    Ok(())
}

pub fn bindings(path: &Path, language: Language, out: Option<&Path>, prefix: &str) -> Outcome {
    let bank = load(path)?;
    let code = crate::bindings::write(&tooling::Interface::of(&bank), language, prefix);
    let sources = tooling::source_files(&bank).map(PathBuf::as_path).chain([path]);
    protect(sources, out.map(|out| (out, Content::Other)))?;
    match out.filter(|&out| out != "-") {
        None => print(code.trim_end()),
        // Left alone, so that the game is not built again for nothing.
        Some(out) if std::fs::read(out).is_ok_and(|known| known == code.as_bytes()) => Ok(()),
        Some(out) => std::fs::write(out, code).map_err(|error| Failure::writing(out, &error)),
    }
}

pub fn check(path: &Path) -> Outcome {
    let bank = load(path)?;
    let counts = [
        (tooling::scripts(&bank).count(), "script"),
        (bank.sounds().filter(|sound| !tooling::is_embedded(&bank, sound)).count(), "sound"),
        (bank.scenes().count(), "scene"),
        (bank.tests().count(), "test"),
        (bank.takes().count(), "take"),
        (bank.warnings().len(), "warning"),
    ];
    let counts: Vec<String> = counts
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    say(format!("ok: {}", counts.join(", ")));
    Ok(())
}

pub fn disassemble(path: &Path) -> Outcome {
    print(plain(tooling::disassemble(&load(path)?).replace('\t', " ").trim_end()))
}

pub fn devices() -> Outcome {
    let devices = spirant::devices();
    if devices.is_empty() {
        say("There is no sound device. `spirant play --device none` runs without one.");
    }
    devices.iter().try_for_each(|device| {
        let default = if device.is_default { ", the default" } else { "" };
        print(plain(format!(
            "{}  ({}; {} Hz, {}{default})",
            device.name,
            device.id,
            device.rate,
            counted(device.channels, "channel")
        )))
    })
}

pub fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut <crate::arguments::Arguments as clap::CommandFactory>::command(),
        "spirant",
        &mut script,
    );
    print(String::from_utf8_lossy(&script).trim_end())
}
