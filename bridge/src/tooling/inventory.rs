//! What a bank or an audio file holds, for `spirant inspect`.

use std::ops::Range;
use std::path::Path;

use spirant_audio::Origin;
use spirant_vm::program::{self, Param, Role};

use crate::bank::{Audio, loader};
use crate::catalogue::is_public;
use crate::{Bank, stored};

pub struct Inventory {
    /// Under each heading, declarations as a script would write them.
    pub declarations: Vec<(&'static str, Vec<String>)>,
    pub takes: Vec<TakeEntry>,
    pub instructions: usize,
    /// The bytes of the code and its places.
    pub code_memory: usize,
    /// The bytes of the variables of one emitter.
    pub emitter_memory: usize,
}

pub struct TakeEntry {
    pub name: String,
    pub frames: u32,
    pub rate: u32,
    /// 0 if another bank holds it.
    pub channels: usize,
    pub is_streamed: bool,
    pub loop_points: Option<Range<u32>>,
    pub cues: usize,
    /// From 0 to 1.
    pub peak: f64,
    pub stored: u64,
    pub memory: usize,
}

pub struct AudioFile {
    pub take: TakeEntry,
    /// Each with its label and frames.
    pub markers: Vec<(String, Range<usize>)>,
    pub streamed_memory: usize,
    pub warnings: Vec<String>,
}

pub fn is_audio(path: &Path) -> bool {
    loader::is_audio(&path.to_string_lossy()) && !path.is_dir()
}

impl TakeEntry {
    fn new(take: &program::Audio, audio: Option<&Audio>) -> Self {
        Self {
            name: take.name.clone(),
            frames: take.frames,
            rate: take.rate,
            channels: audio.map_or(0, |audio| audio.clip.channels().len()),
            is_streamed: audio.is_some_and(|audio| audio.clip.is_streamed()),
            loop_points: Some(take.loop_points.clone())
                .filter(|points| *points != (0..take.frames)),
            cues: take.cues.len(),
            peak: f64::from(take.envelope.peaks.iter().copied().max().unwrap_or(0))
                / f64::from(u16::MAX),
            stored: audio.map_or(0, |audio| audio.size),
            memory: audio.map_or(0, |audio| audio.clip.memory())
                + size_of_val(&*take.envelope.peaks)
                + size_of_val(&*take.cues),
        }
    }
}

impl Inventory {
    pub fn of(bank: &Bank) -> Self {
        let program = bank.program();
        let signature = |name: &str, params: &[Param]| {
            let params = Vec::from_iter(
                params
                    .iter()
                    .map(|param| format!("{}: {}", param.name, program.kind_name(&param.kind))),
            );
            if params.is_empty() { name.into() } else { format!("{name}({})", params.join(", ")) }
        };
        let routines = |role| {
            let sounds =
                program.sounds.iter().filter(|sound| sound.role == role && is_public(&sound.name));
            sounds.map(|sound| signature(&sound.name, &sound.params)).collect()
        };
        let variables = |input| {
            let variables = program
                .variables
                .iter()
                .filter(|variable| variable.input == input && is_public(&variable.name));
            variables
                .map(|variable| {
                    format!(
                        "{}{}: {}",
                        if variable.global { "global " } else { "" },
                        variable.name,
                        program.kind_name(&variable.kind)
                    )
                })
                .collect()
        };
        let buckets = program.buckets.iter().filter(|bucket| is_public(&bucket.name));
        let declarations = vec![
            (
                "scripts",
                program
                    .files
                    .iter()
                    .filter(|file| file.to_lowercase().ends_with(".scr"))
                    .cloned()
                    .collect(),
            ),
            ("sounds", routines(Role::Sound)),
            ("scenes", routines(Role::Scene)),
            ("inputs", variables(true)),
            ("states", variables(false)),
            (
                "commands",
                program
                    .commands
                    .iter()
                    .map(|command| signature(&command.name, &command.params))
                    .collect(),
            ),
            (
                "buckets",
                buckets
                    .map(|bucket| format!("{} [{}]", bucket.name, bucket.entries.len()))
                    .collect(),
            ),
            ("buses", program.buses.iter().map(|bus| bus.name.clone()).collect()),
            ("languages", program.languages.clone()),
        ];
        Self {
            declarations,
            takes: program
                .audio
                .iter()
                .zip(bank.audio())
                .map(|(take, audio)| TakeEntry::new(take, audio.as_deref()))
                .collect(),
            instructions: program.code.len(),
            code_memory: size_of_val(&*program.code) + size_of_val(&*program.places),
            emitter_memory: program.row_width * size_of::<f64>(),
        }
    }
}

impl AudioFile {
    /// Its error names the file. It is read as a stream is, so that no length is too much.
    pub fn read(path: &Path) -> Result<Self, String> {
        let name = path.display().to_string();
        let loaded =
            stored::open(path).and_then(|bytes| loader::load_file(Origin::Open(bytes), true, None));
        let loader::Loaded { audio, info, .. } =
            loaded.map_err(|cause| format!("`{name}` {cause}"))?;
        let (frames, rate, loop_points, envelope) =
            (info.frames, info.rate, info.loop_points, info.envelope);
        let streamed = TakeEntry::new(
            &program::Audio { name, frames, rate, loop_points, envelope, cues: Vec::new() },
            Some(&audio),
        );
        let memory = streamed.memory - audio.clip.memory()
            + frames as usize * streamed.channels * size_of::<f32>();
        Ok(Self {
            streamed_memory: streamed.memory,
            take: TakeEntry { memory, is_streamed: false, ..streamed },
            markers: info.markers.into_iter().map(|marker| (marker.label, marker.frames)).collect(),
            warnings: info.warnings,
        })
    }
}
