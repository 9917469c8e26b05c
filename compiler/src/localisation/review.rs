//! How well the strings tables match the subtitles and captions that are shown.

use spirant_vm::program::{Recording, SmolStr};
use spirant_vm::suggest::{did_you_mean, listed};
use spirant_vm::{AudioId, LanguageId, Table, TextId};
use unicode_width::UnicodeWidthStr;

use super::{Localisation, Row};
use crate::diagnostic::{Diagnostic, MAX_SHOWN};
use crate::figures::told_apart;
use crate::source::Span;
use crate::text::subtitles::plain;

/// What adults read in a second, by the usual guides for subtitles. A wide character, such as a
/// Chinese one, counts as two letters.
const LETTERS_PER_SECOND: f64 = 20.0;

/// A subtitle or a caption.
pub struct ShownText {
    pub key: TextId,
    pub span: Span,
    /// A caption has no timing.
    pub timing: Option<Timing>,
}

/// How long a subtitle stays with one take.
#[derive(Clone, Copy)]
pub struct Timing {
    pub seconds: f64,
    pub audio: AudioId,
}

/// Which audio is heard in which language.
pub struct Heard {
    languages: usize,
    is_heard: Vec<bool>,
}

impl Heard {
    pub fn new(recordings: &Table<Recording>, audio_count: usize, languages: usize) -> Self {
        let mut is_heard = vec![false; audio_count * languages];
        for recording in recordings {
            for language in 0..languages {
                is_heard[recording.audio_in(LanguageId(language as u32)).index() * languages
                    + language] = true;
            }
        }
        Self { languages, is_heard }
    }

    fn has(&self, audio: AudioId, language: LanguageId) -> bool {
        self.is_heard[audio.index() * self.languages + language.index()]
    }
}

pub(super) fn letters(text: &str) -> u32 {
    plain(text).lines().map(UnicodeWidthStr::width).sum::<usize>() as u32
}

impl Localisation {
    /// Warns of keys that are missing, untranslated or unused, and of subtitles that cannot be read
    /// in their time.
    pub fn review(
        &self,
        shown: &[ShownText],
        texts: &Table<SmolStr>,
        heard: &Heard,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let rows_of_texts: Vec<_> = texts.iter().map(|key| self.by_key.get(key).copied()).collect();
        let mut is_used = vec![false; self.rows.len()];
        let mut missing_keys = 0;
        for &ShownText { key, span, timing } in shown {
            let Some(index) = rows_of_texts[key.index()] else {
                let key = &texts[key.index()];
                if !self.languages.is_empty() {
                    // A suggestion takes a search through every key, so only the first few get one.
                    diagnostics.push(self.missing_key(key, span, missing_keys < MAX_SHOWN));
                    missing_keys += 1;
                }
                // A key that has no row is shown as it is.
                diagnostics
                    .extend(timing.and_then(|it| too_long(key, None, letters(key), it, span)));
                continue;
            };

            is_used[index] = true;
            let Some(timing) = timing else { continue };
            let row = &self.rows[index];
            for &(id, letters) in &row.letters {
                let language = &self.languages[id.index()];
                if heard.has(timing.audio, id) && language.is_known {
                    diagnostics.extend(too_long(
                        &row.key,
                        Some(&language.name),
                        letters,
                        timing,
                        span,
                    ));
                }
            }
        }

        for (row @ Row { key, span, .. }, is_used) in self.rows.iter().zip(is_used) {
            let missing = self.missing_languages(row);
            if !missing.is_empty() {
                let message = format!("`{key}` is untranslated in {}", listed(missing, "and"));
                diagnostics.push(Diagnostic::warning(*span, message).of_kind("untranslated"));
            }
            if !is_used {
                let message = format!("`{key}` is unused: no subtitle or caption has it");
                diagnostics.push(Diagnostic::warning(*span, message).of_kind("unused key"));
            }
        }
    }

    fn missing_key(&self, key: &str, span: Span, suggests: bool) -> Diagnostic {
        let message = format!("`{key}` is missing from the strings table, so it is shown as it is");
        let known = self.rows.iter().map(|row| row.key.as_str());
        let suggestion = if suggests { did_you_mean(key, known) } else { None };
        let warning = Diagnostic::warning(span, message).fix("add a row for it");
        warning.maybe_fix(suggestion).of_kind("missing key")
    }

    fn missing_languages(&self, row: &Row) -> Vec<&str> {
        let mut missing = Vec::new();
        for (index, language) in self.languages.iter().enumerate() {
            if language.is_known && row.letters.iter().all(|(id, _)| id.index() != index) {
                missing.push(language.name.as_str());
            }
        }
        missing
    }
}

fn too_long(
    key: &str,
    language: Option<&str>,
    letters: u32,
    timing: Timing,
    span: Span,
) -> Option<Diagnostic> {
    let needed = f64::from(letters) / LETTERS_PER_SECOND;
    if needed <= timing.seconds + 1e-6 {
        return None;
    }
    let in_language = language.map_or(String::new(), |name| format!(" in `{name}`"));
    let [needed, shown] = told_apart([needed, timing.seconds], 2);
    let message = format!(
        "`{key}` is too long to read{in_language}: it needs {needed} s, and is shown for {shown} s"
    );
    Some(
        Diagnostic::warning(span, message)
            .fix("shorten it, or show it for longer")
            .of_kind("too long"),
    )
}
