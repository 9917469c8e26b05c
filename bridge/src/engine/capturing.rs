//! Notes the game's calls for a capture.

use std::collections::HashMap;

use spirant_vm::EmitterKey;

use super::Engine;
use super::emitters::Emitters;
use crate::capture::writer::{Parcel, Writer};
use crate::capture::{Beginning, Datum, EmitterId, Record};
use crate::catalogue::Catalogue;
use crate::handles::Address;
use crate::{Bank, Error, Name, Settings, Value};

/// How often a second the frame is noted.
const MARKS_PER_SECOND: u32 = 10;

pub(super) struct Recorder {
    path: String,
    writer: Writer,
    records: Vec<Record>,
    /// By slot, the latest emitter that the file has been told of.
    introduced: Vec<Option<EmitterKey>>,
    variables: HashMap<Address, Name>,
    next_mark: u64,
    mark_frames: u64,
}

/// Gives things the names that a capture has for them.
pub(super) struct Scribe<'a> {
    recorder: &'a mut Recorder,
    emitters: &'a Emitters,
    pub catalogue: &'a Catalogue,
}

impl Recorder {
    pub fn begin(settings: &Settings, bank: &Bank) -> Result<Option<Self>, Error> {
        let Settings {
            capture: Some(file), rate, seed, quality, layout, capacities, offline, ..
        } = settings.clone()
        else {
            return Ok(None);
        };
        let path = file.display().to_string();
        let writer = Writer::start(&file, offline)
            .map_err(|problem| Error::Capture { path: path.clone(), problem })?;
        let (name, simd) = (bank.name().to_owned(), settings.simd().name().into());
        let beginning = Beginning {
            bank: name,
            digest: bank.digest(),
            rate,
            seed,
            quality,
            layout,
            capacities,
            simd,
        };
        let (records, mark_frames) =
            (vec![Record::Begin(beginning.into())], (rate / MARKS_PER_SECOND).into());
        let mut recorder = Self {
            path,
            writer,
            records,
            introduced: Vec::new(),
            variables: HashMap::new(),
            next_mark: 1,
            mark_frames,
        };
        recorder.hand_over();
        Ok(Some(recorder))
    }

    pub fn introduce(&mut self, key: EmitterKey, name: impl FnOnce() -> Option<Name>) -> EmitterId {
        let id = key.to_value() as EmitterId;
        self.introduced.resize(self.introduced.len().max(key.slot as usize + 1), None);
        if self.introduced[key.slot as usize].replace(key) != Some(key) {
            self.records.push(Record::Emitter(id, name()));
        }
        id
    }

    pub fn note_frame(&mut self, frame: u64) {
        if frame >= self.next_mark {
            self.next_mark = frame + self.mark_frames;
            self.records.push(Record::Reached(frame));
            self.hand_over();
        }
    }

    pub fn keep_versions(&mut self, old: &Bank, new: &Bank) {
        self.writer.send(Parcel::Versions(old.clone(), new.clone()));
    }

    pub fn hand_over(&mut self) {
        if !self.records.is_empty() {
            let next = Vec::with_capacity(self.records.len());
            self.writer.send(Parcel::Records(std::mem::replace(&mut self.records, next)));
        }
    }
}

impl Scribe<'_> {
    /// One that a scene made may have reached the game through an event.
    pub fn emitter(&mut self, key: EmitterKey) -> EmitterId {
        self.recorder.introduce(key, || Some(self.emitters.name(key)))
    }

    pub fn variable(&mut self, address: Address) -> Name {
        self.recorder
            .variables
            .entry(address)
            .or_insert_with(|| self.catalogue.written(address).into())
            .clone()
    }

    pub fn value(&mut self, value: &Value) -> Datum {
        match value {
            Value::None => Datum::None,
            Value::Bool(truth) => Datum::Bool(*truth),
            Value::Int(whole) => Datum::Int(*whole),
            Value::Number(number) => Datum::Number(*number),
            Value::Name(name) => Datum::Name(name.clone()),
            Value::Emitter(emitter) => Datum::Emitter([self.emitter(emitter.key)]),
        }
    }
}

impl Engine {
    /// Finishes the file of [`Settings::capture`], and tells whether all of it was written. Dropping the engine
    /// finishes it too. Both wait for the disk.
    pub fn end_capture(&mut self) -> Result<(), Error> {
        self.end_capture_at(self.frame(), 0)
    }

    /// `last_events` of the events on the frame `frames` still belong to it.
    pub(crate) fn end_capture_at(&mut self, frames: u64, last_events: u64) -> Result<(), Error> {
        self.receive();
        self.record(|_| Record::End(frames, last_events));
        let Some(mut recorder) = self.recorder.take() else { return Ok(()) };
        recorder.hand_over();
        recorder.writer.finish().map_err(|problem| Error::Capture { path: recorder.path, problem })
    }

    /// For a call that has succeeded.
    #[inline]
    pub(super) fn record(&mut self, record: impl FnOnce(&mut Scribe) -> Record) {
        if let Some(recorder) = &mut self.recorder {
            let record = record(&mut Scribe {
                recorder,
                emitters: &self.emitters,
                catalogue: &self.catalogue,
            });
            recorder.records.push(record);
        }
    }
}
