//! The project's languages and translations, and how well they match the texts that are shown.

use std::collections::{HashMap, HashSet};

use spirant_vm::LanguageId;
use spirant_vm::program::{Translation, folded_language};
use spirant_vm::suggest::{did_you_mean, listed};
use unicode_width::UnicodeWidthStr;

use crate::diagnostic::{Diagnostic, MAX_SHOWN};
use crate::source::{Source, Span};
use crate::text::strings;
use crate::text::subtitles::plain;

/// What adults read in a second, by the usual guides for subtitles. A wide character, such as a
/// Chinese one, counts as two letters.
const LETTERS_PER_SECOND: f64 = 20.0;

#[derive(Default)]
pub struct Localisation {
    languages: Vec<String>,
    translations: Vec<Translation>,
    /// The row of each translation in its table.
    rows: Vec<Span>,
    /// The index of each key's translation.
    by_key: HashMap<String, usize>,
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
    /// The codes of the languages, in the order of their ids.
    pub fn languages(&self) -> &[String] {
        &self.languages
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    pub fn into_translations(self) -> Vec<Translation> {
        self.translations
    }

    /// Reads a strings table. `file` is its index among the project's sources.
    pub fn add_table(&mut self, file: u32, source: &Source, diagnostics: &mut Vec<Diagnostic>) {
        let span_of = |line: usize| source.line_span(file, line as u32);
        let mut problems = Vec::new();
        let table = strings::read(&source.text, &mut problems);
        for (line, message) in &problems {
            diagnostics.push(Diagnostic::error(span_of(line.unwrap_or(1)), message));
        }
        let Some(table) = table else { return };
        if table.rows.is_empty() && problems.is_empty() {
            let header = span_of(table.header_line);
            diagnostics.push(Diagnostic::warning(header, "this table has no rows"));
        }

        let languages: Vec<LanguageId> =
            table.languages.iter().map(|code| self.intern_language(code)).collect();
        for row in table.rows {
            let span = span_of(row.line);
            if let Some(&first) = self.by_key.get(&row.key) {
                let error = Diagnostic::error(span, format!("the key `{}` has two rows", row.key))
                    .fix("remove one")
                    .related(self.rows[first], "the first is here");
                diagnostics.push(error);
                continue;
            }
            let mut texts: Vec<_> = languages.iter().copied().zip(row.texts).collect();
            texts.retain(|(_, text)| !text.is_empty());
            texts.sort();
            self.by_key.insert(row.key.clone(), self.rows.len());
            self.rows.push(span);
            self.translations.push(Translation { key: row.key, texts });
        }
    }

    fn intern_language(&mut self, code: &str) -> LanguageId {
        let folded = folded_language(code);
        if let Some(index) =
            self.languages.iter().position(|known| folded_language(known) == folded)
        {
            return LanguageId(index as u32);
        }
        self.languages.push(code.into());
        LanguageId(self.languages.len() as u32 - 1)
    }

    /// Warns of keys that are missing, untranslated or unused, and of subtitles that cannot be read
    /// in their time.
    pub fn review(&self, shown: &[ShownText], diagnostics: &mut Vec<Diagnostic>) {
        for text in shown {
            if !self.has_key(&text.key) && !self.languages.is_empty() {
                self.warn_of_missing_key(text, diagnostics);
            }
            if let Some(timing) = &text.timing {
                self.check_reading_time(text, timing, diagnostics);
            }
        }

        let used: HashSet<&str> = shown.iter().map(|text| text.key.as_str()).collect();
        for (translation, &span) in self.translations.iter().zip(&self.rows) {
            let key = &translation.key;
            let missing = self.missing_languages(translation);
            if !missing.is_empty() {
                let message = format!("`{key}` is untranslated in {}", listed(missing, "and"));
                diagnostics.push(Diagnostic::warning(span, message));
            }
            if !used.contains(key.as_str()) {
                let message = format!("`{key}` is unused: no subtitle or caption has it");
                diagnostics.push(Diagnostic::warning(span, message));
            }
        }
    }

    fn warn_of_missing_key(&self, text: &ShownText, diagnostics: &mut Vec<Diagnostic>) {
        let key = &text.key;
        let message = format!("`{key}` is missing from the strings table, so it is shown as it is");
        let mut warning = Diagnostic::warning(text.span, message).fix("add a row for it");
        // The search goes through every key, which is wasted on a warning that is not shown.
        if diagnostics.len() < MAX_SHOWN {
            let known = self.translations.iter().map(|known| known.key.as_str());
            warning = warning.maybe_fix(did_you_mean(key, known));
        }
        diagnostics.push(warning);
    }

    fn check_reading_time(&self, text: &ShownText, timing: &Timing, found: &mut Vec<Diagnostic>) {
        let ShownText { key, span, .. } = text;
        let mut check = |words: &str, in_language: &str| {
            let letters: usize = plain(words).lines().map(UnicodeWidthStr::width).sum();
            let needed = letters as f64 / LETTERS_PER_SECOND;
            if needed > timing.seconds + 1e-6 {
                let message = format!(
                    "`{key}` is too long to read{in_language}: it needs {needed:.2} s, and is \
                     shown for {:.2} s",
                    timing.seconds
                );
                let fix = "shorten it, or show it for longer";
                found.push(Diagnostic::warning(*span, message).fix(fix));
            }
        };

        // A key that has no row is shown as it is.
        let Some(&index) = self.by_key.get(key) else { return check(key, "") };
        for (language, words) in &self.translations[index].texts {
            if timing.languages.contains(language) {
                check(words, &format!(" in `{}`", self.languages[language.index()]));
            }
        }
    }

    fn missing_languages(&self, translation: &Translation) -> Vec<&str> {
        let mut missing = Vec::new();
        for (index, code) in self.languages.iter().enumerate() {
            if translation.texts.iter().all(|(language, _)| language.index() != index) {
                missing.push(code.as_str());
            }
        }
        missing
    }
}
