//! Reads a loop from tags such as `LOOPSTART=44100` and `LOOP_END=1:30.5`.

use std::ops::Range;

use super::bare_name;
use crate::decode::tags::Tag;

/// A time that is rounded up may pass the recording's end by this many seconds, and means the end.
const ROUNDING_SECONDS: f64 = 0.01;

/// The endings by which a tag's name says what a plain number in it counts.
const UNIT_ENDINGS: [(&str, Unit); 9] = [
    ("samples", Unit::Frames),
    ("sample", Unit::Frames),
    ("frames", Unit::Frames),
    ("frame", Unit::Frames),
    ("seconds", Unit::Seconds),
    ("sec", Unit::Seconds),
    ("time", Unit::Seconds),
    ("ms", Unit::Milliseconds),
    ("s", Unit::Seconds),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Frames,
    Seconds,
    Milliseconds,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Start,
    End,
    Length,
}

/// One thing that a tag says of the loop.
struct Statement {
    role: Role,
    frames: usize,
    is_time: bool,
    tag: Tag,
}

/// The loop that the tags give. One without a start begins at 0, and one without an end runs to the
/// last of the recording's `frames`.
pub(super) fn read(
    tags: &[Tag],
    rate: u32,
    frames: usize,
    warnings: &mut Vec<String>,
) -> Option<Range<usize>> {
    let statements = statements(tags, rate, warnings)?;
    let first = |role| statements.iter().find(|statement| statement.role == role);
    let start = first(Role::Start).map_or(0, |statement| statement.frames);
    let end_of = |statement: &Statement| match statement.role {
        Role::Length => start.saturating_add(statement.frames),
        _ => statement.frames,
    };
    let ending = first(Role::Length).or(first(Role::End));
    let end = ending.map_or(frames, end_of);

    for statement in &statements {
        // Tools disagree on whether the end is the loop's last frame or the one after it.
        let agrees = match statement.role {
            Role::Start => statement.frames == start,
            _ => end_of(statement).abs_diff(end) <= 1,
        };
        if !agrees {
            let tag = statement.tag.quoted();
            warnings.push(format!("has the tag {tag}, which disagrees with its other loop tags"));
        }
    }

    let rounding = (ROUNDING_SECONDS * f64::from(rate)) as usize;
    let is_time = ending.is_some_and(|statement| statement.is_time);
    let means_the_end = is_time && (frames..=frames + rounding).contains(&end);
    Some(start..if means_the_end { frames } else { end })
}

/// Returns `None` if no tag gives a loop, or if one of its points cannot be read.
fn statements(tags: &[Tag], rate: u32, warnings: &mut Vec<String>) -> Option<Vec<Statement>> {
    let mut statements = Vec::new();
    let mut is_readable = true;
    for tag in tags.iter().flat_map(loop_tags_in) {
        let name = bare_name(tag.name.as_bytes());
        if asks_for_a_plain_loop(&name, &tag.value) {
            continue;
        }
        let Some((role, unit)) = parse_name(&name) else {
            warnings.push(format!(
                "has the tag {}, which is not understood; a loop runs forward, from `LOOPSTART` \
                 to `LOOPEND`",
                tag.quoted()
            ));
            continue;
        };

        if let Some((frames, is_time)) = parse_position(&tag.value, unit, rate) {
            statements.push(Statement { role, frames, is_time, tag });
        } else {
            is_readable = false;
            warnings.push(format!(
                "has the tag {}, which is neither a frame like `44100` nor a time like `1:30.5`; \
                 it loops as a whole",
                tag.quoted()
            ));
        }
    }
    (is_readable && !statements.is_empty()).then_some(statements)
}

