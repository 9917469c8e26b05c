//! Connects a take's cues and subtitles to the game, and to the voices that wait for them.

use arrayvec::ArrayVec;

use super::{counts, mixing};
use crate::output::{EventKind, Output};
use crate::parts::ids::{TakeId, VoiceId};
use crate::parts::playback::{CueContext, CueNews, Cues};
use crate::state::State;
use crate::view::View;

/// Of the subtitles that one take begins on one frame, a test's `shown` counts this many.
const COUNTED_AT_ONCE: usize = 32;

/// Opens the caption and cue track of a take that has just begun, and will last `frames`.
pub fn open(state: &mut State, take: TakeId, frames: u64, out: &mut impl Output) {
    show_caption(state, take, frames, out);
    if !state.view().audio_of(take).cues.is_empty() {
        open_track(state, take, out);
    }
}

/// Treats a take whose cue track has been edited as if it began where it is.
pub fn reopen(state: &mut State, take: TakeId, out: &mut impl Output) {
    close(state, take, true, out);
    let frames = state.view().frames_left_in_pass(take);
    show_caption(state, take, frames, out);
    open_track(state, take, out);
}

pub fn pass_due(state: &mut State, take: TakeId, out: &mut impl Output) {
    if state.cues.has_marks(take) {
        with_context(state, take, out, |cues, context, _| cues.pass_due(context));
    }
}

pub fn close(state: &mut State, take: TakeId, is_cut: bool, out: &mut impl Output) {
    if state.cues.has_marks(take) {
        with_context(state, take, out, |cues, context, _| cues.close(context, is_cut));
    }
}

fn open_track(state: &mut State, take: TakeId, out: &mut impl Output) {
    with_context(state, take, out, |cues, context, view| {
        let bucket = context.take.bucket().and_then(|id| view.program.buckets.get(id.index()));
        cues.open(context, bucket, view.clocks.rate());
    });
    mixing::schedule_take(state, take);
}

fn show_caption(state: &mut State, take: TakeId, frames: u64, out: &mut impl Output) {
    let voice = state.takes[take].voice();
    if let Some(caption) = state.voices[voice].inherited().caption
        && !is_covered_by_sibling(state, voice, take)
    {
        with_context(state, take, out, |cues, context, _| {
            cues.show_caption(context, caption, frames);
        });
    }
}

/// Layers that begin together share one caption, unless the later one lasts longer.
fn is_covered_by_sibling(state: &State, voice: VoiceId, take: TakeId) -> bool {
    let sibling = state.voices.older_sibling(voice).and_then(|id| state.voices[id].take());
    sibling.is_some_and(|sibling| {
        let (sibling, own) = (&state.takes[sibling], &state.takes[take]);
        sibling.began() == own.began() && sibling.end() >= own.end()
    })
}

/// Runs `work` on a take's cues, and passes on what it reports.
fn with_context(
    state: &mut State,
    id: TakeId,
    out: &mut impl Output,
    work: impl FnOnce(&mut Cues, &mut CueContext, &View),
) {
    let (view, parts) = state.split();
    let voice = view.takes[id].voice();
    let mut shown = ArrayVec::<_, COUNTED_AT_ONCE>::new();
    let mut report = |news| match news {
        CueNews::Event(kind) => {
            if let EventKind::Subtitle { key, .. } = kind
                && view.program.reads_sounds_or_subtitles
            {
                _ = shown.try_push(key);
            }
            out.event(view.event(Some(voice), kind), &[]);
        }
        CueNews::Heard(name) => {
            for listened_to in view.voices.up_from(Some(voice)) {
                parts.watches.notify_cue(listened_to, name);
            }
        }
    };
    let mut context = CueContext {
        id,
        take: &view.takes[id],
        audio: view.audio_of(id),
        now: view.clocks.now(),
        clock: view.clock_of(voice),
        language: view.world.language(),
        budget: parts.budget,
        report: &mut report,
    };
    work(parts.cues, &mut context, &view);
    for key in shown {
        counts::count_subtitle(state, key, voice);
    }
}
