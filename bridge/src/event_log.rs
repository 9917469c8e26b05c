//! An event as one line of the event log.

use serde_json::Value as Json;

use crate::{Command, Event, EventKind, Place, Value};

/// Keeps its fields in the order they are added, which `serde_json`'s map does not.
#[derive(Default)]
struct Object(String);

impl Object {
    fn raw(&mut self, name: &str, json: &str) -> &mut Self {
        self.0.extend([
            if self.0.is_empty() { "" } else { "," },
            &Json::from(name).to_string(),
            ":",
            json,
        ]);
        self
    }

    fn add(&mut self, name: &str, value: impl Into<Json>) -> &mut Self {
        self.raw(name, &value.into().to_string())
    }

    fn place(&mut self, place: &Place) -> &mut Self {
        self.add("file", &*place.file).add("line", place.line)
    }

    fn finish(&self) -> String {
        format!("{{{}}}", self.0)
    }
}

impl Event {
    /// Its line in the event log, without the line's end.
    pub fn to_json(&self) -> String {
        let name = match self.kind {
            EventKind::Play { .. } => "play",
            EventKind::Command(_) => "command",
            EventKind::Cut { .. } => "cut",
            EventKind::Cue { .. } => "cue",
            EventKind::CueCancel { .. } => "cue_cancel",
            EventKind::Subtitle { .. } => "subtitle",
            EventKind::SubtitleEnd { .. } => "subtitle_end",
            EventKind::Interrupt => "interrupt",
            EventKind::Resume => "resume",
            EventKind::End { .. } => "end",
            EventKind::Fault { .. } => "fault",
            EventKind::Reload { .. } => "reload",
            EventKind::Device { .. } => "device",
            EventKind::Lost { .. } => "lost",
        };
        let mut line = Object::default();
        line.add("frame", self.frame).add("event", name);
        if let Some(origin) = &self.origin {
            line.add("emitter", &*origin.emitter_name)
                .add("sound", &*origin.sound)
                .add("voice", origin.voice.number());
        }
        match &self.kind {
            EventKind::Play { take, frames, looped, place } => {
                line.add("take", &**take).add("frames", *frames).place(place);
                if *looped { line.add("looped", true) } else { &mut line }
            }
            EventKind::Command(command) => {
                line.add("name", command.name()).raw("args", &arguments(command))
            }
            EventKind::Cut { .. } | EventKind::Interrupt | EventKind::Resume => &mut line,
            EventKind::Cue { id, name, due, frames } => {
                line.add("name", &**name).add("due", *due).add("frames", *frames).add("id", *id)
            }
            EventKind::CueCancel { id, name, due } => {
                line.add("name", &**name).add("due", *due).add("id", *id)
            }
            EventKind::Subtitle { id, key, text, frames, is_caption } => {
                line.add("key", &**key).add("text", &**text).add("frames", *frames).add("id", *id);
                if *is_caption { line.add("caption", true) } else { &mut line }
            }
            EventKind::SubtitleEnd { id, key } => line.add("key", &**key).add("id", *id),
            EventKind::End { reason, .. } => line.add("reason", reason.name()),
            EventKind::Fault { message, place } => {
                line.add("message", message.as_str()).place(place)
            }
            EventKind::Reload { ok: true, .. } => line.add("ok", true),
            EventKind::Reload { message, .. } => {
                line.add("ok", false).add("message", message.as_str())
            }
            EventKind::Device { name, message } => {
                line.add("name", name.as_deref()).add("message", message.as_str())
            }
            EventKind::Lost { count } => line.add("count", *count),
        }
        .finish()
    }
}

fn arguments(command: &Command) -> String {
    let (mut object, mut emitters) = (Object::default(), command.emitter_names.iter());
    for (name, value) in command.arguments() {
        match value {
            Value::None => object.add(name, Json::Null),
            Value::Bool(truth) => object.add(name, *truth),
            Value::Int(whole) => object.add(name, *whole),
            Value::Number(number) => object.add(name, *number),
            Value::Name(text) => object.add(name, &**text),
            Value::Emitter(_) => object.add(name, emitters.next().map(|emitter| &**emitter)),
        };
    }
    object.finish()
}
