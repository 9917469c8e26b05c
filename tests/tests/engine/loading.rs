//! Levels that load in the background, and what a level gives back.

use spirant::{AddedBank, BankSource, Error, EventKind, LevelChange};
use spirant_tests::{Pak, World, built, compile};

fn level(name: &str, script: &str) -> BankSource {
    BankSource::memory(name, built(&compile(script).unwrap(), &[]))
}

fn offline(script: &str) -> World {
    World::with(script, |settings| settings.offline = true)
}

fn has(wanted: &str) -> impl Fn(&[String]) -> bool {
    move |events| events.iter().any(|event| event.ends_with(wanted))
}

fn add(world: &mut World, script: &str) -> AddedBank {
    world.engine.add_bank(compile(script).unwrap()).unwrap()
}

#[test]
fn no_call_waits_for_a_level_that_is_stuck_in_its_reader() {
    let pak = Pak::new(built(&compile("sound drip { play \"a.wav\" }").unwrap(), &[]));
    let mut world = World::new("sound s { wait 1ms }");
    let stuck = pak.bytes.lock().unwrap();
    let cave = world.engine.load_level(pak.source());
    world.engine.start(world.main, "s", &[]).unwrap();
    assert_eq!(world.run(1280), ["48 s finished"]);
    assert!(!world.engine.has_level(cave));

    // The plan that the level is waiting with no longer fits after this.
    add(&mut world, "state wet: bool = true\nsound rain { wait 1s }");
    drop(stuck);
    world.run_until(has("loaded pak"));
    assert!(world.engine.has_level(cave));
    for sound in ["drip", "rain"] {
        world.engine.start(world.main, sound, &[]).unwrap();
    }
    assert!(world.render(1280)[0][1000] > 0.3);

    world.engine.unload_level(cave).unwrap();
    assert_eq!(world.engine.unload_level(cave), Err(Error::StaleBank));
    world.run_until(has("unloaded pak"));
    assert!(world.engine.start(world.main, "drip", &[]).is_err());
}

#[test]
fn an_offline_engine_loads_in_its_next_update_and_in_the_order_of_the_calls() {
    let mut world = offline("");
    let cave = world.engine.load_level(level("cave", "input depth: number = 0"));
    world.engine.load_level(level("clash", "input depth: bool = false"));
    world.engine.load_level(BankSource::memory("torn", b"SPIR"));
    world.engine.unload_level(cave).unwrap();
    world.engine.load_level(level("town", "input depth: bool = false"));

    // The cave was given up before its turn, so the level after it had nothing to clash with.
    let events = world.run(128);
    assert_eq!(events[0], "0 loaded clash");
    assert!(events[1].starts_with("0 failed torn `torn` "), "{events:?}");
    assert_eq!(events[2..], ["0 unloaded cave", "0 loaded town"]);

    let late = world.engine.load_level(level("late", "input depth: number = 0"));
    world.render(128);
    let event = world.engine.next_event().unwrap();
    let EventKind::Level { level, change, message, .. } = event.kind else { panic!("{event:?}") };
    assert_eq!((level, change), (late, LevelChange::Failed));
    assert!(message.contains("declares the variable `depth` differently"), "{message}");
    assert_eq!(world.engine.drop_bank(late), Err(Error::StaleBank));
}

#[test]
fn a_level_whose_takes_another_needs_stays_and_says_why() {
    let lender = compile("sound a { play \"tone.wav\" }").unwrap();
    let borrower =
        built(&compile("sound b { play \"tone.wav\" }").unwrap(), std::slice::from_ref(&lender));
    let mut world = offline("");
    let first = world.engine.load_level(lender.clone().into());
    world.engine.load_level(BankSource::memory("b", borrower));
    world.run(128);

    world.engine.unload_level(first).unwrap();
    assert!(world.run(128)[0].ends_with("holds takes that `b` needs; drop that first"));
    add(&mut world, "sound c { play \"tone.wav\" }");
    world.engine.drop_bank(first).unwrap();
    world.engine.start(world.main, "b", &[]).unwrap();
    assert!(world.render(1280)[0].iter().any(|&sample| sample > 0.3));
}

#[test]
fn a_dropped_levels_file_is_let_go_even_if_another_level_shares_its_takes() {
    let script = |name: &str| {
        format!("bucket b {{ \"long.wav\"; stream: true }}\nsound {name} {{ play b }}")
    };
    let paks =
        ["first", "second"].map(|name| Pak::new(built(&compile(&script(name)).unwrap(), &[])));
    let mut world = offline("");
    let [first, second] = paks.each_ref().map(|pak| world.engine.load_level(pak.source()));
    world.run(128);
    world.engine.start(world.main, "first", &[]).unwrap();
    world.run(1280);

    world.engine.unload_level(first).unwrap();
    world.run(24_000);
    assert!(!paks[0].is_in_use());
    world.engine.start(world.main, "second", &[]).unwrap();
    assert!(world.render(40_000)[0][39_999] > 0.3);

    world.engine.drop_bank(second).unwrap();
    world.run(24_000);
    assert!(!paks[1].is_in_use());
}

