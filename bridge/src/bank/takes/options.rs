//! How all the takes of a project are loaded.

#![expect(missing_docs, reason = "only the tools see these types")]

use std::sync::Arc;

use spirant_compiler::Codec;

use super::cache::Cache;

#[derive(Clone, Default)]
pub struct TakeOptions {
    /// The codec of the takes whose buckets name none.
    pub codec: Option<Codec>,
    /// The sample rate to which every file is converted.
    pub rate: Option<u32>,
    /// Reads every take but keeps no samples, so that a project of any size fits in memory. Such a
    /// bank can be listed and built, but must not be played.
    pub measures_only: bool,
    /// Without a cache, takes are encoded each time, and even streamed ones are held in memory.
    pub cache: Option<Arc<Cache>>,
    pub progress: Option<Arc<dyn Progress>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Reading,
    Encoding,
}

/// Is told how far the work on a project's takes has come, by any of the threads that do it.
pub trait Progress: Send + Sync {
    fn begin(&self, stage: Stage, takes: usize);
    fn finish_take(&self);
}

impl TakeOptions {
    pub(crate) fn begin_batch(&self, takes: usize) {
        self.begin(Stage::Reading, takes);
    }

    pub(crate) fn begin(&self, stage: Stage, takes: usize) {
        if let Some(progress) = &self.progress {
            progress.begin(stage, takes);
        }
    }

    pub(crate) fn finish_take(&self) {
        if let Some(progress) = &self.progress {
            progress.finish_take();
        }
    }
}
