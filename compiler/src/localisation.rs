//! The project's languages and translations, and how well they match the texts that are shown.

mod languages;

use std::collections::{HashMap, HashSet};

use spirant_vm::LanguageId;
use spirant_vm::program::{Translations, TranslationsBuilder};
use spirant_vm::suggest::{did_you_mean, listed};
use unicode_width::UnicodeWidthStr;

use crate::diagnostic::{Diagnostic, MAX_SHOWN};
use crate::figures::told_apart;
use crate::source::{Source, Span};
use crate::text::strings::{self, StringRow};
use crate::text::subtitles::plain;
pub use languages::Language;

/// In a path, this stands for each language.
pub const LANGUAGE: &str = "{language}";

/// What adults read in a second, by the usual guides for subtitles. A wide character, such as a
/// Chinese one, counts as two letters.
const LETTERS_PER_SECOND: f64 = 20.0;

#[derive(Default)]
pub struct Localisation {
    languages: Vec<Language>,
    translations: Vec<Translation>,
    /// The row of each translation in its table.
    rows: Vec<Row>,
    /// The index of each key's translation.
    by_key: HashMap<String, usize>,
}

struct Translation {
    key: String,
    /// The languages that have a text.
    texts: Vec<(LanguageId, String)>,
}

struct Row {
    span: Span,
    context: String,
}

/// A subtitle or a caption.
pub struct ShownText {
    pub key: String,
    pub span: Span,
    /// A caption has no timing.
    pub timing: Option<Timing>,
}

/// How long a subtitle stays, and the languages in which that is so.
pub struct Timing {
    pub seconds: f64,
    pub languages: Vec<LanguageId>,
}

impl Localisation {
    /// The languages, in the order of their ids.
    pub fn languages(&self) -> &[Language] {
        &self.languages
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    pub fn into_translations(mut self) -> Translations {
        let mut builder = TranslationsBuilder::default();
        // A row's first text stands in for those that it lacks, so that text must not be a note.
        let is_known = |language: &LanguageId| self.languages[language.index()].is_known;
        for Translation { key, texts } in &mut self.translations {
            if texts.first().is_some_and(|(language, _)| !is_known(language)) {
                let known = texts.iter().find(|(language, _)| is_known(language));
                let text = known.map_or(&*key, |(_, text)| text).clone();
                texts.insert(0, (LanguageId(0), text));
            }
            builder.push(key, texts.iter().map(|(language, text)| (*language, text.as_str())));
        }
        builder.finish()
    }

    /// Reads a strings table. `file` is its index among the project's sources. `has_takes` tells
    /// whether a path with `{language}` finds takes when that stands for the given text.
    pub fn add_table(
        &mut self,
        file: u32,
        source: &Source,
        has_takes: &mut dyn FnMut(&str) -> bool,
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
                self.add_row(row, &ids, span, diagnostics);
            }
        }
    }

    fn add_row(
        &mut self,
        row: StringRow,
        ids: &[LanguageId],
        span: Span,
        found: &mut Vec<Diagnostic>,
    ) {
        if let Some(&index) = self.by_key.get(&row.key) {
            let first = &self.rows[index];
            let problem = if row.context == first.context || row.context.is_empty() {
                Diagnostic::error(span, format!("the key `{}` has two rows", row.key))
                    .fix("remove one")
            } else {
                other_context(&row, span)
            };
            found.push(problem.related(first.span, "the first is here"));
            return;
        }
        let mut texts: Vec<_> = ids.iter().copied().zip(row.texts).collect();
        texts.retain(|(_, text)| !text.is_empty());
        texts.sort();
        self.by_key.insert(row.key.clone(), self.rows.len());
        self.rows.push(Row { span, context: row.context });
        self.translations.push(Translation { key: row.key, texts });
    }

    /// Warns of keys that are missing, untranslated or unused, and of subtitles that cannot be read
    /// in their time.
    pub fn review(&self, shown: &[ShownText], diagnostics: &mut Vec<Diagnostic>) {
        let mut missing_keys = 0;
        for text in shown {
            if !self.has_key(&text.key) && !self.languages.is_empty() {
                // A suggestion takes a search through every key, so only the first few get one.
                diagnostics.push(self.missing_key(text, missing_keys < MAX_SHOWN));
                missing_keys += 1;
            }
            if let Some(timing) = &text.timing {
                self.check_reading_time(text, timing, diagnostics);
            }
        }

        let used: HashSet<&str> = shown.iter().map(|text| text.key.as_str()).collect();
        for (translation, &Row { span, .. }) in self.translations.iter().zip(&self.rows) {
            let key = &translation.key;
            let missing = self.missing_languages(translation);
            if !missing.is_empty() {
                let message = format!("`{key}` is untranslated in {}", listed(missing, "and"));
                diagnostics.push(Diagnostic::warning(span, message).of_kind("untranslated"));
            }
            if !used.contains(key.as_str()) {
                let message = format!("`{key}` is unused: no subtitle or caption has it");
                diagnostics.push(Diagnostic::warning(span, message).of_kind("unused key"));
            }
        }
    }

    fn missing_key(&self, text: &ShownText, suggests: bool) -> Diagnostic {
        let key = &text.key;
        let message = format!("`{key}` is missing from the strings table, so it is shown as it is");
        let known = self.translations.iter().map(|known| known.key.as_str());
        let suggestion = if suggests { did_you_mean(key, known) } else { None };
        Diagnostic::warning(text.span, message)
            .fix("add a row for it")
            .maybe_fix(suggestion)
            .of_kind("missing key")
    }

    fn check_reading_time(&self, text: &ShownText, timing: &Timing, found: &mut Vec<Diagnostic>) {
        let ShownText { key, span, .. } = text;
        let mut check = |words: &str, in_language: &str| {
            let letters: usize = plain(words).lines().map(UnicodeWidthStr::width).sum();
            let needed = letters as f64 / LETTERS_PER_SECOND;
            if needed > timing.seconds + 1e-6 {
                let [needed, shown] = told_apart([needed, timing.seconds], 2);
                let message = format!(
                    "`{key}` is too long to read{in_language}: it needs {needed} s, and is shown \
                     for {shown} s"
                );
                let fix = "shorten it, or show it for longer";
                found.push(Diagnostic::warning(*span, message).fix(fix).of_kind("too long"));
            }
        };

        // A key that has no row is shown as it is.
        let Some(&index) = self.by_key.get(key) else { return check(key, "") };
        for (id, words) in &self.translations[index].texts {
            let language = &self.languages[id.index()];
            if language.is_known && timing.languages.contains(id) {
                check(words, &format!(" in `{}`", language.name));
            }
        }
    }

    fn missing_languages(&self, translation: &Translation) -> Vec<&str> {
        let mut missing = Vec::new();
        for (index, language) in self.languages.iter().enumerate() {
            if language.is_known && translation.texts.iter().all(|(id, _)| id.index() != index) {
                missing.push(language.name.as_str());
            }
        }
        missing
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
