//! Cues, subtitles, captions and driven states, as the game gets them.

use spirant::{EventKind, Settings};
use spirant_tests::{World, compile_with};

/// The cue track of `long.wav`, which lasts 48,000 frames.
const TRACK: &[u8] = b"00:00:00,250 --> 00:00:00,750\n\
    Hi\n\n\
    00:00:00,100 --> 00:00:00,200\n\
    [Early]\n\n\
    00:00:00,500 --> 00:00:00,500\n\
    [Beat]";

fn world(script: &str, change: impl FnOnce(&mut Settings)) -> World {
    let mut world = World::of(compile_with(script, &[("LONG.SRT", TRACK)]).unwrap(), change);
    world.engine.start(world.main, "s", &[]).unwrap();
    world
}

/// Runs the world, and returns its events other than plays and finishes.
fn timed(world: &mut World, frames: u64) -> Vec<String> {
    let events = world
        .run(frames)
        .into_iter()
        .filter(|event| !event.contains("play ") && !event.ends_with("finished"));
    events.map(|event| event.replacen(" s ", " ", 1)).collect()
}

fn events(script: &str) -> Vec<String> {
    timed(&mut world(script, |_| {}), 200_000)
}

#[test]
fn a_lead_is_real_time_and_only_as_long_as_the_take_allows() {
    assert_eq!(
        events(
            "bucket b { \"long.wav\"; lead: 200ms; lead Beat: 50ms }\n\
             sound s { play b with pitch: 12st }"
        ),
        [
            "0 [Early] due 2400",
            "6000 \"Hi\" for 12000",
            "9600 [Beat] due 12000",
            "18000 Hi is over"
        ]
    );
}

#[test]
fn a_lead_reaches_across_a_loops_seam_and_a_cut_takes_it_back() {
    let script = "bucket b { \"long.wav\"; lead Early: 1.5s }\n\
        sound s { let v = start b with looped: true; wait 700ms; stop v }";
    let expected = [
        "0 [Early] due 4800",
        "0 [Early] due 52800",
        "12000 \"Hi\" for 24000",
        "24000 [Beat] due 24000",
        "28800 [Early] due 100800",
        "33600 no [Early] due 52800",
        "33600 Hi is over",
        "33600 no [Early] due 100800",
    ];
    assert_eq!(events(script), expected);
}

#[test]
fn each_end_has_the_id_of_its_beginning() {
    let mut world = world(
        "bucket b { \"long.wav\"; lead: 1s }\nsound s { let v = start b; wait 300ms; stop v }",
        |_| {},
    );
    world.render(20_000);
    let id = |event: spirant::Event| match event.kind {
        EventKind::Cue { id, .. } | EventKind::Subtitle { id, .. } => Some(id as i64),
        EventKind::CueCancel { id, .. } | EventKind::SubtitleEnd { id, .. } => Some(-(id as i64)),
        _ => None,
    };
    assert_eq!(world.engine.events().filter_map(id).collect::<Vec<_>>(), [1, 2, 3, -2, -3]);
}

#[test]
fn an_offset_joins_the_subtitle_that_is_under_way() {
    assert_eq!(
        events("sound s { play \"long.wav\" with offset: 600ms }"),
        ["0 \"Hi\" for 7200", "7200 Hi is over"]
    );
}

