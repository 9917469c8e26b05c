//! Links audio. It is told apart by its contents, because each unit has paths of its own.

use std::collections::{HashMap, HashSet};

use super::ids::Ids;
use super::units::{GENERATIONS, Import, Units};
use crate::op::AudioId;
use crate::program::{Audio, Envelope, Program};

/// A hash of the contents of an audio file.
pub type Fingerprint = u128;

/// One entry for each of the linked program's audio, which is `None` where that has been freed.
#[derive(Clone)]
pub struct AudioTable(Vec<Option<Entry>>);

#[derive(Clone)]
struct Entry {
    fingerprint: Fingerprint,
    /// How many links have replaced audio since a unit last used this.
    age: usize,
}

/// How well audio with the right contents fits, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    AnotherUnitsAtAnotherPath,
    SamePath,
    /// The unit had this audio before the reload.
    Own,
}

impl AudioTable {
    pub fn new(fingerprints: &[Fingerprint]) -> Self {
        Self(fingerprints.iter().map(|&fingerprint| Some(Entry { fingerprint, age: 0 })).collect())
    }

    /// Gives a unit's audio its ids, and returns the audio that stays but has new cues.
    pub fn import(
        &mut self,
        linked: &mut Program,
        import: &Import,
        fingerprints: &[Fingerprint],
        ids: &mut Ids,
    ) -> Vec<AudioId> {
        let mut known = KnownAudio::new(self, import);
        let mut free: Vec<usize> = (0..self.0.len()).filter(|&id| self.0[id].is_none()).collect();
        let mut recued = Vec::new();

        for (own, &fingerprint) in import.unit.audio.iter().zip(fingerprints) {
            let mut audio = own.clone();
            for cue in &mut audio.cues {
                cue.text.0 = ids.texts[cue.text.index()];
            }

            let id = if let Some(id) = known.take_best(&own.name, fingerprint, &audio) {
                let before = &import.before.audio[id.index()];
                if before.cues != audio.cues {
                    recued.push(id);
                }
                audio.name.clone_from(&before.name);
                id.index()
            } else if let Some(id) = free.pop() {
                id
            } else {
                self.0.push(None);
                linked.audio.push(vacant());
                self.0.len() - 1
            };
            linked.audio[id] = audio;
            self.0[id] = Some(Entry { fingerprint, age: 0 });
            ids.audio.push(id as u32);
        }
        recued.sort();
        recued
    }

    /// Ages the audio that no unit uses, frees what is too old, and returns that.
    pub fn sweep(&mut self, linked: &mut Program, units: &Units, is_drop: bool) -> Vec<AudioId> {
        // The recordings tell what is in use, and not the units' own lists of audio: a recording
        // has another unit's audio once that has replaced a file that they share.
        let recordings = units.declared(|ids| &ids.recordings).into_iter();
        let used: HashSet<AudioId> =
            recordings.flat_map(|id| linked.recordings[id as usize].all_audio()).collect();
        let all = (0..self.0.len() as u32).map(AudioId);
        let unused: Vec<AudioId> = all.filter(|id| !used.contains(id)).collect();

        // Only a link that leaves more audio unused counts as a generation.
        let mut lost = Vec::new();
        if unused.iter().any(|id| self.0[id.index()].as_ref().is_some_and(|entry| entry.age == 0)) {
            for id in unused {
                let Some(Entry { age, .. }) = &mut self.0[id.index()] else { continue };
                *age += if is_drop && *age == 0 { GENERATIONS } else { 1 };
                if *age >= GENERATIONS {
                    self.0[id.index()] = None;
                    linked.audio[id.index()] = vacant();
                    lost.push(id);
                }
            }
        }

        for recording in &mut linked.recordings {
            if recording.all_audio().any(|audio| self.0[audio.index()].is_none()) {
                recording.is_gone = true;
            }
        }
        lost
    }
}

/// The audio that was linked before, and that a unit's audio may turn out to be.
struct KnownAudio<'a> {
    before: &'a Program,
    by_contents: HashMap<(&'a str, Fingerprint), Vec<AudioId>>,
    own_by_path: HashMap<&'a str, u32>,
    of_other_units: HashSet<u32>,
}

impl<'a> KnownAudio<'a> {
    fn new(table: &AudioTable, import: &Import<'a>) -> Self {
        let mut by_contents = HashMap::<_, Vec<AudioId>>::new();
        for (id, entry) in (0..).map(AudioId).zip(&table.0) {
            if let Some(entry) = entry {
                let name = file_name(&import.before.audio[id.index()].name);
                by_contents.entry((name, entry.fingerprint)).or_default().push(id);
            }
        }
        let own =
            import.replaced.iter().flat_map(|unit| unit.program.audio.iter().zip(&unit.ids.audio));
        Self {
            before: import.before,
            by_contents,
            own_by_path: own.map(|(audio, &id)| (audio.name.as_str(), id)).collect(),
            of_other_units: import.others.declared(|ids| &ids.audio),
        }
    }

    /// Returns the best match for some audio. No two of one unit's audio get the same.
    fn take_best(
        &mut self,
        path: &'a str,
        fingerprint: Fingerprint,
        audio: &Audio,
    ) -> Option<AudioId> {
        let key = (file_name(path), fingerprint);
        let candidates = self.by_contents.get(&key)?.iter();
        let fits = candidates.filter_map(|&id| Some((self.fit(id, audio)?, id)));
        let (_, best) = fits.max_by_key(|&(fit, _)| fit)?;
        self.by_contents.get_mut(&key)?.retain(|&id| id != best);
        Some(best)
    }

    fn fit(&self, id: AudioId, audio: &Audio) -> Option<Fit> {
        let known = &self.before.audio[id.index()];
        let is_another_units = self.of_other_units.contains(&id.0);
        if (known.frames, known.rate, &known.loop_points)
            != (audio.frames, audio.rate, &audio.loop_points)
        {
            None
        } else if self.own_by_path.get(audio.name.as_str()) == Some(&id.0) {
            Some(Fit::Own)
        } else if is_another_units && known.cues != audio.cues {
            None
        } else if known.name == audio.name {
            Some(Fit::SamePath)
        } else {
            is_another_units.then_some(Fit::AnotherUnitsAtAnotherPath)
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Fills the place of audio that has been freed, with the least that the verifier accepts.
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
