//! The subcommands. Those of a few lines are in this file.

pub mod build;
pub mod check;
pub mod demo;
pub mod diff;
pub mod format;
pub mod inspect;
pub mod new;
pub mod play;
pub mod render;
pub mod replay;
pub mod report;
pub mod slice;
pub mod test;

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use spirant::tooling;

use crate::arguments::{Arguments, Language};
use crate::load;
use crate::messages::{Failure, Outcome, counted, print, printable, say};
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
