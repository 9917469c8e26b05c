//! Makes a capture's calls again on an engine of its own, each for the frame on which it landed.

mod cast;

use std::collections::{BTreeSet, HashMap};

use spirant_audio::Simd;
use spirant_vm::VoiceKey;
use spirant_vm::program::Role;

use super::Engine;
use super::linking::MAIN;
use super::outbox::Which;
use crate::capture::reader::{Capture, NEVER, Records};
use crate::capture::{Datum, EmitterId, Record, Routine, VoiceId};
use crate::protocol::PROMPT_BATCHES;
use crate::{
    AddedBank, Argument, Bank, Emitter, Error, Event, EventKind, Name, Pose, Renderer, Value,
    Variable, Voice,
};
use cast::Cast;

const MOST_NOTES: usize = 20;

/// An offline engine and its renderer, with the capture as their game.
pub struct Replay<'a> {
    capture: &'a Capture,
    /// For reading variables.
    pub engine: Engine,
    renderer: Renderer,
    records: Records,
    cast: Cast<'a>,
    /// For each batch, the first frame on which it or a later one lands. It is sent just before that.
    deadlines: Vec<u64>,
    sent: usize,
    emitters: HashMap<EmitterId, Emitter>,
    voices: HashMap<u64, Voice>,
    variables: HashMap<Name, Variable<Value>>,
    added: HashMap<u32, AddedBank>,
    last_events: u64,
    notes: BTreeSet<String>,
}

impl<'a> Replay<'a> {
    /// The first of `banks` stands for the main one, and the others for those that the game added. With
    /// `reloads`, a bank that is one of the captured versions goes through them all as it did.
    pub fn new(capture: &'a Capture, banks: &[Bank], reloads: bool) -> Result<Self, String> {
        let (mut cast, mut settings) = (Cast::new(capture, banks, reloads)?, capture.settings());
        (settings.offline, settings.observed.cuts) = (true, true);
        settings.observed.simd =
            Simd::available().into_iter().find(|simd| simd.name() == capture.beginning.simd);
        let timed_updates = &mut settings.capacities.timed_updates;
        *timed_updates = (*timed_updates + 2 * PROMPT_BATCHES).min(spirant_vm::limits::SLOTS);
        let notes = settings.observed.simd.is_none().then(|| {
            format!(
                "it was mixed with {}, which this processor lacks, so samples may differ in their last bits",
                capture.beginning.simd
            )
        });
        let main = cast.first_version(MAIN).ok_or_else(|| {
            format!("`{}` is damaged: its first program cannot be read", capture.name)
        })?;
        let (engine, renderer) =
            Engine::detached(main, settings).map_err(|error| error.to_string())?;
        let mut deadlines = capture.landings.clone();
        (1..deadlines.len())
            .rev()
            .for_each(|batch| deadlines[batch - 1] = deadlines[batch - 1].min(deadlines[batch]));
        Ok(Self {
            capture,
            engine,
            renderer,
            records: capture.records(),
            cast,
            deadlines,
            sent: 0,
            emitters: HashMap::new(),
            voices: HashMap::new(),
            variables: HashMap::new(),
            added: HashMap::new(),
            last_events: capture.last_events,
            notes: notes.into_iter().collect(),
        })
    }

    /// As [`Renderer::render`]. It goes on past the capture's end, with no more calls.
    pub fn render(&mut self, mut samples: &mut [f32]) {
        let channels = self.engine.settings.layout.channels();
        while samples.len() >= channels {
            if self.renderer.frames_ready() == 0 {
                self.send_due_batches();
            }
            let piece;
            (piece, samples) = samples
                .split_at_mut((self.renderer.frames_ready().max(1) * channels).min(samples.len()));
            self.renderer.render(piece);
        }
    }

    /// Leaves out those past the capture's end.
    pub fn next_event(&mut self) -> Option<Event> {
        loop {
            let event = self.engine.next_event()?;
            if event.frame == self.capture.frames && self.last_events > 0 {
                self.last_events -= u64::from(!matches!(event.kind, EventKind::Cut { .. }));
            } else if event.frame >= self.capture.frames {
                continue;
            }
            return Some(event);
        }
    }

    /// Those that the game holds by now.
    pub fn emitters(&self) -> impl Iterator<Item = Emitter> {
        self.emitters.values().copied()
    }

    /// Whether scripts have run past the capture's end.
    pub fn is_finished(&self) -> bool {
        self.engine.frame() > self.capture.frames
    }