#[test]
fn cues_follow_a_change_of_pitch_and_none_comes_twice() {
    let script = "state bend: pitch = 0st
        bucket b { \"long.wav\"; lead Beat: 200ms }
        sound s { pitch: bend; start b; wait 399ms; bend = -12st }";
    assert_eq!(
        events(script),
        [
            "4800 [Early] due 4800",
            "12000 \"Hi\" for 24000",
            "14400 [Beat] due 24000",
            "52800 Hi is over"
        ]
    );
}

#[test]
fn cues_are_the_same_streamed_virtual_and_at_any_buffer_size_and_wait_out_a_pause() {
    let script = |stream| {
        format!(
            "bucket b {{ \"long.wav\"; lead: 1ms; stream: {stream} }}\n\
             sound s {{ play b with looped: true }}"
        )
    };
    let usual = events(&script(false));
    assert_eq!(timed(&mut world(&script(true), |_| {}), 200_000), usual);

    let mut unheard = world(&script(false), |settings| settings.capacities.audible_takes = 0);
    assert_eq!(timed(&mut unheard, 200_000), usual);

    let mut world = world(&script(false), |_| {});
    let master = world.engine.bus("master").unwrap();
    world.engine.update();
    world.engine.pause(master).unwrap();
    world.engine.update_at(13_000).unwrap();
    world.engine.resume(master).unwrap();
    world.engine.update_at(113_000).unwrap();
    assert_eq!(timed(&mut world, 140_000)[2..], ["123952 [Beat] due 124000", "136000 Hi is over"]);
}

#[test]
fn a_script_wakes_when_a_cue_below_its_voice_is_heard_or_the_voice_ends() {
    let script = "command woke()
        bucket b { \"long.wav\"; lead: 1s }
        sound song { wait 1ms; play b }
        sound s { let v = start song; repeat 3 { wait cue Beat of v; emit woke() } }";
    let woken: Vec<String> =
        events(script).into_iter().filter(|event| event.contains("woke")).collect();
    assert_eq!(woken, ["24048 woke()", "48048 woke()", "48048 woke()"]);
}

#[test]
fn cues_on_the_first_and_last_frame_are_heard() {
    let track = b"0:00,000 --> 0:00,000\n[Edge]\n\n0:00,100 --> 0:00,100\n[Edge]";
    let script =
        "command woke()\nsound s { let v = start \"a.wav\"; wait cue Edge of v; emit woke() }";
    let mut world = World::of(compile_with(script, &[("a.srt", track)]).unwrap(), |_| {});
    world.engine.start(world.main, "s", &[]).unwrap();
    assert_eq!(timed(&mut world, 9600), ["0 [Edge] due 0", "0 woke()", "4800 [Edge] due 4800"]);
}

#[test]
fn a_flood_of_cues_is_bounded_and_counted() {
    let track = "0:00,000 --> 0:00,010\nwords\n\n0:00,000 --> 0:00,000\n[Tick]\n\n".repeat(20_000);
    let script = "bucket b { \"takes/1.wav\"; lead: 60s }\n\
        sound s { play b with looped: true, pitch: 48st }";
    let mut world =
        World::of(compile_with(script, &[("takes/1.srt", track.as_bytes())]).unwrap(), |_| {});
    world.engine.start(world.main, "s", &[]).unwrap();
    world.render(4800);
    assert!(world.engine.status().lost_cues > 0);
    assert_eq!(world.engine.status().overloaded_quanta, 1);
}

#[test]
fn a_caption_shows_with_each_take_and_layers_share_one() {
    let script = "sound layer { start \"a.wav\"; play \"b.wav\" }\n\
        sound s { caption: \"[hum]\"; play layer; wait 100ms; play \"c.wav\" }";
    assert_eq!(
        events(script),
        [
            "0 layer \"[hum]\" for 4800",
            "4800 layer [hum] is over",
            "9600 \"[hum]\" for 4800",
            "14400 [hum] is over"
        ]
    );
}

#[test]
fn the_game_reads_a_driven_state_without_events() {
    let mut world = world(
        "state at: time = 0s\n\
         sound s { drive at: playhead; \
         play \"long.wav\" with pitch: -12st, offset: 800ms }",
        |_| {},
    );
    let at = world.engine.variable::<f64>("at").unwrap();
    world.run(128);
    assert_eq!(world.run(9600), [""; 0]);
    assert!((world.engine.get(world.main, at).unwrap() - 0.9).abs() < 0.002);
}
