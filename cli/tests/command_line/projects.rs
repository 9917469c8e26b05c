use crate::Folder;

#[test]
fn a_new_project_checks_passes_its_test_and_sounds() {
    let folder = Folder::with_script("");
    folder.run("new game").ends(0, &["spirant play game"]);
    folder.run("check game").ends(0, &["ok: "]);
    assert!(folder.run("test game").ends(0, &[]).stdout.contains("passed, 0 failed"));
    folder.run("render game --scene sprint --seconds 2 --out s.wav").ends(0, &[]);
    assert!(folder.audio("s.wav").iter().any(|sample| sample.abs() > 0.01));
    folder.run("new game").ends(1, &["not an empty folder"]);
}

#[test]
fn a_failed_test_names_itself_its_place_and_what_it_saw() {
    let folder = Folder::with_script(
        "state rate: time = 250ms\ntest \"passes\" { }\ntest \"fails\" { wait 1s; expect rate * 2 > 1s and now > 0s }\ntest \"hangs\" { wait until false }",
    );
    let words = [
        "in \"fails\" at 1s: expected `rate * 2 > 1s and now > 0s`, but `rate * 2` was 0.5s, `rate` was 0.25s\n",
        "main.scr:3:25",
        "in \"hangs\" at 5s",
    ];
    assert_eq!(
        folder.run("test project --seconds 5").ends(1, &words).stdout,
        "ok    passes\nFAIL  fails\nFAIL  hangs\n1 test passed, 2 failed\n"
    );
    folder.run("test project --only pass").ends(0, &[]);
    folder.run("test project --only other").ends(1, &["no test"]);
}

#[test]
fn a_folder_is_all_its_scripts_and_a_file_is_what_it_uses() {
    let folder = Folder::with_script(
        "use \"lib\\Steps.scr\"\nuse \"../shared.scr\"\nsound s { play step; wait pause }",
    );
    folder.write("project/lib/steps.scr", "use \"../main.scr\"\nbucket step { \"../A.WAV\" }");
    folder.write("shared.scr", "use \"project/main.scr\"\nconst pause = 1s");
    folder.write("project/.backup/main.scr", "sound s { }");
    folder.write("project/other/broken.scr", "sound t { wait 200 }");
    let done = folder.run("render project/main.scr --sound s --events -").ends(0, &[]);
    assert_eq!(done.field("play", "take"), ["\"a.wav\""]);
    assert_eq!(folder.run("check project").ends(1, &["broken.scr:1:16"]).stderr.matches("error").count(), 1);
}

#[test]
fn the_bytecode_is_shown_beside_its_source() {
    let listing =
        Folder::with_script("sound s {\n    play \"a.wav\"\n}").run("disasm project").ends(0, &[]).stdout;
    assert!(listing.contains("main.scr:2  play \"a.wav\"") && listing.contains("PlayTake"), "{listing}");
}

#[test]
fn every_script_in_the_docs_compiles_and_passes_its_tests() {
    let pages = spirant_tests::files_in("docs", "md").into_iter().chain(spirant_tests::files_in(".", "md"));
    let mut count = 0;
    for (page, text) in pages {
        for script in text.split("```scr\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let folder = Folder::with_script(script);
            for take in script.split('"').skip(1).step_by(2).filter(|quoted| quoted.ends_with(".wav")) {
                for name in ["1", "2", "3"] {
                    folder.write(
                        &format!("project/{}", take.replace('*', name)),
                        spirant_tests::wav(&[0.5; 24_000], 48_000, 1),
                    );
                }
            }
            let done = folder.run("test project");
            assert!(done.status == 0 && !done.stderr.contains("-->"), "{}:\n{}", page.display(), done.stderr);
            count += 1;
        }
    }
    assert!(count >= 10);
}
