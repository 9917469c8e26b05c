//! Editing never silences a loop, and never doubles one.

use spirant_tests::{World, compile, compile_with, largest_step, wav};

fn flat(level: f32, frames: usize) -> Vec<u8> {
    wav(&vec![level; frames], 48_000, 1)
}

fn level_after(world: &mut World, frames: usize) -> f32 {
    (world.render(frames)[0][frames - 1] * 1000.0).round() / 1000.0
}

#[test]
fn saves_of_other_takes_leave_alone_whatever_plays_replaced_or_deleted_audio() {
    let other = "sound other { play \"c.wav\" }\n";
    let cases = [
        ("sound s { pan: -1; play \"long.wav\" with looped: true }", false),
        ("sound s { pan: -1; play \"long.wav\" }", false),
        ("sound s { pan: -1; loop { play \"takes/*.wav\" } }", true),
    ];
    for (sound, is_deleted) in cases {
        let mut world = World::playing(&format!("{other}{sound}"), "s", 128);
        let edited = format!("{other}{}", if is_deleted { "" } else { sound });
        for save in 1..20 {
            let files: [(&str, &[u8]); 2] =
                [("long.wav", &flat(0.25, 48_000)), ("c.wav", &flat(0.1, save))];
            world.engine.reload(compile_with(&edited, &files).unwrap()).unwrap();
            assert!(world.render(1280)[0].iter().all(|&sample| sample == 0.5), "{sound}");
        }
    }
}

#[test]
fn many_saves_in_a_pause_end_in_the_newest_version() {
    let script = |save: u32| {
        format!(
            "bus game\ncommand mark(n: int)
             sound s {{ bus: game; pan: -1; emit mark({save}); play \"a.wav\" with looped: true }}"
        )
    };
    let mut world = World::playing(&script(0), "s", 128);
    let game = world.engine.bus("game").unwrap();
    world.engine.pause(game).unwrap();
    for save in 1..10 {
        let take = flat(save as f32 / 10.0, 4800);
        world.engine.reload(compile_with(&script(save), &[("a.wav", &take)]).unwrap()).unwrap();
        world.run(128);
    }
    world.engine.resume(game).unwrap();
    assert_eq!(level_after(&mut world, 2000), 0.5);
    assert_eq!(level_after(&mut world, 4800), 0.9);
    assert_eq!(world.run(0), ["5952 s mark(9)", "5952 s play a.wav"]);
}

#[test]
fn a_loop_follows_an_edit_of_its_bucket_at_its_next_pass() {
    let bank = |entries: &str| {
        let script = format!(
            "bucket bed {{ {entries}; order: cycle }}
             sound s {{ pan: -1; play bed with looped: true, volume: -6.0206dB }}"
        );
        compile_with(&script, &[("soft.wav", &flat(0.2, 4800))]).unwrap()
    };
    let edits = [
        ("\"soft.wav\"", 0.1),
        ("\"soft.wav\"; \"a.wav\"", 0.25),
        ("\"a.wav\" with volume: -20dB", 0.025),
        ("\"soft.wav\"; volume: 6.0206dB", 0.2),
    ];
    for (entries, level) in edits {
        let mut world = World::of(bank("\"a.wav\""), |_| {});
        world.engine.start(world.main, "s", &[]).unwrap();
        world.render(6000);
        world.engine.reload(bank(entries)).unwrap();
        assert_eq!(level_after(&mut world, 3500), 0.25);

        let [left, _] = world.render(12_000);
        assert!((left[11_999] - level).abs() < 1e-4, "{entries}");
        assert!(largest_step(&left) < 0.001, "{entries}");
    }
}

#[test]
fn a_sound_whose_child_is_or_becomes_endless_starts_again() {
    let bodies = [
        "start hum; wait 9s",
        "start (\"a.wav\" with looped: true); wait 9s",
        "play \"takes/1.wav\"; play hum",
        "wait 10ms; play \"a.wav\" with looped: true",
    ];
    for body in bodies {
        let script = |n: u32| {
            format!(
                "command mark(n: int)\nsound hum {{ loop {{ play \"a.wav\" }} }}
                 sound s {{ emit mark({n}); {body} }}"
            )
        };
        let mut world = World::playing(&script(1), "s", 128);
        world.reload(&script(2));
        let events = world.run(20_000);
        assert_eq!(events.iter().filter(|event| event.ends_with("mark(2)")).count(), 1, "{body}");
    }
}

#[test]
fn a_restart_neither_doubles_nor_silences_a_loop_that_it_started_on_an_emitter() {
    let bodies = [
        "start hum on self",
        "start guarded on self",
        "play helper",
        "start helper on self",
        "start (\"a.wav\" with looped: true) on self",
        "if not is_on { is_on = true; start hum on self }",
    ];
    for body in bodies {
        let script = |n: u32| {
            format!(
                "state is_on: bool = false
                 sound hum {{ play \"a.wav\" with looped: true }}
                 sound guarded {{ cooldown: 9s; play hum }}
                 sound helper {{ start hum on self }}
                 sound s {{ {body}; loop {{ wait {n}s }} }}"
            )
        };
        let mut world = World::new(&script(1));
        let voice = world.engine.start(world.main, "s", &[]).unwrap();
        let before = level_after(&mut world, 1280);
        for n in 2..5 {
            world.engine.reload(compile(&script(n)).unwrap()).unwrap();
            assert_eq!(level_after(&mut world, 1280), before, "{body}");
        }
        world.engine.restart(voice).unwrap();
        assert_eq!(level_after(&mut world, 1280), before, "{body}");
    }
}

#[test]
fn a_restart_replaces_only_its_own_loops_whatever_they_are_doing() {
    let hum = "(\"a.wav\" with looped: true)";
    let soft = "(\"b.wav\" with looped: true, volume: -20dB)";
    // `{n}` differs between the two versions, and so does `{c}`. Each row ends in one
    // loud loop and one soft one.
    let scripts = [
        format!(
            "sound gust {{ wait 1ms; start {hum} on self; loop {{ wait {{n}}s }} }}
             sound s {{ start gust; start {soft} on self }}"
        ),
        format!(
            "sound bed {{ play \"c.wav\"; play {hum} }}
             sound s {{ start bed on self; start {soft} on self; loop {{ wait {{n}}s }} }}"
        ),
        format!(
            "sound bed {{ wait 100ms; start {hum}; loop {{ wait {{n}}s }} }}
             sound s {{ start bed on self; start {soft} on self; loop {{ wait {{n}}s }} }}"
        ),
        format!(
            "state is_on: bool = false
             sound s {{
                 if not is_on {{ is_on = true; start {soft} on self }}
                 start (\"{{c}}.wav\" with looped: true) on self
                 loop {{ wait {{n}}s }}
             }}"
        ),
    ];
    for script in scripts {
        let mut world = World::playing(&script.replace("{n}", "1").replace("{c}", "c"), "s", 1280);
        world.reload(&script.replace("{n}", "2").replace("{c}", "a"));
        assert_eq!(level_after(&mut world, 24_000), 0.389, "{script}");
    }
}
