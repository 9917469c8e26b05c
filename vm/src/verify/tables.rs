//! The tables agree with each other and stay inside the limits.

use crate::limits;
use crate::program::{Audio, Bucket, Follower, Kind, Order, Param, Program, take};

type Checked<T = ()> = Result<T, String>;

fn ensure(holds: bool, what: &str, name: &str) -> Checked {
    if holds { Ok(()) } else { Err(format!("the {what} `{name}` is malformed")) }
}

/// Gives the widths of an emitter's row and of the world's.
pub(super) fn check(program: &Program) -> Checked<[usize; 2]> {
    let placed = program.places.iter().all(|place| (place.file as usize) < program.files.len());
    ensure(placed && program.places.len() == program.code.len(), "table", "places")?;
    ensure(program.emitter_names.len() <= limits::SLOTS, "table", "emitter names")?;
    let (mut next, mut functions) = (0, Vec::from_iter(&program.functions));
    functions.sort_by_key(|function| (function.start, function.end));
    for function in functions {
        let inside = function.start >= next && function.end as usize <= program.code.len();
        let is_owned = function.owner.index() < program.functions.len();
        let has_handlers = function
            .on_stop
            .iter()
            .chain(&function.on_end)
            .all(|handler| (function.start..function.end).contains(&handler.0));
        ensure(
            inside && is_owned && has_handlers && function.start <= function.end,
            "function",
            &function.name,
        )?;
        next = function.end;
    }
    for listed in &program.enums {
        ensure(!listed.members.is_empty(), "enum", &listed.name)?;
    }
    for constant in &program.constants {
        ensure(
            width(program, &constant.kind, 0) == Some(constant.value.len()),
            "constant",
            &constant.name,
        )?;
    }
    for record in &program.records {
        ensure(
            params_width(program, &record.fields).is_some_and(|width| width < limits::VALUE_SLOTS),
            "record",
            &record.name,
        )?;
    }
    for sound in &program.sounds {
        let whole =
            program.functions.get(sound.body.index()).filter(|body| !body.is_vacant()).is_some_and(
                |body| {
                    params_width(program, &sound.params)
                        .is_some_and(|width| width <= body.registers.into())
                },
            );
        let is_followed = |&(follower, source): &(Follower, crate::FunctionId)| {
            has_function(program, source)
                && !matches!(follower, Follower::State(id) if id.index() >= program.variables.len())
        };
        let whole = whole
            && sound.live.len() <= limits::LIVE_SETTINGS
            && sound.live.iter().all(is_followed);
        ensure(whole, "sound", &sound.name)?;
    }
    for command in &program.commands {
        let typed = params_width(program, &command.params).is_some();
        ensure(typed && command.params.len() <= limits::EVENT_VALUES, "command", &command.name)?;
    }
    for expectation in &program.expectations {
        let typed = expectation.parts.iter().all(|(_, kind)| width(program, kind, 0).is_some());
        ensure(
            typed && expectation.parts.len() <= limits::EVENT_VALUES,
            "expectation",
            &expectation.text,
        )?;
    }
    for curve in &program.curves {
        let finite = curve.points.iter().all(|point| point.x.is_finite() && point.y.is_finite());
        ensure(finite && curve.points.is_sorted_by(|a, b| a.x < b.x), "curve", &curve.name)?;
    }
    for audio in &program.audio {
        ensure(is_playable(program, audio), "recording", &audio.name)?;
    }
    for recording in &program.recordings {
        let mut all = recording.dubs.iter().map(|&(_, dub)| dub).chain([recording.audio]);
        ensure(all.all(|audio| audio.index() < program.audio.len()), "recording", &recording.name)?;
    }
    for translation in &program.translations {
        let is_known = translation
            .texts
            .iter()
            .all(|(language, _)| language.index() < program.languages.len());
        ensure(is_known, "text", &translation.key)?;
    }
    for bucket in &program.buckets {
        ensure(is_whole(program, bucket), "bucket", &bucket.name)?;
    }
    ensure(program.buses.first().is_some_and(|master| master.parent.0 == 0), "table", "buses")?;
    for bus in &program.buses {
        let mut above = std::iter::successors(Some(bus.parent), |parent| {
            program.buses.get(parent.index()).map(|above| above.parent)
        });
        let is_rooted = above.by_ref().take(limits::BUS_DEPTH).any(|parent| parent.0 == 0);
        ensure(
            is_rooted && bus.settings.iter().all(|sound| sound.index() < program.sounds.len()),
            "bus",
            &bus.name,
        )?;
    }
    row_widths(program)
}

