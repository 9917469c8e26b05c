//! The thread that packs records and writes them, so that the game never waits for the disk.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use spirant_vm::link::Fingerprint;
use xxhash_rust::xxh3::xxh3_64;

use super::{FORMAT, LARGEST_BLOCK, Record};
use crate::Bank;
use crate::format::{Frozen, v1};
use crate::stored::{encode, unwritable};

/// About the most that a crash takes away.
const BLOCK_TIME: Duration = Duration::from_millis(250);
const BLOCK_BYTES: usize = 4 << 20;
/// Updates that may wait for the disk: minutes of a game's.
const BACKLOG: usize = 16_384;

pub(crate) enum Parcel {
    Records(Vec<Record>),
    /// The two sides of a reload.
    Versions(Bank, Bank),
}

/// Its errors read on from the file's name.
pub(crate) struct Writer {
    /// `None` once the disk has fallen too far behind. A capture with a hole would replay wrongly.
    parcels: Option<SyncSender<Parcel>>,
    thread: JoinHandle<io::Result<()>>,
    may_wait: bool,
}

impl Writer {
    pub fn start(path: &Path, may_wait: bool) -> Result<Self, String> {
        let (parcels, inbox) = mpsc::sync_channel(BACKLOG);
        let start = |mut file: File| {
            file.write_all(&FORMAT.head())?;
            let blocks = Blocks { file, block: Vec::new(), kept: HashSet::new() };
            std::thread::Builder::new()
                .name("spirant capture".into())
                .spawn(move || blocks.write_all(&inbox))
        };
        let thread = File::create(path).and_then(start).map_err(|error| unwritable(&error))?;
        Ok(Self { parcels: Some(parcels), thread, may_wait })
    }

    pub fn send(&mut self, parcel: Parcel) {
        self.parcels.take_if(|parcels| match parcels.try_send(parcel) {
            Err(TrySendError::Full(parcel)) if self.may_wait => parcels.send(parcel).is_err(),
            sent => sent.is_err(),
        });
    }

    pub fn finish(self) -> Result<(), String> {
        let is_whole = self.parcels.map(drop).is_some();
        match self.thread.join() {
            Ok(Ok(())) if is_whole => Ok(()),
            Ok(Err(error)) => Err(unwritable(&error)),
            _ => Err("ends early, since the disk did not keep up".into()),
        }
    }
}

struct Blocks {
    file: File,
    block: Vec<u8>,
    /// The versions and the audio that are in the file.
    kept: HashSet<Fingerprint>,
}

impl Blocks {
    fn write_all(mut self, inbox: &Receiver<Parcel>) -> io::Result<()> {
        // At once, so that even the shortest run leaves a file that opens.
        let mut due = Instant::now();
        let mut parcel = inbox.recv().map_err(RecvTimeoutError::from);
        loop {
            match parcel {
                Ok(Parcel::Records(records)) => {
                    records.iter().try_for_each(|record| self.add(record))?
                }
                Ok(Parcel::Versions(old, new)) => {
                    self.keep(&old, &new).and_then(|()| self.keep(&new, &old))?
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return self.flush(),
            }
            if due <= Instant::now() {
                self.flush()?;
                due = Instant::now() + BLOCK_TIME;
            }
            parcel = inbox.recv_timeout(due.saturating_duration_since(Instant::now()));
        }
    }

    /// With the audio that the other lacks, since its file has been overwritten or will be.
    fn keep(&mut self, bank: &Bank, other: &Bank) -> io::Result<()> {
        if self.kept.insert(bank.digest()) {
            self.add(&Record::Version(
                bank.digest(),
                Box::new(v1::Program::freeze(bank.program())),
                bank.fingerprints().to_vec(),
            ))?;
        }
        let shared: HashSet<_> = other.fingerprints().iter().collect();
        for audio in bank.own_audio().filter(|audio| !shared.contains(&audio.fingerprint)) {
            if !audio.clip.is_streamed()
                && audio.clip.memory() < LARGEST_BLOCK / 2
                && self.kept.insert(audio.fingerprint)
            {
                self.add(&Record::Samples(
                    audio.fingerprint,
                    audio.clip.channels().len(),
                    audio.clip.to_bytes(),
                ))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, record: &Record) -> io::Result<()> {
        self.block.append(&mut encode(record));
        if self.block.len() < BLOCK_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.block.is_empty() {
            return Ok(());
        }
        let packed = miniz_oxide::deflate::compress_to_vec(&std::mem::take(&mut self.block), 1);
        self.file.write_all(
            &[&(packed.len() as u32).to_le_bytes()[..], &xxh3_64(&packed).to_le_bytes(), &packed]
                .concat(),
        )
    }
}
