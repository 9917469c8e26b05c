//! What could be written at a place. It goes by the words before it, since the line is seldom whole.

use std::ops::Range;
use std::path::Path;

use spirant::tooling::{self, Text};
use spirant_compiler::{Class, Definition, Sort, classify, vocabulary};

use crate::hover;

const STATEMENTS: &str = "play start stop wait during emit glide on let if match loop while repeat for break continue return move transfer remove expect";
const IN_VALUES: &str =
    "if match not and or else with until true false none self now playhead envelope to over on";

pub struct Completion {
    pub label: String,
    /// `None` for a word of the language, or a file.
    pub sort: Option<Sort>,
    pub detail: String,
    pub comment: String,
}

struct Cursor<'a> {
    text: &'a Text,
    file: u32,
    source: &'a str,
    /// All before the word that is being typed, without comments.
    pieces: Vec<(Range<usize>, Class)>,
}

/// With where the text that they replace begins. `folder` is the script's.
pub fn complete(
    text: &Text,
    file: u32,
    offset: u32,
    folder: Option<&Path>,
) -> (u32, Vec<Completion>) {
    let source = &text.sources[file as usize].text[..offset as usize];
    let mut pieces = classify(source);
    let last = pieces
        .last()
        .filter(|(range, _)| range.end == source.len())
        .map(|(range, class)| (&source[range.clone()], *class));
    let typed = match last {
        Some((_, Class::Comment | Class::Number)) => return (offset, Vec::new()),
        Some((quoted, Class::Text)) if quoted.len() == 1 || !quoted.ends_with('"') => {
            let (inner, typed) = quoted[1..].rsplit_once('/').unwrap_or(("", &quoted[1..]));
            return (
                offset - typed.len() as u32,
                folder.map(|folder| files(&folder.join(inner))).unwrap_or_default(),
            );
        }
        Some((word, Class::Name | Class::Keyword)) => pieces.pop().map_or(0, |_| word.len()),
        _ => 0,
    };
    pieces.retain(|(_, class)| *class != Class::Comment);
    let mut found = Cursor { text, file, source, pieces }.candidates();
    let mut seen = std::collections::HashSet::new();
    found.retain(|completion| seen.insert(completion.label.clone()));
    (offset - typed as u32, found)
}

fn words<'a>(words: impl IntoIterator<Item = &'a str>, suffix: &str) -> Vec<Completion> {
    words
        .into_iter()
        .map(|word| Completion {
            label: format!("{word}{suffix}"),
            sort: None,
            detail: String::new(),
            comment: String::new(),
        })
        .collect()
}

fn files(folder: &Path) -> Vec<Completion> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let useful = paths.filter(|path| {
        path.is_dir()
            || tooling::is_audio(path)
            || path.extension().is_some_and(|ending| ending == "scr" || ending == "csv")
    });
    let mut names = Vec::from_iter(useful.filter_map(|path| {
        Some(format!("{}{}", path.file_name()?.to_str()?, if path.is_dir() { "/" } else { "" }))
    }));
    names.sort();
    words(names.iter().map(String::as_str).filter(|name| !name.starts_with('.')), "")
}

