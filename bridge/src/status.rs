use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

macro_rules! status {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {
        /// What is running, and how often each capacity has been passed since the engine was made.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Status {
            $($(#[$doc])* pub $name: u64),*
        }

        impl Status {
            /// Each field's name and value.
            pub fn figures(&self) -> impl Iterator<Item = (&'static str, u64)> {
                [$((stringify!($name), self.$name)),*].into_iter()
            }
        }

        /// Each figure stands alone, so relaxed ordering is enough.
        #[derive(Default)]
        pub(crate) struct SharedStatus {
            $($name: AtomicU64),*
        }

        impl SharedStatus {
            pub fn store(&self, status: &Status) {
                $(self.$name.store(status.$name, Relaxed);)*
            }

            pub fn load(&self) -> Status {
                Status { $($name: self.$name.load(Relaxed)),* }
            }
        }
    };
}

status! {
    /// Voices that are running now.
    voices,
    /// Takes that are playing now, mixed or not.
    takes,
    /// Takes that are being mixed now, with those that are fading out.
    mixed_takes,
    /// Takes that are playing now but are not mixed, since they are crowded out or paused.
    virtual_takes,
    /// Emitters that scenes could not make.
    refused_emitters,
    /// Voices that found no room, or came in an overloaded quantum.
    refused_voices,
    /// Takes that were not played, since twice as many as there is room for voices were playing.
    refused_takes,
    /// Takes that should have been heard, but found no free stream, or too many fades in the mixer.
    unmixed_takes,
    /// Frames of streams that the disk did not give in time, and that were silence.
    starved_frames,
    /// Glides that found no room, and jumped to their ends.
    skipped_glides,
    /// Times that cues or subtitles were left out, since too many were open or came at once.
    lost_cues,
    /// Memories of picks and starts that gave way to newer ones.
    forgotten_history,
    /// Quanta in which the budget of instructions was passed.
    overloaded_quanta,
    /// Events that the game did not read in time.
    lost_events,
    /// Updates that were merged with the next, since the audio thread had not taken the earlier ones.
    merged_updates,
    /// Timed updates whose frame had passed.
    late_updates,
    /// Device buffers that took longer to fill than to play.
    late_buffers,
    /// Errors that the device has reported.
    device_errors,
}

/// The figures of a [`Status`] that the sound device counts.
#[derive(Clone, Copy, Default)]
pub(crate) struct DeviceCounts {
    pub late_buffers: u64,
    pub device_errors: u64,
}

/// The level of a bus, as amplitudes with 1 for full scale. Both fall away over about a second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Meter {
    /// The highest recent sample of any channel.
    pub peak: f32,
    /// Over about the last 300 ms.
    pub rms: f32,
}

#[derive(Default)]
pub(crate) struct SharedMeter(AtomicU64);

impl SharedMeter {
    pub fn store(&self, peak: f32, rms: f32) {
        self.0.store(u64::from(peak.to_bits()) << 32 | u64::from(rms.to_bits()), Relaxed);
    }

    pub fn load(&self) -> Meter {
        let bits = self.0.load(Relaxed);
        Meter { peak: f32::from_bits((bits >> 32) as u32), rms: f32::from_bits(bits as u32) }
    }
}
