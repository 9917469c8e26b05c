//! Answers for a script in which `‸` marks the cursor.

use std::collections::BTreeMap;

use spirant::tooling::{Analyser, Analysis};
use spirant_compiler::{Sort, Source, format};
use spirant_lsp::{complete, complete_edited, hover, rename};
use spirant_tests::{files_in, folder_with, wav};

const DECLARED: &str = "enum Mood { calm, wild }
record Body { rise: time = 1s }
const body = Body()
// How <b>hard</b> she works; see `[x](y)`.
input effort: number = 0
input mood: Mood = calm
command face(length: time)
channel vox
bucket breaths { \"takes/*.wav\" }
";

/// Analyses `script` after [`DECLARED`], and calls `ask` with the offset of the cursor.
fn at<T>(script: &str, ask: impl FnOnce(&Analysis, u32, &mut Analyser) -> T) -> T {
    let marked = format!("{DECLARED}{script}");
    let offset = marked.find('‸').unwrap() as u32;
    let text = marked.replace('‸', "");
    let take = wav(&[0.5; 12_000], 48_000, 1);
    let folder = folder_with(&[("main.scr", text.as_bytes()), ("takes/one.wav", &take)]);

    let mut analyser = Analyser::open(folder.path()).unwrap();
    let analysis = analyser.analyse(BTreeMap::new());
    ask(&analysis, offset, &mut analyser)
}

#[test]
fn completion_follows_what_stands_before_it() {
    // Each case has a script, the labels that must come first, and some that must not come at all.
    let cases = [
        ("sound s { emit ‸", "face", "effort"),
        ("sound s { channel: v‸ }", "vox", "face"),
        ("bus b { effect: ‸ }", "eq compressor", "face"),
        ("bus cave\nsound s { send ‸", "cave", "face"),
        ("sound s { wait body.‸ }", "rise", "effort"),
        ("sound s { if mood == Mood.‸", "calm wild", "mood"),
        ("sound s { if mood == ‸", "calm wild", "play"),
        ("sound s { let b = pick(breaths)\n wait b.le‸\n}", "length heard_length tag", "b"),
        (
            "sound s(n: int) { if true { let gone = 1 }\n let kept = 2\n wait ‸\n let later = 3 }",
            "kept n",
            "gone later",
        ),
        ("sound s { emit face(‸", "length:", "loop"),
        ("sound s { play \"takes/‸", "one.wav", "main.scr"),
        ("sound s { play ‸", "breaths s", "effort"),
        ("use std.‸", "alert ambience breathing", "effort"),
        ("preset near { pan: 1 }\nsound s { preset: ‸", "near", "effort"),
        ("preset near { ‸", "volume:", "play"),
        ("sound s { let v = start breaths\n wait v.pl‸\n}", "volume pitch pan playhead", "tag"),
        ("sound s { wait listener.he‸\n}", "x y z heading", "distance"),
        ("const xs = [1, 2]\nsound s { wait xs.co‸\n}", "count", "tag"),
        ("input x: ‸", "Mood Body bool", "effort"),
        ("bucket b { ‸", "order:", "play"),
        ("sou‸", "module use", "effort"),
        ("// ef‸", "", "effort"),
    ];
    for (script, first, absent) in cases {
        let (_, completions) = at(script, |analysis, offset, analyser| {
            complete(&analysis.text, 0, offset, Some(analyser.folder()))
        });
        let labels: Vec<&str> = completions.iter().map(|found| found.label.as_str()).collect();
        assert!(labels.join(" ").starts_with(first), "{script}: {labels:?}");
        for word in absent.split(' ') {
            assert!(!labels.contains(&word), "{script}: {labels:?}");
        }
    }
}

#[test]
fn completion_follows_text_that_has_changed_since_the_analysis() {
    let analysed =
        "sound first(gone: int) { }\nsound s(b: Body) {\n let kept = 2\n‸ let later = 3\n}";
    // Each case has a text in the analysed script, what it becomes, and labels as above.
    let cases = [
        (" let later", " wait ‸\n let later", "kept b", "gone later"),
        (" let later", " wait b.‸\n let later", "rise", "kept"),
        ("sound first", "// ö\nsound new { wait 1s; wait ‸ }\nsound first", "Mood", "b kept later"),
        (" let kept = 2\n", " wait ‸\n", "b Mood", "kept later"),
        ("kept = 2\n", "kept_on = 2\n wait ‸\n", "kept_on b", "kept later"),
        ("kept = 2\n", "köpt = 2\n wait ‸\n", "köpt b", "kept later"),
        (" let later", " let new = 1\n let own = ‸\n let later", "new kept b", "own later"),
        (" let later", " if true { let inner = 1 }\n wait ‸\n let later", "kept b", "inner"),
        (" let later", " for a in 0..2 { }\n for c in 0..2 { wait ‸ }\n let later", "c kept", "a"),
        ("= 3\n", "= 3\n wait ‸\n", "later kept b", "gone"),
    ];
    at(analysed, |analysis, _, _| {
        for (old, new, first, absent) in cases {
            let marked = analysis.text.sources[0].text.replace(old, new);
            let offset = marked.find('‸').unwrap() as u32;
            let found = complete_edited(&analysis.text, 0, &marked.replace('‸', ""), offset, None);
            let labels: Vec<&str> = found.items.iter().map(|item| item.label.as_str()).collect();
            assert!(found.is_partial);
            assert!(labels.join(" ").starts_with(first), "{new}: {labels:?}");
            for word in absent.split(' ') {
                assert!(!labels.contains(&word), "{new}: {labels:?}");
            }
        }
    });
}

#[test]
fn of_very_many_names_the_best_matches_are_offered() {
    let many: String = (0..900).map(|number| format!("const wind_{number} = 1\n")).collect();
    let offered = |typed: &str| {
        let script = format!("{many}const d_89 = 1\nsound s(own: int) {{ wait {typed}‸ }}");
        at(&script, |analysis, offset, _| {
            let present = &analysis.text.sources[0].text;
            let found = complete_edited(&analysis.text, 0, present, offset, None);
            assert!(found.is_partial);
            let is_declared = |sort| matches!(sort, Some(Sort::Constant | Sort::Parameter));
            let declared = found.items.into_iter().filter(|item| is_declared(item.sort));
            declared.map(|item| item.label).collect::<Vec<_>>()
        })
    };
    assert_eq!(offered("wind").len(), 300);
    assert_eq!(offered("")[0], "own");
    assert_eq!(offered("W899"), ["wind_899"]);
    assert_eq!(offered("d_89")[..3], ["d_89", "wind_89", "wind_189"]);
}

#[test]
fn hover_has_comments_as_text_and_lengths() {
    let shown = |script| {
        at(script, |analysis, offset, _| hover(&analysis.text, 0, offset).unwrap().markdown())
    };
    assert_eq!(
        shown("sound s { pan: eff‸ort }"),
        "```scr\ninput effort: number = 0\n```\n\n\
         How \\<b\\>hard\\</b\\> she works; see ` [x](y) `."
    );
    assert_eq!(
        shown("sound s { wait +; play brea‸ths }"),
        "```scr\nbucket breaths\n```\n\n\n```text\n  0.250 s  takes/one.wav\n```"
    );
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let tried = |script, new| {
        at(script, |analysis, offset, analyser| {
            rename(analysis, 0, offset, new, |drafts| analyser.analyse(drafts))
                .map(|spans| spans.len())
        })
    };
    assert_eq!(
        tried(
            "sound s { emit face(len‸gth: 1s) }\ntest \"t\" { expect latest(face).length > 0s }",
            "længde"
        ),
        Ok(3)
    );
    let refusals = [
        ("sound s { let x‸ = 1; wait effort * 1s }", "effort", "would hide"),
        ("sound s‸ { }", "vox", "declared twice"),
        ("sound s‸ { }", "play", "cannot be a name"),
        ("sound s { pan: effort‸; wait effort + }", "e", "syntax error"),
        ("use std.breathing\nsound s { pan: heart_rate‸ }", "h", "standard library"),
    ];
    for (script, new, words) in refusals {
        let cause = tried(script, new).unwrap_err();
        assert!(cause.contains(words), "{script}: {cause}");
    }
}

/// If the index missed any use of a name, the project would no longer compile after the change.
#[test]
fn every_name_of_the_library_can_be_renamed_at_once() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../stdlib-scripts");
    let mut analyser = Analyser::open(&folder).unwrap();
    let analysis = analyser.analyse(BTreeMap::new());
    let index = &analysis.text.index;
    let renamed = index
        .definitions
        .iter()
        .filter(|definition| definition.sort != Sort::Test && definition.name != "master");
    let mut spans: Vec<_> = renamed
        .flat_map(|definition| index.uses(definition.span).chain([definition.span]))
        .collect();
    spans.sort();
    assert!(spans.len() > 3000);

    let sources = &analysis.text.sources;
    let mut texts: Vec<String> = sources.iter().map(|source| source.text.clone()).collect();
    for span in spans.iter().rev() {
        texts[span.file as usize].insert(span.end as usize, 'ø');
    }
    let after = analyser.analyse(analysis.paths.iter().flatten().cloned().zip(texts).collect());
    assert_eq!(after.errors().next(), None);
}

