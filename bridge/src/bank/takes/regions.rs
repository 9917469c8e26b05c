//! Loads the regions of a recording. Each holds only its own frames, and the recording none.

use std::sync::Arc;

use spirant_audio::{Clip, Keep, Origin, decode, excerpt};
use spirant_compiler::{Marker, Region, Storage, TakeInfo};
use spirant_vm::limits;

use super::{LoadedTake, TakeOptions, load_file, measure};

/// A recording that has been read through once, so that any part of it can be found.
pub(crate) struct DividedRecording {
    clip: Arc<Clip>,
    info: TakeInfo,
}

impl DividedRecording {
    pub fn open(origin: &Origin) -> Result<Self, String> {
        let decoded = decode(origin, Keep::Head(0.0), limits::RECORDING_FRAMES as usize);
        let (clip, measures) = measure::split(decoded.map_err(|error| error.to_string())?, 0);
        Ok(Self { clip: clip.into(), info: measures.info })
    }

    /// The take's cues are the markers that lie within the region.
    pub fn load(
        &self,
        region: &Region,
        storage: Storage,
        options: &TakeOptions,
    ) -> Result<LoadedTake, String> {
        let frame = |seconds: f64| (seconds * f64::from(self.info.rate)).round() as usize;
        let frames = frame(region.seconds.start)..frame(region.seconds.end).min(self.clip.frames());
        let file = excerpt(self.clip.clone(), frames.clone());
        let mut take = load_file(
            file.ok_or("is too short or too long to be a take")?,
            storage,
            options,
            None,
        )?;

        let info = Arc::make_mut(&mut take.info);
        let scale = f64::from(info.rate) / f64::from(self.info.rate);
        let moved = |frame: usize| ((frame - frames.start) as f64 * scale).round() as usize;
        for Marker { label, frames: own } in &self.info.markers {
            let is_itself = !own.is_empty() && label.trim() == region.label;
            if frames.contains(&own.start) && own.end <= frames.end && *own != frames && !is_itself
            {
                let frames = moved(own.start)..moved(own.end);
                info.markers.push(Marker { label: label.clone(), frames });
            }
        }
        Ok(take)
    }
}
