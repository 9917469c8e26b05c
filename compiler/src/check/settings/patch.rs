//! The effects and sends of a sound or a bus, and the loops that those of buses must not form.

use spirant_vm::program::{LiveTarget, Route, order_buses};
use spirant_vm::{BusId, SoundId, limits};

use crate::check::state::Checker;
use crate::hir::{Block, Statement, StatementKind};
use crate::syntax::ast::Setting;
use crate::types::Type;

pub const SETTINGS: [&str; 2] = ["effect", "send"];

impl Checker<'_> {
    /// `own_bus` is the bus whose settings these are, if they are not a sound's. A preset has
    /// neither a bus nor a `sound`.
    pub fn effects_and_sends(
        &mut self,
        sound: Option<SoundId>,
        own_bus: Option<BusId>,
        settings: &[&Setting],
    ) -> Block {
        let (owner, most) = match own_bus {
            Some(_) => ("a bus", [limits::BUS_EFFECTS, limits::BUS_SENDS]),
            None => ("a sound", [limits::TAKE_EFFECTS, limits::TAKE_SENDS]),
        };
        let [effects, sends] = [0, 1].map(|which| {
            let name = SETTINGS[which];
            let mut found: Vec<&Setting> =
                settings.iter().copied().filter(|it| it.name.text == name).collect();
            if let Some(excess) = found.get(most[which]) {
                let message = format!("{owner} has at most {} {name}s", most[which]);
                self.diagnostics.error(
                    excess.name.span,
                    message,
                    "move some to a bus that this feeds",
                );
                found.truncate(most[which]);
            }
            found
        });

        let mut block = Vec::new();
        for setting in effects {
            self.where_written(setting, |it| it.add_effect(sound, own_bus, setting, &mut block));
        }
        let mut targets = Vec::new();
        for setting in sends {
            block.extend(self.where_written(setting, |it| it.send(own_bus, setting, &mut targets)));
        }
        block
    }

    fn add_effect(
        &mut self,
        sound: Option<SoundId>,
        own_bus: Option<BusId>,
        setting: &Setting,
        block: &mut Block,
    ) {
        let Some(expr) = self.plain_value(setting) else { return };
        let Some((effect, values)) = self.effect(expr) else { return };
        match (own_bus, effect.key()) {
            (Some(bus), Some(key)) => self.routes.push(([key, bus], expr.span)),
            (None, Some(_)) => {
                let fix = "put the compressor on the sound's bus";
                return self.diagnostics.error(
                    expr.span,
                    "only a bus's compressor can have a `key`",
                    fix,
                );
            }
            (None, None) if !effect.suits_takes() => {
                let message =
                    format!("a `{}` rings on after a take, so it needs a bus", effect.name());
                let fix = "put it on a bus, and send the sound there: `send BUS: -6dB`";
                return self.diagnostics.error(expr.span, message, fix);
            }
            _ => {}
        }

        let Some(sound) = sound else { return };
        let effects = &mut self.declarations.sound_mut(sound).effects;
        let number = effects.len() as u16;
        effects.push(effect);
        for (index, value) in (0..).zip(values) {
            block.push(
                StatementKind::Live(LiveTarget::Effect { number, index }, value).at(setting.span()),
            );
        }
    }

    /// `targets` has the buses of the earlier sends.
    fn send(
        &mut self,
        own_bus: Option<BusId>,
        setting: &Setting,
        targets: &mut Vec<BusId>,
    ) -> Option<Statement> {
        let Some(subject) = &setting.subject else {
            self.diagnostics.error(
                setting.name.span,
                "`send` needs a bus",
                "write `send BUS: -6dB`",
            );
            return None;
        };
        self.forbid_range(setting)?;
        let gain = self.reactive_value(&setting.value, &Type::GAIN, "`send`", "a live setting");
        let target = self.expect_bus(subject)?;
        if targets.contains(&target) {
            let message = format!("there is a send to `{}` already", self.snippet(subject.span));
            self.diagnostics.error(subject.span, message, "remove one");
            return None;
        }
        targets.push(target);
        self.routes.extend(own_bus.map(|bus| ([bus, target], subject.span)));
        Some(StatementKind::Live(LiveTarget::Send(target), gain).at(setting.span()))
    }

    /// Reports a bus whose sound would come back to it. This needs every bus's settings.
    pub fn forbid_loops_of_buses(&mut self) {
        let program = self.declarations.program();
        let parents = program.bus_ids().filter_map(|bus| Some([bus, program.bus_above(bus)?]));
        let routes: Vec<Route> =
            self.routes.iter().map(|&(route, _)| route).chain(parents).collect();
        let Err(mut buses) = order_buses(program.buses.len(), &routes) else { return };

        // Parents alone make no loop, so one of its steps is a send or a key.
        let count = buses.len();
        let step_of =
            |route: Route| (0..count).find(|&at| route == [buses[at], buses[(at + 1) % count]]);
        let found =
            self.routes.iter().rev().find_map(|&(route, span)| Some((step_of(route)?, span)));
        let Some((step, span)) = found else { return };

        buses.rotate_left(step);
        buses.push(buses[0]);
        let names: Vec<String> =
            buses.iter().map(|bus| format!("`{}`", program.buses[bus.index()].name)).collect();
        let message = format!("this makes a loop, from {}", names.join(" to "));
        let fix = "a bus cannot send to one that leads back to it, or have such a bus as its key";
        self.diagnostics.error(span, message, fix);
    }
}
