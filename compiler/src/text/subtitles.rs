//! Reads SubRip and WebVTT, as both editors and people write them.

use super::times::{self, Times, follows_blank_line, is_entry_number};
use crate::diagnostic::Severity;

/// The search for the end of a tag goes no further than this.
const MAX_TAG_BYTES: usize = 200;

#[derive(Default)]
pub struct Entry {
    /// The line that has the entry's times. Lines count from 1.
    pub line: u32,
    /// The start and the end are in seconds.
    pub start: f64,
    pub end: f64,
    /// The text with the styling that SubRip has.
    pub text: String,
    /// The text without any styling.
    pub plain: String,
    /// The names of the cues, if the text is nothing but those.
    pub cue_names: Option<Vec<String>>,
}

impl Entry {
    /// Works out the other forms of the text, once all its lines have been read.
    fn finish(&mut self, is_vtt: bool) {
        // Escaped brackets are text, so they make neither a tag nor a cue.
        let may_be_cue = self.text.contains('[');
        self.plain = plain(&self.text);
        if is_vtt {
            self.plain = unescape(&self.plain).trim().into();
            self.text = unescape(&self.text);
        }
        self.cue_names = names_in_brackets(&self.plain).filter(|_| may_be_cue);
    }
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

    let times_by_line = times::find(&lines);
    let mut entries: Vec<Entry> = Vec::new();
    let mut problems = Vec::new();
    for (index, &line) in lines.iter().enumerate() {
        let number = index as u32 + 1;
        if let Some(times) = &times_by_line[index] {
            if let Err(message) = times {
                problems.push(Problem::new(Severity::Error, number, message));
            }
            let [start, end] = times.clone().unwrap_or_default();
            entries.push(Entry { line: number, start, end, ..Entry::default() });
            continue;
        }
        if line.is_empty() || is_entry_label(&lines, &times_by_line, index, is_vtt) {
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
            if times::are_on(line) {
                let message = "this is taken for text; if it is an entry's times, put a blank line \
                    above it and a text below it";
                problems.push(Problem::new(Severity::Warning, number, message));
            }
            entry.text.push('\n');
        }
        entry.text += &if is_vtt { with_subrip_tags(line) } else { line.into() };
    }

    for entry in &mut entries {
        entry.finish(is_vtt);
    }
    for empty in entries.extract_if(.., |entry| entry.plain.is_empty()) {
        let message = "this entry has no text, and is left out";
        problems.push(Problem::new(Severity::Warning, empty.line, message));
    }
    (entries, problems)
}

/// Whether a line is the number or the WebVTT identifier that stands before an entry's times.
fn is_entry_label(
    lines: &[&str],
    times_by_line: &[Option<Times>],
    index: usize,
    is_vtt: bool,
) -> bool {
    let later = &lines[index + 1..];
    let Some(blank_lines) = later.iter().position(|line| !line.is_empty()) else { return false };
    if times_by_line[index + 1 + blank_lines].is_none() {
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
            for line in block.iter_mut().take_while(|line| !times::are_on(line)) {
                *line = "";
            }
        }
    }
}

/// Removes the tags that WebVTT has and SubRip does not, and the classes of those that both have.
fn with_subrip_tags(line: &str) -> String {
    replace_tags(line, |contents| {
        let name = contents.split(['.', ' ', '\t']).next().unwrap_or_default();
        matches!(name.trim_start_matches('/'), "i" | "b" | "u").then(|| format!("<{name}>"))
    })
}

/// Replaces WebVTT's character references, which are those of HTML. By the rule for attributes, a
/// bare `&` before a word stays as it is, as in `cut&copyedit`.
fn unescape(text: &str) -> String {
    htmlize::unescape_attribute(text).into()
}

/// The text without its styling.
pub fn plain(text: &str) -> String {
    replace_tags(text, |_| None).trim().into()
}

