//! A folder of encoded takes, so that a file is encoded once and not by every build.
//!
//! An entry is the packed bytes, a [`Summary`], the summary's length, and a checksum of all that.
//! One that is missing or damaged is only made again, so the folder can be deleted at any time.

#![expect(missing_docs, reason = "only the tools see these types")]

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use spirant_audio::{Format, Origin};
use spirant_compiler::{Marker, TakeInfo};
use spirant_vm::program::Fingerprint;

use super::measure::Measures;
use super::packing::PackedTake;
use crate::format::Frozen;
use crate::format::schema::sections::{Envelope, Packing};
use crate::stored;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// An entry that has not been used for this long is removed.
const LIFETIME: Duration = DAY.saturating_mul(30);
const EXTENSION: &str = "take";
/// An entry ends in the summary's length and the checksum.
const LENGTH_BYTES: u64 = 8;
const CHECKSUM_BYTES: u64 = 16;

pub struct Cache {
    folder: PathBuf,
    encoded: AtomicUsize,
    first_problem: OnceLock<io::Error>,
}

#[derive(Serialize, Deserialize)]
struct Summary<'a> {
    fingerprint: Fingerprint,
    packing: Packing,
    frames: u32,
    rate: u32,
    loop_points: std::ops::Range<u32>,
    #[serde(borrow)]
    envelope: Envelope<'a>,
    markers: Vec<(&'a str, std::ops::Range<usize>)>,
    warnings: Vec<&'a str>,
    is_cut_short: bool,
}

impl Cache {
    /// The folder is made when the first take is stored.
    pub fn new(folder: &Path) -> Self {
        let folder = std::path::absolute(folder).unwrap_or(folder.into());
        Self { folder, encoded: 0.into(), first_problem: OnceLock::new() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// How many takes have been encoded because the cache lacked them.
    pub fn encoded(&self) -> usize {
        self.encoded.load(Relaxed)
    }

    /// Why a take could not be stored, if one could not.
    pub fn problem(&self) -> Option<&io::Error> {
        self.first_problem.get()
    }

    /// Removes the entries that have not been used for a month, and nothing else.
    pub fn prune(&self) {
        let entries_of = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
        for entry in entries_of(&self.folder).flat_map(|inner| entries_of(&inner.path())) {
            let path = entry.path();
            let key =
                path.file_stem().and_then(|stem| u128::from_str_radix(stem.to_str()?, 16).ok());
            if key.is_some_and(|key| self.path_of_name(key) == path) && is_older(&path, LIFETIME) {
                _ = fs::remove_file(path);
            }
        }
    }

    pub(super) fn get(&self, key: Fingerprint) -> Option<PackedTake> {
        let path = self.path_of(key);
        let entry = Origin::Disk(path.as_path().into());
        let bytes = entry.open().ok()?;
        let checked_size = bytes.size().checked_sub(CHECKSUM_BYTES)?;
        let checksum =
            stored::fingerprint_through(&bytes.part(0..checked_size), |_| Ok(())).ok()?;
        if bytes.read(checked_size, CHECKSUM_BYTES).ok()? != checksum.to_le_bytes() {
            return None;
        }

        let summary_end = checked_size.checked_sub(LENGTH_BYTES)?;
        let length =
            u64::from_le_bytes(bytes.read(summary_end, LENGTH_BYTES).ok()?.try_into().ok()?);
        let summary = bytes.read(summary_end.checked_sub(length)?, length).ok()?;
        let (measures, format) = postcard::from_bytes::<Summary>(&summary).ok()?.thaw();

        // The time of the last write stands for that of the last use.
        if is_older(&path, DAY) {
            let file = File::options().write(true).open(&path);
            _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        }
        Some(PackedTake { measures, format, bytes: entry })
    }

    /// Stores what `encode` writes. Returns `None` if that fails for any reason.
    pub(super) fn put(
        &self,
        key: Fingerprint,
        measures: &Measures,
        encode: impl FnOnce(&mut dyn Write) -> Result<Format, String>,
    ) -> Option<PackedTake> {
        self.encoded.fetch_add(1, Relaxed);
        let path = self.path_of(key);
        match write_entry(&path, measures, encode) {
            Ok(format) => {
                let bytes = Origin::Disk(path.into());
                Some(PackedTake { measures: measures.clone(), format, bytes })
            }
            Err(error) => {
                _ = self.first_problem.set(error);
                None
            }
        }
    }

    /// Another release may decode a file differently, or lay an entry out in another way.
    fn path_of(&self, key: Fingerprint) -> PathBuf {
        self.path_of_name(stored::fingerprint(&stored::encode(&(key, env!("CARGO_PKG_VERSION")))))
    }

    fn path_of_name(&self, name: u128) -> PathBuf {
        self.folder.join(format!("{:02x}", name >> 120)).join(format!("{name:032x}.{EXTENSION}"))
    }
}

fn is_older(path: &Path, age: Duration) -> bool {
    let modified = path.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
}

/// The entry appears whole or not at all, so several builds can share a cache.
fn write_entry(
    path: &Path,
    measures: &Measures,
    encode: impl FnOnce(&mut dyn Write) -> Result<Format, String>,
) -> io::Result<Format> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let temporary = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;

    let mut out = BufWriter::new(temporary.as_file());
    let format = encode(&mut out).map_err(io::Error::other)?;
    let summary =
        postcard::to_stdvec(&Summary::new(measures, &format)).map_err(io::Error::other)?;
    out.write_all(&summary)?;
    out.write_all(&(summary.len() as u64).to_le_bytes())?;
    out.flush()?;

    let written = Origin::Disk(temporary.path().into()).open()?;
    out.write_all(&stored::fingerprint_through(&written, |_| Ok(()))?.to_le_bytes())?;
    out.flush()?;
    drop((out, written));
    temporary.persist(path)?;
    Ok(format)
}

impl<'a> Summary<'a> {
    fn new(measures: &'a Measures, format: &Format) -> Self {
        let TakeInfo {
            fingerprint,
            frames,
            rate,
            loop_points,
            envelope,
            markers,
            warnings,
            loudness: _,
        } = &measures.info;
        Self {
            fingerprint: *fingerprint,
            packing: format.into(),
            frames: *frames,
            rate: *rate,
            loop_points: loop_points.clone(),
            envelope: envelope.into(),
            markers: markers.iter().map(|marker| (&*marker.label, marker.frames.clone())).collect(),
            warnings: warnings.iter().map(String::as_str).collect(),
            is_cut_short: measures.is_cut_short,
        }
    }

    fn thaw(self) -> (Measures, Format) {
        let Self { fingerprint, packing, frames, rate, loop_points, is_cut_short, .. } = self;
        let format = Format {
            codec: packing.codec.thaw(),
            rate,
            channels: packing.channels,
            frames,
            loop_points: loop_points.clone(),
            detail: packing.headroom,
        };
        let marker = |(label, frames): (&str, _)| Marker { label: label.into(), frames };
        let info = TakeInfo {
            fingerprint,
            frames,
            rate,
            loop_points,
            envelope: self.envelope.thaw(),
            markers: self.markers.into_iter().map(marker).collect(),
            loudness: None,
            warnings: self.warnings.into_iter().map(String::from).collect(),
        };
        (Measures { info, is_cut_short }, format)
    }
}
