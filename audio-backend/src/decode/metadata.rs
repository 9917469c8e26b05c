//! What a file's container says about its audio.

use std::ops::Range;

/// A marker or region inside a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    /// The label, in whatever encoding the editor used. It may be empty.
    pub label: Vec<u8>,
    pub frame: usize,
    /// The length of a region in frames, or 0 for a plain marker.
    pub length: usize,
}

#[derive(Default)]
pub(super) struct Metadata {
    pub loop_points: Option<Range<usize>>,
    pub markers: Vec<Marker>,
    /// How many frames the encoder put before the sound.
    pub priming: usize,
    /// The sound's exact length, if the encoder has padded its end.
    pub frames: Option<usize>,
    /// Whether the file ends before its header says.
    pub is_cut_short: bool,
    pub warnings: Vec<String>,
}
