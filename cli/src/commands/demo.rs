//! `spirant demo`

use std::path::PathBuf;

use spirant::{Bank, DeviceChoice};

use super::play::{self, Player};
use super::render::render;
use crate::arguments::{FindingArguments, RunArguments};
use crate::load;
use crate::messages::{Outcome, say};

const SCRIPT: &str = include_str!("../../scripts/demo.scr");

/// The file that the demo writes when there is no sound device.
const FALLBACK: &str = "spirant-demo.wav";

pub fn run(out: Option<PathBuf>, plot: Option<PathBuf>) -> Outcome {
    let bank = load::show_diagnostics(Bank::compile_from_memory([("demo.scr", SCRIPT)]))?;
    let mut arguments = RunArguments::for_scene("demo");
    arguments.files.plot = plot;

    if out.is_none() {
        let plan = play::plan(&bank, &arguments)?;
        if let Ok(player) = Player::open(bank.clone(), &plan, DeviceChoice::Default)
            && player.has_device()
        {
            return player.play(plan);
        }
    }

    let opening =
        if out.is_some() { "Wrote" } else { "There is no sound device, so the demo wrote" };
    let out = out.unwrap_or_else(|| FALLBACK.into());
    arguments.files.out = Some(out.clone());
    let summary = render(bank, &arguments, &FindingArguments::default())?;
    say(format!("{opening} {} ({summary}).", out.display()));
    summary.outcome()
}
