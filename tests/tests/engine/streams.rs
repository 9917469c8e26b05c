//! Streams and loop points.

use std::time::Duration;

use spirant::{Bank, EventKind};
use spirant_tests::signals::{noise, peak};
use spirant_tests::{World, compile_with, folder_with, largest_step, wav};

/// Returns the samples and the file of three seconds in which every frame differs, with a loop from
/// frame 30,000 to 100,000.
fn song() -> (Vec<f32>, Vec<u8>) {
    let samples: Vec<f32> =
        (0..144_000_u32).map(|frame| (frame * 7 % 144_001) as f32 / 300_000.0).collect();
    let mut sampler = [0_u32; 15];
    sampler[7] = 1;
    sampler[11] = 30_000;
    sampler[12] = 99_999;
    let chunk = [&b"smpl"[..], &60_u32.to_le_bytes(), sampler.map(u32::to_le_bytes).as_flattened()]
        .concat();
    let file = [wav(&samples, 48_000, 1), chunk].concat();
    (samples, file)
}

fn world(is_streamed: bool, body: &str, offline: bool) -> World {
    let script = format!(
        "bucket song {{ \"song.wav\"; stream: {is_streamed} }}\nsound s {{ pan: -1; {body} }}"
    );
    let bank =
        Bank::compile_from_memory([("main.scr", script.into_bytes()), ("song.wav", song().1)])
            .unwrap();
    let mut world = World::of(bank, |settings| settings.offline = offline);
    world.engine.start(world.main, "s", &[]).unwrap();
    world
}

#[test]
fn a_take_loops_exactly_between_its_files_points_and_only_when_asked() {
    let samples = song().0;
    for is_streamed in [false, true] {
        let looped =
            [&samples[..100_000], &samples[30_000..100_000], &samples[30_000..100_000]].concat();
        assert!(
            world(is_streamed, "play song with looped: true", true).render(240_000)[0] == looped
        );
        assert!(
            world(is_streamed, "wait 1ms; play song", true).render(144_048)[0][48..] == samples
        );
    }
}

#[test]
fn a_stream_sounds_as_it_does_from_memory_at_any_pitch_and_offset() {
    for changes in
        ["pitch: 3st", "offset: 2.2s, pitch: -5st", "looped: true, offset: 1.9s, pitch: 31st"]
    {
        let body = format!(
            "start song with {changes}; wait 100ms; \
             repeat 2 {{ play song with volume: -9dB, {changes} }}"
        );
        let [held, streamed] =
            [false, true].map(|is_streamed| world(is_streamed, &body, true).render(200_000));
        assert!(held == streamed, "{changes}");
        assert!(held[0].iter().any(|&sample| sample > 0.2), "{changes}");
    }
}

#[test]
fn the_streaming_thread_keeps_a_take_going_past_its_head() {
    let mut world = world(true, "play song", false);
    let samples = song().0;
    let mut heard = Vec::<f32>::new();
    while heard.len() < 96_000 {
        heard.extend(&world.render(2400)[0]);
        std::thread::sleep(Duration::from_millis(20));
    }
    // A busy machine may starve it, which must then be counted and change nothing else.
    let mut wrong = 0;
    for (heard, sample) in heard.iter().zip(&samples) {
        if heard != sample {
            assert!((0.0..*sample).contains(heard));
            wrong += 1;
        }
    }
    assert!(wrong <= world.engine.status().starved_frames);
    assert!(wrong < 48_000);
}

/// Returns a folder whose sound `s` streams a steady level for three seconds, on the bus `game`.
fn steady_project(changes: &str) -> tempfile::TempDir {
    let script = format!(
        "bus game\nbucket song {{ \"song.wav\"; stream: true }}\n\
         sound s {{ bus: game; pan: -1; play song with {changes} }}"
    );
    folder_with(&[("main.scr", script.as_bytes()), ("song.wav", &wav(&[0.5; 144_000], 48_000, 1))])
}

fn playing(folder: &tempfile::TempDir, offline: bool) -> World {
    let bank = Bank::compile(folder.path()).unwrap();
    let mut world = World::of(bank, |settings| settings.offline = offline);
    world.engine.start(world.main, "s", &[]).unwrap();
    world
}

/// Renders a little at a time until the left channel is at the take's level, and returns all of it.
fn render_until_heard(world: &mut World) -> Vec<f32> {
    let mut heard = Vec::new();
    while heard.last() != Some(&0.5) {
        assert!(heard.len() < 4_000_000, "the stream is never heard");
        heard.extend(&world.render(128)[0]);
        std::thread::sleep(Duration::from_millis(1));
    }
    heard
}

#[test]
fn a_file_that_cannot_be_read_fades_out_is_named_once_and_keeps_its_time() {
    type Harm = fn(&std::path::Path);
    let harms: [(Harm, &str); 2] = [
        (|path| std::fs::remove_file(path).unwrap(), "`song.wav` does not exist"),
        (
            |path| std::fs::write(path, "no audio").unwrap(),
            "`song.wav` has changed or been damaged",
        ),
    ];
    for (harm, words) in harms {
        let folder = steady_project("offset: 0s");
        let mut world = playing(&folder, true);
        harm(&folder.path().join("song.wav"));

        let [left, _] = world.render(150_000);
        assert!(left[..23_000].iter().all(|&sample| sample == 0.5));
        assert!(left[30_000..].iter().all(|&sample| sample == 0.0));
        assert!(largest_step(&left) < 0.005);
        assert!((114_000..=121_000).contains(&world.engine.status().starved_frames));

        let events: Vec<_> = world.engine.events().collect();
        let [_, fault, end] = &events[..] else { panic!("{events:?}") };
        let EventKind::Fault { message, place, .. } = &fault.kind else { panic!("{fault:?}") };
        assert!(message.starts_with(words), "{message}");
        assert_eq!(place.line, 3);
        assert_eq!(end.frame, 144_000);
    }
}