/// The tag itself if it is about a loop, and otherwise any such tags in its text. Where an editor
/// has no custom tags, people write `LOOPSTART=1000` into the comment.
fn loop_tags_in(tag: &Tag) -> Vec<Tag> {
    let is_about_a_loop = |name: &str| bare_name(name.as_bytes()).contains("loop");
    if is_about_a_loop(&tag.name) {
        return if tag.value.trim().is_empty() { Vec::new() } else { vec![tag.clone()] };
    }

    let words = tag.value.split(|letter: char| letter.is_whitespace() || letter == ';');
    words
        .filter_map(|word| word.trim_end_matches(',').split_once('='))
        .filter(|(name, _)| is_about_a_loop(name) && !name.contains('/'))
        .map(|(name, value)| Tag { name: name.into(), value: value.into() })
        .collect()
}

/// Whether a tag says only that the file loops, or does not, or loops forward. That needs no
/// warning, because it is the script that decides whether a take loops.
fn asks_for_a_plain_loop(name: &str, value: &str) -> bool {
    let value = value.trim().to_lowercase();
    let is_switch = ["0", "1", "true", "false", "yes", "no", "on", "off"].contains(&&*value);
    match name {
        "loop" | "looped" | "looping" => is_switch,
        "looptype" | "loopmode" | "loopdirection" => ["forward", "normal"].contains(&&*value),
        _ => false,
    }
}

fn parse_name(name: &str) -> Option<(Role, Option<Unit>)> {
    // Some tools put a name of their own in front.
    let after_loop = &name[name.find("loop")? + "loop".len()..];
    let role_of = |word: &str| match word {
        "start" | "begin" | "point" | "pointstart" | "startpoint" | "from" => Some(Role::Start),
        "end" | "stop" | "pointend" | "endpoint" | "to" => Some(Role::End),
        "length" | "len" | "duration" => Some(Role::Length),
        _ => None,
    };
    match name {
        "loop" | "startloop" => Some((Role::Start, None)),
        "endloop" => Some((Role::End, None)),
        "loopms" => Some((Role::Start, Some(Unit::Milliseconds))),
        _ => role_of(after_loop).map(|role| (role, None)).or_else(|| {
            // A plural is no unit.
            let (word, unit) = split_unit(after_loop).filter(|_| after_loop != "points")?;
            Some((role_of(word)?, Some(unit)))
        }),
    }
}

/// Takes a unit off the end of a name or a value.
fn split_unit(text: &str) -> Option<(&str, Unit)> {
    UNIT_ENDINGS.iter().find_map(|&(ending, unit)| Some((text.strip_suffix(ending)?, unit)))
}

/// The frames that a value stands for, and whether it was a time. Without a unit, a whole number
/// counts frames, and one with a point or a colon is a time.
fn parse_position(value: &str, unit_of_name: Option<Unit>, rate: u32) -> Option<(usize, bool)> {
    let value = value.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0');
    let value = value.to_lowercase();
    let (number, unit) = match split_unit(&value) {
        Some((number, unit)) => (number.trim_end(), Some(unit)),
        None => (value.as_str(), unit_of_name),
    };

    let seconds = match unit {
        _ if number.contains(':') => parse_clock(number)?,
        Some(Unit::Milliseconds) => parse_decimal(number)? / 1000.0,
        Some(Unit::Seconds) => parse_decimal(number)?,
        None if number.contains('.') => parse_decimal(number)?,
        None | Some(Unit::Frames) => return Some((number.parse().ok()?, false)),
    };
    Some(((seconds * f64::from(rate)).round() as usize, true))
}

/// The seconds in `minutes:seconds` or `hours:minutes:seconds`. Here a comma can only be a decimal
/// point, while in a plain number it might also group thousands.
fn parse_clock(text: &str) -> Option<f64> {
    let (larger_units, seconds) = text.rsplit_once(':')?;
    let (hours, minutes) = larger_units.split_once(':').unwrap_or(("0", larger_units));
    let whole = |digits: &str| digits.parse::<u32>().ok().map(f64::from);
    Some(
        3600.0 * whole(hours)?
            + 60.0 * whole(minutes)?
            + parse_decimal(&seconds.replace(',', "."))?,
    )
}

fn parse_decimal(text: &str) -> Option<f64> {
    let is_plain = text.chars().all(|letter| letter.is_ascii_digit() || letter == '.');
    text.parse().ok().filter(|_| is_plain)
}
