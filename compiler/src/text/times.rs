//! Finds and reads the lines of a cue track that hold an entry's times.
//!
//! Tracks bend the format, so such a line has many forms, and a subtitle such as
//! `10:30 -> the docks` can have one of them. Its place in the track then decides.

/// The first is the only one that the formats allow.
const ARROWS: [&str; 6] = ["-->", "-- >", "->", "—>", "–>", "→"];

/// An entry's start and end in seconds, or what is wrong with them.
pub type Times = Result<[f64; 2], String>;

/// A line that looks as if it holds times.
struct Candidate {
    times: Times,
    /// This is empty if the line has no arrow.
    arrow: &'static str,
    /// Whether a time has a fraction of a second, as a time of day does not.
    is_precise: bool,
    /// Whether one side of the arrow is words, and no attempt at a time.
    has_words: bool,
}

/// The entry that is being read.
struct OpenEntry {
    head: Candidate,
    is_numbered: bool,
    has_text: bool,
}

/// For each line, the times of the entry that it begins, if it begins one.
pub fn find(lines: &[&str]) -> Vec<Option<Times>> {
    let mut found = Vec::new();
    let mut open: Option<OpenEntry> = None;
    for (index, line) in lines.iter().enumerate() {
        let candidate = Candidate::of(line).filter(|candidate| {
            open.as_ref().is_none_or(|open| candidate.begins_entry(lines, index, open))
        });
        found.push(candidate.as_ref().map(|candidate| candidate.times.clone()));
        if let Some(head) = candidate {
            let is_numbered = number_above(lines, index).is_some();
            open = Some(OpenEntry { head, is_numbered, has_text: false });
        } else if let Some(open) = &mut open {
            open.has_text |= !line.is_empty();
        }
    }
    found
}

/// Whether a line holds times, judged without its neighbours.
pub fn are_on(line: &str) -> bool {
    Candidate::of(line).is_some_and(|candidate| {
        !candidate.has_words && (candidate.is_precise || candidate.arrow == ARROWS[0])
    })
}

pub fn follows_blank_line(lines: &[&str], index: usize) -> bool {
    index == 0 || lines[index - 1].is_empty()
}

pub fn is_entry_number(line: &str) -> bool {
    !line.starts_with('.') && line.trim_end_matches('.').bytes().all(|byte| byte.is_ascii_digit())
}

/// The index of the nearest line above that is not blank, if that line is a number.
fn number_above(lines: &[&str], index: usize) -> Option<usize> {
    let above = lines[..index].iter().rposition(|line| !line.is_empty())?;
    is_entry_number(lines[above]).then_some(above)
}

/// Whether the line would have a text, if it began an entry.
fn has_text_below(lines: &[&str], index: usize) -> bool {
    let Some(below) = (index + 1..lines.len()).find(|&below| !lines[below].is_empty()) else {
        return false;
    };
    if below == index + 1 {
        let is_next_number =
            is_entry_number(lines[below]) && lines.get(below + 1).is_some_and(|line| are_on(line));
        return !are_on(lines[below]) && !is_next_number;
    }
    // Some tracks have a blank line after every line.
    follows_blank_line(lines, index) && !are_on(lines[below]) && !is_entry_number(lines[below])
}

impl Candidate {
    fn of(line: &str) -> Option<Self> {
        let split = |&arrow: &&'static str| Some((arrow, line.split_once(arrow)?));
        let Some((arrow, (start, rest))) = ARROWS.iter().find_map(split) else {
            let is_only_times = line.chars().all(|c| c.is_ascii_digit() || ":,.-=> ".contains(c));
            let has_two_times = is_only_times && line.matches(':').count() >= 4;
            return has_two_times.then(|| Self {
                times: Err("write `-->` between the two times".into()),
                arrow: "",
                is_precise: has_fraction(line),
                has_words: false,
            });
        };
        let rest = rest.trim();
        let has_times = looks_like_time(start) || (arrow == ARROWS[0] && looks_like_time(rest));
        if !has_times {
            return None;
        }

        // Words after the second time place the text on a screen.
        let end = rest.split(char::is_alphabetic).next().unwrap_or_default();
        let times = parse_interval(start.trim_end_matches('-'), end);
        let is_word = |word: &str| word.contains(char::is_alphabetic) && !word.contains(':');
        let mut sides = start.split_whitespace().chain(rest.split_whitespace().next());
        Some(Self {
            has_words: times.is_err() && sides.any(is_word),
            times,
            arrow,
            is_precise: has_fraction(start) || has_fraction(end),
        })
    }

    /// Whether this line begins an entry, and is not text of the one that is `open`.
    fn begins_entry(&self, lines: &[&str], index: usize, open: &OpenEntry) -> bool {
        let has_same_arrow = self.arrow == open.head.arrow;
        let is_set_apart = follows_blank_line(lines, index);
        let number = number_above(lines, index);
        let opens_block = number.is_some_and(|number| follows_blank_line(lines, number));
        if self.has_words {
            // Where an entry is due, this is more likely a mistake in its times.
            let is_due = is_set_apart || number.is_some();
            let is_like_head = self.is_precise && !open.is_numbered && has_text_below(lines, index);
            return opens_block || (open.has_text && has_same_arrow && (is_due || is_like_head));
        }

        let is_proper = self.is_precise && self.arrow == ARROWS[0];
        if is_proper || number.is_some() || (is_set_apart && open.has_text) {
            return true;
        }
        if !has_text_below(lines, index) {
            return false;
        }
        if is_set_apart {
            return true;
        }
        // What is left is a track with no blank line between its entries, or a line of text.
        if open.has_text {
            self.is_precise || (has_same_arrow && !open.is_numbered)
        } else {
            has_same_arrow && self.is_precise == open.head.is_precise && !open.is_numbered
        }
    }
}

fn looks_like_time(text: &str) -> bool {
    text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit())
        && text.contains(':')
}

fn has_fraction(text: &str) -> bool {
    let has_fourth_part = text.split_whitespace().any(|time| time.matches(':').count() == 3);
    let is_point = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b',' | b'.', b'0'..=b'9']);
    has_fourth_part || text.as_bytes().windows(3).any(is_point)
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
