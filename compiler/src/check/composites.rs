//! Values with parts: their fields and entries, and changed copies.

use spirant_vm::Coordinate;
use spirant_vm::program::take;
use spirant_vm::suggest::{did_you_mean, nearest_or_all};

use super::Checker;
use super::items::Meaning;
use crate::diagnostic::Diagnostic;
use crate::hir::{Expr, ExprKind, Piece, Primitive};
use crate::source::Span;
use crate::syntax::ast::{self, Change, Word};
use crate::types::Type;

/// What `with` does to a take: the name, slot and type, and whether it adds to what is there.
const TAKE_CHANGES: [(&str, usize, Type, bool); 5] = [
    ("pitch", take::PITCH, Type::PITCH, true),
    ("volume", take::VOLUME, Type::GAIN, true),
    ("offset", take::OFFSET, Type::TIME, false),
    ("attack", take::ATTACK, Type::TIME, false),
    ("looped", take::LOOPED, Type::Bool, false),
];

/// The fix for a take's change that is written as a setting.
pub(super) fn as_take_change(name: &str) -> Option<String> {
    let is_change = TAKE_CHANGES.iter().any(|change| change.0 == name);
    is_change.then(|| format!("it belongs to a take: `play … with {name}: …`"))
}

impl Checker<'_> {
    fn part(&self, whole: Expr, offset: usize, key: Option<Expr>, ty: Type, span: Span) -> Expr {
        self.typed(ExprKind::Part { whole: whole.into(), offset, key: key.map(Box::new) }, ty, span)
    }

    pub(super) fn field(&mut self, whole: &ast::Expr, name: &Word, span: Span) -> Expr {
        if let Some(item) = self.item_in(whole)
            && let Meaning::Enum(id) = self.items[item].meaning
        {
            self.refer_to_item(whole.span, item);
            return self.member_or_error(id, name).map_or(Expr::broken(span), |number| {
                Expr::number(number as f64, Type::Enum(id), span)
            });
        }
        if let Some(module) = self.module_in(whole).filter(|_| self.item_in(whole).is_none()) {
            let fix = did_you_mean(&name.text, self.names_in(&[module], |_| true));
            return self.unknown(&name.text, span, "name", fix);
        }
        if let ast::ExprKind::Call(callee, arguments) = &whole.kind
            && matches!(&callee.kind, ast::ExprKind::Name(name) if name == "latest" && !self.is_callable(name, callee.span))
        {
            return self.builtin("latest", arguments, Some(name), span);
        }
        // `ellie.breathing.velocity`
        if let ast::ExprKind::Field(owner, module) = &whole.kind
            && self.project.module(&module.text).is_some()
            && self.item_in(whole).is_none()
        {
            let (owner, path) = (self.value(owner, None), [module.clone(), name.clone()]);
            if owner.ty == Type::Emitter && self.item_at(&path).is_some() {
                return self.variable_of(owner, &path, span);
            }
            let whole = self.field_of(owner, module, whole.span);
            return self.field_of(whole, name, span);
        }
        let whole = self.value(whole, None);
        self.field_of(whole, name, span)
    }

    fn field_of(&mut self, whole: Expr, name: &Word, span: Span) -> Expr {
        match (&whole.ty, name.text.as_str()) {
            (Type::Unknown, _) => {}
            (Type::Take, "length") => {
                return Expr::single(
                    ExprKind::Primitive(Primitive::Length, vec![whole]),
                    Type::TIME,
                    span,
                );
            }
            (Type::Take, "tag") => return self.part(whole, take::TAG, None, Type::Int, span),
            (Type::Take, _) => self.not_one_of(name, "a take has no", &["length", "tag"], None),
            (Type::Emitter, _) => return self.variable_of(whole, std::slice::from_ref(name), span),
            (Type::Record(_), _) => {
                if let Some((offset, ty)) = self.slot_named(&whole.ty, name) {
                    return self.part(whole, offset, None, ty, span);
                }
            }
            (ty, field) => {
                let fix = match ty {
                    Type::Bucket => {
                        Some(format!("pick a take first: `pick({})`", self.written(whole.span)))
                    }
                    Type::Table(..) => {
                        Some(format!("write `{}[{field}]`", self.written(whole.span)))
                    }
                    _ => None,
                };
                self.not_one_of(name, &format!("{} has no", self.describe(ty)), &[], fix);
            }
        }
        Expr::broken(span)
    }

    fn variable_of(&mut self, emitter: Expr, path: &[Word], span: Span) -> Expr {
        let (item, name) = (self.item_at(path), &path[path.len() - 1]);
        let coordinates = [
            ("x", Coordinate::X),
            ("y", Coordinate::Y),
            ("z", Coordinate::Z),
            ("distance", Coordinate::Distance),
            ("angle", Coordinate::Angle),
        ];
        let coordinate = coordinates
            .into_iter()
            .find(|(known, _)| *known == name.text)
            .map(|(_, coordinate)| coordinate);
        let item = item.filter(|&item| {
            coordinate.is_none() || matches!(self.items[item].meaning, Meaning::Variable(_))
        });
        match (item.map(|item| self.meaning(item, name.span)), coordinate) {
            (Some(Meaning::Variable(id)), _) => self.read_variable(id, Some(emitter), span),
            (Some(Meaning::Broken), _) => Expr::broken(span),
            (_, Some(coordinate)) => super::builtins::primitive(
                Primitive::Locate(coordinate),
                vec![emitter],
                Type::NUMBER,
                span,
            ),
            _ => {
                let fix = nearest_or_all(
                    &name.text,
                    self.names_where(|meaning| matches!(meaning, Meaning::Variable(_))),
                );
                self.unknown(&name.text, name.span, "variable", fix)
            }
        }
    }

    /// The place and type of a record's field, or of a table's entry.
    fn slot_named(&mut self, whole: &Type, name: &Word) -> Option<(usize, Type)> {
        match whole {
            Type::Table(key, entry) => {
                Some((self.member_or_error(*key, name)? * self.width(entry), (**entry).clone()))
            }
            Type::Record(id) => {
                let fields = &self.records[id.index()].fields;
                let found = self
                    .laid_out(fields, 1)
                    .find(|(_, field)| field.name == name.text)
                    .map(|(offset, field)| (offset, field.clone()));
                if found.is_none() {
                    let fix =
                        nearest_or_all(&name.text, fields.iter().map(|field| field.name.as_str()));
                    let message = format!(
                        "`{}` has no field `{}`",
                        self.program.records[id.index()].name,
                        name.text
                    );
                    self.report(Diagnostic::error(name.span, message).maybe_fix(fix));
                }
                let (offset, field) = found?;
                self.refer(name.span, field.span);
                Some((offset, field.ty))
            }
            _ => None,
        }
    }

    pub(super) fn entry(&mut self, table: &ast::Expr, keys: &[ast::Expr], span: Span) -> Expr {
        let mut value = self.value(table, None);
        for (index, key) in keys.iter().enumerate() {
            value = match value.ty.clone() {
                Type::Table(id, entry) => {
                    let key = self.value_as(key, &Type::Enum(id), "this table");
                    self.part(value, 0, Some(key), (*entry).clone(), span)
                }
                Type::Keyed(keys, entry) => {
                    let key = self.value_as(key, &Type::of_keys(keys), "this table").into();
                    self.typed(
                        ExprKind::Entry { whole: value.into(), keys, key },
                        (*entry).clone(),
                        span,
                    )
                }
                Type::Unknown => {
                    self.skim_value(key);
                    value
                }
                _ if index > 0 => {
                    self.error(key.span, "the table has fewer keys than this", "remove it")
                }
                ty => {
                    let fix = if matches!(ty, Type::Curve(..)) {
                        "a curve is read with `( )`"
                    } else {
                        "remove the `[ ]`"
                    };
                    self.error(
                        span,
                        format!("only a table has entries, and this is {}", self.describe(&ty)),
                        fix,
                    )
                }
            };
        }
        value
    }

    pub(super) fn changed(&mut self, mut base: Expr, changes: &[Change], span: Span) -> Expr {
        if base.ty == Type::Bucket {
            base = self.pick(vec![base], span);
        }
        if let Type::Keyed(..) = base.ty {
            base = self.error(
                base.span,
                "`with` names an entry, and this table's have no names",
                "copy it with `let`, and write the entry",
            );
        }
        if !matches!(base.ty, Type::Take | Type::Record(_) | Type::Table(..) | Type::Unknown) {
            let message = format!(
                "`with` changes a take, a record or a table, and this is {}",
                self.describe(&base.ty)
            );
            base = self.report(Diagnostic::error(base.span, message));
        }
        self.forbid_repeats(changes.iter().map(|change| &change.name));
        let mut pieces = Vec::new();
        for Change { name, value } in changes {
            let slot = match TAKE_CHANGES.into_iter().find(|change| change.0 == name.text) {
                _ if base.ty != Type::Take => {
                    self.slot_named(&base.ty, name).map(|(offset, ty)| (offset, ty, false))
                }
                Some((_, offset, ty, adds)) => Some((offset, ty, adds)),
                None => {
                    self.not_one_of(
                        name,
                        "`with` cannot change a take's",
                        &TAKE_CHANGES.map(|change| change.0),
                        None,
                    );
                    None
                }
            };
            match slot {
                Some((offset, ty, adds)) => pieces.push(Piece {
                    adds,
                    ..Piece::at(offset, self.value_as(value, &ty, &format!("`{}`", name.text)))
                }),
                None => self.skim_value(value),
            }
        }
        if matches!(base.ty, Type::Record(_)) {
            pieces.push(Piece::at(0, Expr::number(1.0, Type::Bool, span)));
        }
        Expr {
            ty: base.ty.clone(),
            width: base.width,
            span,
            kind: ExprKind::Build { base: Some(base.into()), pieces },
        }
    }
}
