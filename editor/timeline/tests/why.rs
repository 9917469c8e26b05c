//! Each take and silence is explained, and tracing changes nothing.

use spirant::observation;
use spirant_timeline::{Line, Story};
use spirant_tests::World;

const SCRIPT: &str = r#"
enum Gait { walk, run }
state rate: number = 0.6
state gait: Gait = run
state ready: bool = false
channel vox
const steps = [walk: "a.wav", run: "b.wav"]
sound breathe {
    channel: vox
    resume: true
    loop {
        let rest = 200ms
        match rate {
            ..0.5 => play "a.wav"
            0.5.. => if rest > 100ms and not ready { play steps[gait] } else { play "c.wav" }
        }
        wait rest
    }
}
sound shout { channel: vox; priority: 1; wait 500ms }
sound whisper { channel: vox; priority: -1; play "a.wav" }
sound sleeper { wait until rate > 0.9; play "c.wav" }
sound shot { limit: 1; cooldown: 10ms; play "long.wav" }
scene story {
    start breathe
    wait 450ms
    start shout
    start whisper
    rate = 0.2
    wait 1s
}
scene guns { start shot; start shot; wait 50ms; start shot on emitter("other"); wait 1s }
"#;

fn story_of(start: impl Fn(&mut World)) -> Story {
    let [mut plain, mut traced] = [(); 2].map(|()| World::new(SCRIPT));
    observation::begin(&mut traced.engine, 1 << 12, true);
    [&mut plain, &mut traced].into_iter().for_each(start);
    assert_eq!(plain.render(60_000), traced.render(60_000));
    assert_eq!(plain.run(0), traced.run(0));
    let mut story = Story::new(100);
    story.learn(traced.engine.bank());
    story.add(observation::report(&mut traced.engine));
    story
}

fn shown(lines: &[Line]) -> Vec<String> {
    lines
        .iter()
        .map(|line| format!("{} {}", line.span.as_ref().map_or(0, |span| span.line), line.text))
        .collect()
}

#[test]
fn a_take_has_the_branches_of_its_own_pass_and_what_they_saw() {
    let story = story_of(|world| _ = world.engine.start_scene("story"));
    let takes = &story.tracks["main"].takes;
    let first = [
        "25 `story` came to `start breathe`",
        "14 `..0.5`: no (`rate` was 0.6)",
        "15 `rest > 100ms and not ready`: yes (`rest` was 0.2s, `ready` was false)",
        "15 `gait` was run",
        "15 `breathe` played it with `play steps[gait]`",
    ];
    assert_eq!(
        (shown(&takes[0].why), shown(&takes[1].why)),
        (first.map(String::from).into(), first.map(String::from).into())
    );
    assert_eq!(
        shown(&takes[2].why)[1..],
        ["14 `..0.5`: yes (`rate` was 0.2)", "14 `breathe` played it with `play \"a.wav\"`"]
    );
}

#[test]
fn a_silence_has_its_waits_and_who_interrupted_or_refused() {
    let story = story_of(|world| _ = world.engine.start_scene("story"));
    assert!(
        shown(&story.why_silent("main", 4800..9000))
            .contains(&"17 at 0.100 s, `breathe` waits 0.200 s at `wait rest`".into())
    );
    let reasons =
        shown(&story.why_silent("main", story.tracks["main"].silent_since(30_000)..30_000));
    for reason in [
        "8 at 0.450 s, `breathe` waits to resume: `shout` has the channel `vox`",
        "0 at 0.450 s, `whisper` was refused: `shout` has the channel `vox`",
    ] {
        assert!(reasons.contains(&reason.into()), "{reasons:#?}");
    }
    let story = story_of(|world| _ = world.engine.start(world.main, "sleeper", &[]));
    assert_eq!(
        shown(&story.why_silent("main", 0..9000)),
        ["22 at 0.000 s, `sleeper` waits at `wait until rate > 0.9` (`rate` was 0.6)"]
    );
}

#[test]
fn a_theft_and_a_cooldown_are_named_and_the_take_is_as_long_as_it_sounded() {
    let story = story_of(|world| _ = world.engine.start_scene("guns"));
    let track = &story.tracks["main"];
    assert_eq!(
        Vec::from_iter(track.marks.iter().map(|mark| &*mark.line.text)),
        [
            "`shot` was refused: its `cooldown` had not passed",
            "`shot` was stolen: its `limit` was reached, and a newer `shot` on other took its place"
        ]
    );
    assert_eq!(track.takes[0].frames, 0..2400);
}
