//! The regions of a recording, from its own markers and from the label file beside it.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use spirant_vm::program::SmolStr;
use wildmatch::WildMatch;

use crate::files::{FileId, Region, TakeInfo};
use crate::paths::{Finder, fold_name};
use crate::text::labels::{self, Label};

/// Label files round their times, so a region may end this many seconds after its recording.
const END_TOLERANCE: f64 = 1e-3;

const FORM: &str = "; a line has a start and an end in seconds, and a label, with tabs between";

pub struct NamedRegion {
    /// Its label, and a number if an earlier region has that label too.
    pub name: String,
    pub region: Arc<Region>,
}

impl NamedRegion {
    pub fn matches(&self, glob: &str) -> bool {
        let glob = WildMatch::new(&fold_name(glob));
        glob.matches(&fold_name(&self.region.label)) || glob.matches(&fold_name(&self.name))
    }
}

/// Returns the regions in the order of their starts. An error is a whole message.
pub fn of_recording(
    recording: FileId,
    info: &TakeInfo,
    finder: &mut Finder,
) -> Result<Vec<NamedRegion>, String> {
    let to_seconds = |frame: usize| frame.min(info.frames as usize) as f64 / f64::from(info.rate);
    let mut marked: Vec<(Range<f64>, SmolStr)> = Vec::new();
    for marker in &info.markers {
        let seconds = to_seconds(marker.frames.start)..to_seconds(marker.frames.end);
        marked.extend((!seconds.is_empty()).then(|| (seconds, marker.label.trim().into())));
    }

    let mut all = labelled(recording, info, !marked.is_empty(), finder)?;
    // A label file may be an edited copy of the recording's own regions, and then replaces them.
    marked.retain(|(_, label)| all.iter().all(|(_, own)| own != label));
    all.append(&mut marked);
    all.sort_by(|(one, _), (other, _)| one.start.total_cmp(&other.start));

    let version = finder.version(recording);
    let mut counts = FxHashMap::default();
    let mut regions = Vec::new();
    for ((seconds, label), position) in all.into_iter().zip(1..) {
        let label = if label.is_empty() { format!("{position}").into() } else { label };
        let mut name = label.to_string();
        while let count @ 2.. =
            *counts.entry(fold_name(&name)).and_modify(|it| *it += 1).or_insert(1)
        {
            name = format!("{name} ({count})");
        }
        regions.push(NamedRegion {
            name,
            region: Region { recording, version, seconds, label }.into(),
        });
    }
    Ok(regions)
}

/// A label at a single point is no region. Beside a recording that `has_markers`, a text with no
/// label in it is taken for notes.
fn labelled(
    recording: FileId,
    info: &TakeInfo,
    has_markers: bool,
    finder: &mut Finder,
) -> Result<Vec<(Range<f64>, SmolStr)>, String> {
    let Some(file) = finder.label_file(recording) else { return Ok(Vec::new()) };
    let shown = finder.shown_path(file);
    let text = finder.read_text(file, false).map_err(|cause| format!("`{shown}` {cause}"))?;
    let lines: Vec<_> = labels::read(&text.source.text).collect();
    if has_markers && lines.iter().all(Result::is_err) {
        return Ok(Vec::new());
    }

    let length = info.seconds();
    let mut regions = Vec::new();
    for line in lines {
        let at_line = |(line, problem)| format!("in line {line} of `{shown}`, {problem}");
        let Label { line, seconds, text } = line.map_err(|fault| at_line(fault) + FORM)?;
        if !seconds.is_empty()
            && (seconds.end > length + END_TOLERANCE || seconds.start < -END_TOLERANCE)
        {
            let problem =
                format!("the label lies outside the recording, which lasts {length:.3} s");
            return Err(at_line((line, problem)));
        }
        let seconds = seconds.start.max(0.0)..seconds.end.min(length);
        regions.extend((!seconds.is_empty()).then(|| (seconds, text.into())));
    }
    Ok(regions)
}
