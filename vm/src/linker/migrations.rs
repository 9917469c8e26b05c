//! Ties a sound or variable whose type has been edited to the one that now has its name.

use std::collections::HashMap;

use super::units::Units;
use crate::op::{SoundId, VariableId};
use crate::program::{Migration, Param, Program, Sound};

/// Gives each sound that no unit declares any more its migration to the one that has its name. With
/// `is_drop`, the sounds that only the dropped unit declared are gone instead.
pub fn migrate_sounds(linked: &mut Program, before: &Units, after: &Units, is_drop: bool) {
    let was_declared = before.declared(|ids| &ids.sounds);
    let is_declared = after.declared(|ids| &ids.sounds);
    let sounds = || (0..).zip(&linked.sounds);
    let by_name: HashMap<_, u32> = sounds()
        .filter(|(id, _)| is_declared.contains(id))
        .map(|(id, sound)| ((&sound.name, sound.role), id))
        .collect();
    let migration_of = |(id, sound): (u32, &Sound)| {
        if is_declared.contains(&id) {
            return None;
        }
        let successor = by_name.get(&(&sound.name, sound.role))?;
        Some(migration(linked, sound, SoundId(*successor)))
    };
    let migrations: Vec<_> = sounds().map(migration_of).collect();

    for ((id, sound), migration) in (0..).zip(&mut linked.sounds).zip(migrations) {
        let is_dropped = is_drop && was_declared.contains(&id);
        sound.is_gone = !is_declared.contains(&id) && (sound.is_gone || is_dropped);
        sound.migration = migration.filter(|_| !sound.is_gone);
    }
}

/// Arguments move by name. Where a parameter has only been renamed, they move by position.
fn migration(program: &Program, old: &Sound, id: SoundId) -> Migration {
    let params = &program.sounds[id.index()].params;
    let has = |params: &[Param], name: &str| params.iter().any(|param| param.name == name);
    let mut given = old.params.clone();
    for (argument, param) in given.iter_mut().zip(params) {
        let is_renamed = !has(params, &argument.name) && !has(&old.params, &param.name);
        if is_renamed {
            argument.name.clone_from(&param.name);
        }
    }
    let moves = program.moves(&program.param_leaves(&given), &program.param_leaves(params));

    let mut defaults = Vec::new();
    let mut fits = true;
    for param in params {
        let slots = defaults.len()..defaults.len() + program.width(&param.kind);
        if let Some(default) = param.default {
            defaults.extend(&program.constants[default.index()].value);
        } else if !moves.iter().any(|step| slots.contains(&step.to.into())) {
            fits = false;
        }
        defaults.resize(slots.end, 0.0);
    }
    Migration { sound: id, fits, defaults, moves }
}

/// Makes all variables of one name pass their writes to each other, because old code still reads
/// and writes the old one. Returns the new variables, each with the one that it replaces.
pub fn mirror_variables(
    linked: &mut Program,
    before: &Units,
    after: &Units,
) -> Vec<(VariableId, Option<VariableId>)> {
    let was_declared = before.declared(|ids| &ids.variables);
    let is_declared = after.declared(|ids| &ids.variables);
    let variables = || (0..).map(VariableId).zip(&linked.variables);
    let mut by_name = HashMap::<_, Vec<VariableId>>::new();
    for (id, variable) in variables() {
        by_name.entry((&variable.name, variable.global)).or_default().push(id);
    }
    let leaves = |id: VariableId| linked.leaves(&linked.variables[id.index()].kind);

    let mut all_mirrors = Vec::new();
    let mut added = Vec::new();
    for (id, variable) in variables() {
        let namesakes = &by_name[&(&variable.name, variable.global)];
        let others = || namesakes.iter().copied().filter(|&other| other != id);
        let mut mirrors = Vec::new();
        for other in others() {
            let moves = linked.moves(&leaves(id), &leaves(other));
            mirrors.extend(moves.into_iter().map(|step| (other, step)));
        }
        all_mirrors.push(mirrors);
        if is_declared.contains(&id.0) && !was_declared.contains(&id.0) {
            added.push((id, others().find(|other| was_declared.contains(&other.0))));
        }
    }

    for (variable, mirrors) in linked.variables.iter_mut().zip(all_mirrors) {
        variable.mirrors = mirrors;
    }
    added
}
