//! Links recordings. Audio is told apart by its contents, since each unit has paths of its own.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Draft, Fingerprint, GENERATIONS, Ids, Unit, UnitId, declared};
use crate::op::{AudioId, LanguageId};
use crate::program::{Audio, Envelope, Program, Recording};

#[derive(Clone)]
pub(super) struct Held {
    pub fingerprint: Fingerprint,
    /// How many links have replaced audio since a unit last had it.
    pub age: usize,
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn vacant() -> Audio {
    Audio {
        name: String::new(),
        frames: 1,
        rate: 1,
        loop_points: 0..1,
        envelope: Envelope::default(),
        cues: Vec::new(),
    }
}

impl Draft<'_> {
    /// `earlier` is the unit that this one replaces.
    pub(super) fn import_audio(
        &mut self,
        unit: &Program,
        fingerprints: &[Fingerprint],
        ids: &mut Ids,
        earlier: Option<&Unit>,
        others: &BTreeMap<UnitId, Unit>,
    ) {
        let (before, shared) = (&self.before.program, declared(others, |ids| &ids.audio));
        let own: HashMap<&str, u32> = earlier
            .iter()
            .flat_map(|unit| {
                unit.program
                    .audio
                    .iter()
                    .map(|audio| audio.name.as_str())
                    .zip(unit.ids.audio.iter().copied())
            })
            .collect();
        let mut alike = HashMap::<_, Vec<u32>>::new();
        for (id, held) in (0..).zip(&self.before.audio) {
            held.iter().for_each(|held| {
                alike
                    .entry((file_name(&before.audio[id as usize].name), held.fingerprint))
                    .or_default()
                    .push(id)
            });
        }
        let mut free = Vec::from_iter(
            (0..self.audio.len() as u32).filter(|&id| self.audio[id as usize].is_none()),
        );
        for (audio, &fingerprint) in unit.audio.iter().zip(fingerprints) {
            let mut audio = audio.clone();
            audio.cues.iter_mut().for_each(|cue| cue.text.0 = ids.texts[cue.text.index()]);
            let alike = alike
                .entry((file_name(&unit.audio[ids.audio.len()].name), fingerprint))
                .or_default();
            let closeness = |&id: &u32| match &before.audio[id as usize] {
                known
                    if (known.frames, known.rate, &known.loop_points)
                        != (audio.frames, audio.rate, &audio.loop_points) =>
                {
                    0
                }
                _ if own.get(audio.name.as_str()) == Some(&id) => 3,
                known if shared.contains(&id) => {
                    u8::from(known.cues == audio.cues) * (1 + u8::from(known.name == audio.name))
                }
                known => 2 * u8::from(known.name == audio.name),
            };
            let found = alike.iter().copied().filter(|id| closeness(id) > 0).max_by_key(closeness);
            alike.retain(|&id| Some(id) != found);
            let id = found.or_else(|| free.pop()).unwrap_or(self.audio.len() as u32) as usize;
            if id == self.audio.len() {
                self.audio.push(None);
                self.program.audio.push(vacant());
            }
            if found.is_some() {
                self.changes
                    .recued
                    .extend((before.audio[id].cues != audio.cues).then_some(AudioId(id as u32)));
                audio.name.clone_from(&before.audio[id].name);
            }
            (self.program.audio[id], self.audio[id]) = (audio, Some(Held { fingerprint, age: 0 }));
            ids.audio.push(id as u32);
        }
        self.changes.recued.sort();
        self.import_recordings(unit, ids, earlier, others);
    }

    fn import_recordings(
        &mut self,
        unit: &Program,
        ids: &mut Ids,
        earlier: Option<&Unit>,
        others: &BTreeMap<UnitId, Unit>,
    ) {
        let (before, shared) = (&self.before.program, declared(others, |ids| &ids.recordings));
        let all = || (0..).zip(&before.recordings);
        let unshared = all()
            .filter(|(id, _)| !shared.contains(id))
            .map(|(id, recording)| (recording.name.as_str(), id));
        let own = earlier.iter().flat_map(|unit| {
            unit.program
                .recordings
                .iter()
                .map(|recording| recording.name.as_str())
                .zip(unit.ids.recordings.iter().copied())
        });
        let (mut by_name, own): (HashMap<&str, u32>, HashMap<&str, u32>) =
            (unshared.collect(), own.collect());
        let by_audio: HashMap<_, u32> = all()
            .filter(|(id, _)| shared.contains(id))
            .map(|(id, recording)| ((recording.audio, &recording.dubs), id))
            .collect();
        for Recording { name, audio, dubs, .. } in &unit.recordings {
            let linked = |audio: &AudioId| AudioId(ids.audio[audio.index()]);
            let (audio, dubs) = (
                linked(audio),
                dubs.iter()
                    .map(|(language, dub)| {
                        (LanguageId(ids.languages[language.index()]), linked(dub))
                    })
                    .collect(),
            );
            let found = own
                .get(name.as_str())
                .or(by_audio.get(&(audio, &dubs)))
                .copied()
                .or_else(|| by_name.remove(name.as_str()));
            let recordings = &mut self.program.recordings;
            recordings.extend(
                found.is_none().then(|| Recording { name: name.clone(), ..Recording::default() }),
            );
            let id = found.map_or(recordings.len() - 1, |id| id as usize);
            (recordings[id].audio, recordings[id].dubs, recordings[id].is_gone) =
                (audio, dubs, false);
            ids.recordings.push(id as u32);
        }
    }

    pub(super) fn sweep_audio(&mut self, units: &BTreeMap<UnitId, Unit>, is_drop: bool) {
        let all_of = |recording: &Recording| {
            Vec::from_iter(recording.dubs.iter().map(|&(_, dub)| dub).chain([recording.audio]))
        };
        // A unit's recording has another's audio once that has replaced a file that they share.
        let recordings = declared(units, |ids| &ids.recordings)
            .into_iter()
            .map(|id| &self.program.recordings[id as usize]);
        let used: HashSet<AudioId> = recordings.flat_map(all_of).collect();
        let unused = Vec::from_iter(
            (0..self.audio.len() as u32).map(AudioId).filter(|id| !used.contains(id)),
        );
        let is_generation = unused
            .iter()
            .any(|id| self.audio[id.index()].as_ref().is_some_and(|held| held.age == 0));
        for id in unused.into_iter().filter(|_| is_generation) {
            let Some(Held { age, .. }) = &mut self.audio[id.index()] else { continue };
            *age += if is_drop && *age == 0 { GENERATIONS } else { 1 };
            if *age >= GENERATIONS {
                (self.audio[id.index()], self.program.audio[id.index()]) = (None, vacant());
                self.changes.lost_audio.push(id);
            }
        }
        for recording in &mut self.program.recordings {
            recording.is_gone |=
                all_of(recording).iter().any(|audio| self.audio[audio.index()].is_none());
        }
    }
}
