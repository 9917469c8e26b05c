//! The report's section on takes: how often each was heard, and how soon again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use spirant::{Bank, tooling};

use super::html::{Cell, Page};
use super::runs::Occurrence;

pub struct Takes(BTreeMap<String, Plays>);

#[derive(Default)]
struct Plays {
    count: u64,
    /// The time of the latest play in each run.
    latest_in_run: HashMap<usize, f64>,
    /// The time of the latest play on each emitter of each run.
    latest_on_emitter: HashMap<(usize, String), f64>,
    /// The seconds between each two plays that follow each other, on any emitters.
    gaps: Vec<f64>,
    shortest_gap_on_one_emitter: Option<f64>,
}

impl Takes {
    /// Lists the banks' takes as never heard, but for the library's stand-ins.
    pub fn new(banks: &[Bank]) -> Self {
        let mut takes = BTreeMap::new();
        for bank in banks {
            for take in bank.takes() {
                let bucket = take.strip_prefix("synth/");
                if !bucket.is_some_and(|bucket| tooling::is_embedded(bank, bucket)) {
                    takes.insert(take.into(), Plays::default());
                }
            }
        }
        Self(takes)
    }

    pub fn add(&mut self, take: &str, occurrence: Occurrence) {
        let Occurrence { run, seconds, emitter, .. } = occurrence;
        let plays = self.0.entry(take.into()).or_default();
        plays.count += 1;

        if let Some(previous) = plays.latest_in_run.insert(run, seconds) {
            plays.gaps.push((seconds - previous).abs());
        }
        if let Some(previous) = plays.latest_on_emitter.insert((run, emitter), seconds) {
            let gap = (seconds - previous).abs();
            let shortest = plays.shortest_gap_on_one_emitter.unwrap_or(gap);
            plays.shortest_gap_on_one_emitter = Some(shortest.min(gap));
        }
    }

    pub fn write(self, page: &mut Page) {
        page.heading(2, "Takes");
        let mut takes: Vec<_> = self.0.into_iter().collect();
        takes.sort_by_key(|(_, plays)| Reverse(plays.count));
        let Some(greatest) = takes.first().map(|(_, plays)| plays.count.max(1)) else {
            page.paragraph("None was heard.");
            return;
        };

        let row = |(take, mut plays): (String, Plays)| {
            plays.gaps.sort_by(f64::total_cmp);
            vec![
                Cell::Text(take),
                Cell::Count(plays.count),
                Cell::Bar(plays.count as f64 / greatest as f64),
                Cell::Seconds(plays.gaps.first().copied()),
                Cell::Seconds(plays.gaps.get(plays.gaps.len() / 2).copied()),
                Cell::Seconds(plays.shortest_gap_on_one_emitter),
            ]
        };
        let headings = ["take", "heard", "", "soonest again", "median", "soonest on one emitter"];
        page.table(&headings, takes.into_iter().map(row));
    }
}
