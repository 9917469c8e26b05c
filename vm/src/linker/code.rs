//! Links functions. One that does the same as before is left where it is, and that is how a voice
//! is known to be unchanged.

use std::collections::HashMap;
use std::ops::Range;

use super::changes::{LinkError, Usage};
use super::digests::{digests, used_by};
use super::ids::{Ids, translate_op};
use super::units::Import;
use crate::op::{FunctionId, Op, OperandMut, SoundId, Target, VariableId};
use crate::program::{Function, LiveTarget, Place, Program};

/// The bodies that sounds have had before, and that voices may still be running.
#[derive(Clone, Default)]
pub struct OldBodies(Vec<OldBody>);

#[derive(Clone)]
struct OldBody {
    sound: SoundId,
    body: FunctionId,
    /// The serial number of the link that replaced it.
    replaced_by: u64,
}

impl OldBodies {
    fn record_change(&mut self, sound: SoundId, [old, new]: [FunctionId; 2], serial: u64) {
        if old != new {
            self.0.retain(|known| (known.sound, known.body) != (sound, new));
            self.0.push(OldBody { sound, body: old, replaced_by: serial });
        }
    }

    pub fn forget_unused(&mut self, usage: &Usage) {
        self.0.retain(|old| !usage.follows(old.replaced_by) || usage.has_body(old.body));
    }
}

/// Adds the functions of a unit that are new, and points its sounds at their code.
pub fn import(
    linked: &mut Program,
    import: &Import,
    ids: &Ids,
    old_bodies: &mut OldBodies,
    serial: u64,
) -> Result<(), LinkError> {
    let functions = import_functions(linked, import.unit, ids)
        .ok_or_else(|| LinkError::Unverified("its conditions lead back to themselves".into()))?;

    let translate_setting = |&(target, function): &(LiveTarget, FunctionId)| {
        let target = match target {
            LiveTarget::State(id) => LiveTarget::State(VariableId(ids.variables[id.index()])),
            LiveTarget::Control(_) => target,
        };
        (target, functions[function.index()])
    };
    for (own, id) in import.unit.sounds.iter().zip(ids.sounds.iter().copied().map(SoundId)) {
        let body = functions[own.body.index()];
        if let Some(earlier) = import.before.sounds.get(id.index()) {
            old_bodies.record_change(id, [earlier.body, body], serial);
        }

        let sound = &mut linked.sounds[id.index()];
        sound.body = body;
        sound.live = own.live.iter().map(translate_setting).collect();
    }
    Ok(())
}

/// Returns the linked id of each of a unit's functions, or `None` if they go in a circle.
fn import_functions(linked: &mut Program, unit: &Program, ids: &Ids) -> Option<Vec<FunctionId>> {
    let mut code = unit.code.clone();
    for function in &unit.functions {
        for op in &mut code[function.code()] {
            translate_op(op, ids);
        }
    }
    let mut known = HashMap::<u64, Vec<usize>>::new();
    for (id, digest) in digests(&linked.code, &linked.functions)? {
        known.entry(digest).or_default().push(id);
    }

    let mut free = FreeSpace::of(linked);
    let mut linked_ids = vec![FunctionId(0); unit.functions.len()];
    for (own, digest) in digests(&code, &unit.functions)? {
        let function = &unit.functions[own];
        let id = match known.get_mut(&digest) {
            // Equal functions, such as two conditions, each get one where there are as many.
            Some(equals) if equals.len() > 1 => equals.remove(0),
            Some(equals) => equals[0],
            None => add_function(linked, &mut free, function, &code[function.code()], &linked_ids),
        };
        linked_ids[own] = FunctionId(id as u32);

        // Even unchanged code may have moved to other lines.
        let places = &mut linked.places[linked.functions[id].code()];
        for (place, &own) in places.iter_mut().zip(&unit.places[function.code()]) {
            *place = Place { file: ids.files[own.file as usize], ..own };
        }
    }
    Some(linked_ids)
}

/// `linked_ids` must have the functions that this one uses.
fn add_function(
    linked: &mut Program,
    free: &mut FreeSpace,
    function: &Function,
    code: &[Op],
    linked_ids: &[FunctionId],
) -> usize {
    let id = free.function_ids.pop().unwrap_or(linked.functions.len());
    let start = free.take_code(code.len() as u32);
    let end = start + code.len() as u32;
    let moved = |target: Target| Target(target.0 - function.start + start);

    linked.functions.resize(linked.functions.len().max(id + 1), Function::default());
    linked.functions[id] = Function {
        start,
        end,
        on_stop: function.on_stop.map(moved),
        on_end: function.on_end.map(moved),
        owner: FunctionId(id as u32),
        ..function.clone()
    };

    linked.code.resize(linked.code.len().max(end as usize), Op::Return {});
    linked.places.resize(linked.code.len(), Place::default());
    for (placed, op) in linked.code[start as usize..].iter_mut().zip(code) {
        *placed = *op;
        placed.visit(|operand| match operand {
            OperandMut::Function(used) => *used = linked_ids[used.index()],
            OperandMut::Target(target) => *target = moved(*target),
            _ => {}
        });
    }
    id
}

/// Frees the functions that no sound leads to, now or in a version that is kept.
pub fn sweep(linked: &mut Program, old_bodies: &OldBodies) {
    let mut reached: Vec<usize> = old_bodies.0.iter().map(|old| old.body.index()).collect();
    for sound in &linked.sounds {
        reached.push(sound.body.index());
        reached.extend(sound.live.iter().map(|&(_, function)| function.index()));
    }
    let mut is_kept = vec![false; linked.functions.len()];
    while let Some(id) = reached.pop() {
        if !is_kept[id] {
            is_kept[id] = true;
            reached.extend(used_by(&linked.code, &linked.functions[id]));
        }
    }

    for (function, is_kept) in linked.functions.iter_mut().zip(is_kept) {
        if !is_kept {
            *function = Function::default();
        }
    }
}

/// The room that freed functions have left.
struct FreeSpace {
    function_ids: Vec<usize>,
    /// The gaps in the code, in order. The last has no end.
    gaps: Vec<Range<u32>>,
}

impl FreeSpace {
    fn of(program: &Program) -> Self {
        let mut function_ids = Vec::new();
        let mut used = Vec::new();
        for (id, function) in program.functions.iter().enumerate() {
            if function.is_vacant() {
                function_ids.push(id);
            } else {
                used.push((function.start, function.end));
            }
        }
        used.sort_unstable();

        let mut gaps = Vec::new();
        let mut gap_start = 0;
        for (start, end) in used {
            if gap_start < start {
                gaps.push(gap_start..start);
            }
            gap_start = end;
        }
        gaps.push(gap_start..u32::MAX);
        Self { function_ids, gaps }
    }

    /// Returns the start of the first gap that is long enough.
    fn take_code(&mut self, length: u32) -> u32 {
        let Some(gap) = self.gaps.iter_mut().find(|gap| gap.end - gap.start >= length) else {
            return 0;
        };
        let start = gap.start;
        gap.start += length;
        start
    }
}
