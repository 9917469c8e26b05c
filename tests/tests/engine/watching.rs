//! Saves, made as editors make them.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use spirant::{Bank, EventKind};
use spirant_tests::{World, folder_with, wav};

struct Watched {
    world: World,
    folder: tempfile::TempDir,
}

fn script(n: u32) -> String {
    format!(
        "command mark(n: int)\n\
         strings \"lines.csv\"\n\
         sound s {{ emit mark({n}); play \"takes/*.wav\" }}"
    )
}

impl Watched {
    fn new() -> Self {
        let take = wav(&[0.5; 480], 48_000, 1);
        let folder = folder_with(&[
            ("main.scr", script(0).as_bytes()),
            ("takes/a.wav", &take),
            ("lines.csv", b"key,en\nhi,Hello\n"),
        ]);
        let mut world = World::of(Bank::compile(folder.path()).unwrap(), |_| {});
        world.engine.watch().unwrap();
        Self { world, folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Waits for the next reload, and returns its message. If a save gave two events, the next call
    /// would return the second one and fail its test.
    fn reload(&mut self) -> String {
        let began = Instant::now();
        while began.elapsed() < Duration::from_secs(60) {
            self.world.render(128);
            if let Some(EventKind::Reload { message, .. }) =
                self.world.engine.next_event().map(|event| event.kind)
            {
                return message;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        panic!("no reload came");
    }

    /// Starts the sound, and returns its events without their frames.
    fn heard(&mut self) -> String {
        self.world.engine.start(self.world.main, "s", &[]).unwrap();
        let events = self.world.run(2048);
        events
            .iter()
            .map(|event| event.splitn(3, ' ').last().unwrap())
            .collect::<Vec<_>>()
            .join(", ")
    }
}

#[test]
fn each_way_of_saving_is_one_reload() {
    let mut watched = Watched::new();
    let [main, beside] = ["main.scr", "main.scr~"].map(|name| watched.path(name));
    let ways: [&dyn Fn(String); 3] = [
        &|text| fs::write(&main, text).unwrap(),
        &|text| {
            fs::write(&beside, text).unwrap();
            fs::rename(&beside, &main).unwrap();
        },
        &|text| {
            fs::rename(&main, &beside).unwrap();
            fs::write(&main, text).unwrap();
        },
    ];
    for (n, save) in (1..7).zip(ways.iter().cycle()) {
        save(script(n));
        assert_eq!(watched.reload(), "");
        assert_eq!(watched.heard(), format!("mark({n}), play takes/a.wav, finished"));
    }
}

#[test]
fn a_bad_save_is_one_refusal_and_changes_nothing() {
    let mut watched = Watched::new();
    let whole = wav(&[0.25; 480], 48_000, 1);
    let saves: [(&str, &[u8], &str); 4] = [
        ("main.scr", b"sound s { wait 200 }", "main.scr:1:16: `wait` needs a time"),
        ("main.scr", b" \n", "is empty"),
        ("takes/a.wav", &whole[..900], "ends before its header says"),
        ("takes/a.wav", b"", "a.wav"),
    ];
    for (name, bytes, words) in saves {
        let good = fs::read(watched.path(name)).unwrap();
        fs::write(watched.path(name), bytes).unwrap();
        let message = watched.reload();
        assert!(message.contains(words), "{message}");
        assert_eq!(watched.heard(), "mark(0), play takes/a.wav, finished");
        fs::write(watched.path(name), good).unwrap();
        assert_eq!(watched.reload(), "");
    }
    fs::remove_file(watched.path("main.scr")).unwrap();
    assert_ne!(watched.reload(), "");
    assert_eq!(watched.heard(), "mark(0), play takes/a.wav, finished");
}

#[test]
fn takes_cue_tracks_and_strings_are_reloaded() {
    let mut watched = Watched::new();
    fs::write(watched.path("takes/a.srt"), "1\n00:00:00,000 --> 00:00:00,005\nhi\n").unwrap();
    assert_eq!(watched.reload(), "");
    assert!(watched.heard().contains("\"Hello\" for 240"));

    fs::write(watched.path("lines.csv"), "key,en\nhi,Hey\n").unwrap();
    assert_eq!(watched.reload(), "");
    assert!(watched.heard().contains("\"Hey\" for 240"));

    fs::write(watched.path("takes/a.wav"), wav(&[0.5; 120], 48_000, 1)).unwrap();
    assert_eq!(watched.reload(), "");
    assert!(watched.heard().contains("\"Hey\" for 120"));
}
