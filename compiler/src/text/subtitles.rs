//! Reads SubRip and WebVTT, as both editors and people write them.

use crate::diagnostic::Severity;

const ARROWS: [&str; 6] = ["-->", "-- >", "->", "—>", "–>", "→"];
const ENTITIES: [(&str, &str); 6] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&nbsp;", "\u{a0}"),
    ("&lrm;", "\u{200e}"),
    ("&rlm;", "\u{200f}"),
    ("&amp;", "&"),
];
/// The search for the end of a tag goes no further than this.
const MAX_TAG_BYTES: usize = 200;

pub struct Entry {
    /// The line that has the entry's times. Lines count from 1.
    pub line: u32,
    /// The start and the end are in seconds.
    pub start: f64,
    pub end: f64,
    pub text: String,
}

pub struct Problem {
    pub severity: Severity,
    pub line: u32,
    pub message: String,
}

impl Problem {
    fn new(severity: Severity, line: u32, message: impl Into<String>) -> Self {
        Self { severity, line, message: message.into() }
    }
}

/// Each line of times begins an entry. Blank lines do not separate entries, because files have too
/// many of them as often as too few.
pub fn read(text: &str) -> (Vec<Entry>, Vec<Problem>) {
    // Files that were joined have a byte-order mark or an end-of-file mark in the middle.
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}');
    let mut lines: Vec<&str> = text.split('\n').map(|line| line.trim_matches(is_padding)).collect();
    let first_line = lines.iter().find(|line| !line.is_empty());
    let is_vtt = first_line.is_some_and(|line| line.starts_with("WEBVTT"));
    if is_vtt {
        blank_out_notes(&mut lines);
    }

    let mut entries: Vec<Entry> = Vec::new();
    let mut problems = Vec::new();
    for (index, &line) in lines.iter().enumerate() {
        let number = index as u32 + 1;
        if let Some(times) = parse_times(line) {
            if let Err(message) = &times {
                problems.push(Problem::new(Severity::Error, number, message));
            }
            let [start, end] = times.unwrap_or_default();
            entries.push(Entry { line: number, start, end, text: String::new() });
            continue;
        }
        if line.is_empty() || is_entry_label(&lines, index, is_vtt) {
            continue;
        }

        let Some(entry) = entries.last_mut() else {
            if problems.is_empty() {
                let message = "this stands before the first times, and is left out";
                problems.push(Problem::new(Severity::Warning, number, message));
            }
            continue;
        };
        if !entry.text.is_empty() {
            if is_entry_number(line) && follows_blank_line(&lines, index) {
                problems.push(Problem::new(Severity::Error, number, "this entry has no times"));
                continue;
            }
            entry.text.push('\n');
        }
        entry.text += &if is_vtt { vtt_to_subrip(line) } else { line.into() };
    }

    for empty in entries.extract_if(.., |entry| plain(&entry.text).is_empty()) {
        let message = "this entry has no text, and is left out";
        problems.push(Problem::new(Severity::Warning, empty.line, message));
    }
    (entries, problems)
}

fn follows_blank_line(lines: &[&str], index: usize) -> bool {
    index == 0 || lines[index - 1].is_empty()
}

fn is_entry_number(line: &str) -> bool {
    !line.starts_with('.') && line.trim_end_matches('.').bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a line is the number or the WebVTT identifier that stands before an entry's times.
fn is_entry_label(lines: &[&str], index: usize, is_vtt: bool) -> bool {
    let later = &lines[index + 1..];
    let Some(blank_lines) = later.iter().position(|line| !line.is_empty()) else { return false };
    if parse_times(later[blank_lines]).is_none() {
        return false;
    }
    let is_next_to_times = blank_lines == 0;
    let is_set_apart = follows_blank_line(lines, index);
    (is_entry_number(lines[index]) && (is_next_to_times || is_set_apart))
        || (is_vtt && is_next_to_times && is_set_apart)
}

/// Empties the lines of WebVTT's header, comments, styles and regions.
fn blank_out_notes(lines: &mut [&str]) {
    for block in lines.split_mut(|line| line.is_empty()) {
        let first_word = block.first().and_then(|first| first.split_whitespace().next());
        if matches!(first_word, Some("WEBVTT" | "NOTE" | "STYLE" | "REGION")) {
            for line in block.iter_mut().take_while(|line| parse_times(line).is_none()) {
                *line = "";
            }
        }
    }
}

/// Reads an entry's start and end. Returns `None` if the line is not meant to hold times at all.
fn parse_times(line: &str) -> Option<Result<[f64; 2], String>> {
    let Some((start, rest)) = ARROWS.iter().find_map(|arrow| line.split_once(arrow)) else {
        let is_only_times = line.chars().all(|c| c.is_ascii_digit() || ":,.-=> ".contains(c));
        let has_two_times = is_only_times && line.matches(':').count() >= 4;
        return has_two_times.then(|| Err("write `-->` between the two times".into()));
    };
    let looks_like_time = |text: &str| {
        text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit())
            && text.contains(':')
    };
    let has_times =
        looks_like_time(start) || (line.contains("-->") && looks_like_time(rest.trim()));
    if !has_times {
        return None;
    }

    // Words after the second time place the text on a screen.
    let end = rest.split(char::is_alphabetic).next().unwrap_or_default();
    Some(parse_interval(start.trim_end_matches('-'), end))
}

