//! Cue tracks and strings tables as people save them, and the compiler's messages about them.

use spirant::{Bank, Diagnostic};
use spirant_tests::{World, compile_with, wav};

const SCRIPT: &str = "strings \"lines.csv\"\nsound s { play \"long.wav\" }";
const TABLE: &str = "key,en,da\nHI,\"Hi, \"\"you\"\"\",Hej på dig\n";
const TRACK: &str =
    "1\n00:00:00,100 --> 00:00:00,900\nHI\n\n2\n00:00:00,500 --> 00:00:00,600\n[Beat]\n";

fn heard(bank: Bank, language: &str) -> Vec<String> {
    let mut world = World::of(bank, |_| {});
    world.engine.set_language(language).unwrap();
    world.engine.start(world.main, "s", &[]).unwrap();
    world.run(100_000)
}

fn project(table: &[u8], track: &[u8]) -> Result<Bank, spirant::BankError> {
    compile_with(SCRIPT, &[("lines.csv", table), ("long.srt", track)])
}

fn messages(compiled: Result<Bank, spirant::BankError>) -> Vec<String> {
    let show = |found: &Diagnostic| format!("{}: {}", found.place.as_ref().unwrap(), found.message);
    compiled
        .map_or_else(|error| error.diagnostics, |bank| bank.warnings().into())
        .iter()
        .map(show)
        .collect()
}

fn in_both_languages(table: &[u8], track: &[u8]) -> [Vec<String>; 2] {
    let bank = project(table, track).unwrap();
    ["en", "DA"].map(|language| heard(bank.clone(), language))
}

#[test]
fn loose_tracks_give_what_a_clean_one_does() {
    let clean = in_both_languages(TABLE.as_bytes(), TRACK.as_bytes());
    assert_eq!(
        [&clean[0][1], &clean[1][1]],
        [r#"4800 s "Hi, \"you\"" for 38400"#, r#"4800 s "Hej på dig" for 38400"#]
    );

    let forms = [
        format!("\u{feff}{}", TRACK.replace('\n', "\r\n")),
        TRACK.replace('\n', "\r"),
        TRACK.replace('\n', " \r\r\n"),
        TRACK.replace('\n', "\n\n"),
        TRACK.replace("\n\n", "\n"),
        "0:00.5->0:0:0,60 X1:40 X2:600\n\
         <i>[ Beat ]</i>\n\n\
         00:00:00:100-->00: 00: 00.9\n\
         {\\an8}HI"
            .into(),
        "WEBVTT - a song\n\
         Kind: captions\n\
         \n\
         NOTE 1\n\
         by ear\n\n\
         verse\n\
         00:00.100 --> 00:00.900 align:start\n\
         <v Ann>HI\n\n\
         00:00.500 --> 00:00.600\n\
         [Beat]"
            .into(),
    ];
    for form in forms {
        assert_eq!(in_both_languages(TABLE.as_bytes(), form.as_bytes()), clean, "{form:?}");
        assert_eq!(messages(project(TABLE.as_bytes(), form.as_bytes())), [""; 0]);
    }
}

#[test]
fn tables_from_spreadsheets_give_what_a_clean_one_does() {
    let clean = in_both_languages(TABLE.as_bytes(), TRACK.as_bytes());
    let forms: [Vec<u8>; 5] = [
        "Lyrics;;\r\n;;\r\nID;EN;Notes;Da\r\nHI;Hi, \"you\";loud;Hej på dig\r\n;;\r\n".into(),
        "Song, second draft\n\nnøgle, en, da\nHI, \"Hi, \"\"you\"\"\", Hej på dig".into(),
        "\u{feff}\ten\tda\nHI\tHi, \"you\"\tHej på dig"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        "sep=,\nen,da,Key\n\"Hi, \"\"you\"\"\",Hej på dig,HI\n,,# the end".into(),
        TABLE.chars().map(|letter| letter as u8).collect(),
    ];
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(in_both_languages(form, TRACK.as_bytes()), clean, "form {index}");
        assert_eq!(
            messages(project(form, TRACK.as_bytes())).len(),
            usize::from(index == 4),
            "only a guess is a warning"
        );
    }
}

#[test]
fn what_cannot_be_read_is_reported_with_its_line() {
    let tracks = [
        ("", "1:1: the cue track `long.srt` has no entries"),
        ("1\n00:00:00,5 --> 00:00:00,1\nHI", "2:1: this entry ends before it starts"),
        ("00:00:00:12 --> 00:00:00:20\nHI", "1:1: the end of `00:00:00:12` could be frames"),
        (
            "00:00:00,1 --> 00:0\nHI\n\n00:00:7O,1 --> 00:00:80\nHI",
            "4:1: `00:00:7O,1` is not a time",
        ),
        ("00:00:00,1 --> 00:00:00,9\nHI\n\n2\nLost", "4:1: this entry has no times"),
        ("00:00:00,1 00:00:00,9\nHI", "1:1: write `-->`"),
        ("01:00:00,1 --> 01:00:00,9\nHI", "1:1: `long.wav` ends at 1.000 s"),
    ];
    let tables = [
        ("HI", "1:1: no row names the languages"),
        ("key,en\nHI,Hi, you", "2:1: `you` stands in no language's column"),
        ("key,en,EN\n", "1:1: `EN` has two columns"),
        ("key,en\nHI,a\nHI,b", "3:1: the key `HI` has two rows"),
        ("key\ten\nHI\t\"Run!\" she messages", "2:1: this row's quotes do not enclose a cell"),
        ("key,en\n,a", "2:1: this row has no key"),
        ("key,en\nHI,\"a\nHO,b\n", "2:1: a quote in this row is never closed"),
        ("key,en\nHI,\"a\nHO,\"b\"\nHA,c", "2:1: a quote in this row is never closed"),
    ];
    let track_cases = tracks.map(|(track, cause)| (TABLE, track, format!("long.srt:{cause}")));
    let table_cases = tables.map(|(table, cause)| (table, TRACK, format!("lines.csv:{cause}")));
    for (table, track, cause) in track_cases.into_iter().chain(table_cases) {
        let messages = messages(project(table.as_bytes(), track.as_bytes()));
        assert!(
            messages.iter().any(|message| message.starts_with(&cause)),
            "{cause} is not among {messages:?}"
        );
    }
}

