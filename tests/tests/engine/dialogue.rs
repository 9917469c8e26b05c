//! Dialogue that is streamed, with one language in memory.

use spirant::tooling::{Capture, Replay};
use spirant::{Bank, BankSource, Event, OpenOptions};
use spirant_tests::{Pak, World, built, compile_with, wav};

/// Each language's line has its own level and length.
fn game(sound: &str, settings: &str) -> Vec<u8> {
    let script = format!(
        "strings \"lines.csv\"
         bucket {sound}_lines {{ \"vo/{{language}}/{sound}.wav\"; {settings} }}
         sound {sound} {{ play {sound}_lines }}"
    );
    let [english, french, german] = [(0.25, 48_000), (0.5, 60_000), (0.75, 72_000)]
        .map(|(level, frames)| wav(&vec![level; frames + sound.len()], 48_000, 1));
    let files: [(&str, &[u8]); 5] = [
        ("lines.csv", b"key,en,fr,de\nHI,Hello,Salut,Hallo\n"),
        (&format!("vo/en/{sound}.srt"), b"1\n00:00:00,000 --> 00:00:00,900\nHI\n"),
        (&format!("vo/en/{sound}.wav"), &english),
        (&format!("vo/fr/{sound}.wav"), &french),
        (&format!("vo/de/{sound}.wav"), &german),
    ];
    built(&compile_with(&script, &files).unwrap(), &[])
}

fn open(source: BankSource, language: &str, one_language: bool) -> Bank {
    let mut options = OpenOptions::default();
    options.language = Some(language.into());
    options.one_language = one_language;
    Bank::open(source, &options).unwrap()
}

fn without_switches(events: Vec<String>) -> Vec<String> {
    events.into_iter().filter(|event| event.split(' ').nth(1) != Some("in")).collect()
}

#[test]
fn one_language_in_memory_plays_as_all_of_them_do() {
    for settings in ["", "stream: true; prefetch: none", "stream: true; codec: opus"] {
        let [all, one] = [false, true].map(|one_language| {
            let bank = open(BankSource::memory("game", game("talk", settings)), "fr", one_language);
            let mut world = World::of(bank, |settings| settings.offline = true);
            world.engine.load_level(BankSource::memory("level", game("shout", settings)));
            let mut samples = world.render(128)[0].clone();
            // Each switch comes in the middle of the lines of the language before it.
            for language in ["fr", "de", "en", "en", "fr"] {
                world.engine.set_language(language).unwrap();
                for sound in ["talk", "shout"] {
                    world.engine.start(world.main, sound, &[]).unwrap();
                }
                for _ in 0..20 {
                    samples.extend(&world.render(1600)[0]);
                }
                assert_eq!(world.engine.language(), Some(language));
            }
            (without_switches(world.run(96_000)), samples)
        });
        assert_eq!(all.0, one.0, "with `{settings}`");
        assert!(all.1 == one.1, "the samples differ with `{settings}`");
        assert!(one.0.iter().any(|event| event.ends_with("shout play vo/de/shout.wav")));
        assert!(one.0.iter().any(|event| event.contains("talk \"Hallo\"")));
    }
}

#[test]
fn only_the_chosen_languages_takes_are_read() {
    let pak = Pak::new(game("talk", "codec: pcm"));
    let bytes_read = || pak.bytes_read.swap(0, std::sync::atomic::Ordering::Relaxed);
    let mut world = World::of(open(pak.source(), "en", true), |settings| settings.offline = true);
    assert!((96_000..100_000).contains(&bytes_read()));

    world.engine.set_language("de").unwrap();
    assert_eq!(world.run(128), ["0 in de"]);
    assert!((144_000..148_000).contains(&bytes_read()));
    assert_eq!(world.engine.text("HI").unwrap(), "Hallo");
}

#[test]
fn a_switch_waits_for_its_disk_and_only_the_last_choice_lands() {
    let pak = Pak::new(game("talk", ""));
    let mut world = World::of(open(pak.source(), "en", true), |_| {});
    let stuck = pak.bytes.lock().unwrap();
    for language in ["fr", "en", "de"] {
        world.engine.set_language(language).unwrap();
        world.run(128);
    }
    world.engine.start(world.main, "talk", &[]).unwrap();
    assert!(world.run(128)[0].ends_with("play vo/en/talk.wav"));
    assert_eq!(world.engine.language(), Some("en"));

    drop(stuck);
    let events = world.run_until(|events| events.iter().any(|event| event.contains(" in ")));
    assert!(events.last().unwrap().ends_with("in de"), "{events:?}");
    world.engine.start(world.main, "talk", &[]).unwrap();
    assert!(world.run(256).iter().any(|event| event.ends_with("play vo/de/talk.wav")));
}

#[test]
fn a_language_that_is_damaged_is_refused_and_the_old_one_plays_on() {
    let pak = Pak::new(game("talk", "codec: pcm"));
    let mut world = World::of(open(pak.source(), "en", true), |settings| settings.offline = true);
    pak.bytes.lock().unwrap()[300_000] ^= 1;
    world.engine.set_language("de").unwrap();
    world.engine.start(world.main, "talk", &[]).unwrap();

    let events = world.run(128);
    assert!(
        events[0].contains("its take `vo/de/talk.wav` does not match its checksum"),
        "{events:?}"
    );
    assert_eq!(events[1], "0 talk play vo/en/talk.wav");
    assert_eq!(world.engine.language(), Some("en"));
}

#[test]
fn a_level_that_the_game_opened_in_another_language_is_brought_into_the_engines() {
    let main = open(BankSource::memory("game", game("talk", "")), "de", true);
    let mut world = World::of(main, |settings| settings.offline = true);
    world
        .engine
        .add_bank(open(BankSource::memory("level", game("shout", "")), "en", true))
        .unwrap();
    world.engine.start(world.main, "shout", &[]).unwrap();
    assert_eq!(world.run(128)[0], "0 shout play vo/de/shout.wav");
}

#[test]
fn a_capture_with_levels_and_switches_in_the_background_replays_bit_for_bit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.capture");
    let [main, level] = [game("talk", ""), game("shout", "")];
    let bank = open(BankSource::memory("game", main.clone()), "fr", true);
    let mut world = World::of(bank, |settings| settings.capture = Some(path.clone()));

    let mut samples: Vec<f32> = Vec::new();
    let mut events: Vec<Event> = Vec::new();
    let mut wait_for = |world: &mut World, sound: &str, wanted: &str| {
        world.engine.start(world.main, sound, &[]).unwrap();
        let first = events.len();
        while !events[first..].iter().any(|event| event.to_json().contains(wanted)) {
            samples.extend(&world.render(200)[0]);
            events.extend(world.engine.events());
            std::thread::yield_now();
        }
    };
    let added = world.engine.load_level(BankSource::memory("level", level.clone()));
    wait_for(&mut world, "talk", r#""change":"loaded""#);
    world.engine.set_language("de").unwrap();
    wait_for(&mut world, "shout", r#""event":"language","name":"de","ok":true"#);
    wait_for(&mut world, "shout", r#""event":"end""#);
    world.engine.unload_level(added).unwrap();
    wait_for(&mut world, "talk", r#""change":"unloaded""#);
    world.engine.end_capture().unwrap();

    let capture = Capture::load(&path).unwrap();
    let banks = [main, level].map(|bytes| Bank::load_from_memory("given", bytes).unwrap());
    let mut replay = Replay::new(&capture, &banks, true).unwrap();
    let mut replayed = vec![0.0; 2 * samples.len()];
    replay.render(&mut replayed);
    assert!(replayed.iter().step_by(2).eq(&samples), "the samples differ");
    let log = std::iter::from_fn(|| replay.next_event()).map(|event| event.to_json());
    let log: Vec<_> = log.filter(|line| !line.contains(r#""event":"cut""#)).collect();
    assert_eq!(log, events.iter().map(Event::to_json).collect::<Vec<_>>());
    assert_eq!(replay.warnings().count(), 0);
}
