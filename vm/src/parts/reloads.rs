//! What reloads and restarts remember: when each voice restarts, what its earlier runs have left
//! playing, and which sounds are on their way out.

use std::ops::Range;
use std::sync::Arc;

use crate::collections::{Handle, LazyTable};
use crate::op::SoundId;
use crate::parts::ids::VoiceId;
use crate::parts::voices::Voices;
use crate::settings::MachineSettings;
use crate::verify::Verified;

pub struct Reloads {
    by_voice: LazyTable<VoiceId, Entry>,
    /// Whether the latest reload has left any voice in code that it replaced.
    has_old_code: bool,
    /// The next program, while the voices that it has no place for are being ended.
    next_program: Option<Arc<Verified>>,
}

#[derive(Clone, Default)]
struct Entry {
    /// The take at whose end the voice restarts, and the fraction of a frame that its end leaves.
    restart_after: Handle<VoiceId>,
    restart_carry: f64,
    lineage: Lineage,
}

/// Ties a voice that belongs only to its emitter to the voice that started it.
#[derive(Clone, Default)]
struct Lineage {
    /// The serial number of the voice that it stems from, or 0 if no voice started it.
    founder: u64,
    /// The serial numbers of the voices that were started before a restart.
    earlier_runs: Range<u64>,
}

impl Reloads {
    pub fn new(settings: &MachineSettings) -> Self {
        Self {
            by_voice: LazyTable::new(settings.all_voices(), settings.paging()),
            has_old_code: false,
            next_program: None,
        }
    }

    /// Called for every new voice and take.
    #[inline]
    pub fn forget(&mut self, voice: VoiceId) {
        self.by_voice.reset(voice);
    }

    pub fn has_old_code(&self) -> bool {
        self.has_old_code
    }

    pub fn set_has_old_code(&mut self, has_old_code: bool) {
        self.has_old_code = has_old_code;
    }

    pub fn set_next_program(&mut self, program: Option<Arc<Verified>>) {
        self.next_program = program;
    }

    /// Whether a sound's bank is being dropped.
    #[inline]
    pub fn is_leaving(&self, sound: SoundId) -> bool {
        self.next_program.as_ref().is_some_and(|next| next.sounds[sound.index()].is_gone)
    }

    /// Makes a voice restart when a take below it ends.
    pub fn plan_restart(&mut self, voice: VoiceId, after: Handle<VoiceId>) {
        self.by_voice[voice].restart_after = after;
    }

    pub fn cancel_restart(&mut self, voice: VoiceId) {
        if let Some(entry) = self.by_voice.get_written(voice) {
            entry.restart_after = Handle::NONE;
        }
    }

    pub fn has_planned_restart(&self, voices: &Voices, voice: VoiceId) -> bool {
        voices.find(self.by_voice[voice].restart_after).is_some()
    }

    /// Returns the highest voice that restarts when this take ends.
    pub fn restarts_after(&self, voices: &Voices, take: VoiceId) -> Option<VoiceId> {
        let handle = voices.handle(take);
        let ancestors = voices.up_from(voices[take].parent());
        ancestors.filter(|&id| self.by_voice[id].restart_after == handle).last()
    }

    /// As [`Self::restarts_after`], for a take that is ending. The voice gets the take's fraction
    /// of a frame, so that it goes on without a gap.
    pub fn hand_over_to_restart(&mut self, voices: &Voices, take: VoiceId) -> Option<VoiceId> {
        let id = self.restarts_after(voices, take)?;
        self.by_voice[id].restart_carry = voices[take].carry();
        Some(id)
    }

    /// Records that a voice begins another run, and returns the fraction of a frame it begins with.
    pub fn begin_run(&mut self, voices: &Voices, id: VoiceId) -> f64 {
        let entry = &mut self.by_voice[id];
        entry.lineage.earlier_runs = voices[id].serial()..voices.next_serial();
        std::mem::take(&mut entry.restart_carry)
    }

    /// Records who started a voice that has no parent.
    pub fn record_starter(&mut self, voices: &Voices, voice: VoiceId, starter: VoiceId) {
        let lineages = || voices.up_from(Some(starter)).map(|id| &self.by_voice[id].lineage);
        let restarted = lineages().find(|lineage| !lineage.earlier_runs.is_empty());
        let earlier_runs = restarted.map_or(0..0, |lineage| lineage.earlier_runs.clone());

        let root = voices.up_from(Some(starter)).last().unwrap_or(starter);
        let founder = match self.by_voice[root].lineage.founder {
            0 => voices[root].serial(),
            founder => founder,
        };
        self.by_voice[voice].lineage = Lineage { founder, earlier_runs };
    }

    /// Returns the voices on a new voice's emitter that its starter left there before a restart.
    pub fn left_by_earlier_runs(
        &self,
        voices: &Voices,
        new: VoiceId,
    ) -> impl Iterator<Item = VoiceId> {
        let Lineage { founder, earlier_runs } = &self.by_voice[new].lineage;
        let on_emitter =
            (!earlier_runs.is_empty()).then(|| voices.on_emitter(voices[new].emitter()));
        on_emitter.into_iter().flatten().filter(move |&id| {
            !voices[id].is_tail()
                && self.by_voice[id].lineage.founder == *founder
                && earlier_runs.contains(&voices[id].serial())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parts::fixtures::{self, add_script};

    #[test]
    fn a_new_run_finds_only_what_its_own_earlier_runs_have_left() {
        let mut voices = Voices::new(&fixtures::settings());
        let mut reloads = Reloads::new(&fixtures::settings());
        let [restarted, other] = [(); 2].map(|()| add_script(&mut voices, None));
        let child = add_script(&mut voices, Some(restarted));
        let start_on_emitter = |voices: &mut Voices, reloads: &mut Reloads, starter| {
            let voice = add_script(voices, None);
            reloads.record_starter(voices, voice, starter);
            voice
        };
        let left = start_on_emitter(&mut voices, &mut reloads, child);
        let unrelated = start_on_emitter(&mut voices, &mut reloads, other);
        assert_eq!(reloads.left_by_earlier_runs(&voices, unrelated).count(), 0);

        reloads.begin_run(&voices, restarted);
        for _ in 0..2 {
            let new = start_on_emitter(&mut voices, &mut reloads, restarted);
            assert!(reloads.left_by_earlier_runs(&voices, new).eq([left]));
        }
    }
}
