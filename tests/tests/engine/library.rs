//! The standard library's namespaces, as scripts and the game see them.

use spirant::{Bank, Value};
use spirant_tests::{World, compile};

fn messages(error: spirant::BankError) -> Vec<String> {
    error
        .diagnostics
        .into_iter()
        .map(|found| format!("{}; {}", found.message, found.fix.unwrap_or_default()))
        .collect()
}

#[test]
fn the_game_drives_the_library_by_short_names_and_gets_full_ones_back() {
    let mut world = World::new(
        "use std.breathing\n\
         bucket injured { \"a.wav\" }\n\
         const ann = Character([idle: \"long.wav\", injured: injured, _: none], injured_share: 1)",
    );
    let injured = world.engine.variable::<bool>("injured").unwrap();
    let tension = world.engine.variable::<Value>("breathing.tension").unwrap();
    world.engine.set(world.main, injured, true).unwrap();
    world.engine.set(world.main, tension, "Tension.stealth").unwrap();
    world.engine.start(world.main, "breathe", &["ann".into()]).unwrap();
    world.render(1);
    let face = world.engine.next_event().unwrap();
    assert_eq!(
        face.command("face").map(|face| (face.name(), face.int("anim"), face.number("length"))),
        Some(("breathing.face", Some(12), Some(0.1)))
    );

    world.engine.start(world.main, "suppress", &[2.0.into()]).unwrap();
    assert!(world.run(128).contains(&"128 breathing.murmur interrupt".into()));
    assert!(world.engine.start(world.main, "breathing._heart", &[]).is_err());
    assert!(world.engine.variable::<bool>("_walking").is_err());
}

#[test]
fn a_projects_name_hides_the_librarys_which_keeps_its_own() {
    let script = r#"
use std.breathing
input velocity: time = 1s
enum Mood { forever, release }
command mark(own: time, theirs: number, mood: Mood)
fn intensity() { }
scene go {
    let ellie = emitter("ellie")
    ellie.breathing.velocity = 2
    let mood = forever
    let level: breathing.Tension = breathing.Tension.combat
    emit mark(ellie.velocity, ellie.breathing.velocity + breathing.intensity(), mood)
}"#;
    let mut world = World::new(script);
    world.engine.start_scene("go").unwrap();
    assert_eq!(world.run(1)[0], "0 go mark(1, 2, forever)");

    let kind = |name| world.engine.bank().variable(name).unwrap().kind;
    assert_eq!(
        [kind("velocity"), kind("breathing.velocity")],
        [spirant::ValueKind::Time, spirant::ValueKind::Number]
    );
}

#[test]
fn an_override_replaces_the_librarys_everywhere() {
    let script = "use std.creatures\n\
        override bucket groans { \"a.wav\" with tag: own }\n\
        const own = 9\n\
        override command breathing.face(anim: int, length: time, power: number)";
    let mut world = World::new(script);
    assert!(world.engine.bank().takes().all(|take| !take.contains("groans")));

    world.engine.start(world.main, "infected", &[]).unwrap();
    assert_eq!(
        world.run(1),
        ["0 creatures.infected breathing.face(9, 0.1, 1)", "0 creatures.infected play a.wav"]
    );
}

#[test]
fn a_name_that_two_modules_share_must_be_qualified() {
    let project = |main: &str| {
        let modules = [
            ("a.scr", "module std.a\nconst gap = 1s"),
            ("b.scr", "module std.b\nconst gap = 2s\nconst twice = 2 * gap"),
        ];
        Bank::compile_from_memory(
            modules.into_iter().chain([("main.scr", &*format!("use std.a\nuse std.b\n{main}"))]),
        )
    };
    assert!(project("sound s { wait a.gap + b.gap + twice }\noverride const b.gap = 3s").is_ok());

    for main in ["sound s { wait gap }", "override const gap = 3s"] {
        assert_eq!(
            messages(project(main).unwrap_err()),
            ["several modules have a `gap`; write `a.gap` or `b.gap`"]
        );
    }
}

#[test]
fn a_module_in_the_project_takes_the_place_of_the_embedded_one() {
    let bank = Bank::compile_from_memory([
        ("main.scr", "use std.breathing"),
        ("own.scr", "module std.breathing\nsound sigh { }"),
    ])
    .unwrap();
    assert_eq!(bank.sounds().collect::<Vec<_>>(), ["breathing.sigh"]);
}

#[test]
fn a_module_that_does_not_exist_is_the_only_error() {
    let error = compile("use std.breathng\nsound s { play breathe(none) }").unwrap_err();
    assert_eq!(
        messages(error),
        ["the standard library has no module `breathng`; did you mean `breathing`?"]
    );
}
