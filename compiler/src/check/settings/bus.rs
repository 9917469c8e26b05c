//! The settings of a bus, and the tree that buses form.

use spirant_vm::program::Bus;
use spirant_vm::{BusId, Control, SoundId, limits};

use super::patch;
use crate::check::state::Checker;
use crate::check::state::declarations::MASTER_BUS;
use crate::check::state::item::ItemKind;
use crate::files::TakePurpose;
use crate::hir::{Block, Expr, ExprKind};
use crate::syntax::ast::{self, Setting};
use crate::types::Type;

/// The settings that follow their values for as long as the engine runs.
const LIVE: [(&str, Control, Type); 9] = [
    ("volume", Control::Volume, Type::GAIN),
    ("lowpass", Control::Lowpass, Type::FREQ),
    ("highpass", Control::Highpass, Type::FREQ),
    ("reverb", Control::Reverb, Type::GAIN),
    ("width", Control::Width, Type::NUMBER),
    ("decay", Control::Decay, Type::TIME),
    ("speed", Control::Speed, Type::NUMBER),
    ("limit", Control::Limit, Type::Int),
    ("ceiling", Control::Ceiling, Type::GAIN),
];

pub fn all_names() -> Vec<&'static str> {
    let mut names = LIVE.map(|(name, ..)| name).to_vec();
    names.extend(["parent", "head"]);
    names.extend(patch::SETTINGS);
    names
}

/// A bus, its parent, and so on up to the master.
fn path_to_master(buses: &[Bus], from: BusId) -> impl Iterator<Item = BusId> {
    std::iter::successors(Some(from), |&bus| {
        (bus != BusId::MASTER).then(|| buses[bus.index()].parent)
    })
}

impl Checker<'_> {
    pub fn expect_bus(&mut self, expr: &ast::Expr) -> Option<BusId> {
        if self.snippet(expr.span) == MASTER_BUS {
            return Some(BusId::MASTER);
        }
        self.expect_item(expr, "bus", |kind| match kind {
            ItemKind::Bus(bus, ..) => Some(bus),
            _ => None,
        })
    }

    /// Checks a bus that may be chosen while playing.
    pub fn bus_value(&mut self, expr: &ast::Expr, context: &str) -> Expr {
        if !self.is_name_of_bus(expr) {
            return self.value_as(expr, &Type::Bus, context);
        }
        match self.expect_bus(expr) {
            Some(bus) => Expr::single(ExprKind::Bus(bus), Type::Bus, expr.span),
            None => Expr::error(expr.span),
        }
    }

    /// Whether an expression is meant as the name of a declared bus. Only a local that holds a bus
    /// hides one.
    fn is_name_of_bus(&self, expr: &ast::Expr) -> bool {
        let Some(name) = expr.as_name() else { return false };
        let kind = self.item_named(name).map(|item| self.names.kind(item));
        let is_declared = name == MASTER_BUS || matches!(kind, Some(ItemKind::Bus(..)));
        match self.body.local(name) {
            Some(local) => is_declared && local.ty != Type::Bus,
            None => is_declared || !kind.is_some_and(ItemKind::is_constant_or_variable),
        }
    }

    pub fn bus_settings(&mut self, bus: BusId, sound: SoundId, settings: &[&Setting]) -> Block {
        self.forbid_repeated_settings(settings);
        let mut block = Vec::new();
        for &setting in settings {
            let name = &setting.name;
            match LIVE.into_iter().find(|(known, ..)| *known == name.text) {
                Some((_, Control::Decay, _)) if bus != BusId::MASTER => {
                    let fix = "set its `decay` in `bus master { … }`, or give this bus a room of \
                               its own: `effect: reverb(decay: …)`";
                    self.diagnostics.error(
                        name.span,
                        "`decay` is that of the reverb which all buses share",
                        fix,
                    );
                }
                _ if matches!(name.text.as_str(), "ceiling" | "head") && bus != BusId::MASTER => {
                    let message = format!("only the master has a {}", name.quoted());
                    self.diagnostics.error(name.span, message, "set it in `bus master { … }`");
                }
                Some((_, control, ty)) => {
                    if let Some(kind) = self.live_setting(setting, control, &ty) {
                        block.push(kind.at(setting.span()));
                    }
                }
                None if name.text == "parent" => self.set_parent(bus, setting),
                None if name.text == "head" => {
                    let path = self.plain_value(setting);
                    let head =
                        path.and_then(|path| self.one_file(path, TakePurpose::Head, "head.sofa"));
                    self.declarations.sound_mut(sound).head = head;
                }
                None if patch::SETTINGS.contains(&name.text.as_str()) => {}
                None => {
                    self.diagnostics.not_one_of(name, "a bus has no setting", &all_names(), None);
                }
            }
        }
        block
    }

    /// A parent that would make a cycle is refused, so every walk up the tree ends at the master.
    fn set_parent(&mut self, bus: BusId, setting: &Setting) {
        let Some(name) = self.plain_value(setting) else { return };
        let Some(parent) = self.expect_bus(name) else { return };

        let buses = &self.declarations.program().buses;
        if path_to_master(buses, parent).any(|ancestor| ancestor == bus) {
            let message = format!("this would put `{}` below itself", buses[bus.index()].name);
            self.diagnostics.error(name.span, message, "choose a bus that is not below it");
            return;
        }

        let steps_up_to_bus = |from| path_to_master(buses, from).position(|above| above == bus);
        let all_buses = (0..buses.len() as u32).map(BusId);
        let levels_below = all_buses.filter_map(steps_up_to_bus).max().unwrap_or(0);
        if path_to_master(buses, parent).count() + levels_below > limits::BUS_DEPTH {
            let message = format!("buses are nested more than {} deep", limits::BUS_DEPTH);
            self.diagnostics.error(name.span, message, "flatten the tree");
            return;
        }
        self.declarations.bus_mut(bus).parent = parent;
    }
}
