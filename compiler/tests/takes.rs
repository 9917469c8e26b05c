//! When the compiler opens takes, and what it can say about a script without opening any.

use std::sync::Arc;

use spirant_compiler::{
    Codec, Compilation, FileId, Files, Listed, Marker, Memory, Purpose, Recipe, RecipeParam, Root,
    Storage, TakeInfo, TakeSource, Text, Version, compile, compile_without_loading,
};
use spirant_vm::program::{Envelope, Kind, SmolStr, Unit};

const TAKES: [&str; 5] = ["a.wav", "b.wav", "clipped.wav", "damaged.wav", "marked.wav"];

/// A script beside the takes in [`TAKES`]. Each take that is sound lasts two seconds.
#[derive(Default)]
struct Project {
    script: &'static str,
    paths: Vec<SmolStr>,
    may_load: bool,
    remembers_takes: bool,
    /// The names in each batch that was loaded.
    batches: Vec<Vec<String>>,
    /// The storage of each take that was loaded.
    storages: Vec<Storage>,
}

fn take(name: &str) -> Result<Arc<TakeInfo>, String> {
    let mut info = TakeInfo {
        fingerprint: 0,
        frames: 96_000,
        rate: 48_000,
        loop_points: 0..96_000,
        envelope: Envelope::new(96_000, &[100]),
        markers: Vec::new(),
        loudness: None,
        warnings: Vec::new(),
    };
    match name {
        "damaged.wav" => return Err("is not audio".into()),
        "clipped.wav" => info.warnings.push("is clipped".into()),
        "marked.wav" => info.markers.push(Marker { label: "step".into(), frames: 10..10 }),
        _ => {}
    }
    Ok(info.into())
}

impl Files for Project {
    fn id_of(&mut self, path: &str) -> FileId {
        let known = self.paths.iter().position(|known| known == path);
        self.paths.extend(known.is_none().then(|| path.into()));
        FileId(known.unwrap_or(self.paths.len() - 1) as u32)
    }

    fn path_of(&self, id: FileId) -> &SmolStr {
        &self.paths[id.index()]
    }

    fn version(&mut self, _id: FileId) -> Version {
        0
    }

    fn has_version(&self, _id: FileId, version: Version) -> bool {
        version == 0
    }

    fn list(&mut self, _folder: FileId) -> Result<Vec<Listed>, String> {
        let listed = |name: &str| Listed { name: name.into(), is_folder: false, is_audio: true };
        Ok(TAKES.map(listed).into())
    }

    fn read_text(&mut self, file: FileId) -> Result<Text, String> {
        assert_eq!(self.path_of(file), "main.scr");
        Ok(Text { text: self.script.into(), guess: None })
    }

    fn load(&mut self, takes: &[TakeSource]) -> Vec<Result<Arc<TakeInfo>, String>> {
        assert!(self.may_load, "these takes were opened: {takes:?}");
        self.storages.extend(takes.iter().map(|source| source.storage));
        self.batches
            .push(takes.iter().map(|source| self.path_of(source.file).to_string()).collect());
        takes.iter().map(|source| take(self.path_of(source.file))).collect()
    }

    fn known_take(&mut self, source: &TakeSource) -> Option<Result<Arc<TakeInfo>, String>> {
        self.remembers_takes.then(|| take(self.path_of(source.file)))
    }

