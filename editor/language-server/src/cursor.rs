//! What stands before the cursor, and which names are in scope there.
//!
//! This goes by tokens and not by the syntax tree, because the line that is being typed seldom
//! parses. A token is known by its distance back from the cursor, where 0 is the nearest.

use std::collections::HashSet;
use std::ops::Range;

use spirant_compiler::{Definition, Index, Sort, is_in_name};

use crate::edit::Edit;

/// A chain of fields is followed back over at most this many tokens.
const MAX_CHAIN_TOKENS: usize = 32;

pub struct Cursor<'a> {
    index: &'a Index,
    file: u32,
    /// What has happened to the file since the index was made.
    edit: Edit,
    /// The file's present text up to the cursor.
    source: &'a str,
    /// The bytes of each token before the word that is being typed, leaving out comments.
    tokens: Vec<Range<usize>>,
}

impl<'a> Cursor<'a> {
    pub fn new(
        index: &'a Index,
        file: u32,
        edit: Edit,
        source: &'a str,
        tokens: Vec<Range<usize>>,
    ) -> Self {
        Self { index, file, edit, source, tokens }
    }

    fn bytes(&self, distance: usize) -> Option<&Range<usize>> {
        self.tokens.iter().nth_back(distance)
    }

    /// The text of a token. Before the start of the file there are line ends.
    pub fn back(&self, distance: usize) -> &'a str {
        self.bytes(distance).map_or("\n", |bytes| &self.source[bytes.clone()])
    }

    /// The distance to each bracket that is still open, innermost first.
    pub fn open_brackets(&self) -> Vec<usize> {
        let mut open = Vec::new();
        let mut closers = 0;
        for distance in 0..self.tokens.len() {
            match self.back(distance) {
                "}" | ")" | "]" => closers += 1,
                "{" | "(" | "[" if closers > 0 => closers -= 1,
                "{" | "(" | "[" => open.push(distance),
                _ => {}
            }
        }
        open
    }

    /// The first word of the line that has the token at `distance`, not counting modifiers.
    pub fn line_keyword(&self, distance: usize) -> Option<&'a str> {
        let line =
            (distance..).map(|distance| self.back(distance)).take_while(|word| *word != "\n");
        line.filter(|word| !is_modifier(word)).last()
    }

    /// The definitions in scope, nearest first: locals, the project's names, and the library's.
    pub fn visible(&self) -> Vec<&'a Definition> {
        let is_private = |definition: &Definition| {
            !definition.module.is_empty()
                && definition.name.starts_with('_')
                && definition.span.file != self.file
        };
        let mut declared: Vec<&Definition> = self
            .index
            .definitions
            .iter()
            .filter(|definition| definition.owner.is_none() || definition.sort == Sort::Member)
            .filter(|definition| definition.sort != Sort::Test && !is_private(definition))
            .collect();
        declared.sort_by_key(|definition| {
            (!definition.module.is_empty(), definition.sort == Sort::Member)
        });

        let mut visible = self.visible_locals();
        visible.extend(declared);
        visible
    }

    /// The locals and parameters in scope, latest first.
    fn visible_locals(&self) -> Vec<&'a Definition> {
        let definitions = &self.index.definitions;
        let enclosing = definitions.iter().rfind(|definition| {
            definition.owner.is_none()
                && definition.span.file == self.file
                && self.edit.offset(definition.span.start as usize) < self.source.len()
        });

        // The offset of each brace that is still open, outermost first.
        let open_braces: Vec<usize> = self
            .open_brackets()
            .into_iter()
            .rev()
            .filter(|&distance| self.back(distance) == "{")
            .filter_map(|distance| Some(self.bytes(distance)?.start))
            .collect();
        // A local is in scope if the block that is open at its depth began before it.
        let is_in_scope = |local: &Definition| {
            let Some(name) = self.edit.range(local.span.range()) else { return false };
            self.has_token(&name)
                && match self.brace_depth_at(name.start) {
                    0 => !open_braces.is_empty(),
                    depth => open_braces.get(depth - 1).is_some_and(|&brace| brace < name.start),
                }
        };

        let locals = definitions.iter().rev().filter(|local| {
            matches!(local.sort, Sort::Local | Sort::Parameter)
                && local.owner == enclosing.map(|item| item.span)
                && is_in_scope(local)
        });
        locals.collect()
    }

    /// The names that `let` or `for` has brought into scope and that the index lacks, latest first.
    pub fn new_locals(&self) -> Vec<&'a str> {
        let known = self.visible_locals();
        let mut names = Vec::new();
        let mut closers = 0;
        let mut has_left_statement = false;
        // The variable of a `for` stands before the brace of the block that it lives in.
        let mut is_before_open_brace = false;
        for distance in 0..self.open_brackets().last().copied().unwrap_or(0) {
            match self.back(distance) {
                "}" => closers += 1,
                "{" if closers > 0 => closers -= 1,
                _ if closers > 0 => {}
                "{" => is_before_open_brace = true,
                "\n" | ";" => {
                    has_left_statement = true;
                    is_before_open_brace = false;
                }
                name => {
                    let is_declared = match self.back(distance + 1) {
                        "let" => has_left_statement && !is_before_open_brace,
                        "for" => is_before_open_brace,
                        _ => false,
                    };
                    let is_new = !known.iter().any(|local| local.name == name);
                    if is_declared && is_new && name.chars().all(is_in_name) {
                        names.push(name);
                    }
                }
            }
        }
        names
    }

    fn has_token(&self, bytes: &Range<usize>) -> bool {
        let found = self.tokens.binary_search_by_key(&bytes.start, |token| token.start);
        found.is_ok_and(|index| self.tokens[index] == *bytes)
    }

    fn brace_depth_at(&self, offset: usize) -> usize {
        let mut depth = 0_usize;
        for bytes in self.tokens.iter().take_while(|bytes| bytes.start < offset) {
            match &self.source[bytes.clone()] {
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        depth
    }

    /// The parameters, fields or members of a definition.
    pub fn parts_of(&self, owner: &Definition) -> Vec<&'a Definition> {
        let is_part =
            |part: &&Definition| part.owner == Some(owner.span) && part.sort != Sort::Local;
        self.index.definitions.iter().filter(is_part).collect()
    }

    /// The enum or the record that a definition's `ty` names.
    pub fn type_named(&self, ty: &str) -> Option<&'a Definition> {
        let (module, name) = ty.split_once('.').unwrap_or(("", ty));
        self.index.definitions.iter().find(|known| {
            matches!(known.sort, Sort::Enum | Sort::Record)
                && known.name == name
                && known.module == module
        })
    }

    /// The definition of the name at `distance`, which may be a field of the name before it.
    pub fn resolve(&self, distance: usize) -> Option<&'a Definition> {
        let mut owner_type = None;
        if self.back(distance + 1) == "." && distance < MAX_CHAIN_TOKENS {
            owner_type = self.resolve(distance + 2).and_then(|owner| self.type_named(&owner.ty));
        }
        let candidates = match owner_type {
            Some(ty) => self.parts_of(ty),
            None => self.visible(),
        };
        candidates.into_iter().find(|definition| definition.name == self.back(distance))
    }

    /// The types that the name before the operator at the cursor has anywhere.
    pub fn types_of_left_side(&self) -> HashSet<&'a str> {
        let name = self.back(1);
        let named = self.index.definitions.iter().filter(|known| known.name == name);
        named.map(|known| known.ty.as_str()).collect()
    }
}

/// Whether a word stands before the keyword of a declaration.
pub fn is_modifier(word: &str) -> bool {
    matches!(word, "override" | "global")
}