#[test]
fn levels_give_their_variables_back() {
    let mut world = World::new("state kept: number = 7");
    let kept = world.engine.variable::<f64>("kept").unwrap();
    // Two such levels fill most of an emitter's row.
    let script = |n: usize| format!("state grudge{n}: number[int; 500] = [_: {n}]");
    let mut previous = add(&mut world, &script(0));
    for n in 1..20 {
        let next = add(&mut world, &script(n));
        assert!(world.engine.add_bank(compile(&script(100)).unwrap()).is_err());
        world.engine.drop_bank(std::mem::replace(&mut previous, next)).unwrap();
        world.run(128);
    }
    assert_eq!(world.engine.get(world.main, kept), Ok(7.0));
}

#[test]
fn a_variable_in_a_freed_slot_gets_nothing_of_the_one_before_it() {
    const CAVE: &str = "input depth: number = 1
        state echo: number = 2
        sound sink { glide echo to 50 over 1s; wait 2s }";
    const TOWN: &str = "input crowd: number = 3
        state noise: number = 4
        command seen(crowd: number, noise: number)
        sound look { wait 100ms; emit seen(crowd, noise) }";
    let mut world = World::new("");
    let cave = add(&mut world, CAVE);
    let depth = world.engine.variable::<f64>("depth").unwrap();
    world.engine.start(world.main, "sink", &[]).unwrap();
    world.render(1280);

    world.engine.set(world.main, depth, 10.0).unwrap();
    world.engine.drop_bank(cave).unwrap();
    add(&mut world, TOWN);
    let [crowd, noise] = ["crowd", "noise"].map(|name| world.engine.variable::<f64>(name).unwrap());
    world.engine.set(world.main, depth, 11.0).unwrap();
    world.engine.start(world.main, "look", &[]).unwrap();
    let read =
        |world: &World| [depth, crowd, noise].map(|it| world.engine.get(world.main, it).unwrap());
    assert_eq!(read(&world), [0.0, 3.0, 4.0]);
    assert!(has("seen(3, 4)")(&world.run(9600)));
    assert_eq!(read(&world), [0.0, 3.0, 4.0]);

    // The handle works again when its level returns.
    add(&mut world, CAVE);
    assert_eq!(read(&world), [1.0, 3.0, 4.0]);
    world.engine.set(world.main, depth, 12.0).unwrap();
    world.run(128);
    assert_eq!(read(&world), [12.0, 3.0, 4.0]);
}

#[test]
fn what_a_script_still_holds_of_a_dropped_level_plays_nothing_until_it_returns() {
    const SHARED: &str = "state steps: bucket = none
        state next: sound = none
        sound walk { play steps; play next }\n";
    let cave = format!(
        "{SHARED}sound drip {{ play \"b.wav\" }}
        sound enter {{ steps = \"takes/1.*\"; next = drip }}"
    );
    let plays = |world: &mut World| {
        world.engine.start(world.main, "walk", &[]).unwrap();
        let events = world.run(9600);
        let takes = events.iter().filter_map(|event| event.split_once(" play "));
        takes.map(|(_, take)| take.to_string()).collect::<Vec<_>>()
    };
    let mut world = offline(SHARED);
    let added = add(&mut world, &cave);
    world.engine.start(world.main, "enter", &[]).unwrap();
    assert_eq!(plays(&mut world), ["takes/1.wav", "b.wav"]);

    world.engine.drop_bank(added).unwrap();
    world.run(9600);
    add(&mut world, "sound other { play \"c.wav\"; play \"takes/*.wav\" }");
    assert_eq!(plays(&mut world), [""; 0]);

    add(&mut world, &cave);
    assert_eq!(plays(&mut world), ["takes/1.wav", "b.wav"]);
}

#[test]
fn a_dropped_levels_takes_fade_out_at_the_volume_of_its_bus() {
    let mut world = World::new("");
    let script =
        "bus cave { volume: -20dB }\nsound s { bus: cave; release: 50ms; play \"long.wav\" }";
    let cave = add(&mut world, script);
    world.engine.start(world.main, "s", &[]).unwrap();
    let level = world.render(4800)[0][4799];
    world.engine.drop_bank(cave).unwrap();

    let [fade, _] = world.render(4800);
    assert!(fade.iter().all(|&sample| sample <= level));
    assert!(fade[1200] > 0.0);
    assert_eq!(world.engine.status().voices, 0);
}