    fn library(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn recipes(&self) -> Vec<Recipe> {
        let kind = Kind::Measure(Unit::Time);
        let length = RecipeParam { name: "length".into(), kind, low: 0.0, high: 60.0 };
        vec![Recipe { name: "hum".into(), params: vec![length] }]
    }

    fn shown_path(&self, path: &str) -> String {
        path.into()
    }

    fn identity(&self, path: &str) -> String {
        path.into()
    }
}

fn root() -> Root {
    Root::Script("main.scr".into())
}

/// Compiles in full, and also returns the batches that were loaded.
fn with_loading(script: &'static str) -> (Compilation, Vec<Vec<String>>) {
    let mut project = Project { script, may_load: true, ..Project::default() };
    let compilation = compile(&mut project, &mut Memory::default(), &root(), Purpose::Work);
    (compilation, project.batches)
}

fn without_loading(script: &'static str, remembers_takes: bool) -> Compilation {
    compile_without_loading(
        &mut Project { script, remembers_takes, ..Project::default() },
        &mut Memory::default(),
        &root(),
    )
}

fn messages(compilation: &Compilation) -> Vec<&str> {
    compilation.diagnostics.iter().map(|diagnostic| diagnostic.message.as_str()).collect()
}

#[test]
fn a_script_is_checked_without_opening_a_take() {
    let script = r#"
        bucket steps { "*.wav"; synth(hum) }
        sound s { play steps; play "missing.wav"; wait 200 }"#;
    let compilation = without_loading(script, false);

    let expected =
        ["there is no file `missing.wav`", "`wait` needs a time, and this is a plain number"];
    assert_eq!(messages(&compilation), expected);
    assert!(compilation.index.definitions.iter().any(|definition| definition.name == "steps"));
}

#[test]
fn what_depends_on_an_unknown_take_is_not_reported() {
    let script = r#"
        const half = "a.wav".length / 2
        input t: time = half in 0s..2s
        sound s {
            let v = start "marked.wav"
            wait cue step of v
            match t { ..half => wait 1s, 1s.. => wait 2s }
        }"#;
    let compilation = without_loading(script, false);
    assert_eq!(messages(&compilation), [""; 0]);
    assert!(compilation.program.is_none());

    let (compilation, _) = with_loading(script);
    assert_eq!(messages(&compilation), [""; 0]);
    assert!(compilation.program.is_some());
}

#[test]
fn remembered_takes_give_the_diagnostics_of_a_full_compilation() {
    let script = r#"
        input t: time = "a.wav".length in 0s..1s
        sound s { play "clipped.wav"; play "damaged.wav" }"#;
    let remembered = without_loading(script, true);
    let expected = [
        "the default of `t` is outside its range",
        "`clipped.wav` is clipped",
        "`damaged.wav` is not audio",
    ];
    assert_eq!(messages(&remembered), expected);

    let (loaded, _) = with_loading(script);
    assert_eq!(remembered.diagnostics, loaded.diagnostics);
    assert_eq!(remembered.index.takes, loaded.index.takes);
}

#[test]
fn all_takes_are_loaded_in_one_batch_and_each_once() {
    let (compilation, batches) = with_loading(
        r#"
        bucket hums { synth(hum, takes: 1) }
        const long = "b.wav".length
        sound s { play "a.wav"; play "b.wav"; play "clipped.wav" }"#,
    );
    assert_eq!(batches, [["synth/hums/hum-1", "b.wav", "a.wav", "clipped.wav"]]);
    assert_eq!(compilation.program.unwrap().constants[0].value, [2.0]);
}

#[test]
fn takes_that_depend_on_a_length_come_in_a_second_batch() {
    let script = r#"bucket hums { synth(hum, takes: round("a.wav".length / 1s)) }"#;
    let (compilation, batches) = with_loading(script);
    assert_eq!(batches, [&["a.wav"][..], &["synth/hums/hum-1", "synth/hums/hum-2"]]);
    assert!(compilation.program.is_some());
}

#[test]
fn a_damaged_take_causes_no_further_errors() {
    let (compilation, _) = with_loading(r#"sound s { let t = "damaged.wav"; wait t }"#);
    assert_eq!(messages(&compilation), ["`damaged.wav` is not audio"]);
}

#[test]
fn a_takes_warning_in_a_pattern_does_not_hide_a_gap() {
    let (compilation, _) = with_loading(
        r#"
        input t: time = 0s
        sound s { match t { .."clipped.wav".length => wait 1s, 3s.. => wait 2s } }"#,
    );
    let expected = ["this `match` has no arm for `2s..3s`", "`clipped.wav` is clipped"];
    assert_eq!(messages(&compilation), expected);
}

#[test]
fn a_header_that_is_tried_again_counts_its_stand_ins_once() {
    let an_hour = "bucket b { synth(hum, takes: 60, length: 60s); volume: later }
        const later = -6dB";
    assert_eq!(messages(&without_loading(an_hour, false)), [""; 0]);

    let more = "bucket b { synth(hum, takes: 61, length: 60s); volume: later }
        const later = -6dB";
    let expected = ["with this, the project's stand-ins last more than an hour"];
    assert_eq!(messages(&without_loading(more, false)), expected);
}

#[test]
fn a_take_that_several_places_name_is_loaded_once_in_one_form() {
    let opus = |bitrate| Some(Codec::Opus { bitrate });
    let cases = [
        ("", "", None, None),
        ("stream: true", "", None, None),
        ("stream: true", "stream: true; prefetch: none", None, Some(500)),
        ("stream: true; prefetch: 0s", "stream: true; prefetch: none", None, Some(0)),
        ("stream: true; prefetch: 0.1ms", "stream: true; prefetch: none", None, Some(1)),
        ("stream: true; prefetch: 60s", "stream: true; prefetch: 2s", None, Some(60_000)),
        ("codec: opus", "", opus(48), None),
        ("codec: opus; bitrate: 6", "codec: opus; bitrate: 256", opus(256), None),
        ("codec: opus", "codec: adpcm", Some(Codec::Adpcm), None),
        ("codec: pcm", "codec: adpcm", Some(Codec::Pcm), None),
    ];
    for (one, other, codec, prefetch) in cases {
        for [first, second] in [[one, other], [other, one]] {
            let script =
                format!("bucket a {{ \"a.wav\"\n{first} }}\nbucket b {{ \"a.wav\"\n{second} }}");
            let mut project =
                Project { script: script.leak(), may_load: true, ..Project::default() };
            let program = compile(&mut project, &mut Memory::default(), &root(), Purpose::Work)
                .program
                .unwrap();
            assert_eq!(
                project.storages,
                [Storage { codec, prefetch, ..Storage::default() }],
                "{first} and {second}"
            );
            assert_eq!(program.audio[0].starts_late, prefetch == Some(0));
        }
    }
}
