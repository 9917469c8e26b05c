//! Gives a running mixer other clips and buses.

use std::mem::swap;
use std::sync::Arc;

use super::bus_tree::Buses;
use super::{Mixer, MixerSettings};
use crate::Clip;
use crate::stream::{self, Lane, Streamer};

/// Made off the audio thread. It comes back with what the mixer had.
pub struct Fitting {
    clips: Vec<Option<Arc<Clip>>>,
    buses: Buses,
    lanes: Vec<Lane>,
    free_lanes: Vec<usize>,
    streamer: Option<Streamer>,
}

impl Fitting {
    /// `parents` has the parent of each bus. The first is the master, and its own. No bus may be left out
    /// that the mixer has had.
    ///
    /// A take that is sounding keeps its clip. Hold on to each that is left out until nothing else does, or
    /// the audio thread will free it.
    pub fn new(clips: Vec<Option<Arc<Clip>>>, parents: &[usize], settings: &MixerSettings) -> Self {
        Self {
            clips,
            buses: Buses::new(parents, settings),
            lanes: Vec::new(),
            free_lanes: Vec::new(),
            streamer: None,
        }
    }

    /// Once for a mixer, before its first streamed clip. Gives what another thread must drive, unless the
    /// mixer is to wait for the disk itself.
    pub fn add_streams(&mut self, settings: &MixerSettings, waits: bool) -> Option<Streamer> {
        let (lanes, streamer) = stream::connect(settings.streams);
        (self.free_lanes, self.lanes, self.streamer) =
            ((0..lanes.len()).collect(), lanes, Some(streamer));
        self.streamer.take_if(|_| !waits)
    }
}

impl Mixer {
    pub fn refit(&mut self, fitting: &mut Fitting) {
        swap(&mut self.clips, &mut fitting.clips);
        fitting.buses.succeed(&mut self.buses);
        swap(&mut self.buses, &mut fitting.buses);
        if self.lanes.is_empty() {
            swap(&mut self.lanes, &mut fitting.lanes);
            swap(&mut self.free_lanes, &mut fitting.free_lanes);
            swap(&mut self.streamer, &mut fitting.streamer);
        }
    }
}
