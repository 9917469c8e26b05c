//! The parts of a value: fields, table entries, and copies that `with` has changed.

use spirant_vm::program::take;
use spirant_vm::suggest::{did_you_mean, nearest_or_all};
use spirant_vm::{Adjustment, Coordinate, RecordId};

use crate::check::state::Checker;
use crate::check::state::item::ItemKind;
use crate::hir::{Expr, ExprKind, Piece, Primitive};
use crate::source::Span;
use crate::syntax::ast::{self, Change, Word};
use crate::types::Type;

/// A part of a value that can be named.
struct Field {
    offset: usize,
    ty: Type,
    /// Whether `with` adds to the part instead of replacing it.
    adds: bool,
}

/// What `with` can change in a take.
const TAKE_FIELDS: [(&str, Field); 5] = [
    ("pitch", Field { offset: take::PITCH, ty: Type::PITCH, adds: true }),
    ("volume", Field { offset: take::VOLUME, ty: Type::GAIN, adds: true }),
    ("offset", Field { offset: take::OFFSET, ty: Type::TIME, adds: false }),
    ("attack", Field { offset: take::ATTACK, ty: Type::TIME, adds: false }),
    ("looped", Field { offset: take::LOOPED, ty: Type::Bool, adds: false }),
];

const VOICE_FIELDS: [(&str, Primitive, Type); 5] = [
    ("volume", Primitive::Adjustment(Adjustment::Volume), Type::GAIN),
    ("pitch", Primitive::Adjustment(Adjustment::Pitch), Type::PITCH),
    ("pan", Primitive::Adjustment(Adjustment::Pan), Type::NUMBER),
    ("playhead", Primitive::Playhead, Type::TIME),
    ("envelope", Primitive::Envelope, Type::NUMBER),
];

const COORDINATES: [(&str, Coordinate); 6] = [
    ("x", Coordinate::X),
    ("y", Coordinate::Y),
    ("z", Coordinate::Z),
    ("heading", Coordinate::Heading),
    ("distance", Coordinate::Distance),
    ("angle", Coordinate::Angle),
];

/// The coordinates that the listener has too.
const LISTENER_COORDINATES: usize = 4;

/// The fix for a setting that should have been written as a change of a take, if `name` is one.
pub fn take_change_fix(name: &str) -> Option<String> {
    let is_change = TAKE_FIELDS.iter().any(|(known, _)| *known == name);
    is_change.then(|| format!("it belongs to a take: `play … with {name}: …`"))
}

