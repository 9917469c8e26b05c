//! The game's side: values, timing, handles and full queues.

use std::time::Duration;

use spirant::{Engine, Error, EventKind, Renderer, Settings, Value};
use spirant_tests::{World, compile};

const SCRIPT: &str = r#"
enum Tension { ambient, combat }
record Body { rise: time = 18s }
const joel = Body(rise: 12s)
input velocity: number = 0 in 0..10
input tension: Tension = ambient
input friend: emitter = none
input weights: number[Tension] = [_: 1]
state rate: number = 0
state rival: emitter = none
global input paused: bool = false
bucket calm { "a.wav" }
curve gap { 0: 1s; 1: 2s }
command mark(n: number)
command all(
    t: Tension, b: bucket, k: take, who: emitter, nobody: emitter, i: int, yes: bool, g: gain
)

sound hum { loop { play "long.wav" } }
sound idle { wait 1000s }
sound follow { loop { let was = velocity; wait until velocity != was; emit mark(velocity) } }
sound tire { glide rate to 1 over 1s; rival = friend }
sound chatter(count: int) { repeat count { emit mark(0) } }
sound given(body: Body, from: bucket = calm, shape: curve = gap, t: Tension = combat) {
    emit mark((body.rise + shape(1)) / 1s + weights[t])
    emit all(t, from, pick(from), self, none, 3, true, -6dB)
}
"#;

fn world() -> World {
    World::new(SCRIPT)
}

#[test]
fn an_engine_and_its_renderer_can_move_between_threads() {
    let (mut engine, mut renderer) =
        Engine::detached(compile(SCRIPT).unwrap(), Settings::default()).unwrap();
    let main = engine.emitter("main").unwrap();
    engine.start(main, "chatter", &[1.into()]).unwrap();
    let game = std::thread::spawn(move || {
        engine.update();
        engine
    });
    let mut engine: Engine = game.join().unwrap();
    let audio = std::thread::spawn(move || {
        renderer.render(&mut [0.0; 2]);
        renderer
    });
    let _: Renderer = audio.join().unwrap();
    assert_eq!(engine.events().count(), 2);
}

#[test]
fn arguments_pass_by_value_and_by_name_and_commands_come_back_typed() {
    let mut world = world();
    let ellie = world.engine.emitter("ellie").unwrap();
    let weight = world.engine.variable::<f64>("weights[combat]").unwrap();
    world.engine.set(ellie, weight, 0.5).unwrap();
    world.engine.start(ellie, "given", &["joel".into(), ("shape", "gap").into()]).unwrap();
    world
        .engine
        .start(ellie, "given", &[("t", "ambient").into(), ("body", Value::None).into()])
        .unwrap();
    world.render(1);
    let events: Vec<_> = world.engine.events().collect();
    assert_eq!(
        [0, 3].map(|index| events[index].command("mark").unwrap().number("n")),
        [Some(14.5), Some(21.0)]
    );
    assert_eq!(events[1].command("all").unwrap().get("who"), Some(&Value::Emitter(ellie)));
    assert_eq!(
        events[1].to_json(),
        concat!(
            r#"{"frame":0,"event":"command","emitter":"ellie","sound":"given","voice":1,"#,
            r#""name":"all","args":{"t":"combat","b":"calm","k":"a.wav","who":"ellie","#,
            r#""nobody":null,"i":3,"yes":true,"g":-6.0}}"#
        )
    );
}

#[test]
fn calls_land_at_the_next_quantum_or_on_their_frame_and_the_last_write_wins() {
    let mut world = world();
    let velocity = world.engine.variable::<f64>("velocity").unwrap();
    world.engine.start(world.main, "follow", &[]).unwrap();
    world.render(1);
    for (frame, value) in [(1001, 3.0), (300, 2.0)] {
        world.engine.set(world.main, velocity, value).unwrap();
        world.engine.update_at(frame).unwrap();
    }
    for value in [7.0, 50.0] {
        world.engine.set(world.main, velocity, value).unwrap();
    }
    assert_eq!(
        world.run(2000),
        ["128 follow mark(10)", "300 follow mark(2)", "1001 follow mark(3)"]
    );

    world.engine.set(world.main, velocity, 4.0).unwrap();
    world.engine.update_at(5).unwrap();
    assert_eq!(world.run(200), ["2176 follow mark(4)"]);
    assert_eq!(world.engine.status().late_updates, 1);
}

