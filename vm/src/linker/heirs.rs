//! Ties a sound or variable whose type has been edited to the one that now has its name.

use std::collections::{BTreeMap, HashMap};

use super::{Draft, Unit, UnitId, declared};
use crate::op::{SoundId, VariableId};
use crate::program::{Heir, Param, Program, Sound};

impl Draft<'_> {
    pub(super) fn name_heirs(&mut self, units: &BTreeMap<UnitId, Unit>, is_drop: bool) {
        let (current, was_current) =
            (declared(units, |ids| &ids.sounds), self.before.declared(|ids| &ids.sounds));
        let all = || (0..).zip(&self.program.sounds);
        let by_name: HashMap<_, u32> = all()
            .filter(|(id, _)| current.contains(id))
            .map(|(id, sound)| ((&sound.name, sound.role), id))
            .collect();
        let heir_of = |(id, sound): (u32, &Sound)| {
            let heir =
                by_name.get(&(&sound.name, sound.role)).filter(|_| !current.contains(&id))?;
            Some(inherit(&self.program, sound, SoundId(*heir)))
        };
        let heirs = Vec::from_iter(all().map(heir_of));
        for ((id, sound), heir) in (0..).zip(&mut self.program.sounds).zip(heirs) {
            sound.is_gone =
                !current.contains(&id) && (sound.is_gone || (is_drop && was_current.contains(&id)));
            sound.heir = heir.filter(|_| !sound.is_gone);
        }
    }

    /// Old code still reads and writes the old variable, so each is made to pass its writes to the other.
    pub(super) fn mirror_variables(&mut self, units: &BTreeMap<UnitId, Unit>) {
        let (current, was_current) =
            (declared(units, |ids| &ids.variables), self.before.declared(|ids| &ids.variables));
        let (program, mut namesakes) = (&self.program, HashMap::<_, Vec<u32>>::new());
        (0..).zip(&program.variables).for_each(|(id, variable)| {
            namesakes.entry((&variable.name, variable.global)).or_default().push(id)
        });
        let (leaves, mut mirrors) =
            (|id: u32| program.leaves(&program.variables[id as usize].kind), Vec::new());
        for (id, variable) in (0..).zip(&program.variables) {
            let others = || {
                namesakes[&(&variable.name, variable.global)]
                    .iter()
                    .copied()
                    .filter(|&other| other != id)
            };
            let moves = |other: u32| {
                program
                    .moves(&leaves(id), &leaves(other))
                    .into_iter()
                    .map(move |step| (VariableId(other), step))
            };
            mirrors.push(others().flat_map(moves).collect());
            if current.contains(&id) && !was_current.contains(&id) {
                self.changes.new_variables.push((
                    VariableId(id),
                    others().find(|other| was_current.contains(other)).map(VariableId),
                ));
            }
        }
        self.program
            .variables
            .iter_mut()
            .zip(mirrors)
            .for_each(|(variable, mirrors)| variable.mirrors = mirrors);
    }
}

/// Arguments go by name. Where a parameter has only been renamed, they go by place.
fn inherit(program: &Program, sound: &Sound, id: SoundId) -> Heir {
    let (params, has) = (&program.sounds[id.index()].params, |params: &[Param], name: &str| {
        params.iter().any(|param| param.name == name)
    });
    let mut given = sound.params.clone();
    for (old, new) in given
        .iter_mut()
        .zip(params)
        .filter(|(old, new)| !has(params, &old.name) && !has(&sound.params, &new.name))
    {
        old.name.clone_from(&new.name);
    }
    let moves = program.moves(&program.param_leaves(&given), &program.param_leaves(params));
    let mut defaults = Vec::new();
    let mut fits = true;
    for param in params {
        let slots = defaults.len()..defaults.len() + program.width(&param.kind);
        fits &= param.default.is_some() || moves.iter().any(|step| slots.contains(&step.to.into()));
        defaults.extend(
            param.default.iter().flat_map(|default| &program.constants[default.index()].value),
        );
        defaults.resize(slots.end, 0.0);
    }
    Heir { sound: id, fits, defaults, moves }
}
