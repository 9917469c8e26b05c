//! Takes as logic sees them: which one a bucket gives, where its playhead is, and its cues.
//!
//! All of this is worked out whether or not a take is mixed, so the mixer changes no event.

mod cues;
mod fades;
mod loop_edits;
mod picks;
mod take;
mod takes;

pub use cues::{CueContext, CueNews, Cues};
pub use loop_edits::Pick;
pub use picks::{Picker, PickerState};
pub use take::{Take, TakeRequest};
pub use takes::{LatestTake, Takes};
