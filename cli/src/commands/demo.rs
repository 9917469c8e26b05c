//! `spirant demo`

use std::path::PathBuf;

use spirant::{Bank, DeviceChoice};

use super::play::{self, Player};
use crate::arguments::RunArguments;
use crate::messages::{Outcome, say};

const SCRIPT: &str = include_str!("../../scripts/demo.scr");
const FALLBACK: &str = "spirant-demo.wav";

pub fn run(out: Option<PathBuf>, plot: Option<PathBuf>) -> Outcome {
    let bank = super::accept(Bank::compile_from_memory([("demo.scr", SCRIPT)]))?;
    let mut arguments = RunArguments::for_scene("demo");
    arguments.files.plot = plot;
    let reason = match out {
        Some(_) => "Wrote",
        None => {
            let plan = play::plan(&bank, &arguments)?;
            match Player::open(bank.clone(), &plan, DeviceChoice::Default) {
                Ok(player) if player.has_device() => return player.play(plan),
                _ => "There is no sound device, so the demo wrote",
            }
        }
    };
    let out = out.unwrap_or_else(|| FALLBACK.into());
    arguments.files.out = Some(out.clone());
    let summary = super::render::render(bank, &arguments, false)?;
    say(format!("{reason} {} ({summary}).", out.display()));
    summary.outcome()
}
