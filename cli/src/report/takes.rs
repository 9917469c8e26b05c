//! How often each take was heard, and how soon again.

use std::collections::{BTreeMap, HashMap};

use spirant::{Bank, tooling};

use super::Moment;
use super::html::{Cell, Page};

pub struct Takes(BTreeMap<String, Hearings>);

#[derive(Default)]
struct Hearings {
    count: u64,
    /// By run, and by emitter or for all together.
    latest: HashMap<(usize, Option<String>), f64>,
    gaps: Vec<f64>,
    soonest_on_one: Option<f64>,
}

impl Takes {
    /// The library's stand-ins are only listed if they were heard.
    pub fn new(banks: &[Bank]) -> Self {
        let is_own = |bank, take: &str| {
            !take.strip_prefix("synth/").is_some_and(|bucket| tooling::is_embedded(bank, bucket))
        };
        let own = banks.iter().flat_map(|bank| bank.takes().filter(move |take| is_own(bank, take)));
        Self(own.map(|take| (take.into(), Hearings::default())).collect())
    }

    pub fn note(&mut self, take: &str, Moment { run, seconds, emitter, .. }: Moment) {
        let hearings = self.0.entry(take.into()).or_default();
        let [on_any, on_one] = [None, Some(emitter)].map(|emitter| {
            hearings.latest.insert((run, emitter), seconds).map(|before| (seconds - before).abs())
        });
        hearings.count += 1;
        hearings.gaps.extend(on_any);
        hearings.soonest_on_one =
            hearings.soonest_on_one.into_iter().chain(on_one).reduce(f64::min);
    }

    pub fn write(self, page: &mut Page) {
        page.heading(2, "Takes");
        let mut takes = Vec::from_iter(self.0);
        takes.sort_by_key(|(_, hearings)| std::cmp::Reverse(hearings.count));
        let Some(most) = takes.first().map(|(_, hearings)| hearings.count.max(1)) else {
            return page.paragraph("None was heard.");
        };
        let row = |(take, mut hearings): (String, Hearings)| {
            hearings.gaps.sort_by(f64::total_cmp);
            let gaps = [
                hearings.gaps.first().copied(),
                hearings.gaps.get(hearings.gaps.len() / 2).copied(),
                hearings.soonest_on_one,
            ];
            let head = [
                Cell::Text(take),
                Cell::Count(hearings.count),
                Cell::Bar(hearings.count as f64 / most as f64),
            ];
            head.into_iter().chain(gaps.map(Cell::Seconds)).collect()
        };
        page.table(
            &["take", "heard", "", "soonest again", "median", "soonest on one emitter"],
            takes.into_iter().map(row),
        );
    }
}
