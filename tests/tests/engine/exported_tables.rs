//! Strings tables from Unity, Godot and dialogue spreadsheets, whose columns are not all languages.

use spirant::Bank;
use spirant_tests::{World, compile_with, wav};

const SCRIPT: &str = "strings \"*.csv\"\nsound s { caption: HI; play \"a.wav\" }";

fn bank(table: &str) -> Bank {
    compile_with(SCRIPT, &[("lines.csv", table.as_bytes())]).unwrap()
}

fn warnings(bank: &Bank) -> Vec<&str> {
    bank.warnings().iter().map(|warning| warning.message.as_str()).collect()
}

/// The events of the sound `s`, in a language or else in the one that the engine begins in.
fn events(bank: &Bank, language: Option<&str>) -> Vec<String> {
    let mut world = World::of(bank.clone(), |_| {});
    if let Some(language) = language {
        world.engine.set_language(language).unwrap();
    }
    world.engine.start(world.main, "s", &[]).unwrap();
    world.run(128)
}

/// The subtitle that the sound `s` shows.
fn shown(bank: &Bank, language: Option<&str>) -> String {
    let events = events(bank, language);
    events.iter().find_map(|event| event.split('"').nth(1)).unwrap().into()
}

#[test]
fn exports_give_their_languages_and_nothing_else() {
    let unity = ["English(en)", "French(fr)"];
    let cases = [
        ("Key,Id,English(en),French(fr)\nHI,5525,Hello,Salut", unity),
        (
            "Key,Id,Shared Comments,English(en),English(en) Comments,\
             French(fr),French(fr) Comments\n\
             \"HI\",,\"A greeting\",\"Hello\",\"Warm\",\"Salut\",\"\"",
            unity,
        ),
        ("keys,en,pt_BR,_notes,?context\nHI,Hello,Salut,Warm,Greeting", ["en", "pt_BR"]),
        (
            "keys,?plural,en,fr\n?pluralrule,,,nplurals=2\nHI,HIS,Hello,Salut\n,,Hellos,Saluts",
            ["en", "fr"],
        ),
        (
            "Line ID,Character,Scene,Direction,English,French,Notes,Status\n\
             ,,Docks,Night falls,,,,\n\
             HI,Ann,Docks,Warmly,Hello,Salut,Key,Final",
            ["English", "French"],
        ),
        (
            "Act one;second draft\n\nScene;Speaker;Line ID;English;Français;Seconds\n\
             Docks;Ann;HI;Hello;Salut;1,5",
            ["English", "Français"],
        ),
        ("Status,English,French,Line ID\nFinal,Hello,Salut,HI", ["English", "French"]),
        ("?context,en,fr,keys\nDocks,Hello,Salut,HI", ["en", "fr"]),
        ("KEY,ID,ENGLISH(EN),FRENCH(FR)\nHI,1,Hello,Salut", ["ENGLISH(EN)", "FRENCH(FR)"]),
        ("key,en,id\nHI,Hello,Salut", ["en", "id"]),
        ("key,jp,en\nHI,Hello,Salut", ["jp", "en"]),
    ];
    for (table, languages) in cases {
        let bank = bank(table);
        assert_eq!(bank.languages().collect::<Vec<_>>(), languages, "{table}");
        assert_eq!(shown(&bank, None), "Hello", "{table}");
        assert_eq!(shown(&bank, Some(languages[1])), "Salut", "{table}");
        assert_eq!(warnings(&bank), [""; 0], "{table}");
    }
}

#[test]
fn a_language_of_unitys_goes_by_its_heading_its_code_or_its_name() {
    let bank = bank("Key,English (UK),Chinese (Simplified)(zh-Hans)\nHI,Hello,你好");
    for name in ["Chinese (Simplified)(zh-Hans)", "zh_hans", "chinese (simplified)"] {
        assert_eq!(shown(&bank, Some(name)), "你好", "{name}");
    }
    assert!(World::of(bank, |_| {}).engine.set_language("uk").is_err());
}