#[test]
fn the_game_reads_states_glides_and_its_own_writes() {
    let mut world = world();
    let engine = &mut world.engine;
    let main = world.main;
    let rate = engine.variable::<f64>("rate").unwrap();
    let velocity = engine.variable::<f32>("velocity").unwrap();
    let paused = engine.variable::<bool>("paused").unwrap();
    let [friend, rival, tension] =
        ["friend", "rival", "tension"].map(|name| engine.variable::<Value>(name).unwrap());
    let dog = engine.new_emitter().unwrap();
    engine.set(main, velocity, 99.0_f32).unwrap();
    engine.set(main, friend, dog).unwrap();
    engine.set(dog, tension, "combat").unwrap();
    engine.set_global(paused, true).unwrap();
    assert_eq!(engine.get(main, velocity), Ok(10.0));

    engine.start(main, "tire", &[]).unwrap();
    world.run(12_800);
    let engine = &world.engine;
    assert_eq!(engine.get(main, rate), Ok(12_800.0 / 48_000.0));
    assert_eq!(engine.get(dog, rate), Ok(0.0));
    assert_eq!(engine.get(main, velocity), Ok(10.0));
    assert_eq!(engine.get(main, rival), Ok(dog.into()));
    assert_eq!(engine.get(dog, tension), Ok("combat".into()));
    assert_eq!(engine.get(dog, paused), Ok(true));
}

#[test]
fn an_event_knows_how_long_until_it_is_heard() {
    let mut world = World::new("command done()\nsound s { wait 2ms; emit done() }");
    world.engine.start(world.main, "s", &[]).unwrap();
    world.render(48);
    let event = world.engine.events().next().unwrap();
    assert_eq!(event.seconds_until_heard(), 0.001);

    world.renderer.set_latency(Duration::from_secs(1000));
    world.render(1);
    assert!((900.0..=1000.001).contains(&event.seconds_until_heard()));
}

#[test]
fn bad_calls_name_their_cause_and_change_nothing() {
    let mut world = world();
    let engine = &mut world.engine;
    let main = world.main;
    engine.start(main, "hum", &[]).unwrap();
    let velocity = engine.variable::<f64>("velocity").unwrap();
    let tension = engine.variable::<Value>("tension").unwrap();
    let errors = [
        engine.variable::<f64>("velocty").unwrap_err(),
        engine.variable::<bool>("velocity").unwrap_err(),
        engine.variable::<f64>("weights[calm]").unwrap_err(),
        engine.set(main, velocity, f64::NAN).unwrap_err(),
        engine.set(main, tension, 2).unwrap_err(),
        engine.set_global(velocity, 1.0).unwrap_err(),
        engine.start(main, "humm", &[]).unwrap_err(),
        engine.start(main, "chatter", &[]).unwrap_err(),
        engine.start(main, "chatter", &[0.5.into()]).unwrap_err(),
        engine.start(main, "chatter", &[1.into(), 2.into()]).unwrap_err(),
        engine.start(main, "chatter", &[("cont", 1).into()]).unwrap_err(),
        engine.start(main, "given", &["joel".into(), "clam".into()]).unwrap_err(),
        engine.start(main, "given", &["jole".into()]).unwrap_err(),
    ];
    assert_eq!(
        errors.map(|error| error.to_string()),
        [
            "there is no variable `velocty`; did you mean `velocity`?",
            "`velocity` needs a finite number, and was given the type `bool`",
            "there is no `Tension` called `calm`; there are `ambient` and `combat`",
            "`velocity` needs a finite number, and was given `NaN`",
            "`tension` needs a member of `Tension`, and was given `2`",
            "`velocity` is not global, so it needs an emitter",
            "there is no sound `humm`; did you mean `hum`?",
            "`chatter` needs `count`",
            "`count` needs a whole number, and was given `0.5`",
            "`chatter` was given too many arguments: 2, where the most is 1",
            "there is no parameter `cont`; did you mean `count`?",
            "there is no bucket `clam`; did you mean `calm`?",
            "there is no constant `jole`; did you mean `joel`?",
        ]
    );
    assert_eq!(world.run(128), ["0 hum play long.wav"]);
}

#[test]
fn a_stale_or_foreign_handle_is_an_error_and_never_another_object() {
    let mut world = World::with(SCRIPT, |settings| {
        settings.capacities.emitters = 2;
        settings.capacities.voices = 1;
    });
    let dog = world.engine.emitter("dog").unwrap();
    let velocity = world.engine.variable::<f64>("velocity").unwrap();
    world.engine.set(dog, velocity, 5.0).unwrap();
    let old = world.engine.start(dog, "idle", &[]).unwrap();
    world.render(1);
    world.engine.remove(dog).unwrap();
    assert_eq!(world.run(128), ["128 dog.idle stopped"]);

    let cat = world.engine.emitter("cat").unwrap();
    let new = world.engine.start(cat, "idle", &[]).unwrap();
    assert_eq!(world.engine.stop(old), Err(Error::StaleVoice));
    assert_eq!(world.engine.set(dog, velocity, 1.0), Err(Error::StaleEmitter));
    assert!(world.run(128).is_empty());
    assert!(world.engine.is_running(new));
    assert_eq!(world.engine.get(cat, velocity), Ok(0.0));

    let mut other = self::world();
    assert_eq!(other.engine.stop(new), Err(Error::ForeignHandle));
    assert_eq!(other.engine.remove(cat), Err(Error::ForeignHandle));
    assert_eq!(other.engine.get(other.main, velocity), Err(Error::ForeignHandle));
}

