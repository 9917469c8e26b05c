//! The subcommands. Those of a few lines stand here.

pub mod demo;
pub mod new;
pub mod play;
pub mod render;
pub mod test;

use std::path::Path;

use spirant::{Bank, BankError, Severity, tooling};

use crate::messages::{Failure, Outcome, counted, plain, print, say, show};

/// Shows the warnings, or all that is wrong.
fn accept(compiled: Result<Bank, BankError>) -> Outcome<Bank> {
    let bank = compiled.map_err(|BankError { diagnostics, .. }| {
        diagnostics.iter().for_each(show);
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
        if errors > 1 {
            say(counted(errors, "error"));
        }
        Failure::Shown
    })?;
    bank.warnings().iter().for_each(show);
    Ok(bank)
}

fn load(path: &Path) -> Outcome<Bank> {
    accept(Bank::compile(path))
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
