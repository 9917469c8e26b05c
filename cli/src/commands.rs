//! The subcommands. Those of a few lines are in this file.

pub mod build;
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

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use spirant::tooling;

use crate::arguments::{Arguments, Language};
use crate::load;
use crate::messages::{Failure, Outcome, counted, print, printable, say, show_all, show_each};
use crate::protection::{Content, is_stdout, protect};

pub fn bindings(path: &Path, language: Language, out: Option<&Path>, prefix: &str) -> Outcome {
    let bank = load::listed_bank(path, &load::measuring())?;
    let code = crate::bindings::write(&tooling::Interface::of(&bank), language, prefix);
    let Some(out) = out.filter(|out| !is_stdout(out)) else {
        return print(code.trim_end());
    };

    let sources = tooling::source_files(&bank).chain([path.into()]);
    protect(sources, [(out, Content::Other)])?;

    // An unchanged file is left alone, so that the game is not built again for nothing.
    if fs::read(out).is_ok_and(|old| old == code.as_bytes()) {
        return Ok(());
    }
    fs::write(out, code).map_err(|error| Failure::writing(out, &error))
}

pub fn check(path: &Path, shows_each: bool) -> Outcome {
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
    Ok(())
}

pub fn disassemble(path: &Path) -> Outcome {
    let bank = load::listed_bank(path, &load::measuring())?;
    let listing = tooling::disassemble(&bank).replace('\t', " ");
    print(printable(listing.trim_end()))
}

pub fn devices() -> Outcome {
    let devices = spirant::devices();
    if devices.is_empty() {
        say("There is no sound device. `spirant play --device none` runs without one.");
    }
    for device in devices {
        let channels = counted(device.channels, "channel");
        let default = if device.is_default { ", the default" } else { "" };
        let details = format!("{}; {} Hz, {channels}{default}", device.id, device.rate);
        print(printable(format!("{}  ({details})", device.name)))?;
    }
    Ok(())
}

pub fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "spirant", &mut script);
    print(String::from_utf8_lossy(&script).trim_end())
}
