//! What a level keeps to itself, and what it takes with it.

use spirant::Bank;
use spirant_tests::{World, compile, compile_with, wav};

const SHARED: &str = "sound say(line: take) { play line }\n";

/// A level whose sounds are named after it. Its `line.wav` and its strings are its own.
fn level(name: &str, frames: usize) -> Bank {
    let script = format!(
        "{SHARED}strings \"lines.csv\"
         sound {name}_greeting {{ play say(\"line.wav\") }}
         sound {name}_door {{ caption: \"DOOR\"; play \"a.wav\" }}
         sound {name}_say(line: take) {{ play line }}"
    );
    let table = format!("key,en\nHI,Hi from {name}\nDOOR,Door of {name}\n");
    let files: [(&str, &[u8]); 3] = [
        ("lines.csv", table.as_bytes()),
        ("line.wav", &wav(&vec![0.5; frames], 48_000, 1)),
        ("line.srt", b"1\n00:00:00,000 --> 00:00:00,010\nHI\n"),
    ];
    compile_with(&script, &files).unwrap()
}

fn two_levels() -> (World, spirant::AddedBank) {
    let mut world = World::new(SHARED);
    world.engine.add_bank(level("cave", 1000)).unwrap();
    let town = world.engine.add_bank(level("town", 2000)).unwrap();
    (world, town)
}

#[test]
fn each_level_shows_its_own_text_for_a_key() {
    let (mut world, _) = two_levels();
    for name in ["cave", "town"] {
        for (sound, text) in [("greeting", "Hi from"), ("door", "Door of")] {
            world.engine.start(world.main, &format!("{name}_{sound}"), &[]).unwrap();
            let events = world.run(6400).join("\n");
            assert!(events.contains(&format!("{text} {name}")), "{events}");
        }
    }
}

#[test]
fn a_path_means_the_take_of_the_sounds_own_level_or_else_is_refused() {
    let (mut world, town) = two_levels();
    let frames_of = |world: &mut World, sound: &str| {
        world.engine.start(world.main, sound, &["line.wav".into()])?;
        let [left, _] = world.render(6400);
        Ok::<_, spirant::Error>(left.iter().filter(|&&sample| sample > 0.0).count())
    };
    assert_eq!(frames_of(&mut world, "cave_say"), Ok(1000));
    assert_eq!(frames_of(&mut world, "town_say"), Ok(2000));
    let refusal = frames_of(&mut world, "say").unwrap_err().to_string();
    assert!(refusal.contains("`line.wav`; several of the engine's banks"), "{refusal}");

    world.engine.drop_bank(town).unwrap();
    assert_eq!(frames_of(&mut world, "say"), Ok(1000));
}

#[test]
fn two_levels_may_write_the_same_glob_for_different_files() {
    let mut world = World::new("");
    for (name, frames) in [("cave", 1000), ("town", 2000)] {
        let script = format!("sound {name} {{ play \"steps/*.wav\" }}");
        let step = wav(&vec![0.5; frames], 48_000, 1);
        world.engine.add_bank(compile_with(&script, &[("steps/1.wav", &step)]).unwrap()).unwrap();
    }
    for (name, frames) in [("cave", 1000), ("town", 2000)] {
        world.engine.start(world.main, name, &[]).unwrap();
        assert_eq!(world.render(6400)[0].iter().filter(|&&sample| sample > 0.0).count(), frames);
    }
}

#[test]
fn nothing_of_a_level_outlives_it() {
    let levels = [
        "state next: sound = none
         sound s { next = phoenix; start next on self }
         const bed = \"a.wav\" with looped: true
         sound phoenix { on end { start next; start bed }; play bed }",
        "sound s { start (\"a.wav\" with looped: true) on self }",
    ];
    for level in levels {
        // The main bank has the same take, so its audio stays.
        let mut world = World::new("sound other { play \"a.wav\" }");
        let added = world.engine.add_bank(compile(level).unwrap()).unwrap();
        world.engine.start(world.main, "s", &[]).unwrap();
        assert!(world.render(1280)[0][1279] > 0.3);

        world.engine.drop_bank(added).unwrap();
        assert_eq!(world.render(1280)[0][1279], 0.0);
        let status = world.engine.status();
        assert_eq!((status.voices, status.takes), (0, 0));
    }
}