    /// What could not be done as it was captured.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.cast.notes().into_iter().chain(self.notes.iter().cloned())
    }

    fn send_due_batches(&mut self) {
        let end = self.engine.frame() + u64::from(self.engine.settings.quantum());
        while self.deadlines.get(self.sent).is_some_and(|&deadline| deadline < end) {
            let Some(record) = self.records.next() else { return self.deadlines.clear() };
            match self.call(record) {
                // It may have ended sooner here than the game heard of it.
                Ok(()) | Err(Error::StaleVoice) => {}
                Err(_) if self.notes.len() >= MOST_NOTES => {}
                Err(error) => _ = self.notes.insert(format!("a call is left out: {error}")),
            }
        }
    }

    fn call(&mut self, record: Record) -> Result<(), Error> {
        match record {
            Record::Update => self
                .send(Which::Open, self.capture.landings.get(self.sent).copied().unwrap_or(NEVER)),
            Record::Swap => self.send(Which::Swaps, self.deadlines[self.sent]),
            Record::Emitter(id, name) => {
                self.engine.receive();
                let emitter = match name {
                    Some(name) => self.engine.emitter(&name),
                    None => self.engine.new_emitter(),
                };
                emitter.map(|emitter| _ = self.emitters.insert(id, emitter))
            }
            Record::Remove(id) => self
                .emitters
                .remove(&id)
                .ok_or(Error::StaleEmitter)
                .and_then(|emitter| self.engine.remove(emitter)),
            Record::Transfer(from, to) => {
                self.engine.transfer(self.emitter(from)?, self.emitter(to)?)
            }
            Record::Set(emitter, name, datum) => self.set(emitter, name, &datum),
            Record::Start(number, emitter, routine, arguments) => {
                self.start(number, emitter, &routine, &arguments)
            }
            Record::Stop(voice, fade) => self.engine.stop_voice(self.voice(voice)?, fade),
            Record::StopSound(emitter, sound, fade) => {
                self.engine.stop_voices_of(self.emitter(emitter)?, &sound, fade)
            }
            Record::Restart(voice) => self.engine.restart(self.voice(voice)?),
            Record::Pause(bus, is_held) => self.engine.hold_bus(self.engine.bus(&bus)?, is_held),
            Record::Place(emitter, vectors) => {
                let pose = Pose { vectors };
                match emitter {
                    Some(emitter) => self.engine.place(self.emitter(emitter)?, pose),
                    None => self.engine.place_listener(pose),
                }
            }
            Record::Favour(emitter, is_favoured) => {
                self.engine.favour(self.emitter(emitter)?, is_favoured)
            }
            Record::Language(code) => self.engine.set_language(&code),
            Record::Add(unit, ..) => {
                let added =
                    self.engine.add_bank(self.cast.first_version(unit).ok_or(Error::StaleBank)?)?;
                self.added.insert(unit, added);
                Ok(())
            }
            Record::Drop(unit) => {
                self.engine.drop_bank(self.added.remove(&unit).ok_or(Error::StaleBank)?)
            }
            Record::Reload(unit, digest) => {
                let own_unit = self.added.get(&unit).map_or(unit, |added| added.unit);
                self.cast
                    .reloaded(unit, digest)
                    .map_or(Ok(()), |bank| self.engine.replace_bank(own_unit, &bank))
            }
            Record::Refusal(message) if self.cast.follows_reloads(MAIN) => {
                self.engine.refuse_reload(message, Vec::new());
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn send(&mut self, which: Which, frame: u64) -> Result<(), Error> {
        let (engine, deadline) = (&mut self.engine, self.deadlines[self.sent]);
        let most = engine.settings.capacities.timed_updates;
        self.sent += 1;
        engine.receive();
        if !engine.outbox.has_timed_room(most) {
            return Err(Error::Full { capacity: "timed_updates", size: most });
        }
        engine.send(Which::Swaps, Some(deadline));
        engine.send(which, Some(frame));
        engine.finish_update();
        Ok(())
    }

    fn set(&mut self, emitter: Option<EmitterId>, name: Name, datum: &Datum) -> Result<(), Error> {
        let variable =
            self.variables.get(&name).copied().map_or_else(|| self.engine.variable(&name), Ok)?;
        self.variables.entry(name).or_insert(variable);
        match emitter {
            Some(emitter) => self.engine.set(self.emitter(emitter)?, variable, self.value(datum)?),
            None => self.engine.set_global(variable, self.value(datum)?),
        }
    }

    fn start(
        &mut self,
        number: u64,
        emitter: EmitterId,
        routine: &Routine,
        given: &[(Option<String>, Datum)],
    ) -> Result<(), Error> {
        let catalogue = &self.engine.catalogue;
        let sound = match routine {
            Routine::Sound(name) => catalogue.sound(name, Role::Sound)?,
            Routine::Scene(name) => catalogue.sound(name, Role::Scene)?,
            Routine::Test(name) => {
                catalogue
                    .tests_by_id()
                    .find(|(_, test)| test.name == **name)
                    .ok_or_else(|| Error::unknown("test", name, []))?
                    .0
            }
        };
        let arguments = given
            .iter()
            .map(|(name, datum)| Ok(Argument { name: name.as_deref(), value: self.value(datum)? }));
        let arguments = arguments.collect::<Result<Vec<_>, Error>>()?;
        // So that a start that is left out does not renumber the voices after it.
        self.engine.tickets.issued = self.engine.tickets.issued.max(number.min(1 << 62) / 2);
        let voice = self.engine.start_by_id(self.emitter(emitter)?, sound, &arguments)?;
        if self.voices.len() > 2 * self.engine.settings.capacities.voices {
            self.voices.retain(|_, voice| self.engine.is_running(*voice));
        }
        self.voices.insert(number, voice);
        Ok(())
    }

    fn emitter(&self, id: EmitterId) -> Result<Emitter, Error> {
        self.emitters.get(&id).copied().ok_or(Error::StaleEmitter)
    }

    /// One that scripts started has the same key again, as long as they do the same.
    fn voice(&self, (number, slot): VoiceId) -> Result<Voice, Error> {
        match (VoiceKey { number, slot }) {
            key if key.is_from_game() => self.voices.get(&number).copied().ok_or(Error::StaleVoice),
            key => Ok(Voice { engine: self.engine.id, key }),
        }
    }

    fn value(&self, datum: &Datum) -> Result<Value, Error> {
        Ok(match datum {
            Datum::None => Value::None,
            Datum::Bool(truth) => Value::Bool(*truth),
            Datum::Int(whole) => Value::Int(*whole),
            Datum::Number(number) => Value::Number(*number),
            Datum::Name(name) => Value::Name(name.clone()),
            Datum::Emitter([id]) => Value::Emitter(self.emitter(*id)?),
        })
    }
}
