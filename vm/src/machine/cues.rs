//! Cues, subtitles and captions.
//!
//! A take has a list of marks: places along its way at which there is something to do. Its one timer is set
//! for the first of them, so they follow its speed, its loops and its bus's clock.

use super::Machine;
use super::takes::Take;
use crate::math::nearest_frame;
use crate::op::TextId;
use crate::output::{EventKind, Output};
use crate::program::{Audio, Cue};
use crate::store::NIL;

/// A take's subtitles and early cues that are open at once. Further cues come on time instead of early.
const MOST_OPEN: usize = 128;
/// Marks that a take may pass in one go, in a quantum whose budget is spent.
const OVERLOAD_MARKS: usize = 16;
const NEVER: u128 = u128::MAX;

#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    /// Along the take's way, which counts every pass of a loop.
    along: u128,
    role: Role,
    /// The cue that it stands at, if it moves from one to the next.
    index: u32,
    next: u32,
}

#[derive(Clone, Copy, Default)]
enum Role {
    /// The end of a subtitle or caption that is showing.
    Shown { id: u64, key: TextId },
    /// Where a cue that was sent early will be heard.
    Promised { id: u64, name: TextId, due: u64 },
    /// Sends the cues of one name, or else those that have no sender of their own, `lead` frames early.
    Sender { name: Option<TextId>, lead: u64 },
    /// Shows subtitles, and wakes the scripts that wait for a cue.
    #[default]
    Listener,
}

/// The cues from `index` on that lie ahead in this pass and then in the next, each with its place on the way.
/// `passed` is what earlier passes have added to the way.
fn ahead(
    audio: &Audio,
    looped: bool,
    index: usize,
    passed: u128,
) -> impl Iterator<Item = (usize, u128)> {
    let [first, last] =
        [audio.loop_points.start, audio.loop_points.end].map(|frame| u64::from(frame) << 32);
    let before = |position| audio.cues.partition_point(|cue| cue.start < position);
    let (again, end) =
        if looped { (before(first)..before(last), before(last)) } else { (0..0, audio.cues.len()) };
    let place = move |passed: u128| {
        move |index: usize| (index, passed + u128::from(audio.cues[index].start))
    };
    (index..end).map(place(passed)).chain(again.map(place(passed + u128::from(last - first))))
}

impl Machine {
    /// For a take that has just begun.
    pub(super) fn open_marks(&mut self, slot: u32, frames: u64, out: &mut impl Output) {
        self.show_caption(slot, frames, out);
        if !self.audio_of(self.world.voices[slot].take).cues.is_empty() {
            self.open_cursors(slot, out);
        }
    }

    /// For a take whose cue track has been edited. It is as if it began where it is.
    pub(super) fn recue(&mut self, slot: u32, out: &mut impl Output) {
        let id = self.world.voices[slot].take;
        self.close_marks(slot, true, out);
        let (clock, take) = (self.world.clock_of(slot), &self.takes[id]);
        self.show_caption(
            slot,
            take.frame_of(take.end_of_pass(clock, self.audio_of(id))).saturating_sub(clock),
            out,
        );
        self.open_cursors(slot, out);
    }

    fn open_cursors(&mut self, slot: u32, out: &mut impl Output) {
        let (program, id, clock) =
            (self.world.program.clone(), self.world.voices[slot].take, self.world.clock_of(slot));
        let (take, audio) = (&self.takes[id], &program.audio[self.takes[id].audio.index()]);
        let (position, bucket) = (
            take.position_at(clock, audio),
            take.bucket.and_then(|id| program.buckets.get(id.index())),
        );
        let (first, passed) = (
            audio.cues.partition_point(|cue| cue.start < position),
            take.along_at(clock) - u128::from(position),
        );
        self.load += first as u64 / 16;
        // One that starts part of the way in joins the subtitles that are under way there.
        for cue in audio.cues[..first].iter().filter(|cue| cue.is_subtitle && cue.end > position) {
            self.show_subtitle(slot, cue, passed, out);
        }
        let own = bucket
            .into_iter()
            .flat_map(|bucket| &bucket.leads)
            .map(|&(name, lead)| (Some(name), lead));
        let rate = self.world.rate;
        let senders = own
            .chain([(None, bucket.map_or(0.0, |bucket| bucket.lead))])
            .map(|(name, lead)| Role::Sender { name, lead: nearest_frame(lead * rate).0 });
        for role in senders.chain([Role::Listener]) {
            self.add_mark(id, NEVER, role)
                .into_iter()
                .for_each(|mark| self.move_cursor(id, mark, first, passed));
        }
        self.schedule_end(slot);
    }

