//! A batch of takes to load. It needs nothing of its project, so any thread can run it.

use std::sync::Arc;

use smol_str::SmolStr;
use spirant_compiler::{TakeSource, Version};

use super::footprint::{FileState, Reading, Stamp};
use super::parallel;
use super::takes::{LoadedTake, TakeOptions, load_file, make_stand_in};
use super::trees::Tree;

pub(crate) struct TakeJobs {
    pub tree: Arc<dyn Tree>,
    pub options: TakeOptions,
    pub jobs: Vec<TakeJob>,
}

pub(crate) struct TakeJob {
    pub source: TakeSource,
    pub version: Version,
    pub name: SmolStr,
    /// This is used again if the file turns out to have the same bytes.
    pub earlier: Option<LoadedTake>,
}

pub(crate) struct TakeResult {
    pub source: TakeSource,
    pub version: Version,
    /// A stand-in has none.
    pub reading: Option<Reading>,
    pub is_settled: bool,
    pub outcome: Result<LoadedTake, String>,
}

impl TakeJobs {
    pub fn run(&self) -> Vec<TakeResult> {
        parallel::map(&self.jobs, |job| {
            let result = self.load(job);
            self.options.finish_take();
            result
        })
    }

    fn load(&self, job: &TakeJob) -> TakeResult {
        let TakeJob { source, version, name, earlier } = job;
        let result = |reading, is_settled, outcome| TakeResult {
            source: source.clone(),
            version: *version,
            reading,
            is_settled,
            outcome,
        };
        if let Some(stand_in) = &source.stand_in {
            return result(None, true, make_stand_in(name, &stand_in.recipe, &stand_in.settings));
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
