//! An engine's banks, linked into one program, and the swaps that take changes to the audio thread.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use spirant_audio::{MixerSettings, MixerSwap};
use spirant_vm::linker::{Changes, Fingerprint, LinkError, Linker, UnitId};
use spirant_vm::{MachineSettings, Need, ProgramSwap, Table};

use crate::bank::{Audio, AudioTable};
use crate::catalogue::Catalogue;
use crate::handles::MAIN_UNIT;
use crate::protocol::Swap;
use crate::status::SharedMeter;
use crate::streaming::StreamThread;
use crate::{Bank, Error, Renderer};

pub(crate) struct Banks {
    linker: Linker,
    /// The linker knows each bank as a unit. The main bank is always there.
    by_unit: BTreeMap<UnitId, Bank>,
    /// The highest unit so far. Units are not reused, so a dropped bank's handle stays stale.
    last_unit: UnitId,
    /// The audio for each id of the linked program.
    audio: AudioTable,
    meters: Arc<[SharedMeter]>,
    machine: MachineSettings,
    mixer: MixerSettings,
    is_offline: bool,
    /// Whether the mixer has been given buffers for streams. They are added on first need.
    has_streams: bool,
    /// An offline engine has no such thread, because its mixer reads streams itself.
    stream_thread: Option<StreamThread>,
}

/// A change of banks that is known to link, and that has had no effect yet.
pub(super) struct Plan {
    linker: Linker,
    changes: Changes,
    unit: UnitId,
    /// The unit's new bank, or `None` if the unit is dropped.
    bank: Option<Bank>,
    /// All the audio of that bank, including what it borrows from others.
    audio: Vec<Arc<Audio>>,
}

impl Plan {
    pub fn emitter_names(&self) -> &[String] {
        &self.linker.program().emitter_names
    }
}

impl Banks {
    /// Starts with the main bank, and gives its audio to a renderer that has not run yet.
    pub(super) fn new(
        bank: &Bank,
        renderer: &mut Renderer,
        is_offline: bool,
    ) -> Result<Self, Error> {
        let (machine, mixer) = renderer.settings();
        let audio = gather_audio(bank, [])?;
        let mut banks = Self {
            linker: Linker::new(bank.program().clone()),
            by_unit: [(MAIN_UNIT, bank.clone())].into(),
            last_unit: MAIN_UNIT,
            audio: audio.into_iter().map(Some).collect(),
            meters: Arc::new([]),
            machine,
            mixer,
            is_offline,
            has_streams: false,
            stream_thread: None,
        };
        let mixer_swap = banks.prepare_mixer();
        renderer.install_audio(
            mixer_swap,
            banks.audio.clone(),
            banks.needs(),
            banks.meters.clone(),
        );
        Ok(banks)
    }

    pub fn main(&self) -> &Bank {
        &self.by_unit[&MAIN_UNIT]
    }

    pub fn get(&self, unit: UnitId) -> Option<&Bank> {
        self.by_unit.get(&unit)
    }

    /// Lists the banks with their units, the main one first.
    pub fn iter(&self) -> impl Iterator<Item = (UnitId, &Bank)> {
        self.by_unit.iter().map(|(&unit, bank)| (unit, bank))
    }

    /// One meter for each bus of the linked program.
    pub fn meters(&self) -> &[SharedMeter] {
        &self.meters
    }

    pub(super) fn next_unit(&self) -> UnitId {
        self.last_unit + 1
    }

    /// Links a bank in as a new unit, or in the place of a unit's present bank.
    pub(super) fn plan_with(&self, unit: UnitId, bank: &Bank) -> Result<Plan, Error> {
        let audio = gather_audio(bank, self.by_unit.values())?;
        let linked = self.linker.with(unit, bank.program());
        let (linker, changes) = linked.map_err(|error| link_refusal(bank, error))?;
        Ok(Plan { linker, changes, unit, bank: Some(bank.clone()), audio })
    }

    /// Links the program without a unit, unless another bank would then lack takes.
    pub(super) fn plan_without(&self, unit: UnitId) -> Result<Plan, Error> {
        let bank = self.get(unit).ok_or(Error::StaleBank)?;
        let others = || self.iter().filter(|&(other, _)| other != unit).map(|(_, bank)| bank);
        for other in others() {
            let has_its_takes = gather_audio(other, self.by_unit.values()).is_ok();
            if has_its_takes && gather_audio(other, others()).is_err() {
                let problem = format!("holds takes that `{}` needs; drop that first", other.name());
                return Err(refusal(bank, problem));
            }
        }

        let linked = self.linker.without(unit);
        let (linker, changes) = linked.map_err(|error| link_refusal(bank, error))?;
        Ok(Plan { linker, changes, unit, bank: None, audio: Vec::new() })
    }

    /// Carries out a plan on the game's side, and gives the swap that does so on the audio thread.
    /// `emitter_slots` has a slot for each of the plan's emitter names.
    pub(super) fn commit(&mut self, plan: Plan, emitter_slots: Vec<u32>) -> Swap {
        let Plan { linker, changes, unit, bank, audio } = plan;

        self.audio.grow(linker.program().audio.len(), None);
        if let Some((_, ids)) = linker.units().find(|&(id, _)| id == unit) {
            for (&id, audio) in ids.audio.iter().zip(audio) {
                self.audio[id as usize] = Some(audio);
            }
        }
        for id in &changes.lost_audio {
            self.audio[id.index()] = None;
        }

        if self.has_streams {
            self.name_successors(&linker, unit);
        }

        match bank {
            Some(bank) => self.by_unit.insert(unit, bank),
            None => self.by_unit.remove(&unit),
        };
        self.last_unit = self.last_unit.max(unit);

        let program = linker.program().clone();
        let machine = ProgramSwap::new(
            &self.machine,
            self.linker.program(),
            program,
            changes,
            emitter_slots,
            self.needs(),
        );
        self.linker = linker;
        let catalogue = Catalogue::new(self.linker.program(), Some(&self.linker)).into();
        let mixer = self.prepare_mixer();
        Swap { machine, mixer, audio: self.audio.clone(), catalogue, meters: self.meters.clone() }
    }

