//! A variable's values as heights, and its lane of the timeline.

use std::collections::VecDeque;

use eframe::egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, pos2};
use spirant::ValueKind;
use spirant::observation::PlainValue;
use spirant_vm::program::Unit;

use super::inputs::{shown, unit_of};
use super::look;
use crate::session::Session;

pub type Values = VecDeque<(u64, PlainValue)>;

pub enum Scale {
    Numbers([f64; 2], Unit),
    Steps(Vec<PlainValue>),
}

impl Scale {
    pub fn of(session: &Session, name: &str, values: &Values) -> Self {
        let numbers = values.iter().filter_map(|(_, value)| {
            if let PlainValue::Number(number) = value { Some([*number; 2]) } else { None }
        });
        let kind = session
            .bank
            .as_ref()
            .and_then(|bank| bank.variable(name).ok())
            .map(|variable| variable.kind);
        match (numbers.reduce(|[low, high], [next, _]| [low.min(next), high.max(next)]), kind) {
            (Some(ends), _) => Self::Numbers(ends, unit_of(session.bank.as_ref(), name)),
            (_, Some(ValueKind::Bool)) => Self::Steps([false, true].map(PlainValue::Bool).into()),
            (_, Some(ValueKind::Enum(members))) => Self::Steps(
                members.into_iter().map(|member| PlainValue::Name(member.into())).collect(),
            ),
            _ => Self::Steps(values.iter().take(256).fold(Vec::new(), |mut seen, (_, value)| {
                seen.extend((!seen.contains(value)).then(|| value.clone()));
                seen
            })),
        }
    }

    pub fn steps(&self) -> Option<usize> {
        if let Self::Steps(steps) = self { Some(steps.len()) } else { None }
    }

    /// From 0 to 1.
    pub fn share(&self, value: &PlainValue) -> f32 {
        match (self, value) {
            (&Self::Numbers([low, high], _), PlainValue::Number(number)) if low < high => {
                ((number - low) / (high - low)) as f32
            }
            (Self::Steps(steps), _) => {
                steps.iter().position(|step| step == value).unwrap_or(0) as f32
                    / (steps.len().max(2) - 1) as f32
            }
            _ => 0.5,
        }
    }

    pub fn ends(&self) -> [String; 2] {
        match self {
            Self::Numbers(ends, unit) => ends.map(|end| look::rounded(end, *unit)),
            Self::Steps(steps) => [steps.first(), steps.last()]
                .map(|step| step.map(|step| shown(step, Unit::Number)).unwrap_or_default()),
        }
    }
}

/// `x` gives a frame's place, and `now` is the last that has been played.
pub fn paint_lane(
    painter: &Painter,
    rect: Rect,
    values: &Values,
    colour: Color32,
    scale: &Scale,
    x: impl Fn(u64) -> f32,
    now: u64,
) {
    let (inner, mut line) = (rect.shrink2([0.0, 4.0].into()), Vec::<Pos2>::new());
    let first = values.partition_point(|&(frame, _)| x(frame) < rect.left()).saturating_sub(1);
    for (index, (frame, value)) in
        values.iter().enumerate().skip(first).take_while(|(_, (frame, _))| x(*frame) < rect.right())
    {
        let (at, until) = (
            pos2(x(*frame).max(rect.left()), inner.bottom() - scale.share(value) * inner.height()),
            x(values.get(index + 1).map_or(now, |&(next, _)| next)).min(rect.right()),
        );
        if line.last().is_none_or(|last| last.distance(at) > 1.0) {
            line.push(at);
        }
        if until - at.x > 2.0 {
            line.push(pos2(until, at.y));
        }
        if let (PlainValue::Name(word), true) = (value, until - at.x > 50.0) {
            look::caption(
                painter,
                pos2(at.x + 4.0, rect.center().y),
                if at.y < rect.center().y { Align2::LEFT_TOP } else { Align2::LEFT_BOTTOM },
                word,
                colour,
            );
        }
    }
    painter.line(line, Stroke::new(1.5, colour));
}
