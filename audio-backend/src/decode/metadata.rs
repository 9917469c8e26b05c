//! What a file's container says about its audio.

use std::ops::Range;

use super::error::DecodeError;
use super::speakers::ChannelLayout;
use super::tags::Tag;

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
    /// The loop that the container has a field for. Tags and markers can give one too.
    pub loop_points: Option<Range<usize>>,
    pub markers: Vec<Marker>,
    pub tags: Vec<Tag>,
    pub layout: ChannelLayout,
    pub trim: Trim,
    /// The most frames by which the file would be longer if all that it holds were played.
    pub unplayed_frames: usize,
    /// Whether the file ends before its header says.
    pub is_cut_short: bool,
    pub warnings: Vec<String>,
    /// A fault for which the file is refused when it is compiled, though it can be decoded.
    pub refusal: Option<DecodeError>,
}

/// The part of the decoded audio that is the sound itself. A lossy encoder adds to both its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Trim {
    /// How many frames the encoder put before the sound.
    pub priming: usize,
    /// The sound's exact length, if that is known.
    pub frames: Option<usize>,
}
