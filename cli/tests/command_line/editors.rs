//! `fmt`, `lsp` and `--why`.

use std::process::Command;

use crate::folder::Folder;

#[test]
fn fmt_changes_only_what_it_can_read_and_keeps_line_ends() {
    let folder = Folder::with_script("sound s{wait 1s} // å\r\n");
    folder.write("project/deep/broken.scr", "sound t{wait +}");
    folder.run("fmt project/main.scr --check").exits(1, &["main.scr` is not formatted"]);
    folder.run("fmt project").exits(1, &["broken.scr:1:", "1 of 2 scripts changed"]);
    let text = |name| std::fs::read_to_string(folder.path(name)).unwrap();
    assert_eq!(
        [text("project/main.scr"), text("project/deep/broken.scr")],
        ["sound s { wait 1s } // å\r\n", "sound t{wait +}"]
    );

    folder.run("fmt project/main.scr --check").exits(0, &[]);
    folder.run("fmt project/a.wav").exits(1, &["neither a .scr file nor a folder"]);
}

#[test]
fn why_prints_each_take_and_silence() {
    let folder = Folder::with_script(
        "input speed: number = 0\nsound s {\n    wait 1s\n    if speed > 2 { play \"a.wav\" }\n}",
    );
    let explanation = "0.000 s  main: silence for 1.000 s
    main.scr:3: at 0.000 s, `s` waits 1.000 s at `wait 1s`
1.000 s  main: a.wav
    main.scr:4: `speed > 2`: yes (`speed` was 3)
    main.scr:4: `s` played it with `play \"a.wav\"`
";
    assert_eq!(
        folder.run("render project --sound s --set speed=3 --why").exits(0, &[]).stdout,
        explanation
    );

    folder.run("render project --sound s --why --events -").exits(2, &["give `--events` a file"]);
}

#[test]
#[ignore = "needs Neovim, which `./run test` installs"]
fn neovim_gets_every_answer() {
    let folder = Folder::with_script("");
    folder.write(
        "på vej/main.scr",
        "use std.breathing\n\
        // How high she is.\n\
         input højde: number = 0\n\
         bucket taps { \"../project/a.wav\" }\n",
    );
    folder.write("på vej/deep/𝄞 ben.scr", "sound s { pan: højde }\r\n");
    let mut neovim = Command::new("nvim");
    neovim.args([
        "--headless",
        "--clean",
        "-n",
        "-c",
        concat!("luafile ", env!("CARGO_MANIFEST_DIR"), "/tests/command_line/neovim.lua"),
        "-c",
        "cquit",
    ]);
    neovim
        .current_dir(folder.path("på vej"))
        .env("SPIRANT", env!("CARGO_BIN_EXE_spirant"))
        .env("HOME", folder.path(""))
        .env("SPIRANT_HOME", folder.path("home"));
    assert_eq!(spirant_tests::output_of(&mut neovim), "done");

    let renamed = std::fs::read_to_string(folder.path("på vej/main.scr")).unwrap();
    assert!(renamed.contains("input 高さ: number"));
}
