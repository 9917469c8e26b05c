//! What a bank or an audio file holds, for `spirant inspect`.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use spirant_audio::{Codec, Format, Origin};
use spirant_compiler::Storage;
use spirant_vm::Program;
use spirant_vm::program::{self, Param, Role};

use crate::bank::memory::{MemoryUse, beside_samples};
use crate::bank::takes::{LoadedTake, TakeOptions, load_file};
use crate::bank::{Audio, loader};
use crate::catalogue::is_public;
use crate::{Bank, stored};

pub struct Inventory {
    /// Headings, each with its declarations as a script would write them.
    pub declarations: Vec<(&'static str, Vec<String>)>,
    pub takes: Vec<TakeEntry>,
    pub instructions: usize,
    pub memory: MemoryUse,
    /// The bytes that one emitter's variables take.
    pub emitter_memory: usize,
}

pub struct TakeEntry {
    pub name: String,
    pub frames: u32,
    pub rate: u32,
    /// The number of channels, or 0 if another bank holds the audio.
    pub channels: usize,
    /// The codec as a script names it, if the take is held in a lossy one.
    pub codec: Option<String>,
    pub is_streamed: bool,
    pub loop_points: Option<Range<u32>>,
    pub cues: usize,
    /// The highest sample, from 0 to 1.
    pub peak: f64,
    /// The bytes that the take occupies in a bank, and those that it takes in memory.
    pub stored: u64,
    pub memory: u64,
}

pub struct AudioFile {
    pub take: TakeEntry,
    /// Each marker's label and frames.
    pub markers: Vec<(String, Range<usize>)>,
    /// The bytes that the take would take in memory if it were streamed.
    pub streamed_memory: u64,
    pub warnings: Vec<String>,
}

pub fn is_audio(path: &Path) -> bool {
    loader::is_audio(&path.to_string_lossy()) && !path.is_dir()
}

impl TakeEntry {
    fn new(take: &program::Audio, audio: Option<&Audio>, memory: u64) -> Self {
        let codec = audio.and_then(|audio| match audio.clip().codec() {
            Codec::Float | Codec::Pcm16 => None,
            Codec::Adpcm => Some("adpcm".into()),
            Codec::Opus { bitrate } => Some(format!("opus at {bitrate} kbit/s")),
        });
        Self {
            name: take.name.to_string(),
            frames: take.frames,
            rate: take.rate,
            channels: audio.map_or(0, |audio| audio.clip().channel_count()),
            codec,
            is_streamed: audio.is_some_and(|audio| audio.clip().is_streamed()),
            loop_points: Some(take.loop_points.clone())
                .filter(|points| *points != (0..take.frames)),
            cues: take.cues.len(),
            peak: f64::from(take.envelope.peaks().max().unwrap_or(0)) / f64::from(u16::MAX),
            stored: audio.map_or(0, |audio| audio.size()),
            memory,
        }
    }
}

impl Inventory {
    pub fn of(bank: &Bank) -> Self {
        let program = bank.program();
        let memory = MemoryUse::of_bank(bank);
        let entry = |(index, take): (usize, &Arc<program::Audio>)| {
            TakeEntry::new(take, bank.audio()[index].as_deref(), memory.takes[index])
        };
        Self {
            declarations: declarations(program),
            takes: program.audio.iter().enumerate().map(entry).collect(),
            instructions: program.code.len(),
            memory,
            emitter_memory: program.row_width * size_of::<f64>(),
        }
    }
}

fn declarations(program: &Program) -> Vec<(&'static str, Vec<String>)> {
    let scripts = program.files.iter().filter(|file| file.to_lowercase().ends_with(".scr"));
    let commands =
        program.commands.iter().map(|command| signature(program, &command.name, &command.params));
    let buckets = program
        .buckets
        .iter()
        .filter(|bucket| is_public(&bucket.name))
        .map(|bucket| format!("{} [{}]", bucket.name, bucket.entries.len()));
    vec![
        ("scripts", scripts.cloned().collect()),
        ("sounds", routines(program, Role::Sound)),
        ("scenes", routines(program, Role::Scene)),
        ("inputs", variables(program, true)),
        ("states", variables(program, false)),
        ("commands", commands.collect()),
        ("buckets", buckets.collect()),
        ("buses", program.buses.iter().map(|bus| bus.name.clone()).collect()),
        ("languages", program.languages.clone()),
    ]
}

fn routines(program: &Program, role: Role) -> Vec<String> {
    let sounds = program.sounds.iter().filter(|sound| sound.role == role && is_public(&sound.name));
    sounds.map(|sound| signature(program, &sound.name, &sound.params)).collect()
}

fn variables(program: &Program, is_input: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for variable in &program.variables {
        if variable.input == is_input && is_public(&variable.name) {
            let scope = if variable.global { "global " } else { "" };
            lines.push(format!("{scope}{}: {}", variable.name, program.kind_name(&variable.kind)));
        }
    }
    lines
}

fn signature(program: &Program, name: &str, params: &[Param]) -> String {
    if params.is_empty() {
        return name.into();
    }
    let describe = |param: &Param| format!("{}: {}", param.name, program.kind_name(&param.kind));
    let params: Vec<String> = params.iter().map(describe).collect();
    format!("{name}({})", params.join(", "))
}

impl AudioFile {
    /// Reads the file as a stream, so that it may be of any length. An error names the file.
    pub fn read(path: &Path) -> Result<Self, String> {
        let name = path.display().to_string();
        let storage = Storage { prefetch: Some(Storage::DEFAULT_PREFETCH), ..Storage::default() };
        let load = |bytes| load_file(Origin::Open(bytes), storage, &TakeOptions::default(), None);
        let loaded = stored::open(path).and_then(load);
        let LoadedTake { audio, info, .. } = loaded.map_err(|cause| format!("`{name}` {cause}"))?;
        let take = program::Audio {
            name: name.into(),
            fingerprint: info.fingerprint,
            frames: info.frames,
            rate: info.rate,
            loop_points: info.loop_points.clone(),
            envelope: info.envelope.clone(),
            cues: Box::default(),
            starts_late: false,
            loudness: None,
        };

        let head = audio.clip().in_memory();
        let head_size = head.as_ref().map_or(0, |(_, bytes)| bytes.size());
        let size = head.map_or(0, |(format, _)| Format { frames: take.frames, ..format }.size());
        let entry = TakeEntry::new(&take, Some(&audio), beside_samples(&take) + size);
        Ok(Self {
            streamed_memory: beside_samples(&take) + head_size,
            take: TakeEntry { is_streamed: false, ..entry },
            markers: info
                .markers
                .iter()
                .cloned()
                .map(|marker| (marker.label, marker.frames))
                .collect(),
            warnings: info.warnings.clone(),
        })
    }
}
