//! The project's languages, which are gathered from the columns of all its strings tables.

use spirant_vm::LanguageId;
use spirant_vm::program::folded_language;

use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::text::languages::name_and_code;
use crate::text::strings::LanguageColumn;

pub struct Language {
    /// The heading of its first column.
    pub name: String,
    /// What `{language}` in a path may stand for, in the order in which that is tried.
    pub spellings: Vec<String>,
    /// If this is false, the column may hold notes. It is then shown only when it is asked for.
    pub is_known: bool,
}

/// The ways to write the language of a heading: `French(fr)` is also `fr` and `French`.
pub fn spellings(heading: &str) -> Vec<String> {
    let mut spellings = vec![heading.to_string()];
    if let Some((name, code)) = name_and_code(heading) {
        spellings.extend([code, name].map(String::from));
    }
    spellings.retain(|spelling| !spelling.is_empty());
    spellings
}

/// Adds the columns of a table to `languages`, and returns the id of each. `header` is the place of
/// their headings.
pub fn add_columns(
    languages: &mut Vec<Language>,
    mut columns: Vec<LanguageColumn>,
    header: Span,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<LanguageId> {
    for column in &mut columns {
        let earlier = languages.iter().find(|language| is_same(&language.name, &column.heading));
        column.is_known |= earlier.is_some_and(|language| language.is_known);
    }
    if columns.iter().any(|column| column.is_known) {
        for column in columns.iter().filter(|column| !column.is_known) {
            let outcome = "so it is shown only if the game asks for it";
            diagnostics.push(unknown_language(&column.heading, outcome, header));
        }
    } else {
        assume_languages(&mut columns, header, diagnostics);
    }

    // An engine begins in the first language, so that must be a known one.
    if languages.is_empty()
        && let Some(first) = columns.iter().find(|column| column.is_known)
    {
        let name = first.heading.clone();
        languages.push(Language { name, spellings: Vec::new(), is_known: true });
    }

    let mut ids = Vec::new();
    for column in &columns {
        let index = index_of(languages, &column.heading, &columns).unwrap_or(languages.len());
        if index == languages.len() {
            let name = column.heading.clone();
            languages.push(Language { name, spellings: Vec::new(), is_known: false });
        }
        let language = &mut languages[index];
        language.is_known |= column.is_known;
        for spelling in spellings(&column.heading) {
            if !language.spellings.contains(&spelling) {
                language.spellings.push(spelling);
            }
        }
        ids.push(LanguageId(index as u32));
    }
    ids
}

/// In a table that names no known language, the columns that hold prose are taken for languages.
fn assume_languages(columns: &mut [LanguageColumn], header: Span, found: &mut Vec<Diagnostic>) {
    let has_prose = columns.iter().any(|column| column.has_prose);
    for column in columns.iter_mut() {
        column.is_known = column.has_prose || !has_prose;
    }
    if columns.len() > 1
        && let Some(first) = columns.iter().find(|column| column.is_known)
    {
        let outcome = "but nor is any other column, so its texts are shown";
        found.push(unknown_language(&first.heading, outcome, header));
    }
}

fn unknown_language(heading: &str, outcome: &str, header: Span) -> Diagnostic {
    let code = heading.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let code = if code.is_empty() { "own" } else { &code };
    let message = format!("the column `{heading}` is no known language, {outcome}");
    let fix = format!(
        "if it holds notes, call it `#{heading}`; if it is a language, add its code or one of your \
         own, as in `{heading} (x-{code})`"
    );
    Diagnostic::warning(header, message).fix(fix)
}

/// The language that a column of `table` belongs to, if the project has it already.
fn index_of(languages: &[Language], heading: &str, table: &[LanguageColumn]) -> Option<usize> {
    let is_spelt = |language: &Language, heading: &str| {
        folded_language(&language.name) == folded_language(heading)
    };
    if let Some(index) = languages.iter().position(|language| is_spelt(language, heading)) {
        return Some(index);
    }
    // Two columns of one table are never one language, even if they have one code.
    languages.iter().position(|language| {
        let rivals = table.iter().filter(|column| is_same(&language.name, &column.heading));
        is_same(&language.name, heading) && rivals.count() == 1
    })
}

/// Whether two headings are alike, or one is the other's code, as with `fr` and `French(fr)`.
fn is_same(first: &str, second: &str) -> bool {
    let is_code_of = |code: &str, heading: &str| {
        name_and_code(heading).is_some_and(|(_, own)| folded_language(own) == folded_language(code))
    };
    folded_language(first) == folded_language(second)
        || is_code_of(first, second)
        || is_code_of(second, first)
}
