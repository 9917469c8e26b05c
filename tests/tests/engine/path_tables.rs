//! Tables that paths fill, and subtitles whose keys are the names of their files.

use spirant::Bank;
use spirant_tests::{World, compile_with, wav};

const ENUMS: &str = "enum Speaker { guard, medic }\nenum Situation { lost, lost_target }\n";

fn project(script: &str, takes: &[&str], table: &str) -> Bank {
    let take = wav(&[0.5; 96_000], 48_000, 1);
    let mut files: Vec<_> = takes.iter().map(|&name| (name, &take[..])).collect();
    files.push(("lines.csv", table.as_bytes()));
    compile_with(&format!("{ENUMS}{script}"), &files).unwrap()
}

/// Returns the takes and the subtitles of the sound `s`, without their frames.
fn heard(bank: Bank, language: Option<&str>) -> Vec<String> {
    let mut world = World::of(bank, |settings| settings.offline = true);
    if let Some(language) = language {
        world.engine.set_language(language).unwrap();
    }
    world.engine.start(world.main, "s", &[]).unwrap();
    let events = world.run(500_000);
    let what = events.iter().filter_map(|event| Some(event.split_once(" s ")?.1));
    what.filter(|it| !it.ends_with("is over") && *it != "finished").map(String::from).collect()
}

#[test]
fn each_file_goes_to_the_longest_names_that_fit_it_and_gaps_are_listed() {
    let script = "const barks: bucket[Speaker, Situation] = \"vo/{Speaker}/{Situation}_*.wav\"
        sound s {
            for who in Speaker { for what in Situation { for take in barks[who, what] { play take } } }
        }";
    let takes = [
        "vo/guard/lost_2.wav",
        "vo/guard/lost_10.wav",
        "vo/guard/lost_target_1.wav",
        "vo/medic/lost_target_1.wav",
    ];
    let bank = project(script, &takes, "");
    let [warning] = bank.warnings() else { panic!("{:?}", bank.warnings()) };
    assert!(warning.to_string().contains("medic, lost"), "{warning}");
    assert_eq!(heard(bank, None), takes.map(|take| format!("play {take}")));
}

#[test]
fn a_files_name_is_its_key_with_as_many_folders_as_the_table_has() {
    let script = "strings \"lines.csv\"
        const hellos = bucket { \"{language}/{Speaker}/hello.wav\"; subtitles: true }
        sound s { for who in Speaker { play hellos[who] } }";
    let takes = ["en/guard/hello.wav", "en/medic/hello.wav", "da/medic/hello.wav"];
    let table = "key,en,da\nHELLO,Hello,Hej\nmedic/hello,Hold still,Lig stille\n";
    assert_eq!(
        heard(project(script, &takes, table), Some("da")),
        [
            "play en/guard/hello.wav",
            "\"Hej\" for 96000",
            "play da/medic/hello.wav",
            "\"Lig stille\" for 96000"
        ]
    );
}
