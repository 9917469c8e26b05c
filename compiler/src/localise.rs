//! The project's languages and translations, and what is amiss between them and what is shown.

use std::collections::{HashMap, HashSet};

use spirant_vm::LanguageId;
use spirant_vm::program::{Translation, folded_language};
use spirant_vm::suggest::{did_you_mean, listed};
use unicode_width::UnicodeWidthStr;

use crate::diagnostic::{Diagnostic, MOST_SHOWN};
use crate::source::{Source, Span};
use crate::text::strings;
use crate::text::subtitles::plain;

/// What adults read in a second, by the usual guides for subtitles. A Chinese character counts twice.
const LETTERS_PER_SECOND: f64 = 20.0;

#[derive(Default)]
pub struct Localisation {
    pub languages: Vec<String>,
    pub translations: Vec<Translation>,
    /// The row of each translation.
    rows: Vec<Span>,
    by_key: HashMap<String, usize>,
}

/// A subtitle or caption.
pub struct Shown {
    pub key: String,
    pub span: Span,
    /// The seconds for which a subtitle stays, and the languages in which that is so.
    pub stay: Option<(f64, Vec<LanguageId>)>,
}

impl Localisation {
    pub fn has_key(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    pub fn add_table(&mut self, file: u32, source: &Source, diagnostics: &mut Vec<Diagnostic>) {
        let (mut problems, span) = (Vec::new(), |line: usize| source.line_span(file, line as u32));
        let table = strings::read(&source.text, &mut problems);
        let is_faultless = problems.is_empty();
        diagnostics.extend(
            problems
                .into_iter()
                .map(|(line, cause)| Diagnostic::error(span(line.unwrap_or(1)), cause)),
        );
        let Some(table) = table else { return };
        if table.rows.is_empty() && is_faultless {
            diagnostics
                .push(Diagnostic::warning(span(table.header_line), "this table has no rows"));
        }
        let languages: Vec<LanguageId> =
            table.languages.iter().map(|code| self.language(code)).collect();
        for row in table.rows {
            let mut cells = row.cells.into_iter();
            let key = cells.next().unwrap_or_default();
            if let Some(&first) = self.by_key.get(&key) {
                let error =
                    Diagnostic::error(span(row.line), format!("the key `{key}` has two rows"));
                diagnostics
                    .push(error.fix("remove one").related(self.rows[first], "the first is here"));
                continue;
            }
            let mut texts: Vec<_> =
                languages.iter().copied().zip(cells).filter(|(_, text)| !text.is_empty()).collect();
            texts.sort();
            self.by_key.insert(key.clone(), self.rows.len());
            self.rows.push(span(row.line));
            self.translations.push(Translation { key, texts });
        }
    }

    fn language(&mut self, code: &str) -> LanguageId {
        let known =
            self.languages.iter().position(|known| folded_language(known) == folded_language(code));
        self.languages.extend(known.is_none().then(|| code.into()));
        LanguageId(known.unwrap_or(self.languages.len() - 1) as u32)
    }

    /// Keys that are missing, untranslated or unused, and lines that cannot be read in their time.
    pub fn review(&self, shown: &[Shown], diagnostics: &mut Vec<Diagnostic>) {
        for Shown { key, span, stay } in shown {
            let translation = self.by_key.get(key).map(|&index| &self.translations[index]);
            if translation.is_none() && !self.languages.is_empty() {
                let near = (diagnostics.len() < MOST_SHOWN).then(|| {
                    did_you_mean(key, self.translations.iter().map(|known| known.key.as_str()))
                });
                let warning = Diagnostic::warning(
                    *span,
                    format!("`{key}` is missing from the strings table, so it is shown as it is"),
                );
                diagnostics.push(warning.fix("add a row for it").maybe_fix(near.flatten()));
            }
            let Some((seconds, languages)) = stay else { continue };
            let texts = translation
                .into_iter()
                .flat_map(|translation| &translation.texts)
                .filter(|(language, _)| languages.contains(language));
            let texts = texts.map(|(language, text)| {
                (format!(" in `{}`", self.languages[language.index()]), text)
            });
            for (language, text) in texts.chain(translation.is_none().then(|| (String::new(), key)))
            {
                let needed = plain(text).lines().map(UnicodeWidthStr::width).sum::<usize>() as f64
                    / LETTERS_PER_SECOND;
                if needed > seconds + 1e-6 {
                    let message = format!(
                        "`{key}` is too long to read{language}: it needs {needed:.2} s, and is shown for {seconds:.2} s"
                    );
                    diagnostics.push(
                        Diagnostic::warning(*span, message)
                            .fix("shorten it, or show it for longer"),
                    );
                }
            }
        }
        let used: HashSet<&str> = shown.iter().map(|shown| shown.key.as_str()).collect();
        for (Translation { key, texts }, &span) in self.translations.iter().zip(&self.rows) {
            let lacks = |&(language, _): &(u32, &String)| {
                texts.iter().all(|(known, _)| known.0 != language)
            };
            let lacking: Vec<&str> =
                (0..).zip(&self.languages).filter(lacks).map(|(_, code)| code.as_str()).collect();
            if !lacking.is_empty() {
                diagnostics.push(Diagnostic::warning(
                    span,
                    format!("`{key}` is untranslated in {}", listed(lacking, "and")),
                ));
            }
            if !used.contains(key.as_str()) {
                diagnostics.push(Diagnostic::warning(
                    span,
                    format!("`{key}` is unused: no subtitle or caption has it"),
                ));
            }
        }
    }
}
