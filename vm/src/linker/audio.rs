//! Links audio. It is told apart by its contents, because each unit has paths of its own.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::changes::Usage;
use super::ids::Ids;
use super::units::{Import, Units};
use crate::op::AudioId;
use crate::program::{Audio, Envelope, Fingerprint, Program, Recording};

/// A file that has left the project may still be held in a variable. So it is kept until this many
/// links have taken audio out.
const KEPT_FOR_LINKS: usize = 4;

/// One entry for each of the linked program's audio, which is `None` where that has been freed.
#[derive(Clone)]
pub struct AudioTable(Vec<Option<Entry>>);

#[derive(Clone)]
struct Entry {
    fingerprint: Fingerprint,
    /// This is `None` for as long as a unit uses the audio.
    retirement: Option<Retirement>,
}

#[derive(Clone)]
struct Retirement {
    /// The serial number of the link that left the audio unused.
    since: u64,
    /// How many links have taken audio out, from that one on.
    age: usize,
    /// Whether a take may be playing the audio.
    is_playing: bool,
    /// Whether code may be running that was written when the file was part of the project.
    may_be_named: bool,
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
    pub fn new(program: &Program) -> Self {
        let entry = |audio: &Arc<Audio>| Entry { fingerprint: audio.fingerprint, retirement: None };
        Self(program.audio.iter().map(entry).map(Some).collect())
    }

    /// Gives a unit's audio its ids, and returns the audio that stays but has new cues.
    pub fn import(&mut self, linked: &mut Program, import: &Import, ids: &mut Ids) -> Vec<AudioId> {
        let mut known = KnownAudio::new(self, import);
        let mut free: Vec<usize> = (0..self.0.len()).filter(|&id| self.0[id].is_none()).collect();
        let mut recued = Vec::new();

        for own in &import.unit.audio {
            let fingerprint = own.fingerprint;
            let mut audio = Audio::clone(own);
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
            linked.audio[id] = audio.into();
            self.0[id] = Some(Entry { fingerprint, retirement: None });
            ids.audio.push(id as u32);
        }
        recued.sort();
        recued
    }

    pub fn note_usage(&mut self, usage: &Usage, runs_old_code: bool) {
        for (id, entry) in (0..).map(AudioId).zip(&mut self.0) {
            if let Some(Entry { retirement: Some(retirement), .. }) = entry
                && usage.follows(retirement.since)
            {
                retirement.is_playing = usage.has_audio(id);
                retirement.may_be_named = runs_old_code;
            }
        }
    }

    /// Retires the audio that no unit uses, frees what nothing can need any more, and returns that.
    /// With `is_drop`, what this link has left unused is freed at once.
    pub fn sweep(
        &mut self,
        linked: &mut Program,
        units: &Units,
        is_drop: bool,
        serial: u64,
    ) -> Vec<AudioId> {
        // The recordings tell what is in use, and not the units' own lists of audio: a recording
        // has another unit's audio once that has replaced a file that they share.
        let recordings = units.declared(|ids| &ids.recordings).into_iter();
        let used: HashSet<AudioId> =
            recordings.flat_map(|id| linked.recordings[id as usize].all_audio()).collect();
        let present = linked.recordings.iter().filter(|recording| !recording.is_gone);
        let named: HashSet<AudioId> = present.flat_map(Recording::all_audio).collect();
        let mut unused: Vec<(AudioId, &mut Entry)> = Vec::new();
        for (id, entry) in (0..).map(AudioId).zip(&mut self.0) {
            unused.extend(entry.as_mut().filter(|_| !used.contains(&id)).map(|entry| (id, entry)));
        }
        let takes_audio_out = unused.iter().any(|(_, entry)| entry.retirement.is_none());

        let mut lost = Vec::new();
        for (id, entry) in unused {
            let is_dropped = is_drop && entry.retirement.is_none();
            let new = Retirement { since: serial, age: 0, is_playing: true, may_be_named: true };
            let retirement = entry.retirement.get_or_insert(new);
            retirement.age += usize::from(takes_audio_out);
            let may_start =
                named.contains(&id) && (retirement.may_be_named || retirement.age < KEPT_FOR_LINKS);
            if is_dropped || !(retirement.is_playing || may_start) {
                lost.push(id);
            }
        }
        for id in &lost {
            self.0[id.index()] = None;
            linked.audio[id.index()] = vacant();
        }

        for recording in linked.recordings.iter_mut() {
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
fn vacant() -> Arc<Audio> {
    Arc::new(Audio {
        name: "".into(),
        fingerprint: 0,
        frames: 1,
        rate: 1,
        loop_points: 0..1,
        envelope: Envelope::default(),
        cues: Box::default(),
        starts_late: false,
    })
}