    fn add_mark(&mut self, take: u32, along: u128, role: Role) -> Option<u32> {
        let mark =
            self.marks.insert(Mark { along, role, index: 0, next: self.takes[take].first_mark });
        self.counters.lost_cues += u64::from(mark.is_none());
        self.takes[take].first_mark = mark?;
        mark
    }

    fn remove_mark(&mut self, take: u32, mark: u32) {
        let (before, next) = (
            self.marks_of(take).find(|&other| self.marks[other].next == mark),
            self.marks[mark].next,
        );
        *before.map_or(&mut self.takes[take].first_mark, |before| &mut self.marks[before].next) =
            next;
        self.marks.remove(mark);
    }

    fn marks_of(&self, take: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(self.takes[take].first_mark), |&mark| {
            Some(self.marks[mark].next)
        })
        .take_while(|&mark| mark != NIL)
    }

    fn move_cursor(&mut self, take: u32, mark: u32, from: usize, passed: u128) {
        let (audio, mut visited) = (self.audio_of(take), 0);
        let has_sender = |text| {
            self.marks_of(take).any(
                |other| matches!(self.marks[other].role, Role::Sender { name, .. } if name == Some(text)),
            )
        };
        let is_wanted = |cue: &Cue| match self.marks[mark].role {
            Role::Sender { name, .. } => {
                !cue.is_subtitle
                    && name.map_or_else(|| !has_sender(cue.text), |name| name == cue.text)
            }
            _ => true,
        };
        let found = ahead(audio, self.takes[take].looped, from, passed)
            .inspect(|_| visited += 1)
            .find(|&(index, _)| is_wanted(&audio.cues[index]));
        (self.marks[mark].index, self.marks[mark].along) =
            found.map_or((0, NEVER), |(index, along)| (index as u32, along));
        self.load += visited;
    }

    /// The frame on the take's clock of its first mark, and that mark.
    pub(super) fn first_mark(&self, take: u32) -> Option<(u64, u32)> {
        let (playing, has_room) = (&self.takes[take], self.marks_of(take).nth(MOST_OPEN).is_none());
        let key = |mark: u32| {
            let Mark { along, role, index, .. } = self.marks[mark];
            let frame = playing.frame_of(Some(along).filter(|&along| along < playing.way_end)?);
            // What is over goes before what begins there.
            Some(match role {
                Role::Shown { .. } | Role::Promised { .. } => (frame, along, 0, mark),
                Role::Sender { lead, .. } if has_room => {
                    (frame.saturating_sub(lead), along, 2 * index + 1, mark)
                }
                Role::Sender { .. } => (frame, along, 2 * index + 1, mark),
                Role::Listener => (frame, along, 2 * index + 2, mark),
            })
        };
        self.marks_of(take).filter_map(key).min().map(|(frame, .., mark)| (frame, mark))
    }

    pub(super) fn pass_marks(&mut self, slot: u32, out: &mut impl Output) {
        let (take, clock, mut passed) =
            (self.world.voices[slot].take, self.world.clock_of(slot), 0);
        while let Some((_, mark)) = self.first_mark(take).filter(|&(frame, _)| frame <= clock) {
            (passed, self.load) = (passed + 1, self.load + self.marks_of(take).count() as u64);
            if passed > OVERLOAD_MARKS && self.is_overloaded() {
                self.counters.lost_cues += 1;
                return self.close_marks(slot, true, out);
            }
            self.pass_mark(slot, mark, out);
        }
    }

    fn pass_mark(&mut self, slot: u32, mark: u32, out: &mut impl Output) {
        let (take, Mark { along, role, index, .. }) =
            (self.world.voices[slot].take, self.marks[mark]);
        let cue = match role {
            Role::Shown { id, key } => {
                self.send(slot, EventKind::SubtitleEnd { id, key }, &[], out);
                return self.remove_mark(take, mark);
            }
            Role::Promised { .. } => return self.remove_mark(take, mark),
            _ => self.audio_of(take).cues[index as usize],
        };
        let passed = along - u128::from(cue.start);
        match role {
            Role::Sender { .. } => self.send_cue(slot, &cue, passed, out),
            _ if cue.is_subtitle => self.show_subtitle(slot, &cue, passed, out),
            _ => self.wake_for_cue(slot, cue.text),
        }
        self.move_cursor(take, mark, index as usize + 1, passed);
    }

    /// Where a cue ends on the take's way: with its pass, at the latest.
    fn end_along(&self, take: u32, cue: &Cue, passed: u128) -> u128 {
        passed + u128::from(cue.end.min(self.takes[take].pass_end(self.audio_of(take))))
    }

    fn send_cue(&mut self, slot: u32, cue: &Cue, passed: u128, out: &mut impl Output) {
        let (take, clock, along) = (
            self.world.voices[slot].take,
            self.world.clock_of(slot),
            passed + u128::from(cue.start),
        );
        let [heard, end] = [along, self.end_along(take, cue, passed)]
            .map(|along| self.takes[take].frame_of(along).max(clock));
        let (id, name, due) = (self.new_cue_id(), cue.text, heard + (self.world.now - clock));
        self.send(slot, EventKind::Cue { id, name, due, frames: end - heard }, &[], out);
        if heard > clock {
            self.add_mark(take, along, Role::Promised { id, name, due });
        }
    }

    fn show_subtitle(&mut self, slot: u32, cue: &Cue, passed: u128, out: &mut impl Output) {
        let take = self.world.voices[slot].take;
        let along = self.end_along(take, cue, passed);
        let frames = self.takes[take].frame_of(along).saturating_sub(self.world.clock_of(slot));
        self.show(slot, cue.text, (along, frames), false, out);
    }

    /// Layers that begin together share one.
    fn show_caption(&mut self, slot: u32, frames: u64, out: &mut impl Output) {
        let (voice, elder) =
            (&self.world.voices[slot], &self.world.voices[self.siblings.next(slot)]);
        let Some(caption) = voice.traits.caption else { return };
        let [Take { began, end, .. }, elders] = [voice, elder].map(|voice| &self.takes[voice.take]);
        if !(voice.parent != NIL && elder.is_take() && elders.began == *began && elders.end >= *end)
        {
            self.show(slot, caption, (NEVER, frames), true, out);
        }
    }

    fn show(
        &mut self,
        slot: u32,
        key: TextId,
        (along, frames): (u128, u64),
        is_caption: bool,
        out: &mut impl Output,
    ) {
        let (take, id, language) =
            (self.world.voices[slot].take, self.new_cue_id(), self.world.language);
        if self.marks_of(take).nth(2 * MOST_OPEN).is_some() {
            self.counters.lost_cues += 1;
        } else if self.add_mark(take, along, Role::Shown { id, key }).is_some() {
            self.send(
                slot,
                EventKind::Subtitle { id, key, frames, language, is_caption },
                &[],
                out,
            );
        }
    }

    fn new_cue_id(&mut self) -> u64 {
        self.last_cue_id += 1;
        self.last_cue_id
    }

    /// Ends what is showing, and with `is_cut` takes back what was promised.
    pub(super) fn close_marks(&mut self, slot: u32, is_cut: bool, out: &mut impl Output) {
        let take = self.world.voices[slot].take;
        while let Some(oldest) = self.marks_of(take).last() {
            match self.marks[oldest] {
                Mark { role: Role::Shown { id, key }, .. } => {
                    self.send(slot, EventKind::SubtitleEnd { id, key }, &[], out)
                }
                Mark { role: Role::Promised { id, name, due }, along, .. }
                    if is_cut || along >= self.takes[take].way_end =>
                {
                    self.send(slot, EventKind::CueCancel { id, name, due }, &[], out)
                }
                _ => {}
            }
            self.remove_mark(take, oldest);
        }
    }
}