#[test]
fn keys_that_are_missing_untranslated_unused_or_too_long_are_reported() {
    let table = "key,en,zh\nHI,Ten letter,六個字太多了\nHO,Ho,\nOLD,Old,舊";
    let track = "0:00,0 --> 0:00,5\nHI\n\n0:00,5 --> 0:00,7\nHO\n\n0:00,7 --> 0:00,9\nHA";
    let expected = [
        "lines.csv:3:1: `HO` is untranslated in `zh`",
        "lines.csv:4:1: `OLD` is unused: no subtitle or caption has it",
        "long.srt:1:1: `HI` is too long to read in `zh`: it needs 0.60 s, and is shown for 0.50 s",
        "long.srt:7:1: `HA` is missing from the strings table, so it is shown as it is",
    ];
    assert_eq!(messages(project(table.as_bytes(), track.as_bytes())), expected);

    let heard = heard(project(table.as_bytes(), track.as_bytes()).unwrap(), "zh");
    assert!(heard.contains(&"24000 s \"Ho\" for 9600".into()));
    assert!(heard.contains(&"33600 s \"HA\" for 9600".into()));
}

#[test]
fn dialogue_is_in_the_language_of_its_start_and_falls_back_to_the_first() {
    let [short, long] = [4800, 9600].map(|frames| wav(&vec![0.5; frames], 48_000, 1));
    let script = "strings \"lines.csv\"\n\
        command lasts(length: time)\nbucket b { \"vo/{language}/*.wav\"; order: cycle }
        sound s { loop { let line = pick(b); emit lasts(line.length); play line } }";
    let files: [(&str, &[u8]); 6] = [
        ("lines.csv", b"key,en,da\nHI,H,J"),
        ("vo/en/1.wav", &short),
        ("vo/en/1.srt", b"0:00,0 --> 0:00,1\nHI"),
        ("vo/en/2.wav", &short),
        ("vo/DA/1.wav", &long),
        ("vo/en/._1.wav", b"\0\x05\x16\x07"),
    ];
    assert_eq!(
        messages(compile_with(script, &files)),
        ["main.scr:3:12: `vo/da/2.wav` is not recorded, so `en` is heard in its place"]
    );

    let mut world = World::of(compile_with(script, &files).unwrap(), |_| {});
    world.engine.start(world.main, "s", &[]).unwrap();
    assert_eq!(world.run(128), ["0 s lasts(0.1)", "0 s play vo/en/1.wav", "0 s \"H\" for 4800"]);
    assert!(world.engine.set_language("de").unwrap_err().to_string().contains("`da`"));

    world.engine.set_language("da").unwrap();
    assert_eq!(world.engine.language(), Some("da"));
    assert_eq!(world.engine.text("HI").as_deref(), Some("J"));
    assert_eq!(
        world.run(9600)[2..],
        [
            "4800 s play vo/en/2.wav",
            "9600 s lasts(0.2)",
            "9600 s play vo/DA/1.wav",
            "9600 s \"J\" for 4800"
        ]
    );
}

#[test]
fn figures_that_differ_are_shown_to_differ() {
    let track = b"0:00,000 --> 0:00,499\nHI";
    assert_eq!(
        messages(project(b"key,en\nHI,Ten letter", track)),
        ["long.srt:1:1: `HI` is too long to read in `en`: it needs 0.500 s, and is shown for \
          0.499 s"]
    );
}

#[test]
fn a_sentence_in_brackets_is_a_caption_or_a_warning_unless_a_script_names_it() {
    let compile = |name: &str, table: &str, statement: &str| {
        let script = format!(
            "strings \"lines.csv\"\n\
             sound other {{ caption: SIGH }}\n\
             sound s {{ let v = start \"long.wav\"; {statement} }}"
        );
        let track = format!("0:00,0 --> 0:01,0\n[{name}]");
        let table = format!("key,en\nSIGH,Oh\n{table}");
        compile_with(&script, &[("lines.csv", table.as_bytes()), ("long.srt", track.as_bytes())])
    };
    let has_event = |compiled: Result<Bank, _>, event: &str| {
        heard(compiled.unwrap(), "en").iter().any(|heard| heard == event)
    };

    for sentence in ["door slams", "DOOR SLAMS", "Gasps!", "ドアが閉まる"] {
        let messages = messages(compile(sentence, "", ""));
        assert_eq!(messages.len(), 1, "{messages:?}");
        assert!(messages[0].starts_with(&format!("long.srt:1:1: `[{sentence}]` reads like a")));
    }
    assert!(has_event(compile("door slams", "", ""), "0 s [door slams] due 0"));
    for name in ["ToothFall", "Verse 2"] {
        assert_eq!(messages(compile(name, "", "")), [""; 0]);
    }

    let row = "[door slams],[a door slams]";
    assert_eq!(messages(compile("door slams", row, "")), [""; 0]);
    assert!(has_event(compile("door slams", row, ""), "0 s \"[a door slams]\" for 48000"));

    let wait = "wait cue \"door slams\" of v";
    assert_eq!(messages(compile("door slams", "", wait)), [""; 0]);
    assert!(has_event(compile("door slams", row, wait), "0 s [door slams] due 0"));
}
