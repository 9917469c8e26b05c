//! The engine's banks as one program, and the swap that takes a change of them to the audio thread.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use spirant_audio::{Clip, MixerSettings, MixerSwap};
use spirant_vm::link::{Changes, LinkError, Linker, UnitId};
use spirant_vm::{MachineSettings, Refit};

use crate::bank::Audio;
use crate::catalogue::Catalogue;
use crate::protocol::Swap;
use crate::status::SharedMeter;
use crate::streaming::StreamThread;
use crate::{Bank, Error, Renderer};

pub(crate) const MAIN: UnitId = 0;

pub(super) struct Linking {
    linker: Linker,
    pub banks: BTreeMap<UnitId, Bank>,
    /// By the linked program's ids.
    audio: Vec<Option<Fitted>>,
    /// Out of the mixer's table. Each is freed once no take holds it.
    unused_clips: Vec<Arc<Clip>>,
    pub meters: Arc<[SharedMeter]>,
    machine: MachineSettings,
    mixer: MixerSettings,
    is_offline: bool,
    /// Set once the mixer has room for streams. Offline, there is no thread.
    streams: Option<Option<StreamThread>>,
}

#[derive(Clone)]
struct Fitted {
    audio: Arc<Audio>,
    /// This engine's own, so that its count tells whether the audio thread holds it.
    clip: Arc<Clip>,
}

/// A change that is known to link.
pub(super) struct Draft {
    pub linker: Linker,
    changes: Changes,
    unit: UnitId,
    bank: Option<(Bank, Vec<Arc<Audio>>)>,
}

fn refusal(bank: &Bank, problem: String) -> Error {
    Error::Bank { bank: bank.name().to_owned(), problem }
}

fn link_refusal(bank: &Bank, error: LinkError) -> Error {
    refusal(
        bank,
        match error {
            LinkError::Conflict { what, name } => format!(
                "declares the {what} `{name}` differently from a bank that is playing; build both from the same scripts, or rename one"
            ),
            LinkError::Unverified(cause) => format!("does not fit beside what is playing: {cause}"),
        },
    )
}

/// Its own audio, and for what it leaves to other banks, theirs.
fn all_audio<'a>(
    bank: &Bank,
    others: impl Iterator<Item = &'a Arc<Audio>>,
) -> Result<Vec<Arc<Audio>>, Error> {
    let others: HashMap<_, _> = others.map(|audio| (audio.fingerprint, audio)).collect();
    let found = |((own, fingerprint), take): ((&Option<Arc<Audio>>, _), &str)| {
        let missing = || {
            refusal(
                bank,
                format!(
                    "leaves its take `{take}` to a bank that it needs; add it to an engine that has that bank"
                ),
            )
        };
        own.as_ref().or(others.get(fingerprint).copied()).cloned().ok_or_else(missing)
    };
    bank.audio().iter().zip(bank.fingerprints()).zip(bank.takes()).map(found).collect()
}

impl Fitted {
    fn new(audio: Arc<Audio>) -> Self {
        Self { clip: audio.clip.clone().into(), audio }
    }
}

impl Linking {
    pub fn new(bank: &Bank, renderer: &mut Renderer, is_offline: bool) -> Result<Self, Error> {
        let (machine, mixer) = renderer.settings();
        let mut linking = Self {
            linker: Linker::new(bank.program().clone(), bank.fingerprints()),
            banks: [(MAIN, bank.clone())].into(),
            audio: all_audio(bank, [].into_iter())?
                .into_iter()
                .map(Fitted::new)
                .map(Some)
                .collect(),
            unused_clips: Vec::new(),
            meters: Arc::new([]),
            machine,
            mixer,
            is_offline,
            streams: None,
        };
        renderer.fit(linking.fitting(), linking.meters.clone());
        Ok(linking)
    }

    pub fn with(&self, unit: UnitId, bank: &Bank) -> Result<Draft, Error> {
        let audio = all_audio(bank, self.banks.values().flat_map(|bank| bank.own_audio()))?;
        let (linker, changes) = self
            .linker
            .with(unit, bank.program(), bank.fingerprints())
            .map_err(|error| link_refusal(bank, error))?;
        Ok(Draft { linker, changes, unit, bank: Some((bank.clone(), audio)) })
    }

    pub fn without(&self, unit: UnitId) -> Result<Draft, Error> {
        let bank = self.banks.get(&unit).ok_or(Error::StaleBank)?;
        let others =
            || self.banks.iter().filter(|&(&other, _)| other != unit).map(|(_, other)| other);
        let whole_with = |other: &Bank, lenders: &mut dyn Iterator<Item = &Bank>| {
            all_audio(other, lenders.flat_map(|bank| bank.own_audio())).is_ok()
        };
        if let Some(other) = others().find(|other| {
            whole_with(other, &mut self.banks.values()) && !whole_with(other, &mut others())
        }) {
            return Err(refusal(
                bank,
                format!("holds takes that `{}` needs; drop that first", other.name()),
            ));
        }
        let (linker, changes) =
            self.linker.without(unit).map_err(|error| link_refusal(bank, error))?;
        Ok(Draft { linker, changes, unit, bank: None })
    }

    /// `named_slots` has the slot of each of the draft's emitter names.
    pub fn commit(
        &mut self,
        Draft { linker, changes, unit, bank }: Draft,
        named_slots: Vec<u32>,
    ) -> Swap {
        self.audio.resize(linker.program().audio.len(), None);
        let ids = linker.units().find(|&(id, _)| id == unit).map_or(&[][..], |(_, ids)| &ids.audio);
        let new = ids
            .iter()
            .zip(bank.iter().flat_map(|(_, audio)| audio))
            .map(|(&id, audio)| (id as usize, Some(audio)));
        for (id, audio) in new.chain(changes.lost_audio.iter().map(|id| (id.index(), None))) {
            if self.audio[id].as_ref().map(|fitted| Arc::as_ptr(&fitted.audio))
                != audio.map(Arc::as_ptr)
            {
                let old = std::mem::replace(&mut self.audio[id], audio.cloned().map(Fitted::new));
                self.unused_clips.extend(old.map(|old| old.clip));
            }
        }
        match bank {
            Some((bank, _)) => self.banks.insert(unit, bank),
            None => self.banks.remove(&unit),
        };
        let machine = Refit::new(
            &self.machine,
            self.linker.program(),
            linker.program().clone(),
            changes,
            named_slots,
        );
        self.linker = linker;
        let catalogue = Catalogue::new(self.linker.program(), Some(&self.linker)).into();
        Swap { machine, mixer: self.fitting(), catalogue, meters: self.meters.clone() }
    }

    fn fitting(&mut self) -> MixerSwap {
        let parents =
            Vec::from_iter(self.linker.program().buses.iter().map(|bus| bus.parent.index()));
        let clips = self.audio.iter().map(|fitted| Some(fitted.as_ref()?.clip.clone())).collect();
        let mut fitting = MixerSwap::new(clips, &parents, &self.mixer);
        if self.streams.is_none()
            && self.audio.iter().flatten().any(|fitted| fitted.clip.is_streamed())
        {
            self.streams =
                Some(fitting.add_streams(&self.mixer, self.is_offline).map(StreamThread::start));
        }
        if self.meters.len() < parents.len() {
            self.meters = parents.iter().map(|_| SharedMeter::default()).collect();
        }
        fitting
    }

    pub fn free_unused_clips(&mut self) {
        self.unused_clips.retain(|clip| Arc::strong_count(clip) > 1);
    }

    pub fn take_unused_clips(&mut self) -> Vec<Arc<Clip>> {
        std::mem::take(&mut self.unused_clips)
    }
}
