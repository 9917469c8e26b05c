//! Links functions. One that does the same as before is left where it is, which is how a voice is known to
//! be unchanged.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::{Draft, GENERATIONS, Ids, LinkError};
use crate::op::*;
use crate::program::{Follower, Function, Place, Program};

fn code_of(function: &Function) -> Range<usize> {
    function.start as usize..function.end as usize
}

/// The functions that one calls or waits for.
fn referred(code: &[Op], function: &Function) -> impl Iterator<Item = usize> {
    code[code_of(function)].iter().filter_map(|op| match *op {
        Op::Call { function: id, .. }
        | Op::WaitUntil { test: id }
        | Op::During { test: id, .. } => Some(id.index()),
        _ => None,
    })
}

/// Each function with a digest of what it does, after all that it refers to. `None` if they go in a circle.
fn digests(code: &[Op], functions: &[Function]) -> Option<Vec<(usize, u64)>> {
    let (mut users, mut awaited) = (vec![Vec::new(); functions.len()], vec![0; functions.len()]);
    for (user, function) in functions.iter().enumerate() {
        referred(code, function).for_each(|used| (users[used].push(user), awaited[user] += 1).0);
    }
    let mut ready: Vec<usize> = (0..functions.len()).filter(|&id| awaited[id] == 0).collect();
    let (mut by_id, mut ordered) = (vec![0_u64; functions.len()], Vec::new());
    while let Some(id) = ready.pop() {
        let (function, mut hasher) = (&functions[id], DefaultHasher::new());
        let handlers = [function.on_stop, function.on_end]
            .map(|handler| handler.map(|target| target.0 - function.start));
        (&function.name, function.registers, handlers).hash(&mut hasher);
        for mut op in code[code_of(function)].iter().copied() {
            op.name().hash(&mut hasher);
            op.visit(|operand| match operand {
                OperandMut::Function(used) => by_id[used.index()].hash(&mut hasher),
                OperandMut::Target(target) => (target.0 - function.start).hash(&mut hasher),
                OperandMut::Number(number) => number.to_bits().hash(&mut hasher),
                other => format!("{other:?}").hash(&mut hasher),
            });
        }
        by_id[id] = hasher.finish();
        ordered.push((id, by_id[id]));
        for &user in &users[id] {
            awaited[user] -= 1;
            ready.extend((awaited[user] == 0).then_some(user));
        }
    }
    (ordered.len() == functions.len()).then_some(ordered)
}

fn link_names(op: &mut Op, ids: &Ids) {
    op.visit(|operand| {
        let (id, table) = match operand {
            OperandMut::Sound(SoundId(id)) => (id, &ids.sounds),
            OperandMut::Variable(VariableId(id)) => (id, &ids.variables),
            OperandMut::Constant(ConstantId(id)) => (id, &ids.constants),
            OperandMut::Command(CommandId(id)) => (id, &ids.commands),
            OperandMut::Curve(CurveId(id)) => (id, &ids.curves),
            OperandMut::Bucket(BucketId(id)) => (id, &ids.buckets),
            OperandMut::Recording(RecordingId(id)) => (id, &ids.recordings),
            OperandMut::Name(NameId(id)) => (id, &ids.emitter_names),
            OperandMut::Expectation(ExpectationId(id)) => (id, &ids.expectations),
            OperandMut::Channel(ChannelId(id)) => (id, &ids.channels),
            OperandMut::Bus(BusId(id)) => (id, &ids.buses),
            OperandMut::Text(TextId(id)) => (id, &ids.texts),
            _ => return,
        };
        *id = table[*id as usize];
    });
}

/// The free places among the functions and in the code.
struct Room {
    ids: Vec<usize>,
    gaps: Vec<Range<u32>>,
}

impl Room {
    fn of(program: &Program) -> Self {
        let mut used = Vec::from_iter(
            program
                .functions
                .iter()
                .filter(|function| !function.is_vacant())
                .map(|function| (function.start, function.end)),
        );
        used.sort_unstable();
        let (ends, starts) = (
            [0].into_iter().chain(used.iter().map(|used| used.1)),
            used.iter().map(|used| used.0).chain([u32::MAX]),
        );
        let ids =
            (0..program.functions.len()).filter(|&id| program.functions[id].is_vacant()).collect();
        Self {
            ids,
            gaps: ends
                .zip(starts)
                .map(|(end, start)| end..start)
                .filter(|gap| !gap.is_empty())
                .collect(),
        }
    }

    /// The last gap has no end.
    fn take(&mut self, length: u32) -> u32 {
        self.gaps.iter_mut().find(|gap| gap.end - gap.start >= length).map_or(0, |gap| {
            gap.start += length;
            gap.start - length
        })
    }
}