impl Checker<'_> {
    /// Checks `whole.name`, which is known not to be an item of a module.
    pub fn field(&mut self, whole: &ast::Expr, name: &Word, span: Span) -> Expr {
        let item = self.item_of_expr(whole);

        // `Mood.calm`
        if let Some(item) = item
            && let ItemKind::Enum(id) = self.names.kind(item)
        {
            self.refer_to_item(whole.span, item);
            if name.text == "count" && self.names.member(id, "count").is_none() {
                return Expr::int(self.declarations.members(id).len() as f64, span);
            }
            let Some(number) = self.use_member(id, name) else { return Expr::error(span) };
            return Expr::number(number as f64, Type::Enum(id), span);
        }

        // `breathing.misspelt`
        if item.is_none()
            && let Some(module) = self.module_of_expr(whole)
        {
            let fix = did_you_mean(&name.text, self.suggestions_in(&[module], |_| true));
            self.report_unknown(&name.text, span, "name", fix);
            return Expr::error(span);
        }

        // `listener.x`
        if whole.as_name() == Some("listener") && !self.may_have_fields(whole) {
            return self.listener_field(name, span);
        }

        // `latest(face).length`
        if let ast::ExprKind::Call(callee, arguments) = &whole.kind
            && self.is_built_in(callee, "latest")
        {
            return self.call_builtin("latest", arguments, Some(name), span);
        }

        // `ellie.breathing.velocity`
        if item.is_none()
            && let ast::ExprKind::Field(owner, module) = &whole.kind
            && self.project.module(&module.text).is_some()
        {
            let owner = self.value(owner, None);
            let path = [module.clone(), name.clone()];
            if owner.ty == Type::Emitter && self.item_at_path(&path).is_some() {
                return self.emitter_field(owner, &path, span);
            }
            let whole = self.field_of_value(owner, module, whole.span);
            return self.field_of_value(whole, name, span);
        }

        let whole = self.value(whole, None);
        self.field_of_value(whole, name, span)
    }

    fn may_have_fields(&self, name: &ast::Expr) -> bool {
        let item = self.item_of_expr(name);
        name.as_name().is_some_and(|name| self.body.local(name).is_some())
            || item.is_some_and(|item| self.names.kind(item).is_constant_or_variable())
    }

    fn listener_field(&mut self, name: &Word, span: Span) -> Expr {
        let coordinates = &COORDINATES[..LISTENER_COORDINATES];
        if let Some(&(_, coordinate)) = coordinates.iter().find(|(known, _)| *known == name.text) {
            let locate = Primitive::LocateListener(coordinate);
            return Expr::primitive(locate, Vec::new(), Type::NUMBER, span);
        }
        let known: Vec<&str> = coordinates.iter().map(|(known, _)| *known).collect();
        self.diagnostics.not_one_of(name, "the listener has no", &known, None);
        Expr::error(span)
    }

    fn field_of_value(&mut self, whole: Expr, name: &Word, span: Span) -> Expr {
        match (&whole.ty, name.text.as_str()) {
            (Type::Error, _) => {}
            (Type::Take, "length") => {
                return Expr::primitive(Primitive::Length, vec![whole], Type::TIME, span);
            }
            (Type::Take, "heard_length") => {
                return Expr::primitive(Primitive::HeardLength, vec![whole], Type::TIME, span);
            }
            (Type::Take, "tag") => return self.typed(whole.part(take::TAG), Type::Int, span),
            (Type::Take, _) => {
                self.diagnostics.not_one_of(
                    name,
                    "a take has no",
                    &["length", "heard_length", "tag"],
                    None,
                );
            }
            (Type::Bucket, "count") => return Expr::bucket_size(whole, span),
            (Type::Voice, field) => {
                if let Some((_, read, ty)) = VOICE_FIELDS.into_iter().find(|own| own.0 == field) {
                    return Expr::primitive(read, vec![whole], ty, span);
                }
                let known = VOICE_FIELDS.map(|(known, ..)| known);
                self.diagnostics.not_one_of(name, "a voice has no", &known, None);
            }
            (Type::Emitter, _) => {
                return self.emitter_field(whole, std::slice::from_ref(name), span);
            }
            (Type::Record(id), _) => {
                if let Some(field) = self.record_field(*id, name) {
                    return self.typed(whole.part(field.offset), field.ty, span);
                }
            }
            (Type::Table(key, _), field) if self.declarations.key_type(*key) == Type::Int => {
                if field == "count" {
                    return Expr::int(self.declarations.members(*key).len() as f64, span);
                }
                self.diagnostics.not_one_of(name, "a list has no", &["count"], None);
            }
            (ty, field) => {
                let text = self.snippet(whole.span);
                let fix = match ty {
                    Type::Bucket => Some(format!("pick a take first: `pick({text})`")),
                    Type::Table(..) => Some(format!("write `{text}[{field}]`")),
                    _ => None,
                };
                let problem = format!("{} has no", self.describe(ty));
                self.diagnostics.not_one_of(name, &problem, &[], fix);
            }
        }
        Expr::error(span)
    }

    /// Reads a variable or a coordinate of an emitter. Only a variable shadows a coordinate.
    fn emitter_field(&mut self, emitter: Expr, path: &[Word], span: Span) -> Expr {
        let name = &path[path.len() - 1];
        let is_variable = |kind| matches!(kind, ItemKind::Variable(_));
        let item = self.item_at_path(path);

        if !item.is_some_and(|item| is_variable(self.names.kind(item)))
            && let Some(&(_, coordinate)) =
                COORDINATES.iter().find(|(known, _)| *known == name.text)
        {
            let locate = Primitive::Locate(coordinate);
            return Expr::primitive(locate, vec![emitter], Type::NUMBER, span);
        }
        if let Some(item) = item {
            match self.use_item(item, name.span) {
                ItemKind::Variable(id) => return self.variable_value(id, Some(emitter), span),
                ItemKind::Error => return Expr::error(span),
                _ => {}
            }
        }
        let fix = nearest_or_all(&name.text, self.suggestions(is_variable));
        self.report_unknown(&name.text, name.span, "variable", fix);
        Expr::error(name.span)
    }

    fn record_field(&mut self, id: RecordId, name: &Word) -> Option<Field> {
        let layout = self.declarations.field_layout(id);
        if let Some(&(offset, field)) = layout.iter().find(|(_, field)| field.name == name.text) {
            self.index.add_reference(name.span, field.span);
            return Some(Field { offset, ty: field.ty.clone(), adds: false });
        }
        let record = &self.declarations.program().records[id.index()].name;
        let known: Vec<&str> = layout.iter().map(|(_, field)| field.name.as_str()).collect();
        self.diagnostics.not_one_of(name, &format!("`{record}` has no field"), &known, None);
        None
    }

    /// Checks `table[a, b]`, which means `table[a][b]`, or `Enum[n]`, which is a member.
    pub fn table_entry(&mut self, table: &ast::Expr, keys: &[ast::Expr], span: Span) -> Expr {
        if let (Some(item), [key]) = (self.item_of_expr(table), keys)
            && let ItemKind::Enum(id) = self.names.kind(item)
        {
            self.refer_to_item(table.span, item);
            let count = Expr::int(self.declarations.members(id).len() as f64, span);
            let number = self.index_among(key, count);
            return if number.is_error() {
                number
            } else {
                Expr { ty: Type::Enum(id), span, ..number }
            };
        }

        let mut value = self.value(table, None);
        for (index, key) in keys.iter().enumerate() {
            value = match value.ty.clone() {
                Type::Table(id, entry) => {
                    let key = self.table_key(id, key, "this table");
                    let kind =
                        ExprKind::Part { whole: value.into(), offset: 0, key: Some(key.into()) };
                    self.typed(kind, Type::clone(&entry), span)
                }
                Type::Bucket => {
                    let bucket = self.temporary(&Type::Bucket);
                    let index = self.index_among(key, Expr::bucket_size(bucket.read(span), span));
                    bucket.let_in(value, Expr::bucket_entry(bucket.read(span), index, span))
                }
                Type::Keyed(keys, entry) => {
                    let key = self.value_as(key, &Type::of_keys(keys), "this table");
                    let kind = ExprKind::Entry { whole: value.into(), keys, key: key.into() };
                    self.typed(kind, Type::clone(&entry), span)
                }
                Type::Error => {
                    self.check_and_discard(key);
                    value
                }
                _ if index > 0 => {
                    self.fail(key.span, "the table has fewer keys than this", "remove it")
                }
                ty => {
                    let found = self.describe(&ty);
                    let fix = match ty {
                        Type::Curve(..) => "a curve is read with `( )`",
                        _ => "remove the `[ ]`",
                    };
                    self.fail(
                        span,
                        format!(
                            "only a list, a table or a bucket has entries, and this is {found}"
                        ),
                        fix,
                    )
                }
            };
        }
        value
    }

    /// Checks `base with name: value, …`.
    pub fn with_changes(&mut self, base: Expr, changes: &[Change], span: Span) -> Expr {
        let base = match &base.ty {
            Type::Take | Type::Record(_) | Type::Error => base,
            Type::Table(key, _) if self.declarations.key_type(*key) == Type::Enum(*key) => base,
            Type::Bucket => self.pick(base, None, span),
            Type::Table(..) | Type::Keyed(..) => {
                let message = "`with` names an entry, and this table's have no names";
                self.fail(base.span, message, "copy it with `let`, and write the entry")
            }
            other => {
                let found = self.describe(other);
                let message =
                    format!("`with` changes a take, a record or a table, and this is {found}");
                self.fail_with(base.span, message, None)
            }
        };

        self.diagnostics.forbid_repeats(changes.iter().map(|change| &change.name));
        let mut pieces = Vec::new();
        for Change { name, value } in changes {
            let Some(field) = self.changed_field(&base.ty, name) else {
                self.check_and_discard(value);
                continue;
            };
            let value = self.value_as(value, &field.ty, &name.quoted());
            pieces.push(Piece { value, offsets: vec![field.offset], adds: field.adds });
        }
        if matches!(base.ty, Type::Record(_)) {
            pieces.push(Piece::record_is_present(span));
        }
        Expr { span, ..base.wrap(|base| ExprKind::Build { base: Some(base), pieces }) }
    }

    /// The part of a take, a record or a table that a change names.
    fn changed_field(&mut self, whole: &Type, name: &Word) -> Option<Field> {
        match whole {
            Type::Take => {
                let found = TAKE_FIELDS.into_iter().find(|(known, _)| *known == name.text);
                if found.is_none() {
                    let known = TAKE_FIELDS.map(|(known, _)| known);
                    self.diagnostics.not_one_of(
                        name,
                        "`with` cannot change a take's",
                        &known,
                        (name.text == "region")
                            .then(|| "put it in the path: `\"session.wav#idle*\"`".into()),
                    );
                }
                found.map(|(_, field)| field)
            }
            Type::Record(id) => self.record_field(*id, name),
            Type::Table(key, entry) => {
                let offset = self.use_member(*key, name)? * self.declarations.width(entry);
                Some(Field { offset, ty: Type::clone(entry), adds: false })
            }
            _ => None,
        }
    }
}
