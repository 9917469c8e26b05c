//! `print`, which shows texts and values to whoever is working on a script.

use spirant_vm::limits;
use spirant_vm::program::{Expectation, Kind};

use crate::check::state::Checker;
use crate::check::state::effect_log::{Effect, Rule};
use crate::hir::{Expr, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, Argument};
use crate::types::Type;

/// A printed text with gaps for its values.
#[derive(Default)]
struct Template {
    parts: Vec<(String, Kind)>,
    /// The slot of each part, among those of all the arguments.
    slots: Vec<usize>,
    /// The text since the last part.
    text: String,
}

impl Checker<'_> {
    /// Its values may only read, so that leaving it out of a bank changes nothing else.
    pub fn print(&mut self, arguments: &[Argument], span: Span) -> Option<StatementKind> {
        let start = self.body.effects().position();
        let mut template = Template::default();
        let mut values: Vec<Expr> = Vec::new();
        for (position, Argument { name, value }) in arguments.iter().enumerate() {
            template.text += if position > 0 { " " } else { "" };
            template.text.extend(name.iter().map(|name| format!("{}: ", name.text)));
            if let ast::ExprKind::Text(text) = &value.kind {
                template.text += text;
                continue;
            }
            let value = self.value(value, None);
            let first_slot = values.iter().map(|value| value.width).sum();
            self.add_to_template(&mut template, &value.ty, first_slot, value.span);
            values.push(value);
        }
        self.body.effects().require(Rule::Removable, start, span);
        self.body.record(Effect::Change, "`print`", span);

        let Template { parts, slots, text } = template;
        if parts.len() > limits::EVENT_VALUES {
            let most = limits::EVENT_VALUES;
            let message = format!("this prints {} values, and the most is {most}", parts.len());
            self.diagnostics.error(span, message, "print them a few at a time");
            return None;
        }
        if self.project.drops_prints {
            return None;
        }
        let all = Expr::row(values, span);
        let copy = self.body.add_local(&Type::Nothing, all.width);
        let slot = |slot| Expr::single(copy.read(span).part(slot), Type::Nothing, span);
        let printed = copy.let_in(all, Expr::row(slots.into_iter().map(slot).collect(), span));
        let expectation = self.declarations.add_expectation(Expectation { text, parts });
        Some(StatementKind::Print(expectation, printed))
    }

    /// A record, a list or a table is printed as a script would write it.
    fn add_to_template(&mut self, template: &mut Template, ty: &Type, slot: usize, span: Span) {
        let (opening, entries, closing): (String, Vec<(String, Type, usize)>, _) = match ty {
            Type::Record(id) => {
                let fields = self.declarations.field_layout(*id).into_iter();
                let entries =
                    fields.map(|(at, own)| (format!("{}: ", own.name), own.ty.clone(), at));
                (
                    format!("{}(", self.declarations.program().kind_name(&ty.kind())),
                    entries.collect(),
                    ")",
                )
            }
            Type::Table(key, entry) => {
                let is_list = self.declarations.as_list(ty).is_some();
                let label = |key| if is_list { String::new() } else { format!("{key}: ") };
                let offsets = (0..).step_by(self.declarations.width(entry).max(1));
                let keys = self.declarations.members(*key).iter().zip(offsets);
                (
                    "[".into(),
                    keys.map(|(key, at)| (label(key), Type::clone(entry), at)).collect(),
                    "]",
                )
            }
            Type::Keyed(..) => {
                let message = "a table keyed by ints or emitters cannot be printed whole";
                return self.diagnostics.error(span, message, "print its entries in a `for`");
            }
            Type::None => return template.text.push_str("none"),
            _ => {
                template.parts.push((std::mem::take(&mut template.text), ty.kind()));
                return template.slots.push(slot);
            }
        };

        template.text += &opening;
        for (position, (label, ty, offset)) in entries.into_iter().enumerate() {
            template.text += if position > 0 { ", " } else { "" };
            template.text += &label;
            self.add_to_template(template, &ty, slot + offset, span);
        }
        template.text += closing;
    }
}
