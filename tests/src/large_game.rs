//! Writes a whole game's project, for the tests and benchmarks of how things scale.

use std::f32::consts::TAU;
use std::fmt::Write as _;
use std::fs;
use std::io::{self, Cursor};
use std::ops::Range;
use std::path::Path;

/// Each language, with a sentence that can be read in the time of the shortest line.
const LANGUAGES: [(&str, &str); 8] = [
    ("en", "We should reach the gate by dawn"),
    ("fr", "Nous serons à la porte à l'aube"),
    ("de", "Im Morgengrauen sind wir am Tor"),
    ("es", "Llegaremos a la puerta al amanecer"),
    ("it", "Saremo alla porta prima dell'alba"),
    ("pl", "Dotrzemy do bramy przed świtem"),
    ("ru", "К рассвету мы будем у ворот"),
    ("ja", "夜明けまでに門に着くはずだ"),
];
const BUCKETS: [&str; 5] = ["steps", "hits", "calls", "cloth", "loops"];
const LINES_IN_SCENE: usize = 40;
const SCENES_IN_CHAPTER: usize = 25;
const SCRIPTS_IN_AREA: usize = 25;
/// The lines are hard links to this many recordings, so that a disk holds them.
const RECORDINGS: usize = 307;

/// What the game holds. It compiles without a warning.
#[derive(Clone, Debug)]
pub struct LargeGame {
    /// Each script has about 80 lines. There must be at least one.
    pub scripts: usize,
    /// The takes other than dialogue: 16-bit files at 48 kHz, of about 60 kB and all different.
    /// There must be at least five for each script.
    pub takes: usize,
    /// The lines of dialogue in each language, which last about 2.5 s at 16 kHz.
    pub lines: usize,
    /// From one to eight.
    pub languages: usize,
    /// What the buckets of dialogue have beside `stream: true`, such as `prefetch: none`.
    pub line_settings: String,
    /// What the buckets of the other takes have.
    pub take_settings: String,
}

impl Default for LargeGame {
    fn default() -> Self {
        Self {
            scripts: 500,
            takes: 20_000,
            lines: 30_000,
            languages: 8,
            line_settings: "".into(),
            take_settings: "".into(),
        }
    }
}

impl LargeGame {
    /// Writes the project into a folder, which should be empty.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        assert!(self.scripts > 0);
        assert!(self.takes >= self.scripts * BUCKETS.len());
        assert!((1..=LANGUAGES.len()).contains(&self.languages));

