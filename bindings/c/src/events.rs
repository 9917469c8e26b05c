//! Events, which the game polls.

use std::ffi::c_char;

use spirant::EventKind as Kind;

use crate::engines::Engine;
use crate::outcome::{Failure, Outcome};
use crate::pointers::{Lent, copy_fields, give, shared_size};
use crate::values::{Argument, Emitter, Value, Voice};

/// Each says which fields of an event it fills. Pass over those that you do not know.
#[repr(C)]
pub enum EventKind {
    SpirantEventOther,
    /// A take begins: its path as `name`, `frames`, `flag` if it loops, and `file` and `line`.
    SpirantEventPlay,
    /// A script ran `emit`: `name`, `short_name` and `arguments`.
    SpirantEventCommand,
    /// A take is coming to a cue: `name`, `id`, the frame `due` on which it is heard, and `frames`.
    SpirantEventCue,
    /// That cue will not be heard after all: `name`, `id` and `due`.
    SpirantEventCueCancel,
    /// Its key as `name`, `text`, `id`, `frames`, and `flag` if it is a caption.
    SpirantEventSubtitle,
    /// Its key as `name`, and `id`.
    SpirantEventSubtitleEnd,
    /// A voice that resumes has lost its channel.
    SpirantEventInterrupt,
    /// It has got it back.
    SpirantEventResume,
    /// A voice has ended: `name` is "finished", "stopped", "interrupted", "stolen", "refused" or "fault", and its last
    /// fade is over on the frame `due`.
    SpirantEventEnd,
    /// A script went wrong: `text`, `file` and `line`.
    SpirantEventFault,
    /// A save was taken in if `flag` is set, and otherwise refused with the errors in `text`.
    SpirantEventReload,
    /// `count` events from this frame on were not polled in time.
    SpirantEventLost,
    /// The sound device has changed: `flag` if one plays now, its `name`, and in `text` what went wrong.
    SpirantEventDevice,
}

/// Its strings and arguments last until the engine's next event is asked for. No string is NULL.
#[repr(C)]
pub struct Event {
    pub size: u32,
    pub kind: EventKind,
    pub frame: u64,
    /// When it was polled. Delay an animation by this, or start it that far in if it is below 0.
    pub seconds_until_heard: f64,
    /// The voice behind it, or null handles.
    pub emitter: Emitter,
    pub voice: Voice,
    pub emitter_name: *const c_char,
    pub sound: *const c_char,
    pub name: *const c_char,
    /// A library's command without its module, such as "face", unless the project has that name. Otherwise as `name`.
    pub short_name: *const c_char,
    pub text: *const c_char,
    pub file: *const c_char,
    pub arguments: *const Argument,
    pub argument_count: usize,
    pub id: u64,
    pub due: u64,
    pub frames: u64,
    pub count: u64,
    pub line: u32,
    pub flag: bool,
}

/// The latest event, and what it lends.
#[derive(Default)]
pub struct Mailbox {
    event: Option<spirant::Event>,
    lent: Lent,
    arguments: Vec<Argument>,
}

// SAFETY: the arguments' pointers lead to static strings, and into `lent`, which moves with them.
unsafe impl Send for Mailbox {}

