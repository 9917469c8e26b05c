//! Turns a type annotation into a type, and holds types to the limits on their size.

use spirant_vm::program::{Enum, Keys, Unit};
use spirant_vm::suggest::did_you_mean;
use spirant_vm::{EnumId, limits};

use crate::check::state::Checker;
use crate::check::state::item::ItemKind;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{TypeName, Word, path_span};
use crate::types::Type;

pub const BUILT_IN: [(&str, Type); 14] = [
    ("bool", Type::Bool),
    ("int", Type::Int),
    ("number", Type::NUMBER),
    ("time", Type::TIME),
    ("gain", Type::GAIN),
    ("pitch", Type::PITCH),
    ("freq", Type::FREQ),
    ("take", Type::Take),
    ("bucket", Type::Bucket),
    ("curve", Type::Curve(Unit::Number, Unit::Number)),
    ("sound", Type::Sound),
    ("bus", Type::Bus),
    ("voice", Type::Voice),
    ("emitter", Type::Emitter),
];

impl Checker<'_> {
    /// `default_capacity` is used for a keyed table whose annotation gives no capacity.
    pub fn annotated_type(
        &mut self,
        annotation: &TypeName,
        default_capacity: Option<usize>,
    ) -> Type {
        // `T[A, B]` is a table over A of tables over B, so it is built from its last key.
        let mut ty = self.named_type(&annotation.path);
        for (index, key) in annotation.keys.iter().enumerate().rev() {
            if let Some(length) = self.list_length(key) {
                ty = length.map_or(Type::Error, |it| self.list_type(it, ty, annotation.span));
                continue;
            }
            ty = match self.named_type(key) {
                Type::Bool => {
                    let bools = self.declarations.intern_keys(Enum::of_bools());
                    self.enum_table_type(bools, ty, annotation.span)
                }
                Type::Enum(id) => self.enum_table_type(id, ty, annotation.span),
                Type::Error => Type::Error,
                key_type @ (Type::Int | Type::Emitter) if index == 0 => {
                    let Some(capacity) = self.capacity(annotation, default_capacity) else {
                        return Type::Error;
                    };
                    let are_emitters = key_type == Type::Emitter;
                    return self.keyed_table_type(are_emitters, capacity, ty, annotation.span);
                }
                Type::Int | Type::Emitter => {
                    let message = "only a table's first key can be an int or an emitter";
                    self.diagnostics.error(path_span(key), message, "write it first");
                    Type::Error
                }
                other => {
                    let message = format!("a table cannot be keyed by {}", self.describe(&other));
                    let fix = "use an enum, `bool`, `int` or `emitter`, or the length of a list";
                    self.diagnostics.error(path_span(key), message, fix);
                    Type::Error
                }
            };
        }

        if let Some(capacity) = &annotation.capacity
            && ty != Type::Error
        {
            let message = "a table keyed by enums has an entry for each member";
            self.diagnostics.error(capacity.span, message, "remove the capacity");
        }
        ty
    }

    /// If a key is a number or a constant, and so makes a list, returns its value. That is an
    /// `Err` if it has had an error.
    fn list_length(&mut self, key: &[Word]) -> Option<Result<f64, ()>> {
        let span = path_span(key);
        let name = &key[0].text;
        if name.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            let message = "the length of a list is a whole number";
            let report = |_| self.diagnostics.error(span, message, "write one such as `8`");
            return Some(name.replace('_', "").parse().map_err(report));
        }

        let is_type = key.len() == 1 && BUILT_IN.iter().any(|(known, _)| known == name);
        let item = self.item_at_path(key).filter(|_| !is_type)?;
        let ItemKind::Constant(_) = self.names.kind(item) else { return None };
        let length = self.item_value(item, span);
        let length = self.convert(length, &Type::Int, "the length of a list");
        Some(self.known_number(&length).ok_or(()))
    }

    fn capacity(&mut self, annotation: &TypeName, default: Option<usize>) -> Option<f64> {
        if let Some(capacity) = &annotation.capacity {
            return self.constant(capacity, &Type::Int, "a capacity");
        }
        if default.is_none() {
            let text = self.snippet(annotation.span);
            let fix = format!("write `{}; 16]`", text.trim_end_matches(']'));
            self.diagnostics.error(annotation.span, "this table needs a capacity", fix);
        }
        default.map(|capacity| capacity as f64)
    }

    /// The type that a path names. Only another type shadows a built-in type, so that a variable
    /// may be declared as `input time: time`.
    pub fn named_type(&mut self, path: &[Word]) -> Type {
        let name = &path[path.len() - 1].text;
        let span = path_span(path);
        let item = self.item_at_path(path);

        if let Some(item) = item {
            match self.names.kind(item) {
                ItemKind::Enum(id) => {
                    self.refer_to_item(span, item);
                    return Type::Enum(id);
                }
                ItemKind::Record(id) => {
                    let is_resolved = self.use_item(item, span) != ItemKind::Error;
                    return if is_resolved { Type::Record(id) } else { Type::Error };
                }
                _ => {}
            }
        }

        let built_in = BUILT_IN.iter().find(|(known, _)| known == name && path.len() == 1);
        match (built_in, item) {
            (Some((_, Type::Curve(..))), _) => return self.curve_units.type_at(span),
            (Some((_, ty)), _) => return ty.clone(),
            (None, Some(item)) if self.names.kind(item) == ItemKind::Error => {}
            (None, Some(item)) => {
                let message = format!("`{name}` is {}, not a type", self.describe_item(item));
                self.diagnostics.push(Diagnostic::error(span, message));
            }
            (None, None) => {
                let fix = self.unknown_type_fix(name);
                self.report_unknown(name, span, "type", fix);
            }
        }
        Type::Error
    }

    fn unknown_type_fix(&self, name: &str) -> Option<String> {
        let fix = match name.to_lowercase().as_str() {
            "float" | "double" | "f32" | "f64" | "real" => "write `number`",
            "integer" | "i32" | "u32" => "write `int`",
            "volume" | "db" => "write `gain`",
            "duration" | "seconds" => "write `time`",
            "string" | "text" => "there is no type for text; use an enum",
            _ => {
                let mut known = self
                    .suggestions(|kind| matches!(kind, ItemKind::Enum(_) | ItemKind::Record(_)));
                known.extend(BUILT_IN.map(|(name, _)| name));
                return did_you_mean(name, known);
            }
        };
        Some(fix.into())
    }

    /// The type of a table with an entry for each member of an enum.
    pub fn enum_table_type(&mut self, key: EnumId, entry: Type, span: Span) -> Type {
        if entry == Type::Error {
            return Type::Error;
        }
        self.within_limits(Type::Table(key, entry.into()), span)
    }

    /// The type of a table that is keyed by ints or emitters.
    pub fn keyed_table_type(
        &mut self,
        are_emitters: bool,
        capacity: f64,
        entry: Type,
        span: Span,
    ) -> Type {
        if entry == Type::Error {
            return Type::Error;
        }
        // Each key takes two slots beside its entry, and one more entry serves all other keys.
        let width = self.declarations.width(&entry);
        let max_capacity = (limits::VALUE_SLOTS.saturating_sub(width) / (2 + width)) as f64;
        if !(1.0..=max_capacity).contains(&capacity) {
            let message = format!("this table cannot hold {capacity} keys");
            self.diagnostics.error(span, message, format!("choose from 1 to {max_capacity}"));
            return Type::Error;
        }
        let keys = Keys { are_emitters, capacity: capacity as u16 };
        self.within_limits(Type::Keyed(keys, entry.into()), span)
    }

    /// Returns the type itself, or `Type::Error` if it is too large.
    fn within_limits(&mut self, ty: Type, span: Span) -> Type {
        let width = self.declarations.width(&ty);
        let depth = self.declarations.depth(&ty);
        if self.check_size(width, depth, span) { ty } else { Type::Error }
    }

    /// Reports a type that is too wide or too deeply nested. Returns whether it is neither.
    pub fn check_size(&mut self, width: usize, depth: usize, span: Span) -> bool {
        let message = if width > limits::VALUE_SLOTS {
            format!("this holds {width} values, and the most is {}", limits::VALUE_SLOTS)
        } else if depth > limits::TYPE_DEPTH {
            format!("records and tables are nested more than {} deep", limits::TYPE_DEPTH)
        } else {
            return true;
        };
        self.diagnostics.error(span, message, "split it up");
        false
    }
}
