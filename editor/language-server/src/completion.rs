//! What could be written at the cursor.

use std::cell::Cell;
use std::collections::HashSet;
use std::path::Path;

use spirant::tooling::{self, Text};
use spirant_compiler::{Class, Definition, Sort, Vocabulary, classify, vocabulary};

use crate::cursor::{Cursor, is_modifier};
use crate::edit::Edit;
use crate::hover;

/// Of more names or files than this, only so many of those that match the typed text are offered.
const MAX_NAMES: usize = 300;

const STATEMENT_WORDS: &str = "play start stop wait during emit glide on let if match loop while \
                               repeat for break continue return move transfer remove expect pause \
                               resume language";
const VALUE_WORDS: &str = "if match not and or else with until true false none self now playhead \
 envelope listener to over on at";

pub struct Completion {
    pub label: String,
    /// This is `None` for a word of the language, and for a file.
    pub sort: Option<Sort>,
    pub detail: String,
    pub comment: String,
}

pub struct Completions {
    /// The offset from which they replace the text.
    pub start: u32,
    pub items: Vec<Completion>,
    /// Whether some may be missing, because there are too many or the analysis is outdated.
    pub is_partial: bool,
}

/// Returns the offset from which the completions replace the text, and the completions, best first.
/// `folder` is the script's, in which paths are completed.
pub fn complete(
    text: &Text,
    file: u32,
    offset: u32,
    folder: Option<&Path>,
) -> (u32, Vec<Completion>) {
    let found = complete_edited(text, file, &text.sources[file as usize].text, offset, folder);
    (found.start, found.items)
}

/// Like [`complete`], at an offset in `present`, which the file has become since it was analysed.
pub fn complete_edited(
    text: &Text,
    file: u32,
    present: &str,
    offset: u32,
    folder: Option<&Path>,
) -> Completions {
    let source = &present[..offset as usize];
    let mut pieces = classify(source);
    let mut start = offset;

    if let Some((bytes, class)) = pieces.last().cloned()
        && bytes.end == source.len()
    {
        let typed = &source[bytes.clone()];
        match class {
            Class::Comment | Class::Number => {
                return Completions { start, items: Vec::new(), is_partial: false };
            }
            Class::Text if typed.len() == 1 || !typed.ends_with('"') => {
                let path = &typed[1..];
                let (subfolder, name) = path.rsplit_once('/').unwrap_or(("", path));
                let files = folder.map(|folder| files_in(&folder.join(subfolder)));
                let mut files = files.unwrap_or_default();
                let is_partial = narrow(&mut files, name, |file| file);
                let items = files.into_iter().map(word).collect();
                return Completions { start: offset - name.len() as u32, items, is_partial };
            }
            Class::Name | Class::Keyword => {
                start = bytes.start as u32;
                pieces.pop();
            }
            _ => {}
        }
    }

    pieces.retain(|(_, class)| *class != Class::Comment);
    let tokens = pieces.into_iter().map(|(bytes, _)| bytes).collect();
    let analysed = &text.sources[file as usize].text;
    let cursor = Cursor::new(&text.index, file, Edit::between(analysed, present), source, tokens);
    let completer = Completer::new(text, cursor, &source[start as usize..]);
    let mut items = completer.candidates();

    // Of several with one name, the nearest shadows the others.
    let mut seen = HashSet::new();
    items.retain(|completion| seen.insert(completion.label.clone()));
    Completions { start, items, is_partial: completer.has_narrowed.get() || analysed != present }
}

/// Cuts a list that is too long down to the best matches. Returns whether it was too long.
fn narrow<T>(items: &mut Vec<T>, typed: &str, name_of: impl Fn(&T) -> &str) -> bool {
    if items.len() <= MAX_NAMES {
        return false;
    }
    // Editors match loosely: the typed letters must come in order, in any case.
    let typed: Vec<char> = typed.chars().flat_map(char::to_lowercase).collect();
    items.retain(|item| {
        let mut letters = name_of(item).chars().flat_map(char::to_lowercase);
        typed.iter().all(|&wanted| letters.any(|letter| letter == wanted))
    });
    items.sort_by_cached_key(|item| {
        let letters = name_of(item).chars().flat_map(char::to_lowercase);
        let is_prefix = letters.take(typed.len()).eq(typed.iter().copied());
        !is_prefix
    });
    items.truncate(MAX_NAMES);
    true
}

fn word(label: String) -> Completion {
    Completion { label, sort: None, detail: String::new(), comment: String::new() }
}

fn function(name: &str, parameters: &[&str]) -> Completion {
    let detail = format!("{name}({})", parameters.join(", "));
    Completion { sort: Some(Sort::Function), detail, ..word(name.into()) }
}

