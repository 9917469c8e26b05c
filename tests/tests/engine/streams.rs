//! Streams and loop points.

use spirant::Bank;
use spirant_tests::{World, wav};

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
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    // A busy machine may starve it, which must then be counted and change nothing else.
    let mut wrong = 0;
    for (heard, sample) in heard.iter().zip(&samples) {
        if heard != sample {
            assert_eq!(*heard, 0.0);
            wrong += 1;
        }
    }
    assert!(wrong <= world.engine.status().starved_frames);
    assert!(wrong < 48_000);
}

#[test]
fn a_file_that_is_gone_gives_its_head_and_then_counted_silence_in_time() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("song.wav"), song().1).unwrap();
    std::fs::write(
        folder.path().join("main.scr"),
        "bucket song { \"song.wav\"; stream: true }\nsound s { pan: -1; play song }",
    )
    .unwrap();
    let mut world = World::of(Bank::compile(folder.path()).unwrap(), |_| {});
    drop(folder);
    world.engine.start(world.main, "s", &[]).unwrap();
    let [left, _] = world.render(150_000);
    assert!(left[..24_000] == song().0[..24_000]);
    assert!(left[30_000..].iter().all(|&sample| sample == 0.0));
    assert!(world.run(1).contains(&"144000 s finished".into()));
    assert!((114_000..=120_400).contains(&world.engine.status().starved_frames));
}
