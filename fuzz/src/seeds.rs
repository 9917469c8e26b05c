//! Good inputs, for the fuzzer to spoil.

use std::path::Path;

use ciborium::{Value, cbor};
use spirant::observation::{PlainValue, Request, VoiceId};
use spirant::{Bank, Engine, Pose};

use crate::{BANK, BUILT, SCRIPT, project, small};

/// 5 ms, with a marker, its label and a loop.
pub fn wav() -> Vec<u8> {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let chunk =
        |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let chunks = [
        chunk(b"fmt ", &words(&[0x1_0001, 48_000, 96_000, 0x10_0002])),
        chunk(b"data", &[0x20; 480]),
        chunk(b"cue ", &words(&[1, 1, 0, u32::from_le_bytes(*b"data"), 0, 0, 100])),
        chunk(b"LIST", &[&b"adtl"[..], &chunk(b"labl", b"\x01\0\0\0Hit\0")].concat()),
        chunk(b"smpl", &words(&[0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, 10, 200, 0, 0])),
    ];
    chunk(b"RIFF", &[&b"WAVE"[..], &chunks.concat()].concat())
}

fn written(write: impl FnOnce(&Path)) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("file"));
    std::fs::read(folder.path().join("file")).unwrap()
}

pub fn built(bank: &Bank) -> Vec<u8> {
    written(|path| bank.build(path, &[]).unwrap())
}

fn files(folder: &str, ending: &str) -> Vec<Vec<u8>> {
    let paths = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(folder)
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.to_string_lossy().ends_with(ending))
        .map(|path| std::fs::read(path).unwrap())
        .collect()
}

fn records() -> Vec<u8> {
    let file = written(|path| {
        let mut settings = small();
        settings.capture = Some(path.into());
        let (mut engine, mut renderer) = Engine::detached(BANK.clone(), settings).unwrap();
        let (one, other) = (engine.emitter("one").unwrap(), engine.new_emitter().unwrap());
        let voice = engine.start(one, "s", &[]).unwrap();
        for step in 0..6 {
            engine.set(one, engine.variable::<f64>("effort").unwrap(), 0.2).unwrap();
            engine.place(one, Pose::at([1.0, 0.0, 2.0])).unwrap();
            let calls: [&dyn Fn(&mut Engine) -> _; 6] = [
                &|engine| engine.restart(voice),
                &|engine| engine.reload(project(&SCRIPT.replace("2ms", "3ms"), &[]).unwrap()),
                &|engine| engine.transfer(one, other),
                &|engine| engine.pause(engine.bus("room")?),
                &|engine| engine.stop(voice),
                &|engine| engine.remove(other),
            ];
            calls[step](&mut engine).unwrap();
            engine.update();
            renderer.render(&mut [0.0; 256]);
        }
    });
    let (mut rest, mut records) = (&file[12..], Vec::new());
    while let Some((length, _)) = rest.split_first_chunk() {
        let packed;
        (packed, rest) = rest[12..].split_at(u32::from_le_bytes(*length) as usize);
        records.extend(miniz_oxide::inflate::decompress_to_vec(packed).unwrap());
    }
    records
}

fn orders() -> Vec<Vec<u8>> {
    let frame = |order: Value| {
        let mut bytes = Vec::new();
        ciborium::into_writer(&order, &mut bytes).unwrap();
        [&(bytes.len() as u32).to_le_bytes()[..], &bytes].concat()
    };
    let held = |variable: &str, value| Request::Override {
        emitter: "main".into(),
        variable: variable.into(),
        value,
    };
    let requests = [
        Request::Select("main".into()),
        held("pain[arm]", Some(PlainValue::Number(0.5))),
        held("friend", Some(PlainValue::Name("main".into()))),
        held("friend", None),
        Request::start(
            "main".into(),
            "child".into(),
            vec![("b".into(), PlainValue::Name("body".into()))],
        ),
        Request::start("main".into(), "s".into(), Vec::new()),
        Request::restart(VoiceId { number: 1, slot: 0 }),
        Request::stop(VoiceId { number: 2, slot: 2 }),
        Request::StopOwn,
    ];
    let requests = requests.map(|request| frame(cbor!({ "Request" => request }).unwrap())).concat();
    let edit = frame(cbor!({ "Piece" => (Value::Bytes(BUILT.clone()), true) }).unwrap());
    vec![[&requests[..], &edit].concat(), requests, b"\x13\0\0\0SPIRLINK 2 a secret".into()]
}

pub fn write(target: &str, folder: &Path) {
    let seeds = match target {
        "script" => {
            let whole = [
                files("tests/scripts", ".scr"),
                files("tests/errors", ".scr"),
                vec![SCRIPT.into()],
            ]
            .concat();
            // Each paragraph too, after its file's first, since short inputs run quickly.
            let paragraphs = |bytes: &Vec<u8>| {
                let text = String::from_utf8_lossy(bytes);
                Vec::from_iter(text.split("\n\n").map(|own| {
                    format!("{}\n{own}", text.split("\n\n").next().unwrap_or_default()).into_bytes()
                }))
            };
            whole.iter().flat_map(paragraphs).chain(whole.clone()).collect()
        }
        "bank" => vec![BUILT.clone(), built(&project("sound s { play \"a.wav\" }", &[]).unwrap())],
        "audio" => [files("audio-backend/tests/files", ""), vec![wav()]].concat(),
        "subtitles" => [
            files("examples/song", ".srt"),
            vec![b"WEBVTT\n\n00:00.001 --> 00:00.004 line:0\n<v A>[Hit]</v> &amp;\n".into()],
        ]
        .concat(),
        "table" => {
            [files("examples/song", ".csv"), vec![b"sep=;\ntime;en\n\"a\";\"0,5\"\n".into()]]
                .concat()
        }
        "capture" => vec![records()],
        "link" => orders(),
        _ => vec![(0..=255).collect()],
    };
    seeds.iter().enumerate().for_each(|(index, seed)| {
        std::fs::write(folder.join(format!("seed-{index}")), seed).unwrap()
    });
}
