//! Reads a capture, as far as it is whole.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use spirant_audio::{Bytes, Clip};
use spirant_vm::link::{Fingerprint, UnitId};
use spirant_vm::{Program, verify};
use xxhash_rust::xxh3::xxh3_64;

use super::{Beginning, FORMAT, LARGEST_BLOCK, Record};
use crate::bank::Audio;
use crate::format::Frozen;
use crate::stored::{self, Format};
use crate::{Bank, Settings};

const BLOCK_HEAD: u64 = 12;
/// The frame of a batch that had not landed when the capture ended.
pub(crate) const NEVER: u64 = u64::MAX;

/// What a first reading finds. The calls stay in the file, which may hold hours of them.
#[allow(missing_docs, reason = "it is internal")]
pub struct Capture {
    pub name: String,
    file: Bytes,
    pub(crate) beginning: Beginning,
    pub frames: u64,
    /// How many events of the frame after the last belong to it.
    pub(crate) last_events: u64,
    /// Whether the game ended it, and all of it could be read.
    pub is_complete: bool,
    pub calls: u64,
    pub reloads: u64,
    /// For each batch, its frame.
    pub(crate) landings: Vec<u64>,
    /// For the main bank and each that was added, its name and the digests of its versions.
    pub(crate) units: std::collections::BTreeMap<UnitId, (String, Vec<Fingerprint>)>,
    versions: HashMap<Fingerprint, (Box<Program>, Vec<Fingerprint>)>,
    samples: HashMap<Fingerprint, (usize, Vec<u8>)>,
}

#[allow(missing_docs, reason = "it is internal")]
impl Capture {
    /// Its errors name the file.
    pub fn load(path: &Path) -> Result<Self, String> {
        let name = path.display().to_string();
        stored::open(path)
            .and_then(|file| Self::read(name.clone(), file))
            .map_err(|cause| format!("`{name}` {cause}"))
    }

    pub fn load_from_memory(name: &str, bytes: Vec<u8>) -> Result<Self, String> {
        Self::read(name.into(), Bytes::memory(bytes)).map_err(|cause| format!("`{name}` {cause}"))
    }

    fn read(name: String, file: Bytes) -> Result<Self, String> {
        FORMAT.check(
            &file.read(0, Format::HEAD as u64).map_err(|error| stored::unreadable(&error))?,
        )?;
        let mut records = Records::new(&file);
        let Some(Record::Begin(beginning)) = records.next() else {
            return Err("is damaged: its beginning cannot be read".into());
        };
        let mut capture = Self {
            units: [(0, (beginning.bank.clone(), vec![beginning.digest]))].into(),
            beginning: *beginning,
            name,
            file,
            frames: 0,
            last_events: 0,
            is_complete: false,
            calls: 0,
            reloads: 0,
            landings: Vec::new(),
            versions: HashMap::new(),
            samples: HashMap::new(),
        };
        capture.settings().check().map_err(|error| format!("is damaged: {error}"))?;
        records.for_each(|record| capture.note(record));
        Ok(capture)
    }

    fn note(&mut self, record: Record) {
        match record {
            Record::Update | Record::Swap => self.landings.push(NEVER),
            Record::Landed(batch, frame) => self
                .landings
                .get_mut(batch as usize)
                .into_iter()
                .for_each(|landing| *landing = frame),
            Record::Reached(frame) => self.frames = frame,
            Record::End(frames, last_events) => {
                (self.frames, self.last_events, self.is_complete) = (frames, last_events, true)
            }
            Record::Add(unit, name, digest) => {
                _ = self.units.entry(unit).or_insert((name, vec![digest]))
            }
            Record::Reload(unit, digest) => {
                self.units.entry(unit).and_modify(|(_, digests)| digests.push(digest));
                self.reloads += 1;
            }
            Record::Version(digest, program, fingerprints) => {
                _ = self.versions.insert(digest, (program.thaw(), fingerprints))
            }
            Record::Samples(fingerprint, channels, bytes) => {
                _ = self.samples.insert(fingerprint, (channels, bytes))
            }
            Record::Begin(_) | Record::Refusal(_) => {}
            _ => self.calls += 1,
        }
    }

    pub fn settings(&self) -> Settings {
        let Beginning { rate, seed, quality, layout, capacities, .. } = self.beginning;
        Settings { rate, seed, quality, layout, capacities, ..Settings::default() }
    }

    /// As the game named them, the main one first.
    pub fn banks(&self) -> impl Iterator<Item = &str> {
        self.units.values().map(|(name, _)| name.as_str())
    }

    pub(crate) fn records(&self) -> Records {
        Records::new(&self.file)
    }

    /// A bank as it was on one side of a reload. Audio that neither `given` nor the capture holds is silence,
    /// and is added to `missing`.
    pub(crate) fn version(
        &self,
        digest: Fingerprint,
        given: &Bank,
        missing: &mut Vec<String>,
    ) -> Option<Bank> {
        if digest == given.digest() {
            return Some(given.clone());
        }
        let (program, fingerprints) = self
            .versions
            .get(&digest)
            .filter(|(program, fingerprints)| program.audio.len() == fingerprints.len())?;
        let program = verify(Program::clone(program)).ok()?;
        let own: HashMap<_, _> = given.fingerprints().iter().zip(given.audio()).collect();
        let found = |(take, &fingerprint): (&spirant_vm::program::Audio, &Fingerprint)| {
            if let Some(&audio) = own.get(&fingerprint) {
                return audio.clone();
            }
            let kept = self
                .samples
                .get(&fingerprint)
                .and_then(|(channels, bytes)| Clip::from_bytes(take.rate, *channels, bytes));
            missing.extend(kept.is_none().then(|| take.name.clone()));
            let mut clip = kept.or_else(|| Clip::new(take.rate, vec![vec![0.0]]))?;
            clip.set_loop_points(take.loop_points.start as usize..take.loop_points.end as usize);
            Some(Arc::new(Audio { clip, fingerprint, file: None, size: 0 }))
        };
        let audio = program.audio.iter().zip(fingerprints).map(found).collect();
        Some(Bank::new(given.name().into(), program, fingerprints.clone(), audio))
    }
}

/// They end at the first block that is not whole, as the last one may be after a crash.
pub(crate) struct Records {
    file: Bytes,
    next_block: u64,
    block: Vec<u8>,
    read: usize,
}

impl Records {
    fn new(file: &Bytes) -> Self {
        Self { file: file.clone(), next_block: Format::HEAD as u64, block: Vec::new(), read: 0 }
    }

    fn read_block(&mut self) -> Option<()> {
        let head = self.file.read(self.next_block, BLOCK_HEAD).ok()?;
        let (length, rest) = head.split_first_chunk()?;
        let (length, checksum) =
            (u64::from(u32::from_le_bytes(*length)), u64::from_le_bytes(*rest.first_chunk()?));
        let packed = self
            .file
            .read(self.next_block + BLOCK_HEAD, length)
            .ok()
            .filter(|packed| xxh3_64(packed) == checksum)?;
        self.block =
            miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, LARGEST_BLOCK).ok()?;
        (self.next_block, self.read) = (self.next_block + BLOCK_HEAD + length, 0);
        Some(())
    }
}

impl Iterator for Records {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        while self.read == self.block.len() {
            self.read_block()?;
        }
        let mut rest = &self.block[self.read..];
        let record = stored::decode(&mut rest).ok()?;
        self.read = self.block.len() - rest.len();
        Some(record)
    }
}