pub(super) fn has_function(program: &Program, id: crate::FunctionId) -> bool {
    program.functions.get(id.index()).is_some_and(|function| !function.is_vacant())
}

fn is_playable(program: &Program, audio: &Audio) -> bool {
    let length = u64::from(audio.frames) << 32;
    (1..=limits::RECORDING_FRAMES).contains(&audio.frames)
        && limits::RECORDING_RATES.contains(&audio.rate)
        && !audio.loop_points.is_empty()
        && audio.loop_points.end <= audio.frames
        && audio.cues.len() <= limits::CUES
        && audio.cues.is_sorted_by_key(|cue| cue.start)
        && audio.cues.iter().all(|cue| {
            cue.start <= cue.end && cue.end <= length && cue.text.index() < program.texts.len()
        })
}

fn is_whole(program: &Program, bucket: &Bucket) -> bool {
    let avoid = if let Order::Random { avoid } = bucket.order { usize::from(avoid) } else { 0 };
    (avoid + 1..=limits::BUCKET_TAKES).contains(&bucket.entries.len())
        && bucket.leads.len() <= limits::LEADS
        && bucket.leads.iter().all(|(name, _)| name.index() < program.texts.len())
        && bucket
            .entries
            .iter()
            .all(|entry| entry.recording.index() < program.recordings.len() && entry.weight > 0.0)
}

fn row_widths(program: &Program) -> Checked<[usize; 2]> {
    let mut widths = [0, 0];
    for variable in &program.variables {
        let next = &mut widths[usize::from(variable.global)];
        let whole = width(program, &variable.kind, 0) == Some(variable.default.len())
            && variable.default.iter().all(|value| value.is_finite())
            && variable.low <= variable.high
            && variable.slot as usize == *next;
        *next += variable.default.len();
        let limit = if variable.global { limits::WORLD_SLOTS } else { limits::ROW_SLOTS };
        ensure(whole, "variable", &variable.name)?;
        if *next > limit {
            return Err(format!(
                "with `{}`, the variables hold more than {limit} values",
                variable.name
            ));
        }
    }
    Ok(widths)
}

fn params_width(program: &Program, params: &[Param]) -> Option<usize> {
    params.iter().try_fold(0, |total, param| {
        let typed = |id: crate::ConstantId| {
            program.constants.get(id.index()).is_some_and(|c| c.kind == param.kind)
        };
        param.default.is_none_or(typed).then_some(total + width(program, &param.kind, 0)?)
    })
}

/// `None` for a kind that is dangling, too deep, too wide or inside itself.
fn width(program: &Program, kind: &Kind, depth: usize) -> Option<usize> {
    let fitting = |width: usize| (width <= limits::VALUE_SLOTS).then_some(width);
    match kind {
        _ if depth > limits::TYPE_DEPTH => None,
        Kind::Take => Some(take::WIDTH),
        Kind::Enum(id) => program.enums.get(id.index()).map(|_| 1),
        Kind::Record(id) => {
            let mut fields = program.records.get(id.index())?.fields.iter();
            fields.try_fold(1, |total, field| {
                fitting(total + width(program, &field.kind, depth + 1)?)
            })
        }
        Kind::Table { key, entry } => {
            fitting(program.enums.get(key.index())?.members.len().checked_mul(width(
                program,
                entry,
                depth + 1,
            )?)?)
        }
        Kind::Keyed { keys, entry } => fitting(keys.width(width(program, entry, depth + 1)?)),
        _ => Some(1),
    }
}