#[test]
fn each_capacity_is_refused_by_name_one_past_its_size() {
    let mut world = World::with(SCRIPT, |settings| {
        let capacities = &mut settings.capacities;
        capacities.emitters = 2;
        capacities.voices = 3;
        capacities.starts_per_update = 4;
        capacities.timed_updates = 1;
    });
    let engine = &mut world.engine;
    let main = world.main;
    let full = |error: Error| {
        if let Error::Full { capacity, .. } = error { capacity } else { panic!("{error}") }
    };
    engine.new_emitter().unwrap();
    assert_eq!(full(engine.new_emitter().unwrap_err()), "emitters");

    let voices = [(); 2].map(|()| engine.start(main, "idle", &[]).unwrap());
    assert_eq!(full(engine.start(main, "idle", &[]).unwrap_err()), "starts_per_update");

    engine.update_at(0).unwrap();
    engine.start(main, "idle", &[]).unwrap();
    assert_eq!(full(engine.start(main, "idle", &[]).unwrap_err()), "voices");

    engine.stop(voices[0]).unwrap();
    assert_eq!(full(engine.update_at(0).unwrap_err()), "timed_updates");
    assert_eq!(world.run(128), ["0 idle stopped"]);
    assert_eq!(world.engine.status().voices, 2);
}

#[test]
fn a_stalled_audio_thread_loses_no_stop_and_keeps_the_last_write() {
    let mut world = world();
    let velocity = world.engine.variable::<f64>("velocity").unwrap();
    let hum = world.engine.start(world.main, "hum", &[]).unwrap();
    world.engine.start(world.main, "follow", &[]).unwrap();
    world.run(128);
    for step in 1..=10_000 {
        world.engine.set(world.main, velocity, f64::from(step) / 2000.0).unwrap();
        world.engine.update();
    }
    world.engine.stop(hum).unwrap();
    let events = [world.run(128), world.run(128)].concat();
    assert_eq!(events, ["128 follow mark(0.032)", "256 hum stopped", "256 follow mark(5)"]);
    assert!(world.engine.status().merged_updates > 9000);
}

#[test]
fn a_stop_that_overtakes_its_start_still_stops_it() {
    let mut world = world();
    let voice = world.engine.start(world.main, "hum", &[]).unwrap();
    world.engine.update_at(500).unwrap();
    world.engine.stop(voice).unwrap();
    assert_eq!(world.run(1000), ["500 hum stopped"]);
}

#[test]
fn lost_events_are_counted_and_told_but_offline_loses_none() {
    let chatter = |offline| {
        let mut world = World::with(SCRIPT, |settings| {
            settings.capacities.events = 4;
            settings.offline = offline;
        });
        let voice = world.engine.start(world.main, "chatter", &[9.into()]).unwrap();
        let events = [world.run(128), world.run(128)].concat();
        assert!(!world.engine.is_running(voice));
        (events.len(), events.last().unwrap().clone(), world.engine.status().lost_events)
    };
    assert_eq!(chatter(false), (5, "0 lost 6".into(), 6));
    assert_eq!(chatter(true), (10, "0 chatter finished".into(), 0));
}

#[test]
fn a_voice_that_a_script_started_can_be_stopped_through_its_event() {
    let mut world = World::new("sound hum { play \"long.wav\" }\nsound s { play hum }");
    world.engine.start(world.main, "s", &[]).unwrap();
    world.render(1);
    let voice = world.engine.next_event().unwrap().origin.unwrap().voice;
    world.engine.stop_over(voice, Duration::from_millis(100)).unwrap();
    world.render(128);
    assert!(matches!(
        world.engine.next_event().unwrap().kind,
        EventKind::End { silent_at: 4928, .. }
    ));
}

#[test]
fn settings_out_of_range_are_refused() {
    let mut settings = Settings::default();
    settings.rate = 0;
    let error = Engine::detached(compile("").unwrap(), settings).unwrap_err();
    assert_eq!(error.to_string(), "the setting `rate` is 0, and must be from 1000 to 768000");
}

#[test]
fn a_transfer_takes_the_writes_before_it_and_not_those_after() {
    let mut world = world();
    let engine = &mut world.engine;
    let from = world.main;
    let to = engine.emitter("to").unwrap();
    let velocity = engine.variable::<f64>("velocity").unwrap();
    engine.start(from, "hum", &[]).unwrap();
    engine.set(from, velocity, 1.0).unwrap();
    engine.transfer(from, to).unwrap();
    engine.set(from, velocity, 2.0).unwrap();
    assert_eq!(world.run(128), ["0 to.hum play long.wav"]);
    assert_eq!([from, to].map(|emitter| world.engine.get(emitter, velocity)), [Ok(2.0), Ok(1.0)]);
}
