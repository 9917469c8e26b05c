//! A batch of takes to load. It needs nothing of its project, so any thread can run it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smol_str::SmolStr;
use spirant_compiler::{TakeSource, Version};

use super::footprint::{FileState, Reading, Stamp};
use super::parallel;
use super::takes::{DividedRecording, LoadedTake, TakeOptions, load_file, make_stand_in};
use super::trees::Tree;

pub(crate) struct TakeJobs {
    pub tree: Arc<dyn Tree>,
    pub options: TakeOptions,
    pub jobs: Vec<TakeJob>,
}

pub(crate) struct TakeJob {
    pub source: TakeSource,
    pub version: Version,
    /// For a region, this is the name of its recording.
    pub name: SmolStr,
    /// This is used again if the file turns out to have the same bytes.
    pub earlier: Option<LoadedTake>,
}

pub(crate) struct TakeResult {
    pub source: TakeSource,
    pub version: Version,
    /// A stand-in has none, and nor has a region.
    pub reading: Option<Reading>,
    pub is_settled: bool,
    pub outcome: Result<LoadedTake, String>,
}

/// The recordings whose regions are wanted, by name.
type Divided<'a> = BTreeMap<&'a str, Result<DividedRecording, String>>;

impl TakeJobs {
    pub fn run(&self) -> Vec<TakeResult> {
        let divided = self.open_divided_recordings();
        parallel::map(&self.jobs, |job| {
            let result = self.load(job, &divided);
            self.options.finish_take();
            result
        })
    }

    fn open_divided_recordings(&self) -> Divided<'_> {
        let of_regions = self.jobs.iter().filter(|job| job.source.region.is_some());
        let names: BTreeSet<_> = of_regions.map(|job| job.name.as_str()).collect();
        let open =
            |&name: &_| (name, self.tree.origin(name).and_then(|it| DividedRecording::open(&it)));
        parallel::map(&Vec::from_iter(names), open).into_iter().collect()
    }

    fn load(&self, job: &TakeJob, divided: &Divided) -> TakeResult {
        let TakeJob { source, version, name, earlier } = job;
        let result = |reading, is_settled, outcome| TakeResult {
            source: source.clone(),
            version: *version,
            reading,
            is_settled,
            outcome,
        };
        if let Some(stand_in) = &source.stand_in {
            return result(
                None,
                true,
                make_stand_in(name, &stand_in.recipe, &stand_in.settings, source.storage),
            );
        }

        if let Some(region) = &source.region {
            let recording = divided[name.as_str()].as_ref().map_err(String::clone);
            let load = |it: &DividedRecording| it.load(region, source.storage, &self.options);
            return result(None, true, recording.and_then(load));
        }

        // The stamp is taken before the file is read, so that a write in between is seen later.
        let located = self.tree.locate(name);
        let (stamp, is_settled) =
            located.map_or((None, true), |it| Stamp::and_whether_settled(&it));
        let load = |file| load_file(file, source.storage, &self.options, earlier.as_ref());
        let outcome = self.tree.origin(name).and_then(load);

        let take = outcome.as_ref().ok();
        let is_cut_short = take.is_some_and(|take| take.is_cut_short);
        let state = if is_cut_short { FileState::CutAudio } else { FileState::Audio };
        let checksum = take.map(|take| take.info.fingerprint as u64);
        result(Some(Reading { stamp, checksum, state }), is_settled, outcome)
    }
}