#[test]
fn an_unknown_column_is_shown_only_when_it_is_asked_for() {
    let first = bank("key,Pirate,en\nHI,Ahoy,Hello");
    assert_eq!(shown(&first, None), "Hello");
    assert_eq!(shown(&first, Some("pirate")), "Ahoy");
    assert_eq!(
        warnings(&first),
        ["the column `Pirate` is no known language, so it is shown only if the game asks for it"]
    );

    assert_eq!(shown(&bank("key,en,Hint,fr\nHI,,Whisper it,Salut"), None), "Salut");
    assert_eq!(shown(&bank("key,en,Hint,fr\nHI,,Whisper it,"), Some("fr")), "HI");

    let declared = bank("key,Pirate (x-pirate),en\nHI,Ahoy,Hello");
    assert_eq!(shown(&declared, None), "Ahoy");
    assert_eq!(shown(&declared, Some("pirate")), "Ahoy");
    assert_eq!(warnings(&declared), [""; 0]);
}

#[test]
fn a_table_may_have_only_made_up_languages() {
    assert_eq!(warnings(&bank("key,Elvish\nHI,Suilad")), [""; 0]);

    let bank = bank("key,Wem,Elvish,Orcish\nHI,hi_01,Suilad,Throm");
    assert_eq!(shown(&bank, None), "Suilad");
    assert_eq!(shown(&bank, Some("orcish")), "Throm");
}

#[test]
fn takes_are_found_by_a_languages_heading_or_code_and_prove_a_made_up_one() {
    let take = wav(&[0.5; 4800], 48_000, 1);
    let script = "strings \"lines.csv\"\nsound s { caption: HI; play \"vo/{language}/hi.wav\" }";
    let files: [(&str, &[u8]); 4] = [
        ("lines.csv", b"Key,Id,pirate,English(en),French(fr)\nHI,1,Ahoy,Hello,Salut"),
        ("vo/pirate/hi.wav", &take),
        ("vo/English(en)/hi.wav", &take),
        ("vo/fr/hi.wav", &take),
    ];
    let bank = compile_with(script, &files).unwrap();
    assert_eq!(warnings(&bank), [""; 0]);
    assert_eq!(shown(&bank, None), "Ahoy");
    for (language, folder) in [(None, "pirate"), (Some("en"), "English(en)"), (Some("fr"), "fr")] {
        assert!(events(&bank, language).contains(&format!("0 s play vo/{folder}/hi.wav")));
    }
}

#[test]
fn tables_share_a_language_by_its_code() {
    let files: [(&str, &[u8]); 2] = [
        ("a.csv", b"key,en,fr\nHO,Ho,Ho"),
        ("b.csv", b"Key,Id,English(en),French(fr)\nHI,1,Hello,Salut"),
    ];
    let bank = compile_with(SCRIPT, &files).unwrap();
    assert_eq!(bank.languages().collect::<Vec<_>>(), ["en", "fr"]);
    assert_eq!(shown(&bank, Some("fr")), "Salut");
    assert_eq!(shown(&bank, Some("French(fr)")), "Salut");
}

#[test]
fn of_godots_rows_with_one_key_the_one_without_a_context_is_used() {
    let bank = bank("keys,?context,en\nHI,Menu,High\nHI,,Hello");
    assert_eq!(shown(&bank, None), "Hello");
    assert_eq!(
        warnings(&bank),
        ["this row is left out, since `HI` has another, and subtitles have no context"]
    );
}

#[test]
fn a_table_of_nothing_but_notes_is_an_error() {
    let table = b"Line ID,Scene,Direction\nHI,Docks,Warmly";
    let error = compile_with(SCRIPT, &[("lines.csv", table)]).unwrap_err();
    assert!(error.to_string().contains("no column is a language"), "{error}");
}
