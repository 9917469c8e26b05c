//! Scripts of odd shapes and sizes: each limit from both sides, and long chains that must not
//! overflow the stack.

use spirant_tests::{World, compile, compile_with};

fn refusal(script: &str) -> Option<String> {
    compile(script).err().map(|error| error.diagnostics[0].message.clone())
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn each_limit_holds_from_both_sides() {
    type Script = fn(usize) -> String;

    // Each row holds a limit, the words of its error, and a script of any given size.
    let limits: [(usize, &str, Script); 15] = [
        (1024, "at most 1024 buses", |count| lines(count - 1, |index| format!("bus b{index}\n"))),
        (16 << 20, "larger than 16 MB", |size| "/".repeat(size)),
        (128, "at most 128 letters", |length| format!("channel {}", "å".repeat(length))),
        (1024, "at most 1024 letters", |length| format!("test \"{}\" {{ }}", "å".repeat(length))),
        (10_000, "at most 10000 takes", |count| {
            format!("bucket b {{ order: cycle\n{} }}", "\"a.wav\"\n".repeat(count))
        }),
        (16, "more than 65536 values", |count| {
            format!(
                "enum E {{ {} }}\n{}",
                lines(4096, |index| format!("m{index}, ")),
                lines(count, |index| format!("global state t{index}: int[E] = [_: 0]\n"))
            )
        }),
        (7, "more than 32768 values", |count| {
            format!(
                "enum E {{ {} }}\nsound s {{ {} }}",
                lines(4096, |index| format!("m{index}, ")),
                lines(count, |index| format!("let t{index}: int[E] = [_: 0]\n"))
            )
        }),
        (32, "more than 32 deep", |depth| {
            lines(depth - 1, |index| format!("bus b{index} {{ parent: b{} }}\n", index + 1))
                + &format!("bus b{}", depth - 1)
        }),
        (200, "at most 200 states", |count| {
            lines(count, |index| format!("state v{index}: int = 0\n"))
                + &format!("sound s {{ {} }}", lines(count, |index| format!("drive v{index}: 1\n")))
        }),
        (64, "nested more than 64 deep", |depth| {
            format!("sound s {{ {}{}", "if true { ".repeat(depth - 1), "}".repeat(depth))
        }),
        (128, "more than 128 steps", |terms| {
            format!("sound s {{ wait {} }}", vec!["now"; terms].join(" + "))
        }),
        (16, "at most 16 values", |count| {
            format!("command c({})", lines(count, |index| format!("p{index}: int, ")))
        }),
        (4096, "the most is 4096", |count| {
            format!(
                "enum E {{ {} }}\nconst t: int[E] = [_: 0]",
                lines(count, |index| format!("m{index}, "))
            )
        }),
        (4096, "more than 4096 values", |count| {
            lines(count, |index| format!("state v{index}: int = 0\n"))
        }),
        (16, "more than 16 deep", |depth| {
            lines(depth - 1, |index| format!("record R{index} {{ r: R{} }}\n", index + 1))
                + &format!("record R{} {{ }}\nstate r: R0 = none", depth - 1)
        }),
    ];
    for (most, message, script) in limits {
        assert_eq!(refusal(&script(most)), None);
        assert!(
            refusal(&script(most + 1)).is_some_and(|refusal| refusal.contains(message)),
            "{message}"
        );
    }
}

#[test]
fn long_chains_compile() {
    let count = 10_000;
    let constants = lines(count, |index| format!("const c{index} = c{} + 1\n", index + 1))
        + &format!("const c{count} = 0");
    let calls = lines(count, |index| format!("fn f{index}() {{ f{}() }}\n", index + 1))
        + &format!("fn f{count}() {{ }}");
    let branches = format!(
        "input n: int = 0\nsound s {{ {} {{ }} }}",
        lines(count, |index| format!("if n == {index} {{ wait 1s }} else "))
    );
    let alternatives = format!(
        "input n: int = 0\nsound s {{ wait match n {{ {}-1 => 1s, _ => 2s }} }}",
        lines(count, |index| format!("{index}, "))
    );
    for script in [constants, calls, branches, alternatives] {
        assert_eq!(refusal(&script), None);
    }
}

#[test]
fn floods_are_refused_in_few_words() {
    for piece in ["(", "{", "}", "-", "not ", "a.", "\"", "$ ", "x\n", "if true { 1 } else "] {
        let error =
            compile(&format!("sound s {{ let x = {} }}", piece.repeat(20_001))).unwrap_err();
        assert!(error.diagnostics.len() <= 201, "{piece}");
        assert!(error.to_string().len() < 200_000, "{piece}");
    }
}

#[test]
fn cues_and_leads_hold_from_both_sides() {
    let refusal = |cues: usize, leads: usize| {
        let track =
            lines(cues, |index| format!("00:00:00,000 --> 00:00:00,001\n[c{}]\n\n", index % 33));
        let script = format!(
            "bucket b {{ \"a.wav\"\n{} }}",
            lines(leads, |index| format!("lead c{index}: 1s\n"))
        );
        compile_with(&script, &[("a.srt", track.as_bytes())]).err().map(|error| error.to_string())
    };
    assert_eq!(refusal(100_000, 32), None);
    assert!(refusal(100_001, 0).unwrap().contains("100000"));
    assert!(refusal(33, 33).unwrap().contains("32"));
}

/// A stand-in without a length counts as 2 s. A tone is shorter, so these are quick to make.
#[test]
fn stand_ins_hold_from_both_sides() {
    let script = |count: usize| {
        lines(count / 100, |index| format!("bucket b{index} {{ synth(tone, takes: 100) }}\n"))
    };
    assert_eq!(refusal(&script(1800)), None);
    assert!(refusal(&script(1_000_000)).unwrap().contains("more than an hour"));
}

/// Starts a sound or a scene, and returns the faults and refusals of its first quantum.
fn faults(script: &str, name: &str, change: impl FnOnce(&mut spirant::Settings)) -> Vec<String> {
    let mut world = World::with(script, |settings| {
        settings.offline = true;
        change(settings);
    });
    if world.engine.start(world.main, name, &[]).is_err() {
        world.engine.start_scene(name).unwrap();
    }

    let mut events = world.run(128);
    events.retain(|event| event.contains("fault on") || event.contains("refused"));
    events
}

#[test]
fn instructions_depth_and_starts_hold_from_both_sides() {
    // Each line is one instruction, and so are the settings and the end.
    let straight = |count: usize| {
        faults(&format!("sound s {{ {}wait 1s }}", "let x = 1\n".repeat(count - 3)), "s", |_| {})
    };
    assert_eq!(straight(10_000).len(), 0);
    assert_eq!(straight(10_001).len(), 1);

    let nested = |depth| {
        faults(
            &format!(
                "state n: int = 0\n\
                 state next: sound = none\n\
                 sound s {{ next = s; n += 1; if n <= {depth} {{ play next }} }}"
            ),
            "s",
            |_| {},
        )
    };
    assert_eq!(nested(256).len(), 0);
    assert_eq!(nested(257).len(), 1);

    let voices = |count: usize| {
        faults(
            &format!("sound c {{ wait 1s }}\nsound s {{ repeat {} {{ start c }} }}", count - 1),
            "s",
            |settings| settings.capacities.voices = 100,
        )
    };
    assert_eq!(voices(100).len(), 0);
    assert_eq!(voices(101).len(), 1);

    // A start counts as 50 instructions, beside the few of its statement.
    let burst = |count| {
        faults(
            &format!("sound c {{ }}\nsound s {{ repeat {count} {{ start c }} }}"),
            "s",
            |settings| settings.capacities.instructions = 10_000,
        )
    };
    assert!(burst(160).is_empty());
    assert!(!burst(200).is_empty());

    let mut world =
        World::with("sound s { }", |settings| settings.capacities.starts_per_update = 5);
    assert_eq!((0..9).filter(|_| world.engine.start(world.main, "s", &[]).is_ok()).count(), 4);
}

#[test]
fn sounds_and_scenes_that_double_on_one_frame_are_contained() {
    for (kind, verb) in [("sound", "play"), ("sound", "start"), ("scene", "play")] {
        let doubler =
            |index| format!("{kind} s{index} {{ {verb} s{0}; {verb} s{0} }}\n", index + 1);
        let rest = format!("{kind} s60 {{ }}\nsound bystander {{ wait 1ms; play \"a.wav\" }}");
        let script = lines(60, doubler) + &rest;
        let mut world = World::new(&script);
        let doubling = world
            .engine
            .start(world.main, "s0", &[])
            .or_else(|_| world.engine.start_scene("s0"))
            .unwrap();
        world.run(256);
        world.engine.start(world.main, "bystander", &[]).unwrap();
        assert!(!world.engine.is_running(doubling));
        assert!(world.run(256).iter().any(|event| event.ends_with("bystander play a.wav")));
    }
}
