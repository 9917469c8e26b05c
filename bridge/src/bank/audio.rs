//! The audio of one take, which banks and engines share.

use std::sync::{Arc, LazyLock, Mutex};

use spirant_audio::Clip;
use spirant_vm::{Need, Table};

#[cfg(feature = "compiler")]
use super::takes::TakeFile;

/// The audio for each id of a program. An entry is `None` where another bank holds the audio, or
/// where it has been freed.
pub(crate) type AudioTable = Table<Option<Arc<Audio>>>;

/// Clips whose [`Audio`] has been dropped while a take still played them. They wait here, so that
/// the audio thread never becomes their last owner.
static STILL_PLAYING: Mutex<Vec<Arc<Clip>>> = Mutex::new(Vec::new());

/// Stands for the samples of every take that has been read, and that is not going to be played.
static UNPLAYABLE: LazyLock<Arc<Clip>> =
    LazyLock::new(|| Clip::new(1, vec![vec![0.0]]).expect("one frame makes a clip").into());

/// The audio of one file or stand-in. It is never dropped on the audio thread.
pub(crate) struct Audio {
    /// Only the mixer and the streamer clone this.
    clip: Arc<Clip>,
    /// The size in bytes of the file, or of what a bank stores.
    size: u64,
    /// Stand-ins and audio that was loaded from a bank have no file.
    #[cfg(feature = "compiler")]
    file: Option<Box<TakeFile>>,
}

impl Audio {
    /// Without a clip, the take has been read and is not going to be played.
    pub fn new(clip: impl Into<Option<Clip>>, size: u64) -> Arc<Self> {
        Arc::new(Self {
            clip: shared(clip.into()),
            size,
            #[cfg(feature = "compiler")]
            file: None,
        })
    }

    #[cfg(feature = "compiler")]
    pub fn of_file(clip: Option<Clip>, size: u64, file: TakeFile) -> Arc<Self> {
        Arc::new(Self { clip: shared(clip), size, file: Some(file.into()) })
    }

    pub fn clip(&self) -> &Arc<Clip> {
        &self.clip
    }

    pub fn need(&self) -> Need {
        if self.clip.is_streamed() {
            Need::Stream
        } else if self.clip.needs_decoder() {
            Need::Decoder
        } else {
            Need::Nothing
        }
    }

    #[cfg(feature = "compiler")]
    pub fn file(&self) -> Option<&TakeFile> {
        self.file.as_deref()
    }

    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "only tools read it"))]
    pub fn size(&self) -> u64 {
        self.size
    }
}

impl Drop for Audio {
    fn drop(&mut self) {
        if Arc::strong_count(&self.clip) > 1
            && !Arc::ptr_eq(&self.clip, &UNPLAYABLE)
            && let Ok(mut clips) = STILL_PLAYING.lock()
        {
            clips.push(self.clip.clone());
        }
    }
}

/// Returns the clips of dropped audio whose last takes have ended, for the caller to free. If
/// another thread is at it, this returns none and does not wait.
pub(crate) fn take_finished_clips() -> Vec<Arc<Clip>> {
    let Ok(mut clips) = STILL_PLAYING.try_lock() else { return Vec::new() };
    clips.extract_if(.., |clip| Arc::strong_count(clip) == 1).collect()
}

/// Frees the finished clips when it is dropped. It stands after whatever holds takes, since no
/// update may follow that.
pub(crate) struct ClipCollector;

impl Drop for ClipCollector {
    fn drop(&mut self) {
        take_finished_clips();
    }
}

fn shared(clip: Option<Clip>) -> Arc<Clip> {
    clip.map_or_else(|| UNPLAYABLE.clone(), Arc::new)
}
