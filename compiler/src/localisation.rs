//! The project's languages and translations.

mod file_keys;
mod languages;
mod review;
mod to_record;

use std::collections::HashSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use spirant_vm::LanguageId;
use spirant_vm::program::{SmolStr, Translations, TranslationsBuilder};

use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};
use crate::text::strings::{self, StringRow};
pub use file_keys::KeyFinder;
pub use languages::Language;
pub use review::{Heard, ShownText, Timing};
pub use to_record::{LineToRecord, lines_to_record};

/// In a path, this stands for each language.
pub const LANGUAGE: &str = "{language}";

#[derive(Default)]
pub struct Localisation {
    languages: Vec<Language>,
    rows: Vec<Row>,
    /// The index of each key's row.
    by_key: FxHashMap<SmolStr, usize>,
    translations: Arc<Translations>,
}

struct Row {
    key: SmolStr,
    span: Span,
    context: String,
    speaker: SmolStr,
    /// The languages that have a text, each with how many letters there are to read.
    letters: Vec<(LanguageId, u32)>,
}

/// The languages that have a text for one row, each with that text.
type Texts = Vec<(LanguageId, String)>;

impl Localisation {
    /// Reads the strings tables, each with its index among the project's sources. `has_takes` tells
    /// whether a path with `{language}` finds takes when that stands for the given text.
    pub fn read(
        tables: &[(u32, Arc<Source>)],
        has_takes: &mut dyn FnMut(&str) -> bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut localisation = Self::default();
        let mut all_texts = Vec::new();
        for (file, source) in tables {
            localisation.add_table(*file, source, has_takes, &mut all_texts, diagnostics);
        }
        localisation.translations = localisation.translations_of(all_texts).into();
        localisation
    }

    /// The languages, in the order of their ids.
    pub fn languages(&self) -> &[Language] {
        &self.languages
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    pub fn translations(&self) -> &Arc<Translations> {
        &self.translations
    }

    fn translations_of(&self, all_texts: Vec<Texts>) -> Translations {
        let mut builder = TranslationsBuilder::default();
        // A row's first text stands in for those that it lacks, so that text must not be a note.
        let is_known = |language: &LanguageId| self.languages[language.index()].is_known;
        for (Row { key, .. }, mut texts) in self.rows.iter().zip(all_texts) {
            if texts.first().is_some_and(|(language, _)| !is_known(language)) {
                let known = texts.iter().find(|(language, _)| is_known(language));
                let text = known.map_or(key.as_str(), |(_, text)| text).to_string();
                texts.insert(0, (LanguageId(0), text));
            }
            builder.push(key, texts.iter().map(|(language, text)| (*language, text.as_str())));
        }
        builder.finish()
    }

    fn add_table(
        &mut self,
        file: u32,
        source: &Source,
        has_takes: &mut dyn FnMut(&str) -> bool,
        all_texts: &mut Vec<Texts>,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let span_of = |line: usize| source.line_span(file, line as u32);
        let mut problems = Vec::new();
        let mut is_recorded =
            |heading: &str| languages::spellings(heading).iter().any(|it| has_takes(it));
        let table = strings::read(&source.text, &mut is_recorded, &mut problems);
        for (line, message) in &problems {
            diagnostics.push(Diagnostic::error(span_of(line.unwrap_or(1)), message));
        }
        let Some(table) = table else { return };
        let header = span_of(table.header_line);
        if table.rows.is_empty() && problems.is_empty() {
            diagnostics.push(Diagnostic::warning(header, "this table has no rows"));
        }

        let ids = languages::add_columns(&mut self.languages, table.languages, header, diagnostics);
        // Of several rows with one key, the one without a context is the one to keep.
        let plain_keys: HashSet<String> = table
            .rows
            .iter()
            .filter(|row| row.context.is_empty())
            .map(|row| row.key.clone())
            .collect();
        for row in table.rows {
            let span = span_of(row.line);
            if !row.context.is_empty() && plain_keys.contains(&row.key) {
                diagnostics.push(other_context(&row, span));
            } else {
                all_texts.extend(self.add_row(row, &ids, span, diagnostics));
            }
        }
    }

    fn add_row(
        &mut self,
        row: StringRow,
        ids: &[LanguageId],
        span: Span,
        found: &mut Vec<Diagnostic>,
    ) -> Option<Texts> {
        if let Some(&index) = self.by_key.get(row.key.as_str()) {
            let first = &self.rows[index];
            let problem = if row.context == first.context || row.context.is_empty() {
                Diagnostic::error(span, format!("the key `{}` has two rows", row.key))
                    .fix("remove one")
            } else {
                other_context(&row, span)
            };
            found.push(problem.related(first.span, "the first is here"));
            return None;
        }
        let mut texts: Vec<_> = ids.iter().copied().zip(row.texts).collect();
        texts.retain(|(_, text)| !text.is_empty());
        texts.sort();
        let key = SmolStr::from(row.key);
        let letters =
            texts.iter().map(|(language, text)| (*language, review::letters(text))).collect();
        self.by_key.insert(key.clone(), self.rows.len());
        self.rows.push(Row {
            key,
            span,
            context: row.context,
            speaker: row.speaker.into(),
            letters,
        });
        Some(texts)
    }
}

/// The warning for a row of Godot's that differs from another only by its `?context`.
fn other_context(row: &StringRow, span: Span) -> Diagnostic {
    let message = format!(
        "this row is left out, since `{}` has another, and subtitles have no context",
        row.key
    );
    Diagnostic::warning(span, message).fix("to use it, give it a key of its own")
}
