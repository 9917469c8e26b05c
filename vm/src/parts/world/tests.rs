use super::*;
use crate::linker::Values;
use crate::parts::fixtures::{self, CHILD_BUS};
use crate::verify::verify;

const LEVEL: VariableId = VariableId(0);

fn key(slot: u32) -> EmitterKey {
    EmitterKey { slot, generation: 0 }
}

fn level_of(emitter: EmitterId) -> Address {
    Address { variable: LEVEL, emitter: Some(emitter), offset: 0 }
}

fn read(world: &World, emitter: EmitterId, now: u64) -> f64 {
    world.variables().read(world.variables().row_start(Some(emitter)), now).0
}

fn world_with_an_emitter(program: &Verified) -> (World, EmitterId) {
    let mut world = World::new(program, &fixtures::settings());
    let emitter = world.resolve(key(0)).unwrap().emitter;
    (world, emitter)
}

fn ramp(to: f64, start: u64, end: u64) -> Ramp {
    Ramp { from: 0.0, to, start, end }
}

#[test]
fn a_key_makes_its_emitter_once_and_finds_nothing_when_retired() {
    let (mut world, emitter) = world_with_an_emitter(&fixtures::program());
    assert!(!world.resolve(key(0)).unwrap().is_new);
    let register = world.emitters().to_register(Some(emitter));

    assert_eq!(world.retire_key(key(0)), Some(emitter));
    world.mark_removed(emitter);
    assert!(world.resolve(key(0)).is_none());
    assert_eq!(world.emitters().in_register(register), None);
    world.check();
}

#[test]
fn an_emitter_past_the_capacity_is_refused_and_counted() {
    let mut world = World::new(&fixtures::program(), &fixtures::settings());
    let made = (0..5).filter(|&slot| world.resolve(key(slot)).is_some()).count();
    assert_eq!(made, 4);
    assert_eq!(world.emitters().refused(), 1);
}

#[test]
fn writes_are_clamped_and_the_game_gets_only_the_latest() {
    let program = fixtures::program();
    let (mut world, emitter) = world_with_an_emitter(&program);
    assert!(world.write(&program, level_of(emitter), 5.0, true, |_| {}));
    assert!(world.write(&program, level_of(emitter), 99.0, true, |_| {}));
    assert!(!world.write(&program, level_of(emitter), 10.0, true, |_| {}));

    let change = Change { emitter: Some(key(0)), slot: 0, ramp: Ramp::flat(10.0) };
    assert_eq!(world.next_change(), Some(change));
    assert_eq!(world.next_change(), None);
}

#[test]
fn a_glide_stands_still_while_its_bus_is_paused() {
    let program = fixtures::program();
    let (mut world, emitter) = world_with_an_emitter(&program);
    world.glide(&program, level_of(emitter), ramp(9.0, 0, 8), CHILD_BUS);

    world.pause_glides(2, |bus| bus == CHILD_BUS);
    assert_eq!(read(&world, emitter, 50), 3.0);
    world.pause_glides(50, |_| false);
    assert_eq!([53, 56].map(|now| read(&world, emitter, now)), [6.0, 9.0]);
    world.check();
}

#[test]
fn a_glide_without_room_jumps_until_another_has_arrived() {
    let program = fixtures::program();
    let mut world = World::new(&program, &fixtures::settings());
    let emitters = [0, 1, 2].map(|slot| world.resolve(key(slot)).unwrap().emitter);
    for emitter in emitters {
        world.glide(&program, level_of(emitter), ramp(9.0, 0, 8), BusId::MASTER);
    }
    assert_eq!(emitters.map(|emitter| read(&world, emitter, 4)), [5.0, 5.0, 9.0]);
    assert_eq!(world.variables().skipped_glides(), 1);

    world.glide(&program, level_of(emitters[2]), ramp(1.0, 8, 16), BusId::MASTER);
    assert_eq!(emitters.map(|emitter| read(&world, emitter, 12)), [9.0, 9.0, 5.0]);
    world.check();
}

#[test]
fn a_swap_keeps_values_within_their_new_range_and_adds_new_variables() {
    let old = fixtures::program();
    let (mut world, emitter) = world_with_an_emitter(&old);
    world.write(&old, level_of(emitter), 9.0, false, |_| {});

    let mut new = Program::clone(&old);
    let mut added = new.variables[0].clone();
    added.slot = 1;
    added.default = vec![7.0];
    new.variables.push(added);
    new.variables[0].high = 4.0;
    let new = verify(new).unwrap();
    let variables = vec![(VariableId(0), Values::Kept), (VariableId(1), Values::Default)];
    let changes = Changes { variables, ..Changes::default() };
    let mut swap = WorldSwap::new(&old, &new, &fixtures::settings());
    world.swap(&mut swap, &new, &changes, 0);

    let row = world.variables().row_start(Some(emitter));
    assert_eq!([row, row + 1].map(|cell| world.variables().read(cell, 0).0), [4.0, 7.0]);
}