#[test]
fn a_file_that_comes_back_is_heard_again() {
    let folder = steady_project("looped: true");
    let mut world = playing(&folder, true);
    let [path, elsewhere] = ["song.wav", "moved"].map(|name| folder.path().join(name));
    std::fs::rename(&path, &elsewhere).unwrap();
    assert_eq!(world.render(30_000)[0].last(), Some(&0.0));
    let game = world.engine.bus("game").unwrap();
    world.engine.pause(game).unwrap();
    world.render(1280);
    world.engine.resume(game).unwrap();
    assert_eq!(world.run(1280).iter().filter(|event| event.contains("fault")).count(), 1);

    std::fs::rename(&elsewhere, &path).unwrap();
    let [left, _] = world.render(60_000);
    assert_eq!(left.last(), Some(&0.5));
    assert!(largest_step(&left) < 0.002);
}

#[test]
fn a_stream_that_starts_past_its_head_fades_in_when_its_frames_arrive() {
    let folder = steady_project("offset: 1s, looped: true");
    let mut world = playing(&folder, false);
    let heard = render_until_heard(&mut world);
    assert!(largest_step(&heard) < 0.005);
}

#[test]
fn a_stream_resumes_from_its_buffer_without_the_disk() {
    for pause in [128, 48_000] {
        let folder = steady_project("offset: 1s, looped: true");
        let mut world = playing(&folder, true);
        let game = world.engine.bus("game").unwrap();
        let [mut heard, _] = world.render(150_000);
        std::fs::remove_file(folder.path().join("song.wav")).unwrap();

        world.engine.pause(game).unwrap();
        heard.extend(&world.render(pause)[0]);
        world.engine.resume(game).unwrap();
        heard.extend(&world.render(1000)[0]);
        assert_eq!(heard.last(), Some(&0.5));
        assert!(largest_step(&heard) < 0.002);
        assert_eq!(world.engine.status().starved_frames, 0);
    }
}

#[test]
fn a_loop_whose_file_is_overwritten_goes_on_in_the_new_audio() {
    for new_frames in [4800, 40_000] {
        let folder = steady_project("looped: true");
        let mut world = playing(&folder, true);
        world.render(1280);
        for level in [0.125, 0.25] {
            let file = wav(&vec![level; new_frames], 48_000, 1);
            std::fs::write(folder.path().join("song.wav"), file).unwrap();
            world.engine.reload(Bank::compile(folder.path()).unwrap()).unwrap();
            world.render(128);
        }

        let [left, _] = world.render(200_000);
        assert!(left[50_000..].iter().all(|&sample| (sample - 0.25).abs() < 1e-3));
        assert!(!world.run(0).iter().any(|event| event.contains("fault")));
    }
}

/// Two stems cancel each other, so any sample by which they part is heard. The run is
/// at a low rate, to keep it quick.
#[test]
fn streamed_stems_stay_in_step_for_an_hour_through_pauses_and_changes_of_speed() {
    const RATE: u32 = 8000;
    let script = "use std.music
        global input pace: number = 1
        bus band { speed: pace }
        bucket stems { \"stems/*.wav\"; stream: true; prefetch: 100ms }
        sound theme { play segment(stems, tempo: 137, meter: 7, bars: 2) }
        sound s { bus: band; play score([_: theme]) }
        scene hour {
            music_intensity = 1
            start s
            loop {
                wait 5s..20s
                pause band
                wait 10ms..1s
                resume band
                glide pace to random(0.5, 1.7) over random(0s, 3s)
            }
        }";
    let stem = noise(0.2, 7 * RATE as usize, 1);
    let play = |second: f32, seconds: u32| {
        let other: Vec<f32> = stem.iter().map(|sample| second * sample).collect();
        let files =
            [("stems/1.wav", &wav(&stem, RATE, 1)[..]), ("stems/2.wav", &wav(&other, RATE, 1))];
        let mut world = World::of(compile_with(script, &files).unwrap(), |settings| {
            settings.offline = true;
            settings.rate = RATE;
        });
        world.engine.start_scene("hour").unwrap();
        let mut loudest = 0.0_f64;
        let mut takes = 0;
        for _ in 0..seconds {
            loudest = loudest.max(peak(&world.render(RATE as usize)[0]));
            let events = world.engine.events();
            takes += events.filter(|event| matches!(event.kind, EventKind::Play { .. })).count();
        }
        (loudest, takes)
    };
    assert!(play(1.0, 10).0 > 0.1);
    let (loudest, takes) = play(-1.0, 3600);
    assert!(loudest < 1e-6, "{loudest}");
    assert!(takes > 1000, "{takes}");
}
