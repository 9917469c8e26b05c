//! `spirant slice`

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use spirant_audio::{Clip, DecodeError, Keep, Origin, decode, excerpt, loudness_of};

use crate::arguments::SliceArguments;
use crate::messages::{Failure, Outcome, counted, print, say, warn};
use crate::protection::{Content, protect};
use crate::slice::room::Room;
use crate::slice::spectrum::Spectrum;
use crate::slice::{Take, breaths, effort, picture, script, sounds};

/// The most frames that a take's recording may have.
const MAX_FRAMES: usize = 1 << 30;

/// A cut moves by up to this many seconds to where the wave is nearest to 0, against clicks.
const CUT_REACH: f64 = 0.004;

/// The loudness in LUFS of a breath that is too quiet to have one.
const UNMEASURABLE: f64 = -70.0;

pub fn run(arguments: &SliceArguments) -> Outcome {
    let path = &arguments.path;
    let labels = arguments.out.clone().unwrap_or_else(|| path.with_extension("txt"));
    let plot = arguments.plot.clone().unwrap_or_else(|| labels.with_extension("svg"));
    let in_file = |cause: DecodeError| Failure::BadInput(format!("`{}` {cause}", path.display()));

    if !path.exists() {
        return Err(Failure::BadInput(format!("`{}` does not exist", path.display())));
    }
    let decoded = decode(&Origin::Disk(path.as_path().into()), Keep::Head(0.0), MAX_FRAMES)
        .map_err(in_file)?;
    if labels.symlink_metadata().is_ok() {
        return Err(Failure::BadInput(format!(
            "`{}` is there already, and may hold your edits; remove it, or choose another `--out`",
            labels.display()
        )));
    }
    protect([path.clone()].into_iter(), [(&*labels, Content::Other), (&*plot, Content::Other)])?;
    for warning in &decoded.warnings {
        warn(format!("`{}` {warning}", path.display()));
    }

    let clip = Arc::new(decoded.clip);
    let spectrum = Spectrum::of(&clip).map_err(in_file)?;
    let room = Room::of(&spectrum);
    let mut takes = find_takes(arguments, &spectrum, &room);
    if takes.is_empty() {
        return Err(Failure::BadInput(format!(
            "`{}` has nothing that rises {} dB above its room tone; try a lower `--threshold`",
            path.display(),
            arguments.threshold
        )));
    }
    for Take { seconds, .. } in &mut takes {
        *seconds = quiet_cut(&clip, seconds.start).map_err(in_file)?
            ..quiet_cut(&clip, seconds.end).map_err(in_file)?;
    }
    let script = if arguments.breaths {
        script::character(path, &loudness_of_kinds(&clip, &takes).map_err(in_file)?)
    } else {
        script::bucket(path)
    };

    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let picture = picture::draw(&name, &spectrum, &room.rise(&spectrum), &takes);
    fs::write(&plot, picture).map_err(|error| Failure::writing(&plot, &error))?;
    write_labels(&labels, &takes).map_err(|error| Failure::writing(&labels, &error))?;

    let found = counted(takes.len(), if arguments.breaths { "breath" } else { "take" });
    say(format!("Wrote {found} to {}, and drew them in {}.", labels.display(), plot.display()));
    let unpaired = takes.iter().filter(|take| arguments.breaths && take.inhale.is_none()).count();
    if unpaired > 0 {
        warn(format!("no inhale was found after {}", counted(unpaired, "exhale")));
    }
    print(script)
}

fn find_takes(arguments: &SliceArguments, spectrum: &Spectrum, room: &Room) -> Vec<Take> {
    let gap = if arguments.breaths { 0.0 } else { arguments.gap };
    let mut steps = sounds::find(spectrum, room, arguments.threshold.into(), gap);
    let mut kinds = vec!["take"; steps.len()];
    let mut inhales = vec![None; steps.len()];
    if arguments.breaths {
        let breaths = breaths::find(spectrum, room, &steps);
        kinds = effort::kinds(&breaths);
        inhales = breaths.iter().map(|it| Some(spectrum.seconds_at(it.inhale?))).collect();
        steps = breaths.into_iter().map(|breath| breath.steps).collect();
    }

    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut takes = Vec::new();
    for ((seconds, kind), inhale) in
        sounds::with_margins(spectrum, &steps).into_iter().zip(kinds).zip(inhales)
    {
        let number = counts.entry(kind).or_default();
        *number += 1;
        takes.push(Take { label: format!("{kind} {number}"), seconds, inhale });
    }
    takes
}

fn frames_of(clip: &Clip, seconds: &Range<f64>) -> Range<usize> {
    let frame =
        |seconds: f64| ((seconds * f64::from(clip.rate())).round() as usize).min(clip.frames());
    frame(seconds.start)..frame(seconds.end)
}

/// The two ends of the recording stay where they are.
fn quiet_cut(clip: &Clip, seconds: f64) -> Result<f64, DecodeError> {
    let frames = frames_of(clip, &(seconds - CUT_REACH..seconds + CUT_REACH));
    if frames.start == 0 || frames.end == clip.frames() {
        return Ok(seconds);
    }
    let mut heights = Vec::new();
    clip.read(frames.clone(), |piece| {
        let height = |frame: usize| piece.iter().map(|samples| samples[frame].abs()).sum::<f32>();
        heights.extend((0..piece[0].len()).map(height));
    })?;
    let lowest = frames.zip(heights).min_by(|(_, one), (_, other)| one.total_cmp(other));
    Ok(lowest.map_or(seconds, |(frame, _)| frame as f64 / f64::from(clip.rate())))
}

/// Returns the mean loudness of each kind that has takes, in the order of effort.
fn loudness_of_kinds(
    clip: &Arc<Clip>,
    takes: &[Take],
) -> Result<Vec<(&'static str, f64)>, DecodeError> {
    let mut kinds = Vec::new();
    for kind in effort::in_order_of_effort() {
        let mut all = Vec::new();
        for take in takes.iter().filter(|take| take.label.starts_with(kind)) {
            if let Some(file) = excerpt(clip.clone(), frames_of(clip, &take.seconds)) {
                all.push(
                    loudness_of(&decode(&file, Keep::All, MAX_FRAMES)?.clip)?
                        .unwrap_or(UNMEASURABLE),
                );
            }
        }
        kinds.extend((!all.is_empty()).then(|| (kind, all.iter().sum::<f64>() / all.len() as f64)));
    }
    Ok(kinds)
}

fn write_labels(path: &Path, takes: &[Take]) -> std::io::Result<()> {
    let line = |Take { label, seconds, .. }: &Take| {
        format!("{:.6}\t{:.6}\t{label}\n", seconds.start, seconds.end)
    };
    File::create_new(path)?.write_all(takes.iter().map(line).collect::<String>().as_bytes())
}
