//! SubRip and WebVTT, as editors and people write them.

use crate::diagnostic::Severity;

#[derive(Debug, PartialEq)]
pub struct Entry {
    /// That of its times, from 1.
    pub line: u32,
    /// In seconds.
    pub start: f64,
    pub end: f64,
    pub text: String,
}

/// With its line.
pub type Problem = (Severity, u32, String);

const ARROWS: [&str; 6] = ["-->", "-- >", "->", "—>", "–>", "→"];
const ENTITIES: [(&str, &str); 6] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&nbsp;", "\u{a0}"),
    ("&lrm;", "\u{200e}"),
    ("&rlm;", "\u{200f}"),
    ("&amp;", "&"),
];

/// Blank lines do not part entries, since files have too many as often as too few. Times do.
pub fn read(text: &str) -> (Vec<Entry>, Vec<Problem>) {
    // Files that were joined have a byte-order mark in the middle.
    let mut lines: Vec<&str> = text
        .split('\n')
        .map(|line| {
            line.trim_matches(|letter: char| {
                letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{1a}')
            })
        })
        .collect();
    let is_vtt =
        lines.iter().find(|line| !line.is_empty()).is_some_and(|first| first.starts_with("WEBVTT"));
    if is_vtt {
        blank_out_notes(&mut lines);
    }
    let (mut entries, mut problems) = (Vec::<Entry>::new(), Vec::new());
    for (index, &line) in lines.iter().enumerate().filter(|(_, line)| !line.is_empty()) {
        let (number, follows_gap) = (index as u32 + 1, index == 0 || lines[index - 1].is_empty());
        let next = lines[index + 1..]
            .iter()
            .position(|line| !line.is_empty())
            .filter(|&gap| times(lines[index + 1 + gap]).is_some());
        let is_count = line.trim_end_matches('.').bytes().all(|byte| byte.is_ascii_digit())
            && !line.starts_with('.');
        match (times(line), entries.last_mut()) {
            (Some(times), _) => {
                let [start, end] = times
                    .map_err(|cause| problems.push((Severity::Error, number, cause)))
                    .unwrap_or_default();
                entries.push(Entry { line: number, start, end, text: String::new() });
            }
            _ if next.is_some_and(|gap| {
                (is_count && (gap == 0 || follows_gap)) || (is_vtt && gap == 0 && follows_gap)
            }) => {}
            (_, Some(entry)) if is_count && follows_gap && !entry.text.is_empty() => {
                problems.push((Severity::Error, number, "this entry has no times".into()))
            }
            (_, Some(entry)) => entry
                .text
                .extend([if entry.text.is_empty() { "" } else { "\n" }, &shown(line, is_vtt)]),
            (_, None) if problems.is_empty() => problems.push((
                Severity::Warning,
                number,
                "this stands before the first times, and is left out".into(),
            )),
            (_, None) => {}
        }
    }
    let empty = entries.extract_if(.., |entry| plain(&entry.text).is_empty());
    problems.extend(empty.map(|entry| {
        (Severity::Warning, entry.line, "this entry has no text, and is left out".into())
    }));
    (entries, problems)
}

/// The header, comments and styles of WebVTT.
fn blank_out_notes(lines: &mut [&str]) {
    for block in lines.split_mut(|line| line.is_empty()) {
        let word = block.first().and_then(|first| first.split_whitespace().next());
        if matches!(word, Some("WEBVTT" | "NOTE" | "STYLE" | "REGION")) {
            block.iter_mut().take_while(|line| times(line).is_none()).for_each(|line| *line = "");
        }
    }
}

