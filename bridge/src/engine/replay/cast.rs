//! Which of the given banks stands for each of a capture's.

use std::collections::BTreeMap;
use std::path::Path;

use spirant_vm::link::{Fingerprint, UnitId};
use spirant_vm::suggest::listed;

use crate::Bank;
use crate::capture::reader::Capture;
use crate::engine::linking::MAIN;

pub(super) struct Cast<'a> {
    capture: &'a Capture,
    /// Each with whether it goes through the captured reloads.
    parts: BTreeMap<UnitId, (Bank, bool)>,
    missing_takes: Vec<String>,
    skips_reloads: bool,
}

/// A capture may come from a system with the other slash.
fn stem(name: &str) -> Option<std::ffi::OsString> {
    Path::new(&name.replace('\\', "/")).file_stem().map(Into::into)
}

impl<'a> Cast<'a> {
    /// A level's bank is known by its contents, or else by its name.
    pub fn new(capture: &'a Capture, banks: &[Bank], reloads: bool) -> Result<Self, String> {
        let mut cast = Self {
            capture,
            parts: BTreeMap::new(),
            missing_takes: Vec::new(),
            skips_reloads: false,
        };
        for (&unit, (name, digests)) in &capture.units {
            let is_version = |bank: &&Bank| digests.contains(&bank.digest());
            let levels = || banks.iter().skip(1);
            let bank = if unit == MAIN {
                banks.first()
            } else {
                levels()
                    .find(is_version)
                    .or_else(|| levels().find(|bank| stem(bank.name()) == stem(name)))
            };
            let bank = bank.ok_or_else(|| {
                format!(
                    "`{}` adds the bank `{name}`; give that with another `--with`, after the game's own",
                    capture.name
                )
            })?;
            cast.skips_reloads |= reloads && digests.len() > 1 && !is_version(&bank);
            cast.parts.insert(unit, (bank.clone(), reloads && is_version(&bank)));
        }
        Ok(cast)
    }

    pub fn follows_reloads(&self, unit: UnitId) -> bool {
        self.parts.get(&unit).is_some_and(|&(_, follows)| follows)
    }

    pub fn first_version(&mut self, unit: UnitId) -> Option<Bank> {
        match self.follows_reloads(unit) {
            true => self.reloaded(unit, *self.capture.units.get(&unit)?.1.first()?),
            false => self.parts.get(&unit).map(|(bank, _)| bank.clone()),
        }
    }

    pub fn reloaded(&mut self, unit: UnitId, digest: Fingerprint) -> Option<Bank> {
        let (given, _) = self.parts.get(&unit).filter(|&&(_, follows)| follows)?;
        self.capture.version(digest, given, &mut self.missing_takes)
    }

    pub fn notes(&self) -> Vec<String> {
        let missing: std::collections::BTreeSet<&str> =
            self.missing_takes.iter().map(String::as_str).collect();
        let silent = (!missing.is_empty()).then(|| format!("{} changed during the capture, which does not hold the audio, so there is silence in its place", listed(missing, "and")));
        let skipped = self.skips_reloads.then(|| {
            "the scripts are none of the captured versions, so the reloads are left out".into()
        });
        silent.into_iter().chain(skipped).collect()
    }
}
