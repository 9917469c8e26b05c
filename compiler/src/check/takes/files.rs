//! Turns the paths and globs in scripts into recordings.

use spirant_vm::program::{Choice, Recording};
use spirant_vm::{AudioId, LanguageId, RecordingId};

use crate::assets::precedent::{Answer, Question};
use crate::check::state::Checker;
use crate::diagnostic::Diagnostic;
use crate::files::{FileId, Storage, TakePurpose, TakeSource};
use crate::hir::{Expr, ExprKind};
use crate::index::SpokenPath;
use crate::localisation::{LANGUAGE, Language};
use crate::paths::{FilesInLanguage, NO_MATCH, from_root, is_glob};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    /// Checks text in quotes as a value. A file is a take, and a glob is a bucket.
    pub fn path_value(&mut self, path: &str, hint: Option<&Type>, span: Span) -> Expr {
        if let Some(table) = self.table_of_path(path, hint, span) {
            return table;
        }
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
            Some(_) if is_glob(path) => {
                self.bucket_of(recordings.into_iter().map(Choice::Recording), span)
            }
            Some(&recording) => self.typed(ExprKind::Take(recording), Type::Take, span),
        }
    }

    /// Checks the path of a file that is not played, but is a part of the mix.
    pub fn one_file(
        &mut self,
        expr: &ast::Expr,
        purpose: TakePurpose,
        example: &str,
    ) -> Option<RecordingId> {
        match &expr.kind {
            ast::ExprKind::Text(path) if !is_glob(path) && !path.contains(LANGUAGE) => {
                let storage = Storage { purpose, ..Storage::default() };
                self.recordings_at(path, storage, expr.span).first().copied()
            }
            _ => {
                let fix = format!("write its path in quotes, as in `\"{example}\"`");
                self.diagnostics.error(expr.span, "this must name one file", fix);
                None
            }
        }
    }

    pub fn recordings_at(&mut self, path: &str, storage: Storage, span: Span) -> Vec<RecordingId> {
        let recordings = self.ask_for_path(path, storage, false, span);
        self.note_lines(path, "", storage, &recordings, span);
        recordings
    }

    pub fn ask_for_path(
        &mut self,
        path: &str,
        storage: Storage,
        is_optional: bool,
        span: Span,
    ) -> Vec<RecordingId> {
        let script = self.project.source(span).path.as_str().into();
        self.ask_for_takes(Question::Path { script, path: path.into(), storage, is_optional }, span)
    }

    /// Keeps a path of spoken lines, for the list of those that are still to record.
    pub fn note_lines(
        &mut self,
        path: &str,
        speaker: &str,
        storage: Storage,
        recordings: &[RecordingId],
        span: Span,
    ) {
        if (storage.is_subtitled || path.contains(LANGUAGE)) && !self.headers.is_blocked() {
            let path = from_root(&self.project.source(span).path, path);
            self.index.add_spoken(SpokenPath {
                path,
                speaker: speaker.into(),
                recordings: recordings.into(),
            });
        }
    }

    pub fn ask_for_takes(&mut self, question: Question, span: Span) -> Vec<RecordingId> {
        // A header that is going to be tried again may have skipped entries. The takes would then
        // get their ids out of order, and stand-ins the wrong numbers.
        if self.headers.is_blocked() {
            return Vec::new();
        }
        if let Some(recordings) = self.assets.ask(&question, span, &mut self.diagnostics) {
            return recordings;
        }

        let reported = self.diagnostics.count();
        let recordings = match &question {
            Question::Path { path, storage, .. } if path.contains(LANGUAGE) => {
                self.dubbed_recordings(path, *storage, span)
            }
            Question::Path { path, storage, .. } => {
                let files = self.find_takes(path, span);
                let files = files.map_err(|error| self.diagnostics.push(*error));
                let sources = self.assets.sources_of(&files.unwrap_or_default(), *storage);
                self.plain_recordings(sources.into_iter(), span)
            }
            Question::StandIns(sources) => self.plain_recordings(sources.iter().cloned(), span),
        };
        if matches!(question, Question::Path { is_optional: true, .. }) {
            self.diagnostics.forget(reported, |it| it.kind() == NO_MATCH);
        }
        let diagnostics = self.diagnostics.since(reported).to_vec();
        self.assets.keep_answer(Answer { question, recordings: recordings.clone(), diagnostics });
        recordings
    }

    fn find_takes(&mut self, path: &str, span: Span) -> Result<Vec<FileId>, Box<Diagnostic>> {
        self.assets.find(&self.project.source(span).path, path, span)
    }

    fn want_files(
        &mut self,
        files: &[FileId],
        storage: Storage,
        span: Span,
    ) -> Vec<Option<AudioId>> {
        let sources = self.assets.sources_of(files, storage);
        self.assets.want(sources.into_iter(), span, &mut self.diagnostics)
    }

    /// Makes a recording without dubs of each take.
    fn plain_recordings(
        &mut self,
        sources: impl Iterator<Item = TakeSource>,
        span: Span,
    ) -> Vec<RecordingId> {
        let mut recordings = Vec::new();
        for audio in self.assets.want(sources, span, &mut self.diagnostics).into_iter().flatten() {
            let name = self.assets.audio_name(audio).clone();
            let recording = Recording { name, audio, ..Recording::default() };
            recordings.push(self.assets.intern_recording(recording));
        }
        recordings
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

        let mut found = Vec::new();
        for (index, Language { spellings, .. }) in languages.iter().enumerate() {
            let code = self.spelling_in_path(path, spellings, span);
            let files = match self.find_takes(&path.replace(LANGUAGE, code), span) {
                Ok(files) => files,
                Err(error) if index == 0 => {
                    self.diagnostics.push(*error);
                    Vec::new()
                }
                // A dub that is missing gets only the warning below.
                Err(_) => Vec::new(),
            };
            found.push(FilesInLanguage { code: code.into(), files });
        }
        let dubs = self.assets.dubs(&self.project.source(span).path, path, &found);

        let originals = self.want_files(&found[0].files, storage, span);
        let mut all_dubs: Vec<_> =
            originals.iter().map(|_| Vec::with_capacity(found.len() - 1)).collect();
        for ((index, own), positions) in found.iter().enumerate().skip(1).zip(&dubs.originals) {
            let language = LanguageId(index as u32);
            let wanted = self.want_files(&own.files, storage, span);
            for (audio, position) in wanted.into_iter().zip(positions) {
                let position = position.map(|it| it as usize).filter(|&it| originals[it].is_some());
                if let Some((audio, position)) = audio.zip(position) {
                    all_dubs[position].push((language, audio));
                } else if let Some(audio) = audio {
                    let file = self.assets.audio_name(audio);
                    let message =
                        format!("`{file}` has no match in `{first_code}`, so it is never played");
                    self.diagnostics.push(Diagnostic::warning(span, message));
                }
            }
        }

        let mut recordings = Vec::with_capacity(originals.len());
        for ((audio, name), dubs) in originals.into_iter().zip(&dubs.names).zip(all_dubs) {
            let Some(audio) = audio else { continue };
            recordings.push(Recording {
                name: name.clone(),
                audio,
                dubs: dubs.into(),
                is_gone: false,
            });
        }
        for (index, own) in
            found.iter().enumerate().skip(1).filter(|(it, _)| languages[*it].is_known)
        {
            self.warn_of_missing_dubs(&recordings, LanguageId(index as u32), &own.code, span);
        }
        recordings.into_iter().map(|recording| self.assets.intern_recording(recording)).collect()
    }

    /// The first of a language's spellings with which `path` finds takes, or else the shortest.
    fn spelling_in_path<'s>(&mut self, path: &str, spellings: &'s [String], span: Span) -> &'s str {
        if let [only] = spellings {
            return only;
        }
        let found = spellings
            .iter()
            .find(|spelling| self.find_takes(&path.replace(LANGUAGE, spelling), span).is_ok());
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
            1 => ", nor is one more".into(),
            count => format!(", nor are {count} more"),
        };
        let heard = &self.project.localisation.languages()[0].name;
        let file = first.name.replace(LANGUAGE, code);
        let message =
            format!("`{file}` is not recorded{others}, so `{heard}` is heard in its place");
        self.diagnostics.push(Diagnostic::warning(span, message).of_kind("missing dub"));
    }
}