/// `None` if the line is not meant to hold times.
fn times(line: &str) -> Option<Result<[f64; 2], String>> {
    let looks_like_time = |text: &str| {
        text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit())
            && text.contains(':')
    };
    let Some((start, rest)) = ARROWS.iter().find_map(|arrow| line.split_once(arrow)) else {
        let is_only_times =
            line.chars().all(|letter| letter.is_ascii_digit() || ":,.-=> ".contains(letter));
        return (is_only_times && line.matches(':').count() >= 4)
            .then(|| Err("write `-->` between the two times".into()));
    };
    // What follows the second time places the text on a screen.
    let end = rest.split(|letter: char| letter.is_alphabetic()).next().unwrap_or_default();
    let both = || match [seconds(start.trim_end_matches('-'))?, seconds(end)?] {
        [start, end] if end < start => Err("this entry ends before it starts".into()),
        both => Ok(both),
    };
    (looks_like_time(start) || (line.contains("-->") && looks_like_time(rest.trim()))).then(both)
}

fn seconds(written: &str) -> Result<f64, String> {
    let (written, text) = (written.trim(), written.replace(char::is_whitespace, ""));
    let (clock, fraction) = match (text.split_once([',', '.']), text.rsplit_once(':')) {
        (Some(parts), _) => parts,
        (_, Some((clock, last))) if clock.matches(':').count() == 2 && last.len() == 3 => {
            (clock, last)
        }
        (_, Some((clock, _))) if clock.matches(':').count() == 2 => {
            return Err(format!(
                "the end of `{written}` could be frames or a fraction; write milliseconds, as in `00:01:02,500`"
            ));
        }
        _ => (&*text, ""),
    };
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let parts: Option<Vec<u32>> =
        clock.split(':').map(|part| part.parse().ok().filter(|_| is_digits(part))).collect();
    let whole = match parts.as_deref() {
        Some(&[minutes, seconds @ ..60]) => Some(60 * u64::from(minutes) + u64::from(seconds)),
        Some(&[hours, minutes @ ..60, seconds @ ..60]) => {
            Some(3600 * u64::from(hours) + u64::from(60 * minutes + seconds))
        }
        _ => None,
    };
    let exact = whole
        .filter(|_| is_digits(fraction))
        .and_then(|whole| format!("{whole}.{fraction}0").parse().ok());
    exact.ok_or_else(|| format!("`{written}` is not a time such as `00:01:02,500`"))
}

/// SubRip stays as it is written. WebVTT loses the escapes and tags that SubRip does not have.
fn shown(line: &str, is_vtt: bool) -> String {
    if !is_vtt {
        return line.into();
    }
    let text = without_tags(line, |tag| ["i", "b", "u"].contains(&tag.trim_start_matches('/')));
    ENTITIES.iter().fold(text, |text, (escape, letter)| text.replace(escape, letter))
}

/// Without its styling.
pub fn plain(text: &str) -> String {
    without_tags(text, |_| false).trim().into()
}

fn without_tags(mut text: &str, is_kept: impl Fn(&str) -> bool) -> String {
    // It bounds the search for a tag's end.
    const LONGEST_TAG: usize = 200;
    let mut kept = String::new();
    while let Some(start) = text.find(['<', '{']) {
        let (close, rest) =
            (if text[start..].starts_with('<') { b'>' } else { b'}' }, &text[start + 1..]);
        let is_tag = rest.starts_with(|first: char| {
            if close == b'>' {
                first.is_ascii_alphanumeric() || first == '/'
            } else {
                first == '\\'
            }
        });
        let end = rest
            .bytes()
            .take(LONGEST_TAG)
            .position(|byte| byte == close)
            .filter(|&end| is_tag && !is_kept(&rest[..end]));
        kept += &text[..start + usize::from(end.is_none())];
        text = &rest[end.map_or(0, |end| end + 1)..];
    }
    kept + text
}

/// The names in `[Name]`, one to a line. `None` if the text is anything else.
pub fn cue_names(text: &str) -> Option<Vec<String>> {
    let name = |line: &str| {
        let name = line.trim().strip_prefix('[')?.strip_suffix(']')?.trim();
        (!name.is_empty() && !name.contains(['[', ']'])).then(|| name.into())
    };
    plain(text).lines().map(name).collect()
}
