//! C and C# open banks from their own memory and readers, and load levels and languages.

use std::path::Path;
use std::process::Command;

use spirant_tests::{built, compile_with, folder_with, output_of, wav};

/// What both programs print. Each source is released once, also those that were refused.
const EXPECTED: &str = r#"{"frame":0,"event":"level","name":"cave","change":"loaded"}
ready 1
{"frame":512,"event":"language","name":"de","ok":true}
play de.wav
{"frame":48512,"event":"level","name":"cave","change":"unloaded"}
ready 0
heard 1
released 3
"#;

fn banks() -> tempfile::TempDir {
    let take = wav(&vec![0.5; 96_000], 48_000, 1);
    let table = b"key,en,fr,de\n";
    let files: [(&str, &[u8]); 4] =
        [("lines.csv", table), ("en.wav", &take), ("fr.wav", &take), ("de.wav", &take)];
    let cave = "strings \"lines.csv\"
        bucket b { \"{language}.wav\"; codec: adpcm; stream: true; prefetch: none }
        sound talk { play b }";
    let [game, cave] = ["strings \"lines.csv\"", cave]
        .map(|script| built(&compile_with(script, &files).unwrap(), &[]));
    folder_with(&[("game.bank", &game), ("cave.bank", &cave)])
}

/// Makes a command that finds the shared library, which Cargo leaves beside the test.
fn in_folder(program: impl AsRef<std::ffi::OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    let libraries = std::env::current_exe().unwrap().with_file_name("");
    command.env("LD_LIBRARY_PATH", &libraries).env("LIBRARY_PATH", &libraries).current_dir(folder);
    command
}

#[test]
#[ignore = "needs a C compiler, which `./run test` installs"]
fn c_lends_its_memory_and_its_files() {
    let folder = banks();
    let here = env!("CARGO_MANIFEST_DIR");
    output_of(
        in_folder("cc", folder.path())
            .args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-fsanitize=address"])
            .args([format!("-I{here}/include"), format!("{here}/tests/sources.c")])
            .args(["-lspirant_c", "-o", "run"]),
    );
    assert_eq!(output_of(&mut in_folder(folder.path().join("run"), folder.path())), EXPECTED);
}

#[test]
#[ignore = "needs Mono, which `./run test` installs"]
fn c_sharp_lends_its_arrays_and_its_streams() {
    let folder = banks();
    let here = env!("CARGO_MANIFEST_DIR");
    output_of(
        in_folder("mcs", folder.path())
            .args(["-unsafe", "-warnaserror", "-warn:4", "-out:run.exe"])
            .arg(format!("-recurse:{here}/../csharp/Runtime/Core/*.cs"))
            .arg(format!("{here}/tests/Sources.cs")),
    );
    assert_eq!(output_of(in_folder("mono", folder.path()).arg("run.exe")), EXPECTED);
}
