//! Removes voices and takes from the world.
//!
//! A take that is cut short has ended, as far as scripts can tell. But its fade can be long, so it
//! leaves a *tail*, which still follows the settings above it, and can be cut shorter.

use super::{cues, emitters, mixing, notes};
use crate::limits;
use crate::note::Note;
use crate::output::{EventKind, Output};
use crate::parts::ids::{TakeId, VoiceId};
use crate::parts::playback::LatestTake;
use crate::parts::topic::Topic;
use crate::parts::voices::Cut;
use crate::state::State;

/// Removes a script or a take from the tree, and wakes its parent if that waited for it. Returns
/// whether any watch depends on the voice.
pub fn remove_voice(state: &mut State, voice: VoiceId) -> bool {
    let emitter = state.voices[voice].emitter();
    state.schedule.cancel(voice);
    state.run_stack.cancel_restart(voice);

    if let Some(woken) = state.voices.remove(voice) {
        if let Some(slot) = woken.result_slot {
            let stack = state.voices[woken.parent].stack();
            state.stacks.set(stack, slot as usize, f64::from(woken.has_finished));
        }
        state.wake(woken.parent, woken.carry);
    }
    if let Some(emitter) = emitter {
        emitters::free_if_unused(state, emitter);
    }
    state.watches.notify(Topic::Voice(voice)) > 0
}

/// Ends a take or a tail. Without a `cut`, it has played to its end.
pub fn end_take(state: &mut State, take: TakeId, cut: Option<Cut>, out: &mut impl Output) {
    let voice = state.takes[take].voice();
    if state.voices[voice].is_tail() {
        remove_tail(state, take, out);
        return;
    }

    freeze_playheads(state, take);
    cues::close(state, take, cut.is_some(), out);
    // After a reload, a voice may be waiting for this take's end to restart. That is only queued,
    // because this may be the middle of a cut.
    if let Some(restarting) = state.voices.hand_over_to_restart(voice) {
        state.run_stack.queue_restart(restarting);
    }
    let fade_frames = cut.map_or(0, |cut| fade_out(state, take, cut, out));

    if let Some(began) = state.takes[take].began() {
        notes::send(state, voice, Note::TakeEnded { audio: state.takes[take].audio(), began }, out);
        leave_buses(state, voice);
    }
    if fade_frames > 0 && can_leave_tail(state, voice) {
        leave_tail(state, take, state.clocks.now() + fade_frames);
    } else {
        forget_take(state, take, out);
        remove_voice(state, voice);
    }
}

/// For the voices whose latest take this is, makes `playhead` keep the position that it ends at.
fn freeze_playheads(state: &mut State, take: TakeId) {
    let view = state.view();
    let voice = view.takes[take].voice();
    let rest = LatestTake::resting_at(view.audio_of(take).seconds_at(view.position_of(take)));
    let (parent, handle) = (view.voices[voice].parent(), view.voices.handle(voice));
    state.takes.set_latest(&state.voices, parent, Some(handle), rest, |topic| {
        state.watches.notify(topic);
    });
}

/// Begins the fade of a take that is cut short, and returns its length.
fn fade_out(state: &mut State, id: TakeId, cut: Cut, out: &mut impl Output) -> u64 {
    let take = &state.takes[id];
    let (voice, audio, began) = (take.voice(), take.audio(), take.began());
    let (now, end) = (state.clocks.now(), state.view().end_of(id));
    if began.is_some() && end <= now {
        return 0;
    }

    let frames = match cut.fade {
        _ if began.is_none() || state.is_paused(voice) => 0,
        Some(frames) => frames,
        // A fade that is as good as endless lets the take play to its end at full level.
        None if cut.spares_takes && !take.is_looped() => limits::LONGEST_WAIT,
        // What has not been heard yet cannot click, and a release would only make a blip of it.
        None if began == Some(now) => 0,
        None => state.voices[voice].inherited().release_frames,
    };
    state.voices.cut_take(voice, cut.reason, end.min(now + frames));
    state.virtualization.fade_out(id, now, frames, out);
    if let Some(began) = began
        && state.tracer.reports_cuts()
    {
        state.send(voice, EventKind::Cut { audio, began }, &[], out);
    }
    frames
}

/// Stops counting a take on its bus and those above it, for the built-in `active(BUS)`.
pub fn leave_buses(state: &mut State, voice: VoiceId) {
    for bus in state.program.bus_and_above(state.voices[voice].bus()) {
        let was_last = state.buses.remove_take(bus);
        if was_last {
            state.watches.notify(Topic::Bus(bus));
        }
    }
}

fn can_leave_tail(state: &State, voice: VoiceId) -> bool {
    let emitter = state.voices[voice].emitter();
    state.voices.tail_count() < state.takes.tail_capacity()
        && emitter.is_none_or(|emitter| !state.world.emitters().is_removed(emitter))
}

/// The take is removed and added again, so that scripts' handles of it go stale.
fn leave_tail(state: &mut State, take: TakeId, fade_end: u64) {
    let voice = state.takes[take].voice();
    let tail = state.voices.copy_as_tail(voice, take, fade_end);
    remove_voice(state, voice);
    if let Some(tail) = state.voices.insert_tail(tail) {
        state.takes[take].set_voice(tail);
        mixing::schedule_take(state, take);
    }
}

/// Gives a tail `fade`, or else its release, if that is over sooner than the fade that it has.
pub fn shorten_tail(state: &mut State, take: TakeId, fade: Option<u64>, out: &mut impl Output) {
    let tail = state.takes[take].voice();
    let now = state.clocks.now();
    let frames = fade.unwrap_or(state.voices[tail].inherited().release_frames);
    if now + frames < state.voices.silent_at(tail) {
        state.voices.set_silent_at(tail, now + frames);
        state.virtualization.fade_out(take, now, frames, out);
        mixing::schedule_take(state, take);
    }
}

/// The mixer finishes by itself whatever is left of the tail's fade.
pub fn remove_tail(state: &mut State, take: TakeId, out: &mut impl Output) {
    let tail = state.takes[take].voice();
    forget_take(state, take, out);
    state.schedule.cancel(tail);
    state.voices.remove_tail(tail);
}

fn forget_take(state: &mut State, take: TakeId, out: &mut impl Output) {
    state.virtualization.forget(take, out);
    state.takes.remove(take);
}