    /// Takes note of a swap that the audio thread has carried out.
    pub(super) fn note_landed(&mut self, swap: &Swap) {
        self.linker.note_usage(swap.machine.usage());
    }

    /// Tells each stream that has been replaced what `unit` now has at its path. An editor may have
    /// overwritten its file, and then its takes cannot finish in the old audio.
    fn name_successors(&self, linker: &Linker, unit: UnitId) {
        let Some((_, ids)) = linker.units().find(|&(id, _)| id == unit) else { return };
        let names = &linker.program().audio;
        let mut is_current = vec![false; names.len()];
        for &id in linker.units().flat_map(|(_, ids)| &ids.audio) {
            is_current[id as usize] = true;
        }

        for (index, loaded) in self.audio.iter().enumerate() {
            if let Some(old) = loaded.as_ref().filter(|old| old.clip().is_streamed())
                && !is_current[index]
                && let Some(&id) =
                    ids.audio.iter().find(|&&id| names[id as usize].name == names[index].name)
                && let Some(new) = &self.audio[id as usize]
            {
                old.clip().set_successor(new.clip());
            }
        }
    }

    fn needs(&self) -> Table<Need> {
        let need = |audio: &Option<Arc<Audio>>| audio.as_deref().map_or(Need::Nothing, Audio::need);
        self.audio.iter().map(need).collect()
    }

    /// Allocates all that the mixer needs for the present program.
    fn prepare_mixer(&mut self) -> MixerSwap {
        let buses = &self.linker.program().buses;
        let parents: Vec<usize> = buses.iter().map(|bus| bus.parent.index()).collect();
        let mut mixer_swap = MixerSwap::new(&parents, &self.mixer);

        let mut loaded = self.audio.iter().flatten();
        if !self.has_streams && loaded.any(|loaded| loaded.clip().is_streamed()) {
            self.has_streams = true;
            let streamer = mixer_swap.add_streams(&self.mixer, self.is_offline);
            self.stream_thread = streamer.map(StreamThread::start);
        }
        if self.meters.len() < parents.len() {
            self.meters = parents.iter().map(|_| SharedMeter::default()).collect();
        }
        mixer_swap
    }
}

/// Finds the audio for each of a bank's takes: its own, or else that of one of the `lenders`.
fn gather_audio<'a>(
    bank: &Bank,
    lenders: impl IntoIterator<Item = &'a Bank>,
) -> Result<Vec<Arc<Audio>>, Error> {
    let lent: HashMap<Fingerprint, &Arc<Audio>> =
        lenders.into_iter().flat_map(Bank::own_audio).collect();

    let mut all = Vec::with_capacity(bank.audio().len());
    for ((own, fingerprint), take) in bank.audio().iter().zip(bank.fingerprints()).zip(bank.takes())
    {
        let Some(audio) = own.as_ref().or(lent.get(&fingerprint).copied()) else {
            let problem = format!(
                "leaves its take `{take}` to a bank that it needs; add it to an engine that has \
                 that bank"
            );
            return Err(refusal(bank, problem));
        };
        all.push(audio.clone());
    }
    Ok(all)
}

fn refusal(bank: &Bank, problem: String) -> Error {
    Error::Bank { bank: bank.name().into(), problem }
}

fn link_refusal(bank: &Bank, error: LinkError) -> Error {
    let problem = match error {
        LinkError::Conflict { what, name } => format!(
            "declares the {what} `{name}` differently from a bank that is playing; build both \
             from the same scripts, or rename one"
        ),
        LinkError::Unverified(cause) => format!("does not fit beside what is playing: {cause}"),
    };
    refusal(bank, problem)
}

#[cfg(test)]
mod tests {
    use spirant_vm::program::Role;

    use super::*;
    use crate::Settings;
    use crate::protocol::connect;
    use crate::testing::compile;

    fn banks(script: &str) -> Banks {
        let bank = compile(script);
        let settings = Settings::default();
        let mut renderer = Renderer::new(bank.catalogue().clone(), &settings, connect(&settings).1);
        Banks::new(&bank, &mut renderer, false).unwrap()
    }

    fn commit(banks: &mut Banks, plan: Plan) -> Arc<Catalogue> {
        let emitter_slots = (0..plan.emitter_names().len() as u32).collect();
        banks.commit(plan, emitter_slots).catalogue
    }

    #[test]
    fn a_dropped_unit_takes_its_names_with_it_and_is_not_reused() {
        let mut banks = banks("sound first { wait 1s }");
        let unit = banks.next_unit();
        let plan = banks.plan_with(unit, &compile("sound second { wait 2s }")).unwrap();
        assert!(banks.get(unit).is_none());
        assert!(commit(&mut banks, plan).sound("second", Role::Sound).is_ok());

        let plan = banks.plan_without(unit).unwrap();
        assert!(commit(&mut banks, plan).sound("second", Role::Sound).is_err());
        assert_eq!(banks.plan_without(unit).err(), Some(Error::StaleBank));
        assert_ne!(banks.next_unit(), unit);
    }

    #[test]
    fn a_bank_that_declares_a_name_differently_is_refused() {
        let banks = banks("input speed: number = 0");
        let refused = banks.plan_with(banks.next_unit(), &compile("input speed: bool = false"));
        assert!(refused.err().unwrap().to_string().contains("`speed` differently"));
    }
}
