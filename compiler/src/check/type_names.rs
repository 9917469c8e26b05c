//! Written types, their sizes, and their names in messages.

use spirant_vm::program::{Unit, take};
use spirant_vm::suggest::did_you_mean;
use spirant_vm::{EnumId, limits};

use super::Checker;
use super::items::Meaning;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{TypeName, Word};
use crate::types::Type;

pub(super) const BUILT_IN: [(&str, Type); 13] = [
    ("bool", Type::Bool),
    ("int", Type::Int),
    ("number", Type::NUMBER),
    ("time", Type::TIME),
    ("gain", Type::GAIN),
    ("pitch", Type::PITCH),
    ("freq", Type::Measure(Unit::Freq)),
    ("take", Type::Take),
    ("bucket", Type::Bucket),
    ("curve", Type::Curve(Unit::Number, Unit::Number)),
    ("sound", Type::Sound),
    ("voice", Type::Voice),
    ("emitter", Type::Emitter),
];

impl Checker<'_> {
    pub(super) fn type_named(&mut self, written: &TypeName) -> Type {
        self.type_holding(written, None)
    }

    /// `entries` stands for a capacity that is not written.
    pub(super) fn type_holding(&mut self, written: &TypeName, entries: Option<usize>) -> Type {
        let mut ty = self.plain_type(&written.path);
        for (index, key) in written.keys.iter().enumerate().rev() {
            let span = key[0].span.to(key[key.len() - 1].span);
            ty = match self.plain_type(key) {
                Type::Enum(id) => self.table_type(id, ty, written.span),
                Type::Unknown => Type::Unknown,
                key @ (Type::Int | Type::Emitter) if index == 0 => {
                    return self.keyed_type_named(written, key == Type::Emitter, ty, entries);
                }
                Type::Int | Type::Emitter => {
                    self.error(
                        span,
                        "only a table's first key can be an int or an emitter",
                        "write it first",
                    )
                    .ty
                }
                other => {
                    let message = format!("a table cannot be keyed by {}", self.describe(&other));
                    self.error(span, message, "use an enum, `int` or `emitter`").ty
                }
            };
        }
        if let Some(capacity) = written.capacity.as_ref().filter(|_| ty != Type::Unknown) {
            self.error(
                capacity.span,
                "a table keyed by enums has an entry for each member",
                "remove the capacity",
            );
        }
        ty
    }

    /// Only another type hides a built-in one, so that `input time: time` is no trouble.
    pub(super) fn plain_type(&mut self, path: &[Word]) -> Type {
        let (name, span) = (&path[path.len() - 1].text, path[0].span.to(path[path.len() - 1].span));
        let item = self.item_at(path);
        let built_in = BUILT_IN.iter().find(|(known, _)| known == name && path.len() == 1);
        match (item.map(|item| (item, self.items[item].meaning)), built_in) {
            (Some((item, Meaning::Enum(id))), _) => {
                self.refer_to_item(span, item);
                Type::Enum(id)
            }
            (Some((item, Meaning::Record(id))), _)
                if self.meaning(item, span) != Meaning::Broken =>
            {
                Type::Record(id)
            }
            (Some((_, Meaning::Record(_))), _) | (Some((_, Meaning::Broken)), None) => {
                Type::Unknown
            }
            (_, Some((_, Type::Curve(..)))) => self.curve_units.type_at(span),
            (_, Some((_, ty))) => ty.clone(),
            (Some((item, _)), None) => {
                self.report(Diagnostic::error(
                    span,
                    format!("`{name}` is {}, not a type", self.describe_item(item)),
                ))
                .ty
            }
            (None, None) => {
                let fix = match name.to_lowercase().as_str() {
                    "float" | "double" | "f32" | "f64" | "real" => Some("write `number`".into()),
                    "integer" | "i32" | "u32" => Some("write `int`".into()),
                    "volume" | "db" => Some("write `gain`".into()),
                    "duration" | "seconds" => Some("write `time`".into()),
                    "string" | "text" => Some("there is no type for text; use an enum".into()),
                    _ => {
                        let own = self.names_where(|meaning| {
                            matches!(meaning, Meaning::Enum(_) | Meaning::Record(_))
                        });
                        did_you_mean(name, own.into_iter().chain(BUILT_IN.map(|(known, _)| known)))
                    }
                };
                self.unknown(name, span, "type", fix).ty
            }
        }
    }

    pub(super) fn table_type(&mut self, key: EnumId, entry: Type, span: Span) -> Type {
        let is_known = entry != Type::Unknown;
        let table = Type::Table(key, entry.into());
        if is_known && self.is_within_limits(self.width(&table), self.depth(&table), span) {
            table
        } else {
            Type::Unknown
        }
    }

    pub(super) fn is_within_limits(&mut self, width: usize, depth: usize, span: Span) -> bool {
        let problem = match (width > limits::VALUE_SLOTS, depth > limits::TYPE_DEPTH) {
            (true, _) => {
                format!("this holds {width} values, and the most is {}", limits::VALUE_SLOTS)
            }
            (_, true) => {
                format!("records and tables are nested more than {} deep", limits::TYPE_DEPTH)
            }
            _ => return true,
        };
        self.error(span, problem, "split it up");
        false
    }

    pub(super) fn width(&self, ty: &Type) -> usize {
        match ty {
            Type::Nothing => 0,
            Type::Take => take::WIDTH,
            Type::Record(id) => self.records[id.index()].width,
            Type::Table(key, entry) => self.member_count(*key) * self.width(entry),
            Type::Keyed(keys, entry) => keys.width(self.width(entry)),
            _ => 1,
        }
    }

    pub(super) fn depth(&self, ty: &Type) -> usize {
        match ty {
            Type::Record(id) => self.records[id.index()].depth,
            Type::Table(_, entry) | Type::Keyed(_, entry) => 1 + self.depth(entry),
            _ => 0,
        }
    }

    pub(super) fn member_count(&self, id: EnumId) -> usize {
        self.program.enums[id.index()].members.len()
    }

    /// "a time"
    pub(super) fn describe(&self, ty: &Type) -> String {
        let name = self.program.kind_name(&ty.kind());
        match ty {
            Type::Unknown | Type::Nothing => "no value".into(),
            Type::None => "`none`".into(),
            Type::Bool => "true or false".into(),
            Type::Int => "a whole number".into(),
            Type::Measure(Unit::Number) => "a plain number".into(),
            Type::Measure(Unit::Freq) => "a frequency".into(),
            Type::Emitter => "an emitter".into(),
            Type::OpenCurve(_) => "a curve".into(),
            Type::Enum(_) => format!("a member of `{name}`"),
            Type::Record(_) => format!("a `{name}` record"),
            Type::Table(..) | Type::Keyed(..) => format!("a table `{name}`"),
            _ => format!("a {name}"),
        }
    }
}
