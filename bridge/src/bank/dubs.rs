//! Leaves the dubs and texts of some languages out of a program.

use spirant_vm::program::Recording;
use spirant_vm::{AudioId, LanguageId};

use crate::catalogue::language_position;

/// An error is the end of a sentence that begins with the bank's name.
pub(super) fn find_language(known: &[String], code: &str) -> Result<LanguageId, String> {
    if let Some(position) = language_position(known, code) {
        return Ok(LanguageId(position as u32));
    }
    let hint = spirant_vm::suggest::nearest_or_all(code, known.iter().map(String::as_str));
    Err(format!("has no language `{code}`; {}", hint.as_deref().unwrap_or("it has no strings")))
}

/// Makes a recording name only the audio that is heard in one of the `kept` languages. In any other
/// language, one of those is heard.
pub(super) fn keep_dubs(recording: &mut Recording, kept: &[LanguageId]) {
    let Some(&first) = kept.first() else { return };
    if !kept.iter().any(|&language| recording.audio_in(language) == recording.audio) {
        recording.audio = recording.audio_in(first);
    }
    let is_kept = |&(language, dub): &(LanguageId, AudioId)| {
        kept.contains(&language) && dub != recording.audio
    };
    recording.dubs = recording.dubs.iter().copied().filter(is_kept).collect();
}

/// Numbers the audio that the recordings name from 0 on, and returns the old number of each.
pub(super) fn renumber_audio(recordings: &mut [Recording]) -> Vec<u32> {
    let named = recordings.iter().flat_map(Recording::all_audio);
    let mut old_numbers: Vec<u32> = named.map(|audio| audio.0).collect();
    old_numbers.sort_unstable();
    old_numbers.dedup();
    old_numbers.shrink_to_fit();

    for recording in recordings {
        let dubs = recording.dubs.iter_mut().map(|(_, dub)| dub);
        for audio in dubs.chain([&mut recording.audio]) {
            audio.0 = old_numbers.partition_point(|&old| old < audio.0) as u32;
        }
    }
    old_numbers
}

/// Removes the texts of a row that none of the `kept` languages shows. The first text stands in for
/// a language that has none, so it stays if one does.
pub(super) fn keep_texts(texts: &mut Vec<(u32, &str)>, kept: &[LanguageId]) {
    let has_text = |language: &LanguageId| texts.iter().any(|&(own, _)| own == language.0);
    let stand_in = texts.first().filter(|_| !kept.iter().all(has_text)).map(|&(first, _)| first);
    texts.retain(|&(language, _)| {
        kept.contains(&LanguageId(language)) || stand_in == Some(language)
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    const LANGUAGES: [LanguageId; 4] = [LanguageId(0), LanguageId(1), LanguageId(2), LanguageId(3)];

    #[test]
    fn each_kept_language_hears_what_it_did_and_no_other_audio_is_named() {
        // The last language has no dub, and hears the first.
        let dubs = [(LANGUAGES[1], AudioId(20)), (LANGUAGES[2], AudioId(30))].into();
        let whole = Recording { audio: AudioId(10), dubs, ..Recording::default() };
        for first in LANGUAGES {
            for second in LANGUAGES {
                let mut recordings = [whole.clone()];
                keep_dubs(&mut recordings[0], &[first, second]);
                let old_numbers = renumber_audio(&mut recordings);

                let mut heard = [first, second].map(|language| whole.audio_in(language).0).to_vec();
                let kept =
                    [first, second].map(|it| old_numbers[recordings[0].audio_in(it).index()]);
                assert_eq!(heard, kept);
                heard.sort_unstable();
                heard.dedup();
                assert_eq!(old_numbers, heard);
            }
        }
    }

    #[test]
    fn the_first_text_stays_only_for_a_language_that_has_none() {
        let kept = |language: usize| {
            let mut texts = vec![(0, "yes"), (1, "oui"), (2, "ja")];
            keep_texts(&mut texts, &[LANGUAGES[language]]);
            texts
        };
        assert_eq!(kept(1), [(1, "oui")]);
        assert_eq!(kept(3), [(0, "yes")]);
    }
}
