//! `report`.

use crate::folder::Folder;

const SCRIPT: &str = r#"
enum Kind { glad, sad }
state x: number = 0 in 0..1
state y: number = 0 in 0..1
command felt(kind: Kind, intensity: number, duration: time)
bucket unheard { "b&.wav" }
scene s {
    let e = emitter("<script>alert(1)</script>")
    start cheer(0.5, 4s) on e
    wait 2s
    e.x = 1
    start cheer(1, 1s) on e
    wait 1s
}
sound cheer(level: number, span: time) { emit felt(glad, level, span); play "a.wav" }
"#;

/// The page's text, with `|` for each run of tags.
fn text(folder: &Folder) -> String {
    let page = std::fs::read_to_string(folder.path("report.html")).unwrap();
    assert!(!page.contains("<script"));
    assert!(!page.contains("http"));

    let pieces = page.split('<').filter_map(|piece| Some(piece.split_once('>')?.1.trim()));
    pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("|")
}

#[test]
fn captures_and_logs_are_summed_up_and_users_text_stays_text() {
    let folder = Folder::with_script(SCRIPT);
    folder.write("project/b&.wav", std::fs::read(folder.path("project/a.wav")).unwrap());
    folder.run("render project --scene s --capture run.capture --events run.jsonl").exits(0, &[]);
    folder
        .run(
            "report run.capture run.jsonl --with project --heat x y --heat felt.intensity \
            felt.duration",
        )
        .exits(0, &["2 runs"]);
    let page = text(&folder);
    for words in [
        "|glad|4|0.75|2.50 s|6.00|cheer (4)|",
        "|2|2.00 s|&lt;script&gt;alert(1)&lt;/script&gt;|cheer|kind: glad, intensity: 1, \
         duration: 1|",
        "|a.wav|4|2.00 s|2.00 s|2.00 s|b&amp;.wav|0|",
        "|x 0.017, y 0.017: 1.9 s|x 0.983, y 0.017: 1.1 s|",
        "|darkest: 2|",
    ] {
        assert!(page.contains(words), "{words} is not in {page}");
    }

    folder.run("report run.capture").exits(2, &["--with"]);
    folder.run("report run.jsonl --command fell").exits(1, &["did you mean `felt`?"]);
    folder.run("report run.jsonl --heat x y").exits(1, &["variables need a capture"]);
    folder.run("report run.jsonl --out run.jsonl").exits(1, &["one of the files that are read"]);
    folder.write(
        "bad.jsonl",
        "{\"frame\":0,\"event\":\"resume\"}\n{\"frame\":1,\"event\":\"play\"}\n",
    );
    folder.run("report bad.jsonl").exits(1, &["bad.jsonl:2: this event has no `take`"]);
}
