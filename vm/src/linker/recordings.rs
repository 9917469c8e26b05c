//! Links recordings, which are what scripts name. Their audio has been linked already.

use std::collections::HashMap;

use super::ids::Ids;
use super::units::Import;
use crate::op::{AudioId, LanguageId};
use crate::program::{Program, Recording};

/// Gives each of a unit's recordings an id: the one that it had before the reload, or that of
/// another unit's with the same audio, or that of an unused one with the same path, or a new one.
pub fn import(linked: &mut Program, import: &Import, ids: &mut Ids) {
    let mut own_by_path = HashMap::new();
    if let Some(unit) = import.replaced {
        for (recording, &id) in unit.program.recordings.iter().zip(&unit.ids.recordings) {
            own_by_path.insert(recording.name.as_str(), id);
        }
    }
    let of_other_units = import.others.declared(|ids| &ids.recordings);
    let mut shared_by_audio = HashMap::new();
    let mut unshared_by_path = HashMap::new();
    for (id, recording) in (0..).zip(&import.before.recordings) {
        if of_other_units.contains(&id) {
            shared_by_audio.insert((recording.audio, &recording.dubs), id);
        } else {
            unshared_by_path.insert(recording.name.as_str(), id);
        }
    }

    for own in &import.unit.recordings {
        let audio = AudioId(ids.audio[own.audio.index()]);
        let translate = |&(language, dub): &(LanguageId, AudioId)| {
            (LanguageId(ids.languages[language.index()]), AudioId(ids.audio[dub.index()]))
        };
        let dubs: Box<[_]> = own.dubs.iter().map(translate).collect();

        let known = own_by_path.get(own.name.as_str()).or(shared_by_audio.get(&(audio, &dubs)));
        let known = known.copied().or_else(|| unshared_by_path.remove(own.name.as_str()));
        let id = known.unwrap_or(linked.recordings.len() as u32);
        if known.is_none() {
            linked.recordings.push(Recording { name: own.name.clone(), ..Recording::default() });
        }

        let recording = &mut linked.recordings[id as usize];
        recording.audio = audio;
        recording.dubs = dubs;
        recording.is_gone = false;
        ids.recordings.push(id);
    }
}