        self.write_scripts(folder)?;
        self.write_takes(folder)?;
        self.write_dialogue(folder)
    }

    /// Writes only the scripts, to give a game that has been written other settings or fewer lines.
    pub fn write_scripts(&self, folder: &Path) -> io::Result<()> {
        for number in 0..self.scripts {
            let mut script = self.script(number);
            if number == 0 {
                script += &self.shared_declarations();
            }
            write_file(&folder.join(Self::script_path(number)), script)?;
        }
        Ok(())
    }

    /// The path of a script from the project's root. It declares the sounds `step_N`, `hit_N`,
    /// `idle_N` and `hum_N`, and has the text `wait 250ms` once, for an edit to change.
    pub fn script_path(number: usize) -> String {
        format!("scripts/area{:02}/thing_{number:03}.scr", number / SCRIPTS_IN_AREA)
    }

    /// The path of a take that is not dialogue.
    pub fn take_path(&self, number: usize) -> String {
        let bucket = number % (self.scripts * BUCKETS.len());
        let kind = BUCKETS[bucket % BUCKETS.len()];
        format!("sfx/thing_{:03}/{kind}/{kind}_{number:05}.wav", bucket / BUCKETS.len())
    }

    /// The path of a line's take. Its cue track lies beside it in `en`. The sound `talk_N` plays
    /// the next line of scene N, and a scene has 40 lines.
    pub fn line_path(line: usize, language: &str) -> String {
        format!("{}/{}.wav", scene_folder(line / LINES_IN_SCENE, language), line_key(line))
    }

    fn scenes(&self) -> Range<usize> {
        0..self.lines.div_ceil(LINES_IN_SCENE)
    }

    fn shared_declarations(&self) -> String {
        let strings = if self.lines > 0 { "strings \"../../text/lines.csv\"\n" } else { "" };
        format!("\n{strings}{}", include_str!("large_game/shared.template"))
    }

    fn script(&self, number: usize) -> String {
        let mut script = include_str!("large_game/thing.template")
            .replace("NNN", &format!("{number:03}"))
            .replace("_N", &format!("_{number}"));
        if !self.take_settings.is_empty() {
            script = script.replace(".wav\"", &format!(".wav\"; {}", self.take_settings));
        }
        for scene in self.scenes().skip(number).step_by(self.scripts) {
            script += &include_str!("large_game/scene.template")
                .replace("_N", &format!("_{scene}"))
                .replace("FOLDER", &scene_folder(scene, "{language}"))
                .replace("SETTINGS", &self.line_settings);
        }
        script
    }

    fn write_takes(&self, folder: &Path) -> io::Result<()> {
        for number in 0..self.takes {
            let frames = 24_000 + number * 37 % 12_000;
            write_file(&folder.join(self.take_path(number)), recording(number, frames, 48_000))?;
        }
        Ok(())
    }

    fn write_dialogue(&self, folder: &Path) -> io::Result<()> {
        if self.lines == 0 {
            return Ok(());
        }
        let original = |number: usize| folder.join(format!(".recordings/{number}.wav"));
        for number in 0..RECORDINGS.min(self.lines * self.languages) {
            let frames = 36_000 + number * 131 % 8000;
            write_file(&original(number), recording(number, frames, 16_000))?;
        }

        let languages = &LANGUAGES[..self.languages];
        let codes: Vec<&str> = languages.iter().map(|&(code, _)| code).collect();
        let mut table = format!("key,{}\n", codes.join(","));
        for line in 0..self.lines {
            let key = line_key(line);
            table += &key;
            for (index, (code, sentence)) in languages.iter().enumerate() {
                _ = write!(table, ",{sentence} {line}.");
                let path = folder.join(Self::line_path(line, code));
                if line.is_multiple_of(LINES_IN_SCENE) {
                    fs::create_dir_all(folder.join(scene_folder(line / LINES_IN_SCENE, code)))?;
                }
                let original = original((line * self.languages + index) % RECORDINGS);
                if fs::hard_link(&original, &path).is_err() {
                    fs::copy(&original, &path)?;
                }
            }
            table.push('\n');

            let track = folder.join(Self::line_path(line, codes[0])).with_extension("srt");
            fs::write(track, format!("1\n00:00:00,000 --> 00:00:02,200\n{key}\n"))?;
        }
        write_file(&folder.join("text/lines.csv"), table)
    }
}

fn scene_folder(scene: usize, language: &str) -> String {
    format!("vo/{language}/chapter{:02}/scene_{scene:03}", scene / SCENES_IN_CHAPTER)
}

fn line_key(line: usize) -> String {
    format!("line_{line:05}")
}

fn write_file(path: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, bytes)
}

/// A 16-bit WAV file of a buzz with some noise, which swells a few times as syllables do.
pub fn recording(seed: usize, frames: usize, rate: u32) -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    let mut samples = writer.get_i16_writer(frames as u32);

    let step = (90 + seed * 7 % 160) as f32 / rate as f32;
    let mut phase = 0.0;
    let mut random = seed as u32;
    let mut swell = 0.0;
    for frame in 0..frames {
        if frame.is_multiple_of(16) {
            swell = 0.5 - 0.5 * (frame as f32 / frames as f32 * 7.0 * TAU).cos();
        }
        phase += step;
        if phase > 0.5 {
            phase -= 1.0;
        }
        random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let noise = random as i32 as f32 / i32::MAX as f32;
        let buzz = 8.0 * phase * (0.25 - phase * phase);
        samples.write_sample(((buzz + 0.03 * noise) * swell * 24_000.0) as i16);
    }
    samples.flush().unwrap();
    writer.finalize().unwrap();
    bytes.into_inner()
}
