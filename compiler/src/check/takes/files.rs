//! Turns the paths and globs in scripts into recordings.

use std::collections::HashMap;

use spirant_vm::program::Recording;
use spirant_vm::{AudioId, LanguageId, RecordingId};
use wildmatch::WildMatch;

use crate::check::state::Checker;
use crate::diagnostic::Diagnostic;
use crate::files::{Storage, TakeSource};
use crate::hir::{Expr, ExprKind};
use crate::localisation::{LANGUAGE, Language};
use crate::paths::{fold_name, is_glob};
use crate::source::Span;
use crate::types::Type;

impl Checker<'_> {
    /// Checks text in quotes as a value. A file is a take, and a glob is a bucket.
    pub fn path_value(&mut self, path: &str, hint: Option<&Type>, span: Span) -> Expr {
        if let Some(ty) = hint
            && !matches!(ty, Type::Take | Type::Bucket | Type::Error)
        {
            let message =
                format!("{} is needed here, and text in quotes names a file", self.describe(ty));
            let fix = match ty {
                Type::Emitter => format!("write `emitter(\"{path}\")`"),
                _ => "remove the quotes".into(),
            };
            return self.fail(span, message, fix);
        }

        let recordings = self.recordings_at(path, Storage::default(), span);
        match recordings.first() {
            None => Expr::error(span),
            Some(_) if is_glob(path) => self.bucket_of(recordings, span),
            Some(&recording) => self.typed(ExprKind::Take(recording), Type::Take, span),
        }
    }

    pub fn recordings_at(&mut self, path: &str, storage: Storage, span: Span) -> Vec<RecordingId> {
        if path.contains(LANGUAGE) {
            return self.dubbed_recordings(path, storage, span);
        }
        let sources = match self.find_takes(path, storage, span) {
            Ok(sources) => sources,
            Err(error) => {
                self.diagnostics.push(*error);
                Vec::new()
            }
        };
        self.plain_recordings(sources, span)
    }

    fn find_takes(
        &mut self,
        path: &str,
        storage: Storage,
        span: Span,
    ) -> Result<Vec<TakeSource>, Box<Diagnostic>> {
        let files = self.assets.find(&self.project.source(span).path, path, span)?;
        Ok(files.into_iter().map(|name| TakeSource { name, storage, synth: None }).collect())
    }

    /// Makes a recording without dubs of each take.
    pub fn plain_recordings(&mut self, sources: Vec<TakeSource>, span: Span) -> Vec<RecordingId> {
        let mut recordings = Vec::new();
        for audio in self.want_takes(sources, span) {
            let name = self.assets.audio_name(audio).into();
            let recording = Recording { name, audio, ..Recording::default() };
            recordings.push(self.assets.intern_recording(recording));
        }
        recordings
    }

    fn want_takes(&mut self, sources: Vec<TakeSource>, span: Span) -> Vec<AudioId> {
        // A header that is going to be tried again may have skipped entries. The takes would then
        // get their ids out of order, and stand-ins the wrong numbers.
        if self.headers.is_blocked() {
            return Vec::new();
        }
        self.assets.want(sources, span, &mut self.diagnostics)
    }

    /// The files of the first language are the takes. The files of the same names in the other
    /// languages are their dubs.
    fn dubbed_recordings(&mut self, path: &str, storage: Storage, span: Span) -> Vec<RecordingId> {
        let languages = self.project.localisation.languages();
        let Some(Language { name: first_code, .. }) = languages.first() else {
            let fix = "they are the columns of its table: `strings \"lines.csv\"`";
            self.diagnostics.error(span, "the project has no languages", fix);
            return Vec::new();
        };

        let mut recordings: Vec<Recording> = Vec::new();
        let mut positions = HashMap::new();
        for (index, Language { spellings, is_known, .. }) in languages.iter().enumerate() {
            let language = LanguageId(index as u32);
            let code = self.spelling_in_path(path, spellings, span);
            let sources = match self.find_takes(&path.replace(LANGUAGE, code), storage, span) {
                Ok(sources) => sources,
                Err(error) if index == 0 => {
                    self.diagnostics.push(*error);
                    Vec::new()
                }
                // A dub that is missing gets only the warning below.
                Err(_) => Vec::new(),
            };

            for audio in self.want_takes(sources, span) {
                let file = self.assets.audio_name(audio);
                let name = restore_placeholder(file, path, code);
                if index == 0 {
                    positions.insert(fold_name(&name), recordings.len());
                    recordings.push(Recording { name: name.into(), audio, ..Recording::default() });
                } else if let Some(&position) = positions.get(&fold_name(&name)) {
                    let dubs = &mut recordings[position].dubs;
                    *dubs = dubs.iter().copied().chain([(language, audio)]).collect();
                } else {
                    let message =
                        format!("`{file}` has no match in `{first_code}`, so it is never played");
                    self.diagnostics.push(Diagnostic::warning(span, message));
                }
            }
            if index > 0 && *is_known {
                self.warn_of_missing_dubs(&recordings, language, code, span);
            }
        }
        recordings.into_iter().map(|recording| self.assets.intern_recording(recording)).collect()
    }

    /// The first of a language's spellings with which `path` finds takes, or else the shortest.
    fn spelling_in_path<'s>(&mut self, path: &str, spellings: &'s [String], span: Span) -> &'s str {
        if let [only] = spellings {
            return only;
        }
        let found = spellings.iter().find(|spelling| {
            self.find_takes(&path.replace(LANGUAGE, spelling), Storage::default(), span).is_ok()
        });
        let shortest = spellings.iter().min_by_key(|spelling| spelling.len());
        found.or(shortest).map_or("", String::as_str)
    }

    fn warn_of_missing_dubs(
        &mut self,
        recordings: &[Recording],
        language: LanguageId,
        code: &str,
        span: Span,
    ) {
        let mut undubbed =
            recordings.iter().filter(|recording| recording.audio_in(language) == recording.audio);
        let Some(first) = undubbed.next() else { return };
        let others = match undubbed.count() {
            0 => String::new(),
            count => format!(", nor are {count} more"),
        };
        let heard = &self.project.localisation.languages()[0].name;
        let file = first.name.replace(LANGUAGE, code);
        let message =
            format!("`{file}` is not recorded{others}, so `{heard}` is heard in its place");
        self.diagnostics.push(Diagnostic::warning(span, message).of_kind("missing dub"));
    }
}

/// Puts `{language}` back into the path of a file that `pattern` matched in the language `code`.
/// The result is the same for a take and for all its dubs.
fn restore_placeholder(file: &str, pattern: &str, code: &str) -> String {
    let part_patterns: Vec<WildMatch> = pattern
        .split(['/', '\\'])
        .filter(|part| part.contains(LANGUAGE))
        .map(|part| WildMatch::new(&fold_name(part)))
        .collect();

    // The code may stand in a name by chance, as `en` does in `open`, so each place is tried.
    let restore = |part: &str| {
        for (start, _) in part.to_ascii_lowercase().rmatch_indices(&code.to_ascii_lowercase()) {
            let candidate = [&part[..start], LANGUAGE, &part[start + code.len()..]].concat();
            if part_patterns.iter().any(|pattern| pattern.matches(&fold_name(&candidate))) {
                return candidate;
            }
        }
        part.to_string()
    };
    file.split('/').map(restore).collect::<Vec<_>>().join("/")
}
