//! Buses: their settings, and their tree.

use spirant_vm::program::Unit;
use spirant_vm::{BusId, Control, limits};

use super::Checker;
use super::items::Meaning;
use crate::hir::{Block, Statement};
use crate::syntax::ast::{self, Setting};
use crate::types::Type;

const LIVE: [(&str, Control, Type); 6] = [
    ("volume", Control::Volume, Type::GAIN),
    ("lowpass", Control::Lowpass, Type::Measure(Unit::Freq)),
    ("highpass", Control::Highpass, Type::Measure(Unit::Freq)),
    ("reverb", Control::Reverb, Type::GAIN),
    ("width", Control::Width, Type::NUMBER),
    ("decay", Control::Decay, Type::TIME),
];

pub(super) fn all_names() -> Vec<&'static str> {
    [&LIVE.map(|live| live.0)[..], &["parent"]].concat()
}

impl Checker<'_> {
    pub(super) fn bus_named(&mut self, written: &ast::Expr) -> Option<BusId> {
        if self.written(written.span) == self.program.buses[0].name {
            return Some(BusId::MASTER);
        }
        self.declared(written, "bus", |meaning| {
            if let Meaning::Bus(bus, ..) = meaning { Some(bus) } else { None }
        })
    }

    pub(super) fn bus_settings(&mut self, bus: BusId, settings: &[&Setting]) -> Block {
        self.forbid_repeats(settings.iter().map(|setting| &setting.name));
        let mut block = Vec::new();
        for &setting in settings {
            let (name, span) = (&setting.name, setting.name.span.to(setting.value.span));
            match LIVE.into_iter().find(|live| live.0 == name.text) {
                Some((_, Control::Decay, _)) if bus != BusId::MASTER => {
                    _ = self.error(
                        name.span,
                        "all buses share one reverb",
                        "set its `decay` in `bus master { … }`",
                    )
                }
                Some((_, control, ty)) => block.extend(
                    self.live_setting(setting, control, &ty).map(|kind| Statement { kind, span }),
                ),
                None if name.text == "parent" => self.set_parent(bus, setting),
                None => self.not_one_of(name, "a bus has no setting", &all_names(), None),
            }
        }
        block
    }

    /// The tree stays whole at every step, so no walk up it goes on for ever.
    fn set_parent(&mut self, bus: BusId, setting: &Setting) {
        let Some(parent) =
            self.is_single(setting).then(|| self.bus_named(&setting.value)).flatten()
        else {
            return;
        };
        let buses = &self.program.buses;
        let above = |from| {
            std::iter::successors(Some(from), |&bus: &BusId| {
                (bus != BusId::MASTER).then(|| buses[bus.index()].parent)
            })
        };
        let height = (0..buses.len() as u32)
            .filter_map(|other| above(BusId(other)).position(|found| found == bus))
            .max()
            .unwrap_or(0);
        if above(parent).any(|found| found == bus) {
            let message = format!("this would put `{}` below itself", buses[bus.index()].name);
            self.error(setting.value.span, message, "choose a bus that is not below it");
        } else if above(parent).count() + height > limits::BUS_DEPTH {
            self.error(
                setting.value.span,
                format!("buses are nested more than {} deep", limits::BUS_DEPTH),
                "flatten the tree",
            );
        } else {
            self.program.buses[bus.index()].parent = parent;
        }
    }
}