impl Draft<'_> {
    pub(super) fn import_code(&mut self, unit: &Program, ids: &Ids) -> Result<(), LinkError> {
        let (program, mut code) = (&mut self.program, unit.code.clone());
        unit.functions.iter().for_each(|function| {
            code[code_of(function)].iter_mut().for_each(|op| link_names(op, ids))
        });
        let circular = || LinkError::Unverified("its conditions lead back to themselves".into());
        let mut known = HashMap::<u64, Vec<usize>>::new();
        for (id, digest) in digests(&program.code, &program.functions).ok_or_else(circular)? {
            known.entry(digest).or_default().push(id);
        }
        let (mut room, mut linked) = (Room::of(program), vec![FunctionId(0); unit.functions.len()]);
        for (own, digest) in digests(&code, &unit.functions).ok_or_else(circular)? {
            let function = &unit.functions[own];
            let id = match known.get_mut(&digest) {
                // Twins, such as two like conditions, each get one where there are as many.
                Some(twins) if twins.len() > 1 => twins.remove(0),
                Some(twins) => twins[0],
                None => {
                    add_function(program, &mut room, function, &code[code_of(function)], &linked)
                }
            };
            linked[own] = FunctionId(id as u32);
            let places = unit.places[code_of(function)]
                .iter()
                .map(|&place| Place { file: ids.files[place.file as usize], ..place });
            program.places[code_of(&program.functions[id])]
                .iter_mut()
                .zip(places)
                .for_each(|(linked, own)| *linked = own);
        }
        for (sound, id) in unit.sounds.iter().zip(ids.sounds.iter().copied().map(SoundId)) {
            let (body, earlier) = (
                linked[sound.body.index()],
                self.before.program.sounds.get(id.index()).map(|sound| sound.body),
            );
            self.old_bodies.retain(|&old| old != (id, body));
            self.old_bodies
                .extend(earlier.filter(|&earlier| earlier != body).map(|earlier| (id, earlier)));
            let setting = |&(follower, source): &(Follower, FunctionId)| match follower {
                Follower::State(variable) => (
                    Follower::State(VariableId(ids.variables[variable.index()])),
                    linked[source.index()],
                ),
                Follower::Control(_) => (follower, linked[source.index()]),
            };
            (program.sounds[id.index()].body, program.sounds[id.index()].live) =
                (body, sound.live.iter().map(setting).collect());
        }
        Ok(())
    }

    /// Frees what no sound leads to, now or in one of the versions that are kept.
    pub(super) fn sweep_code(&mut self) {
        let (program, mut versions) = (&mut self.program, HashMap::new());
        self.old_bodies.reverse();
        self.old_bodies.retain(|&(sound, _)| {
            *versions.entry(sound).and_modify(|count| *count += 1).or_insert(1) < GENERATIONS
        });
        self.old_bodies.reverse();
        let current = program
            .sounds
            .iter()
            .flat_map(|sound| sound.live.iter().map(|&(_, source)| source).chain([sound.body]));
        let mut reached = Vec::from_iter(
            current.chain(self.old_bodies.iter().map(|&(_, body)| body)).map(FunctionId::index),
        );
        let mut is_kept = vec![false; program.functions.len()];
        while let Some(id) = reached.pop() {
            if !std::mem::replace(&mut is_kept[id], true) {
                reached.extend(referred(&program.code, &program.functions[id]));
            }
        }
        for (id, function) in program
            .functions
            .iter_mut()
            .enumerate()
            .filter(|(id, function)| !is_kept[*id] && !function.is_vacant())
        {
            *function = Function::default();
            self.changes.lost_code.push(FunctionId(id as u32));
        }
    }
}

fn add_function(
    program: &mut Program,
    room: &mut Room,
    function: &Function,
    code: &[Op],
    linked: &[FunctionId],
) -> usize {
    let (id, start) =
        (room.ids.pop().unwrap_or(program.functions.len()), room.take(code.len() as u32));
    let moved = |target: Target| Target(target.0 - function.start + start);
    let (end, on_stop, on_end) =
        (start + code.len() as u32, function.on_stop.map(moved), function.on_end.map(moved));
    program.functions.resize(program.functions.len().max(id + 1), Function::default());
    program.functions[id] =
        Function { start, end, on_stop, on_end, owner: FunctionId(id as u32), ..function.clone() };
    program.code.resize(program.code.len().max(end as usize), Op::Return {});
    program.places.resize(program.code.len(), Place::default());
    for (placed, op) in program.code[start as usize..].iter_mut().zip(code) {
        *placed = *op;
        placed.visit(|operand| match operand {
            OperandMut::Function(used) => *used = linked[used.index()],
            OperandMut::Target(target) => *target = moved(*target),
            _ => {}
        });
    }
    id
}