fn formatted(text: &str) -> String {
    format(&Source::new(String::new(), String::new(), text)).unwrap()
}

#[test]
fn formatting_sets_spaces_and_indentation_and_keeps_comments() {
    let written = "\n\ncurve c{0 : -1dB;1:0dB}      // aligned\n\n\nsound s( a:int=-1 ){\n\n\
                   // first\nif a>0 and\nnot false{wait 1s .. 2s}\nlet x=match a{\n\
                   ..0=>- a, 0..=>a-1\n}\nmove self to(0,0,-1)over 1s// last  \n\n}";
    let wanted = "curve c { 0: -1dB; 1: 0dB }  // aligned

sound s(a: int = -1) {
    // first
    if a > 0 and
        not false { wait 1s..2s }
    let x = match a {
        ..0 => -a, 0.. => a - 1
    }
    move self to (0, 0, -1) over 1s // last
}
";
    assert_eq!(formatted(written), wanted);
    assert_eq!(formatted(wanted), wanted);
    assert_eq!(
        formatted(
            "const xs:int[ 2 ]=[ 1,2 ]\nsound s{preset:p;for i in 0 .. 2{play b at( 1,i,0 )}}"
        ),
        "const xs: int[2] = [1, 2]\nsound s { preset: p; for i in 0..2 { play b at (1, i, 0) } }\n"
    );
    assert!(format(&Source::new(String::new(), String::new(), "sound s {")).is_err());

    for folder in ["stdlib-scripts", "stdlib-scripts/tests"] {
        for (path, text) in files_in(folder, "scr") {
            assert!(formatted(&text) == text, "run `spirant fmt` on {}", path.display());
        }
    }
}
