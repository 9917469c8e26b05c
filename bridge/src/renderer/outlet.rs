//! Where the machine's output goes: takes to the mixer, and events to the game.

use std::sync::PoisonError;

use rtrb::Producer;
use spirant_audio::{Mix, Mixer, Start, TakeId};
use spirant_vm::{BusId, BusMix, Event, EventKind, Output, TakeMix, TakeStart};

use crate::protocol::{AudioEnds, Notice, Tapped};

pub(super) struct Outlet {
    pub mixer: Mixer,
    pub ends: AudioEnds,
    /// By the machine's number for a take. `None` if it is not being mixed.
    mixed: Vec<Option<TakeId>>,
    spills: bool,
    pub tap: Option<Producer<Tapped>>,
    lost_by_tap: u64,
    /// The first frame and the count of the lost events that the game has not been told of.
    untold_loss: Option<(u64, u64)>,
    pub lost_events: u64,
    pub unmixed_takes: u64,
}

fn mix(TakeMix { gain, pan, direction, cutoffs, step, end }: TakeMix) -> Mix {
    Mix { gain, pan, direction, cutoffs, step, end }
}

impl Outlet {
    pub fn new(mixer: Mixer, takes: usize, ends: AudioEnds, spills: bool) -> Self {
        let mixed = std::iter::repeat_with(|| None).take(takes + 1).collect();
        Self {
            mixer,
            ends,
            mixed,
            spills,
            tap: None,
            lost_by_tap: 0,
            untold_loss: None,
            lost_events: 0,
            unmixed_takes: 0,
        }
    }

    pub fn swap_tap(&mut self, tap: &mut Option<Producer<Tapped>>) {
        std::mem::swap(&mut self.tap, tap);
        self.lost_by_tap = 0;
    }

    pub fn report_loss(&mut self) {
        self.untold_loss.take_if(|&mut (frame, count)| {
            self.ends.notices.push(Notice::Lost { frame, count }).is_ok()
        });
    }

    #[inline(never)]
    fn send_or_keep(&mut self, event: Event, values: &[f64]) {
        if self.spills {
            let shared = self.ends.shared.clone();
            let mut spilled = shared.spilled.lock().unwrap_or_else(PoisonError::into_inner);
            if !spilled.is_empty() || !Self::send(&mut self.ends, event, values) {
                spilled.push_back((event, values.to_vec()));
            }
            return;
        }
        self.report_loss();
        if self.untold_loss.is_some() || !Self::send(&mut self.ends, event, values) {
            self.untold_loss.get_or_insert((event.frame, 0)).1 += 1;
            self.lost_events += 1;
        }
    }

    /// The values go first, so that they are there when the game sees the notice. Their ring has room for
    /// as many as the notices can have, but for those of the one that the game is reading.
    #[inline(always)]
    fn send(ends: &mut AudioEnds, event: Event, values: &[f64]) -> bool {
        if !values.is_empty() && ends.values.slots() < values.len() {
            return false;
        }
        // Written in place: a copy would have to wait for every store before it.
        let Ok(mut room) = ends.notices.write_chunk(1) else { return false };
        values.iter().for_each(|&value| _ = ends.values.push(value));
        if let Some(notice) = room.as_mut_slices().0.first_mut() {
            *notice = Notice::Event(event, values.len());
            prefetch_index::prefetch_index(std::slice::from_ref(notice), 3);
        }
        room.commit_all();
        true
    }
}

impl Output for Outlet {
    fn start_take(&mut self, take: u32, start: TakeStart) {
        let TakeStart { audio, frame, position, attack, looped, .. } = start;
        let Some(mixed) = self.mixed.get_mut(take as usize) else { return };
        *mixed = self.mixer.start(Start {
            clip: audio.index(),
            bus: start.bus.index(),
            frame,
            position,
            attack,
            looped,
            mix: mix(start.mix),
        });
        self.unmixed_takes += u64::from(mixed.is_none());
    }

    fn adjust_take(&mut self, take: u32, new: TakeMix) {
        if let Some(Some(id)) = self.mixed.get(take as usize) {
            self.mixer.adjust(id, mix(new));
        }
    }

    fn fade_take(&mut self, take: u32, frame: u64, fade: u64) {
        if let Some(Some(id)) = self.mixed.get(take as usize) {
            self.mixer.fade(id, frame, fade);
        }
    }

    fn release_take(&mut self, take: u32) {
        if let Some(id) = self.mixed.get_mut(take as usize).and_then(Option::take) {
            self.mixer.release(id);
        }
    }

    fn adjust_bus(
        &mut self,
        bus: BusId,
        BusMix { gain, lowpass, highpass, send, width, decay }: BusMix,
    ) {
        let decay = decay.unwrap_or(spirant_audio::BusMix::default().decay);
        self.mixer.adjust_bus(
            bus.index(),
            spirant_audio::BusMix { gain, lowpass, highpass, send, width, decay },
        );
    }

    #[cold]
    fn note(&mut self, event: Event, values: &[f64]) {
        let values = std::array::from_fn(|index| values.get(index).copied().unwrap_or(0.0));
        let is_sent = self
            .tap
            .as_mut()
            .is_some_and(|tap| tap.push(Tapped { event, values, lost: self.lost_by_tap }).is_ok());
        self.lost_by_tap = if is_sent { 0 } else { self.lost_by_tap + 1 };
    }

    #[inline(always)]
    fn event(&mut self, event: Event, values: &[f64]) {
        if self.tap.is_some() {
            self.note(event, values);
        }
        if matches!(event.kind, EventKind::End { .. }) && event.voice.is_from_game() {
            _ = self.ends.ended.push(event.voice.slot);
        }
        if self.spills || self.untold_loss.is_some() || !Self::send(&mut self.ends, event, values) {
            self.send_or_keep(event, values);
        }
    }
}