fn words<'a>(labels: impl IntoIterator<Item = &'a str>) -> Vec<Completion> {
    labels.into_iter().map(|label| word(label.into())).collect()
}

fn settings(names: &[&str]) -> Vec<Completion> {
    names.iter().map(|name| word(format!("{name}:"))).collect()
}

/// The subfolders of a folder, and the files in it that a script can name.
fn files_in(folder: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        let Ok(name) = entry.file_name().into_string() else { continue };
        let is_text = path.extension().is_some_and(|ending| ending == "scr" || ending == "csv");
        if name.starts_with('.') {
            continue;
        }
        // The listing knows a plain file, which saves a call to the system for each.
        if !entry.file_type().is_ok_and(|kind| kind.is_file()) && path.is_dir() {
            names.push(name + "/");
        } else if is_text || tooling::is_audio(&path) {
            names.push(name);
        }
    }
    names.sort();
    names
}

struct Completer<'a> {
    text: &'a Text,
    cursor: Cursor<'a>,
    vocabulary: Vocabulary,
    /// The distance to each open bracket, innermost first.
    brackets: Vec<usize>,
    /// The keyword of the declaration that the cursor is in.
    declaration: Option<&'a str>,
    /// The part of a word that stands before the cursor.
    typed: &'a str,
    has_narrowed: Cell<bool>,
}

impl<'a> Completer<'a> {
    fn new(text: &'a Text, cursor: Cursor<'a>, typed: &'a str) -> Self {
        let brackets = cursor.open_brackets();
        let declaration = cursor.line_keyword(brackets.last().copied().unwrap_or(0));
        Self {
            text,
            cursor,
            vocabulary: vocabulary(),
            brackets,
            declaration,
            typed,
            has_narrowed: Cell::new(false),
        }
    }