/// Replaces each tag, such as `<i>` or `{\an8}`, by what `replacement` gives for its contents.
fn replace_tags(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let mut output = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(['<', '{']) {
        output += &rest[..start];
        rest = &rest[start..];
        if let Some(contents) = tag_contents(rest) {
            output.extend(replacement(contents));
            rest = &rest[contents.len() + 2..];
        } else {
            output += &rest[..1];
            rest = &rest[1..];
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
pub fn names_in_brackets(text: &str) -> Option<Vec<String>> {
    let name_on = |line: &str| {
        let name = line.trim().strip_prefix('[')?.strip_suffix(']')?.trim();
        (!name.is_empty() && !name.contains(['[', ']'])).then(|| name.into())
    };
    text.lines().map(name_on).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The texts of a track that has no problem.
    fn texts(track: &str) -> Vec<String> {
        let (entries, problems) = read(track);
        let messages: Vec<_> = problems.iter().map(|problem| &problem.message).collect();
        assert!(messages.is_empty(), "{track:?} gives {messages:?}");
        entries.into_iter().map(|entry| entry.text).collect()
    }

    #[test]
    fn text_that_looks_like_times_stays_text() {
        let lines = [
            "10:30 -> the docks",
            "10:30 --> the docks",
            "10:30 -> 11:00",
            "10:30 --> 11:00",
            "10:30 → 11:00 at the docks\nDon't be late",
            "Tomorrow:\n10:30 -> 11:00",
            "Tomorrow:\n10:30 -> 11:00\nDon't be late",
            "9:00 -> 10:00\n10:00 -> 11:00",
            "Sunrise --> 6:15",
            "00:10:30,500 --> the docks",
            "1:23.456 -> 1:22.901",
            "12:30:45 - 12:30:50",
            "3:1 → we win",
            "1984",
        ];
        let tracks = [
            "1\n00:00:01,000 --> 00:00:02,000\nTEXT\n\n2\n00:00:03,000 --> 00:00:04,000\nTEXT\n",
            "1\n00:00:01,000 --> 00:00:02,000\nTEXT\n2\n00:00:03,000 --> 00:00:04,000\nTEXT",
            "00:00:01,000 --> 00:00:02,000\nTEXT\n\n00:00:03,000 --> 00:00:04,000\nTEXT",
            "WEBVTT\n\n00:01.000 --> 00:02.000\nTEXT\n\nnext\n00:03.000 --> 00:04.000\nTEXT",
        ];
        for line in lines {
            for track in tracks {
                assert_eq!(texts(&track.replace("TEXT", line)), [line; 2]);
            }
        }
    }

    #[test]
    fn loose_times_still_begin_entries() {
        let tracks = [
            "0:01 -> 0:02\nHi\n0:03 -> 0:04\nHo",
            "0:01,5 --> 0:02\nHi\n0:03 --> 0:04\nHo",
            "0:01,5 --> 0:02\nHi\n0:03,5 -> 0:04\nHo",
            "0:01,5 --> 0:02\nHi\n\n0:03 → 0:04\nHo",
            "1\n0:01,5 --> 0:02\nHi\n2\n0:03 -> 0:04\nHo",
            "1\n\n0:01 -> 0:02\n\nHi\n\n\n\n2\n\n0:03 -> 0:04\n\nHo",
            "WEBVTT\n\nNOTE\n0:01 -> too early?\n\n0:01 --> 0:02\nHi\n\n0:03 --> 0:04\nHo",
        ];
        for track in tracks {
            assert_eq!(texts(track), ["Hi", "Ho"], "{track:?}");
        }
    }

    #[test]
    fn doubtful_times_below_a_text_are_reported() {
        let cases = [
            ("\n\n2\n0:03,0 --> soon\nHo", Severity::Error, 6),
            ("\n2\n0:03,0 --> soon\nHo", Severity::Error, 5),
            ("\n\n0:03,0 --> soon\nHo", Severity::Error, 5),
            ("\n0:03,0 --> 0:0x,0\nHo", Severity::Error, 4),
            ("\n0:03 --> 0:04\nHo", Severity::Warning, 4),
        ];
        for (rest, severity, line) in cases {
            let (_, problems) = read(&format!("1\n0:01,0 --> 0:02,0\nHi{rest}"));
            let found: Vec<_> = problems.iter().map(|it| (it.severity, it.line)).collect();
            assert_eq!(found, [(severity, line)], "{rest:?}");
        }
    }

    #[test]
    fn webvtt_gives_its_characters_and_loses_its_classes() {
        let cases = [
            ("It&#39;s &#x263A; caf&eacute; &quot;x&quot;&hellip;", "It's ☺ café \"x\"…"),
            ("&amp;lt; R&D cut&copyedit &unknown;", "&lt; R&D cut&copyedit &unknown;"),
            ("&lt;sighs&gt;", "<sighs>"),
            ("<i.loud.red>Run</i> <b.x>now</b>", "<i>Run</i> <b>now</b>"),
            ("<v.first Ann><c.yellow>Go</c> <00:01.500><lang en>on</lang></v>", "Go on"),
        ];
        for (written, shown) in cases {
            assert_eq!(texts(&format!("WEBVTT\n\n00:01.000 --> 00:02.000\n{written}")), [shown]);
        }
    }

    #[test]
    fn escaped_brackets_make_no_cue() {
        let names = |text: &str| {
            let (mut entries, _) = read(&format!("WEBVTT\n\n00:01.000 --> 00:02.000\n{text}"));
            entries.remove(0).cue_names
        };
        assert_eq!(names("<c.cue>[Caf&eacute;]</c>").unwrap(), ["Café"]);
        assert_eq!(names("&#91;music&#93;"), None);
    }
}