impl Mailbox {
    fn convert(&mut self, engine: u32, event: &spirant::Event) -> Event {
        let (lent, origin, empty) = (&mut self.lent, event.origin.as_ref(), c"".as_ptr());
        let mut out = Event {
            size: 0,
            kind: EventKind::SpirantEventOther,
            frame: event.frame,
            seconds_until_heard: event.seconds_until_heard(),
            emitter: origin.map(|origin| Emitter::of(engine, origin.emitter)).unwrap_or_default(),
            voice: origin.map(|origin| Voice::of(engine, origin.voice)).unwrap_or_default(),
            emitter_name: origin.map_or(empty, |origin| lent.lend(&origin.emitter_name)),
            sound: origin.map_or(empty, |origin| lent.lend(&origin.sound)),
            name: empty,
            short_name: empty,
            text: empty,
            file: empty,
            arguments: std::ptr::null(),
            argument_count: 0,
            id: 0,
            due: 0,
            frames: 0,
            count: 0,
            line: 0,
            flag: false,
        };
        if let Kind::Play { place, .. } | Kind::Fault { place, .. } = &event.kind {
            (out.file, out.line) = (lent.lend(&place.file), place.line);
        }
        let name;
        (out.kind, name) = match &event.kind {
            Kind::Play { take, frames, looped, .. } => {
                (out.frames, out.flag) = (*frames, *looped);
                (EventKind::SpirantEventPlay, &**take)
            }
            Kind::Command(command) => {
                let argument = |(name, value)| Argument {
                    name: lent.lend(name),
                    value: Value::of(engine, value, lent),
                };
                self.arguments.extend(command.arguments().map(argument));
                (out.arguments, out.argument_count) =
                    (self.arguments.as_ptr(), self.arguments.len());
                (EventKind::SpirantEventCommand, command.name())
            }
            Kind::Cue { id, name, due, frames, .. } => {
                (out.id, out.due, out.frames) = (*id, *due, *frames);
                (EventKind::SpirantEventCue, &**name)
            }
            Kind::CueCancel { id, name, due, .. } => {
                (out.id, out.due) = (*id, *due);
                (EventKind::SpirantEventCueCancel, &**name)
            }
            Kind::Subtitle { id, key, text, frames, is_caption, .. } => {
                (out.id, out.text, out.frames, out.flag) =
                    (*id, lent.lend(text), *frames, *is_caption);
                (EventKind::SpirantEventSubtitle, &**key)
            }
            Kind::SubtitleEnd { id, key, .. } => {
                out.id = *id;
                (EventKind::SpirantEventSubtitleEnd, &**key)
            }
            Kind::Interrupt => (EventKind::SpirantEventInterrupt, ""),
            Kind::Resume => (EventKind::SpirantEventResume, ""),
            Kind::End { reason, silent_at, .. } => {
                out.due = *silent_at;
                (EventKind::SpirantEventEnd, reason.name())
            }
            Kind::Fault { message, .. } => {
                out.text = lent.lend(message);
                (EventKind::SpirantEventFault, "")
            }
            Kind::Reload { ok, message, .. } => {
                (out.flag, out.text) = (*ok, lent.lend(message));
                (EventKind::SpirantEventReload, "")
            }
            Kind::Device { name, message, .. } => {
                (out.flag, out.text) = (name.is_some(), lent.lend(message));
                (EventKind::SpirantEventDevice, name.as_deref().unwrap_or_default())
            }
            Kind::Lost { count, .. } => {
                out.count = *count;
                (EventKind::SpirantEventLost, "")
            }
            _ => (EventKind::SpirantEventOther, ""),
        };
        let short = name
            .split_once('.')
            .map(|(_, short)| short)
            .filter(|short| event.command(short).is_some());
        out.name = lent.lend(name);
        Event { short_name: short.map_or(out.name, |short| lent.lend(short)), ..out }
    }
}

/// The next event, in the order of their frames, or SPIRANT_NO_MORE. Set `event->size` first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_next_event(engine: Engine, event: *mut Event) -> Outcome {
    engine.call(|game| {
        let (size, mailbox) = (shared_size(event, "event")?, &mut game.mailbox);
        let next =
            game.engine.next_event().ok_or(Failure(Outcome::SpirantNoMore, String::new()))?;
        mailbox.lent.take_back();
        mailbox.arguments.clear();
        copy_fields(&mailbox.convert(game.id, &next), event, size);
        mailbox.event = Some(next);
        Ok(())
    })
}

/// That event as a line of the event log. It lasts as long as the event does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_event_json(engine: Engine, line: *mut *const c_char) -> Outcome {
    engine.call(|game| {
        let json = game
            .mailbox
            .event
            .as_ref()
            .map(spirant::Event::to_json)
            .ok_or_else(|| Failure::argument("no event has been polled"))?;
        give(line, game.mailbox.lent.lend(&json));
        Ok(())
    })
}