fn parse_interval(start: &str, end: &str) -> Result<[f64; 2], String> {
    let start = parse_seconds(start)?;
    let end = parse_seconds(end)?;
    if end < start {
        return Err("this entry ends before it starts".into());
    }
    Ok([start, end])
}

fn parse_seconds(written: &str) -> Result<f64, String> {
    let written = written.trim();
    let text = written.replace(char::is_whitespace, "");
    let (clock, fraction) = match (text.split_once([',', '.']), text.rsplit_once(':')) {
        (Some(parts), _) => parts,
        // A fourth part after a colon is only taken as milliseconds if it has three digits.
        (None, Some((clock, last))) if clock.matches(':').count() == 2 => {
            if last.len() != 3 {
                return Err(format!(
                    "the end of `{written}` could be frames or a fraction; write milliseconds, as \
                     in `00:01:02,500`"
                ));
            }
            (clock, last)
        }
        _ => (&*text, ""),
    };

    // Whole seconds and fraction are parsed as one decimal, so that it is rounded only once.
    let whole = whole_seconds(clock).filter(|_| is_digits(fraction));
    let seconds = whole.and_then(|whole| format!("{whole}.{fraction}0").parse().ok());
    seconds.ok_or_else(|| format!("`{written}` is not a time such as `00:01:02,500`"))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Reads `minutes:seconds` or `hours:minutes:seconds`.
fn whole_seconds(clock: &str) -> Option<u64> {
    let number = |part: &str| part.parse::<u32>().ok().filter(|_| is_digits(part)).map(u64::from);
    let parts: Vec<u64> = clock.split(':').map(number).collect::<Option<_>>()?;
    match parts[..] {
        [minutes, seconds @ ..60] => Some(60 * minutes + seconds),
        [hours, minutes @ ..60, seconds @ ..60] => Some(3600 * hours + 60 * minutes + seconds),
        _ => None,
    }
}

/// Removes the escapes and the tags that WebVTT has and SubRip does not.
fn vtt_to_subrip(line: &str) -> String {
    let mut text = strip_tags(line, |tag| matches!(tag.trim_start_matches('/'), "i" | "b" | "u"));
    for (entity, character) in ENTITIES {
        text = text.replace(entity, character);
    }
    text
}

/// The text without its styling.
pub fn plain(text: &str) -> String {
    strip_tags(text, |_| false).trim().into()
}

/// Removes tags such as `<i>` and `{\an8}`, except for those whose contents `is_kept` accepts.
fn strip_tags(text: &str, is_kept: impl Fn(&str) -> bool) -> String {
    let mut output = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(['<', '{']) {
        output += &rest[..start];
        rest = &rest[start..];
        match tag_contents(rest) {
            Some(contents) if !is_kept(contents) => rest = &rest[contents.len() + 2..],
            _ => {
                output += &rest[..1];
                rest = &rest[1..];
            }
        }
    }
    output + rest
}

/// What stands between the brackets of the tag that `text` begins with, if it begins with one.
fn tag_contents(text: &str) -> Option<&str> {
    let closer = match text.as_bytes() {
        [b'<', first, ..] if first.is_ascii_alphanumeric() || *first == b'/' => b'>',
        [b'{', b'\\', ..] => b'}',
        _ => return None,
    };
    let inside = &text[1..];
    let length = inside.bytes().take(MAX_TAG_BYTES).position(|byte| byte == closer)?;
    Some(&inside[..length])
}

/// The names in a text that has one `[Name]` on each line. Returns `None` for any other text.
pub fn cue_names(text: &str) -> Option<Vec<String>> {
    let name_on = |line: &str| {
        let name = line.trim().strip_prefix('[')?.strip_suffix(']')?.trim();
        (!name.is_empty() && !name.contains(['[', ']'])).then(|| name.into())
    };
    plain(text).lines().map(name_on).collect()
}