impl<'a> Cursor<'a> {
    /// Counting back from 0.
    fn back(&self, count: usize) -> &'a str {
        self.pieces.iter().nth_back(count).map_or("\n", |(range, _)| &self.source[range.clone()])
    }

    /// How far back each bracket is that is still open, the innermost first.
    fn open_brackets(&self) -> impl Iterator<Item = usize> {
        let mut closed = 0;
        (0..self.pieces.len()).filter(move |&count| {
            let (opens, was_closed) = (matches!(self.back(count), "{" | "(" | "["), closed);
            closed = (closed + usize::from(matches!(self.back(count), "}" | ")" | "]")))
                .saturating_sub(opens.into());
            opens && was_closed == 0
        })
    }

    fn offered(&self, definitions: impl Iterator<Item = &'a Definition>) -> Vec<Completion> {
        let offer = |definition: &Definition| Completion {
            label: definition.name.clone(),
            sort: Some(definition.sort),
            detail: hover::head(self.text, definition).lines().next().unwrap_or_default().into(),
            comment: hover::comment(&self.text.sources[definition.span.file as usize], definition),
        };
        definitions.map(offer).collect()
    }

    /// The nearest first: locals, the project's, and the library's.
    fn visible(&self) -> Vec<&'a Definition> {
        let all = || self.text.index.definitions.iter();
        let routine = all().rfind(|definition| {
            definition.owner.is_none()
                && definition.span.file == self.file
                && (definition.span.start as usize) < self.source.len()
        });
        let mut blocks = Vec::from_iter(
            self.open_brackets()
                .filter(|&count| self.back(count) == "{")
                .map(|count| self.pieces[self.pieces.len() - 1 - count].0.start),
        );
        blocks.reverse();
        let is_in_scope = |local: &Definition| {
            let before = self
                .pieces
                .iter()
                .take_while(|(range, _)| range.start < local.span.start as usize)
                .map(|(range, _)| &self.source[range.clone()]);
            let depth = before.fold(0_usize, |depth, piece| {
                (depth + usize::from(piece == "{")).saturating_sub(usize::from(piece == "}"))
            });
            (local.span.end as usize) < self.source.len()
                && blocks
                    .get(depth.saturating_sub(1))
                    .is_some_and(|&open| depth == 0 || open < local.span.start as usize)
        };
        let locals = all().rev().filter(|local| {
            matches!(local.sort, Sort::Local | Sort::Parameter)
                && local.owner == routine.map(|routine| routine.span)
                && is_in_scope(local)
        });
        let is_private = |definition: &Definition| {
            !definition.module.is_empty()
                && definition.name.starts_with('_')
                && definition.span.file != self.file
        };
        let mut declared = Vec::from_iter(all().filter(|definition| {
            (definition.owner.is_none() || definition.sort == Sort::Member)
                && definition.sort != Sort::Test
                && !is_private(definition)
        }));
        declared.sort_by_key(|definition| {
            (!definition.module.is_empty(), definition.sort == Sort::Member)
        });
        locals.chain(declared).collect()
    }

    fn of_sorts(&self, sorts: &[Sort]) -> Vec<Completion> {
        self.offered(
            self.visible().into_iter().filter(|definition| sorts.contains(&definition.sort)),
        )
    }

    fn parts_of(&self, owner: &Definition) -> impl Iterator<Item = &'a Definition> + use<'a> {
        let owner = Some(owner.span);
        self.text
            .index
            .definitions
            .iter()
            .filter(move |part| part.owner == owner && part.sort != Sort::Local)
    }

    fn type_named(&self, ty: &str) -> Option<&'a Definition> {
        let (module, name) = ty.split_once('.').unwrap_or(("", ty));
        self.text.index.definitions.iter().find(|known| {
            matches!(known.sort, Sort::Enum | Sort::Record)
                && known.name == name
                && known.module == module
        })
    }

    /// What the name so far back is, which may itself follow a dot.
    fn resolved(&self, count: usize) -> Option<&'a Definition> {
        let is_it = |definition: &&Definition| definition.name == self.back(count);
        let owner = (self.back(count + 1) == "." && count < 32)
            .then(|| self.type_named(&self.resolved(count + 2)?.ty))
            .flatten();
        owner.map_or_else(
            || self.visible().into_iter().find(is_it),
            |owner| self.parts_of(owner).find(is_it),
        )
    }

    fn after_dot(&self) -> Vec<Completion> {
        let (name, whole) = (self.back(1), self.resolved(1));
        let in_module = self.offered(
            self.visible()
                .into_iter()
                .filter(|definition| definition.module == name && definition.owner.is_none()),
        );
        match whole {
            _ if name == "std" => words(spirant_std::MODULES.iter().map(|(module, _)| *module), ""),
            Some(whole) if whole.sort == Sort::Enum => self.offered(self.parts_of(whole)),
            _ if !in_module.is_empty() => in_module,
            Some(whole) if whole.ty == "take" => words(["length", "tag"], ""),
            Some(whole) if whole.ty != "emitter" => self.offered(
                self.type_named(&whole.ty)
                    .into_iter()
                    .flat_map(|ty| self.parts_of(ty))
                    .filter(|part| part.sort == Sort::Field),
            ),
            _ => self
                .of_sorts(&[Sort::Input, Sort::State])
                .into_iter()
                .chain(words(["x", "y", "z", "distance", "angle"], ""))
                .collect(),
        }
    }

    fn candidates(&self) -> Vec<Completion> {
        let (vocabulary, open) = (vocabulary(), Vec::from_iter(self.open_brackets()));
        let head = open.last().copied().unwrap_or(0);
        let declaration = (head..self.pieces.len())
            .take_while(|&count| self.back(count) != "\n")
            .map(|count| self.back(count))
            .filter(|word| !["override", "global"].contains(word))
            .last();
        let (before, is_outer, innermost) =
            (self.back(0), open.len() == 1, open.first().map(|&count| self.back(count)));
        let begins_entry = matches!(before, "\n" | ";" | "{");
        let types = || {
            self.of_sorts(&[Sort::Enum, Sort::Record])
                .into_iter()
                .chain(words(vocabulary.types.clone(), ""))
                .collect()
        };
        match (self.back(1), before) {
            (_, ".") => return self.after_dot(),
            (_, "use") if open.is_empty() => return words(["std."], ""),
            (_, "emit") => return self.of_sorts(&[Sort::Command]),
            (_, "glide" | "drive") => return self.of_sorts(&[Sort::State]),
            ("channel", ":") => return self.of_sorts(&[Sort::Channel]),
            ("bus" | "parent", ":") => return self.of_sorts(&[Sort::Bus]),
            ("order", ":") => return words(["random", "shuffle", "cycle"], ""),
            ("steal", ":") => return words(["oldest", "quietest", "none"], ""),
            (_, "->") => return types(),
            (_, ":")
                if open.is_empty()
                    || self.back(2) == "let"
                    || (is_outer
                        && (innermost == Some("(") || declaration == Some("record"))
                        && declaration != Some("const")) =>
            {
                return types();
            }
            _ if open.is_empty() && (begins_entry || ["override", "global"].contains(&before)) => {
                return words(vocabulary.declarations, "");
            }
            _ => {}
        }
        let mut found = match declaration.filter(|_| is_outer && innermost == Some("{")) {
            Some("bucket") if begins_entry => return words(vocabulary.bucket_settings, ":"),
            Some("bus") if begins_entry => return words(vocabulary.bus_settings, ":"),
            Some("sound") if begins_entry => words(vocabulary.sound_settings, ":"),
            Some("curve") if !begins_entry && before != ":" => return words(vocabulary.shapes, ""),
            _ => Vec::new(),
        };
        if let Some(callee) = open
            .first()
            .filter(|_| innermost == Some("(") && matches!(before, "(" | "," | "\n"))
            .and_then(|&count| self.resolved(count + 1))
        {
            found.extend(self.offered(self.parts_of(callee)).into_iter().map(|parameter| {
                Completion { label: format!("{}:", parameter.label), ..parameter }
            }));
        }
        let mut visible = self.visible();
        match before {
            "play" | "start" => visible.retain(|definition| {
                matches!(definition.sort, Sort::Sound | Sort::Scene)
                    || ["take", "bucket", "sound"].iter().any(|ty| definition.ty.starts_with(ty))
            }),
            "==" | "!=" | "=" => visible.sort_by_key(|definition| !self.resolved_is(definition)),
            _ => {}
        }
        found.extend(self.offered(visible.into_iter()));
        let function = |(name, parameters): (&str, &[&str])| Completion {
            label: name.into(),
            sort: Some(Sort::Function),
            detail: format!("{name}({})", parameters.join(", ")),
            comment: String::new(),
        };
        found.extend(vocabulary.functions.into_iter().map(function));
        found.extend(words(
            if begins_entry && innermost == Some("{") { STATEMENTS } else { IN_VALUES }.split(' '),
            "",
        ));
        found
    }

    /// Whether it is a member of the enum of what stands before the operator.
    fn resolved_is(&self, member: &Definition) -> bool {
        member.sort == Sort::Member
            && self
                .text
                .index
                .definitions
                .iter()
                .any(|known| known.name == self.back(1) && known.ty == member.ty)
    }
}
