//! What `bindings` writes compiles, even with awkward names, and stops compiling after a rename.

use std::process::Command;

use spirant_tests::output_of;

use crate::folder::Folder;

const SCRIPT: &str = r#"
use std.emotion
enum Stance { stance, Self, 低い, fooBar, foo_bar }
input type: Stance = stance
input højde: number[Stance] = [_: 0]
command hit(hit: Stance, class: bool, emitter: emitter, by: take, at: time)
command ping()
enum Spirant { c }
command to_string(get_type: int)
sound clash(size_t: int, int64_t: int, z: int, spirant_start: int) { }
sound strike(
    count: int = 1, new: Stance, friend: emitter = none, from: bucket = none, event: bool = true
) { }
"#;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Checks that the game's file compiles with the bindings, and fails to once a sound is renamed.
fn check_bindings(language: &str, file: &str, game: (&str, &str), compiler: impl Fn() -> Command) {
    let (game_file, game_code) = game;
    let folder = Folder::with_script(SCRIPT);
    folder.write(game_file, game_code);
    let flags = format!("bindings project --lang {language} --out {file}");
    folder.run(&flags).exits(0, &[]);
    output_of(compiler().current_dir(folder.path("")));

    folder.write("project/main.scr", SCRIPT.replace("strike", "smite"));
    folder.run(&flags).exits(0, &[]);
    let refusal = compiler().current_dir(folder.path("")).output().unwrap();
    assert!(!refusal.status.success());

    let messages = [refusal.stdout, refusal.stderr].concat();
    assert!(String::from_utf8_lossy(&messages).contains("trike"));
}

#[test]
#[ignore = "needs C and C++ compilers, which `./run test` installs"]
fn in_c_and_cpp() {
    let game = "#include \"audio.h\"
        bool go(SpirantEngine engine, SpirantEmitter on, SpirantEvent *event, AudioHit *hit) {
            return !audio_start_strike(engine, on, NULL, AUDIO_STANCE_SELF, &on, NULL, NULL, NULL)
                && audio_read_hit(event, hit);
        }";
    for flags in [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++20"]] {
        check_bindings("c", "audio.h", ("game.c", game), || {
            let mut command = Command::new(flags[0]);
            command.args(&flags[1..]).args([
                "-Wall",
                "-Wextra",
                "-pedantic",
                "-Werror",
                "-fsyntax-only",
                "game.c",
                &format!("-I{ROOT}/bindings/c/include"),
            ]);
            command
        });
    }
}

#[test]
#[ignore = "needs Mono, which `./run test` installs"]
fn in_c_sharp() {
    let game = "public class Game { public void Go(Spirant.Engine engine) => \
        Audio.Sounds.Strike(engine, engine.Emitter(), null, Audio.Stance.Self_); }";
    check_bindings("csharp", "Audio.cs", ("Game.cs", game), || {
        let mut command = Command::new("mcs");
        command.args([
            "-unsafe",
            "-warnaserror",
            "-target:library",
            "Game.cs",
            "Audio.cs",
            &format!("-recurse:{ROOT}/bindings/csharp/Runtime/Core/*.cs"),
        ]);
        command
    });
}

#[test]
fn names_that_would_be_alike_never_take_each_others_place() {
    let identifiers = |names: &[&str]| {
        let script: String = names.iter().map(|name| format!("input {name}: int = 0\n")).collect();
        let code =
            Folder::with_script(&script).run("bindings project --lang csharp").exits(0, &[]).stdout;
        code.split("Spirant.Variable ")
            .skip(1)
            .map(|rest| rest.split('(').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let all = identifiers(&["level_1", "level1", "level_12"]);
    assert!(all[0] != all[1]);
    assert!(all[..2].iter().all(|made| made.starts_with("Level1_")));
    assert_eq!(all[2], "Level12");
    assert_eq!(identifiers(&["level1", "level_12"]), ["Level1", "Level12"]);
}

/// The Rust that is written for this script stands beside it, so that it is compiled and run here.
#[rustfmt::skip]
#[path = "bindings/walk.rs"]
mod walk;

#[test]
fn in_rust() {
    let script = include_str!("bindings/walk.scr");
    let written =
        Folder::with_script(script).run("bindings project --lang rust").exits(0, &[]).stdout;
    assert_eq!(written, include_str!("bindings/walk.rs").replace("\r\n", "\n"));

    let mut world = spirant_tests::World::new(script);
    let stance = walk::variables::type_(&world.engine).unwrap();
    world.engine.set(world.main, stance, walk::enums::Stance::U4f4eu3044).unwrap();
    walk::sounds::walk(&mut world.engine, world.main, 2.0, None).unwrap();
    world.render(1);
    let step = walk::commands::Step::read(&world.engine.next_event().unwrap()).unwrap();
    assert_eq!(step.stance, walk::enums::Stance::U4f4eu3044);
    assert_eq!(step.pace, 2.0);
    assert_eq!(step.emitter_, None);
}
