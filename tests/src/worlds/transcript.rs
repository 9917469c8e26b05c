//! All that a game could observe of a world, as text.

use std::fmt::{self, Write};
use std::hash::{DefaultHasher, Hasher};

use spirant::{Event, EventKind};

/// What a line of a transcript is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// A call of the game, with its result.
    Call,
    Event,
    /// A digest of the samples of one tick.
    Samples,
    /// Variables as the game reads them back, and which of its voices are running.
    Values,
    /// The status counters and the buses' meters.
    Status,
}

impl Topic {
    pub const ALL: [Self; 5] = [Self::Call, Self::Event, Self::Samples, Self::Values, Self::Status];
}

/// Numbers are written with as many digits as tell them apart, so equal text means equal bits.
#[derive(Default, PartialEq)]
pub struct Transcript {
    lines: Vec<(Topic, String)>,
}

impl Transcript {
    pub fn add(&mut self, topic: Topic, line: String) {
        self.lines.push((topic, line));
    }

    /// Adds the event's line in the log, followed by the fields that the log leaves out.
    pub fn add_event(&mut self, event: &Event) {
        let mut line = event.to_json();
        _ = match &event.kind {
            EventKind::End { silent_at, .. } => write!(line, " silent at {silent_at}"),
            EventKind::Play { place, .. } | EventKind::Fault { place, .. } => {
                write!(line, " at {place}")
            }
            EventKind::Reload { diagnostics, .. } => {
                diagnostics.iter().try_for_each(|warning| write!(line, " [{}]", warning.message))
            }
            _ => Ok(()),
        };
        self.add(Topic::Event, line);
    }

    pub fn add_samples(&mut self, samples: &[f32]) {
        let bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
        let mut hasher = DefaultHasher::new();
        hasher.write(&bytes);
        self.add(Topic::Samples, format!("{} samples: {:016x}", samples.len(), hasher.finish()));
    }

    pub fn lines(&self, topic: Topic) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(move |line| line.0 == topic).map(|line| line.1.as_str())
    }

    /// Digests can only be compared between programs that the same version of Rust built.
    pub fn digest(&self, topic: Topic) -> u64 {
        let mut hasher = DefaultHasher::new();
        for line in self.lines(topic) {
            hasher.write(line.as_bytes());
        }
        hasher.finish()
    }
}

impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (topic, line) in &self.lines {
            writeln!(f, "{topic:?}: {line}")?;
        }
        Ok(())
    }
}