    fn innermost_bracket(&self) -> Option<&'a str> {
        self.brackets.first().map(|&distance| self.cursor.back(distance))
    }

    fn begins_entry(&self) -> bool {
        matches!(self.cursor.back(0), "\n" | ";" | "{")
    }

    fn candidates(&self) -> Vec<Completion> {
        if let Some(completions) = self.after_telling_word() {
            return completions;
        }

        let previous = self.cursor.back(0);
        let mut completions = Vec::new();
        if self.brackets.len() == 1 && self.innermost_bracket() == Some("{") {
            match (self.declaration, self.begins_entry()) {
                (Some("bucket"), true) => return settings(&self.vocabulary.bucket_settings),
                (Some("bus"), true) => return settings(&self.vocabulary.bus_settings),
                (Some("preset"), true) => return settings(&self.vocabulary.sound_settings),
                (Some("sound"), true) => completions = settings(&self.vocabulary.sound_settings),
                (Some("curve"), false) if previous != ":" => {
                    return words(self.vocabulary.shapes.iter().copied());
                }
                _ => {}
            }
        }
        completions.extend(self.parameter_names());
        completions.extend(self.new_locals());
        completions.extend(self.names_in_scope());
        for (name, parameters) in &self.vocabulary.functions {
            completions.push(function(name, parameters));
        }
        let begins_statement = self.begins_entry() && self.innermost_bracket() == Some("{");
        let keywords = if begins_statement { STATEMENT_WORDS } else { VALUE_WORDS };
        completions.extend(words(keywords.split(' ')));
        completions
    }

    /// The completions after a word that allows only one kind of thing to follow it.
    fn after_telling_word(&self) -> Option<Vec<Completion>> {
        let is_top_level = self.brackets.is_empty();
        let completions = match (self.cursor.back(1), self.cursor.back(0)) {
            (_, ".") => self.after_dot(),
            (_, "use") if is_top_level => words(["std."]),
            (_, "emit") => self.of_sorts(&[Sort::Command]),
            (_, "glide" | "drive") => self.of_sorts(&[Sort::State]),
            ("preset", ":") => self.of_sorts(&[Sort::Preset]),
            ("channel", ":") => self.of_sorts(&[Sort::Channel]),
            ("bus" | "default_bus" | "parent", ":") => self.of_sorts(&[Sort::Bus]),
            ("\n" | ";" | "{", "send" | "pause" | "resume") => self.of_sorts(&[Sort::Bus]),
            ("effect", ":") if self.innermost_bracket() == Some("{") => {
                self.vocabulary.effects.iter().map(|(name, own)| function(name, own)).collect()
            }
            ("order", ":") => words(["random", "shuffle", "cycle"]),
            ("steal", ":") => words(["oldest", "quietest", "none"]),
            (_, "->") => self.types(),
            (_, ":") if self.colon_begins_type() => self.types(),
            (_, previous) if is_top_level && (self.begins_entry() || is_modifier(previous)) => {
                words(self.vocabulary.declarations.iter().copied())
            }
            _ => return None,
        };
        Some(completions)
    }

    /// Whether the colon before the cursor follows a variable, a local, a parameter or a field.
    fn colon_begins_type(&self) -> bool {
        let is_parameter_or_field = self.brackets.len() == 1
            && (self.innermost_bracket() == Some("(") || self.declaration == Some("record"))
            && self.declaration != Some("const");
        self.brackets.is_empty() || self.cursor.back(2) == "let" || is_parameter_or_field
    }

    fn types(&self) -> Vec<Completion> {
        let mut types = self.of_sorts(&[Sort::Enum, Sort::Record]);
        types.extend(words(self.vocabulary.types.iter().copied()));
        types
    }

    fn after_dot(&self) -> Vec<Completion> {
        let name = self.cursor.back(1);
        if name == "std" {
            return words(spirant_std::MODULES.iter().map(|(module, _)| *module));
        }
        let whole = self.cursor.resolve(1);
        if let Some(whole) = whole.filter(|whole| whole.sort == Sort::Enum) {
            return self.describe(self.cursor.parts_of(whole));
        }
        let mut in_module = self.cursor.visible();
        in_module.retain(|definition| definition.module == name && definition.owner.is_none());
        if !in_module.is_empty() {
            return self.describe(in_module);
        }

        match whole.map(|whole| whole.ty.as_str()) {
            None if name == "listener" => words(["x", "y", "z", "heading"]),
            Some("voice") => words(["volume", "pitch", "pan", "playhead", "envelope"]),
            Some("bucket") => words(["count"]),
            Some(ty) if is_list(ty) => words(["count"]),
            Some("take") => words(["length", "heard_length", "tag"]),
            // What cannot be resolved is most likely a call that gives an emitter.
            Some("emitter") | None => {
                let mut fields = self.of_sorts(&[Sort::Input, Sort::State]);
                fields.extend(words(["x", "y", "z", "heading", "distance", "angle"]));
                fields
            }
            Some(ty) => {
                let Some(ty) = self.cursor.type_named(ty) else { return Vec::new() };
                let mut fields = self.cursor.parts_of(ty);
                fields.retain(|part| part.sort == Sort::Field);
                self.describe(fields)
            }
        }
    }

    /// The callee's parameters, each with its colon, where an argument of a call begins.
    fn parameter_names(&self) -> Vec<Completion> {
        let begins_argument = self.innermost_bracket() == Some("(")
            && matches!(self.cursor.back(0), "(" | "," | "\n");
        if !begins_argument {
            return Vec::new();
        }
        let Some(callee) = self.cursor.resolve(self.brackets[0] + 1) else { return Vec::new() };
        let mut parameters = self.describe(self.cursor.parts_of(callee));
        for parameter in &mut parameters {
            parameter.label.push(':');
        }
        parameters
    }

    fn names_in_scope(&self) -> Vec<Completion> {
        let mut visible = self.cursor.visible();
        match self.cursor.back(0) {
            "play" | "start" => visible.retain(|definition| {
                matches!(definition.sort, Sort::Sound | Sort::Scene)
                    || ["take", "bucket", "sound"].iter().any(|ty| definition.ty.starts_with(ty))
            }),
            "==" | "!=" | "=" => {
                let types = self.cursor.types_of_left_side();
                visible.sort_by_key(|definition| {
                    definition.sort != Sort::Member || !types.contains(definition.ty.as_str())
                });
            }
            _ => {}
        }
        self.describe(visible)
    }

    /// The locals that the analysis has not seen. Only their names are known.
    fn new_locals(&self) -> Vec<Completion> {
        let local = |name: &str| Completion { sort: Some(Sort::Local), ..word(name.into()) };
        self.cursor.new_locals().into_iter().map(local).collect()
    }

    fn of_sorts(&self, sorts: &[Sort]) -> Vec<Completion> {
        let mut visible = self.cursor.visible();
        visible.retain(|definition| sorts.contains(&definition.sort));
        self.describe(visible)
    }

    fn describe(&self, mut definitions: Vec<&Definition>) -> Vec<Completion> {
        if narrow(&mut definitions, self.typed, |definition| &definition.name) {
            self.has_narrowed.set(true);
        }
        let completion = |definition: &Definition| {
            let signature = hover::signature(self.text, definition);
            Completion {
                label: definition.name.clone(),
                sort: Some(definition.sort),
                detail: signature.lines().next().unwrap_or_default().into(),
                comment: hover::doc_comment(self.text, definition),
            }
        };
        definitions.into_iter().map(completion).collect()
    }
}

/// A list's type has its length in brackets, as in `int[4]`, where a table's has a name.
fn is_list(ty: &str) -> bool {
    ty.split_once('[').is_some_and(|(_, key)| key.starts_with(|first: char| first.is_ascii_digit()))
}
