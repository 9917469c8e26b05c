//! An observer's reports and requests. It has a ring of its own, so the game's events are not touched.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rtrb::{Consumer, RingBuffer};
use spirant_vm::program::MAIN_EMITTER;
use spirant_vm::{EmitterKey, Tracing};

use super::Engine;
use super::banks::{MOST_UNREAD, keep_latest};
use super::overrides::Override;
use crate::catalogue::Catalogue;
use crate::observation::{
    BusLevel, PlainValue, Report, Request, TraceEvent, VariableChange, VoiceId,
};
use crate::protocol::{Call, Tapped};
use crate::{Argument, Emitter, Error, Name, Value, ValueKind, Variable, Voice};

/// Past this, only the chosen emitter is traced.
const FEW_VOICES: u64 = 48;
/// Besides the chosen one, so many have their variables reported.
const FEW_EMITTERS: usize = 8;
const MOST_LISTED: usize = 4096;
const MOST_VARIABLES: usize = 512;

pub(crate) struct Observer {
    pub(super) ring: Consumer<Tapped>,
    /// With their generations, the newest last.
    pub(super) catalogues: VecDeque<(u32, Arc<Catalogue>)>,
    pub(super) news: VecDeque<TraceEvent>,
    pub(super) overrides: HashMap<(Option<EmitterKey>, Name), Override>,
    chosen: Name,
    tracing: Tracing,
    traces_all: bool,
    started: Vec<Voice>,
    /// Empty until they are looked up in the present program.
    variables: Vec<(Name, Variable<Value>)>,
    told_values: HashMap<EmitterKey, Vec<Value>>,
    told_emitters: Vec<Name>,
    /// At the last report: the frame, and how long the audio thread had worked.
    told_time: (u64, u64),
}

impl Observer {
    pub(super) fn note_program(&mut self, generation: u32, catalogue: &Arc<Catalogue>) {
        keep_latest(&mut self.catalogues, (generation, catalogue.clone()), MOST_UNREAD);
        self.variables.clear();
    }
}

impl Engine {
    pub(crate) fn begin_observing(&mut self, room: usize, traces_all: bool) {
        self.end_observing();
        let (tap, ring) = RingBuffer::new(room);
        self.outbox.swaps.calls.push(Call::Tap(Some(tap)));
        let mut observer = Observer {
            ring,
            catalogues: [(self.reloads.generation, self.catalogue.clone())].into(),
            news: VecDeque::new(),
            overrides: HashMap::new(),
            chosen: MAIN_EMITTER.into(),
            tracing: Tracing::Off,
            traces_all,
            started: Vec::new(),
            variables: Vec::new(),
            told_values: HashMap::new(),
            told_emitters: Vec::new(),
            told_time: (self.frame(), self.ends.shared.busy[0].load(Relaxed)),
        };
        self.choose_tracing(&mut observer);
        self.observer = Some(observer.into());
    }

    /// The game gets its variables back, and what the observer started is stopped.
    pub(super) fn end_observing(&mut self) {
        let Some(observer) = self.observer.take() else { return };
        observer.overrides.into_values().for_each(|held| self.release_override(held));
        observer.started.into_iter().for_each(|voice| _ = self.stop(voice));
        // So that these do not pile up while the audio thread is behind.
        self.outbox.swaps.calls.retain(|call| !matches!(call, Call::Trace(_) | Call::Tap(_)));
        self.outbox.swaps.calls.extend([Call::Trace(Tracing::Off), Call::Tap(None)]);
    }

    fn choose_tracing(&mut self, observer: &mut Observer) {
        // With some slack, so that a world near the limit does not go back and forth.
        let is_small = self.status().voices
            <= if observer.tracing == Tracing::All { 2 * FEW_VOICES } else { FEW_VOICES };
        let tracing = match self.emitter_called(&observer.chosen) {
            _ if observer.traces_all || is_small => Tracing::All,
            Ok(emitter) => Tracing::Of(emitter.key),
            Err(_) => Tracing::Off,
        };
        if std::mem::replace(&mut observer.tracing, tracing) != tracing {
            self.outbox.swaps.calls.pop_if(|call| matches!(call, Call::Trace(_)));
            self.outbox.swaps.calls.push(Call::Trace(tracing));
        }
    }

    /// It makes none.
    pub(super) fn emitter_called(&self, name: &str) -> Result<Emitter, Error> {
        let found = self.emitters.all().find(|(_, known)| ***known == *name);
        found
            .map(|(key, _)| Emitter { engine: self.id, key })
            .ok_or_else(|| Error::unknown("emitter", name, []))
    }

    pub(crate) fn report(&mut self, most_sightings: usize) -> Report {
        let Some(mut observer) = self.observer.take() else { return Report::default() };
        self.receive();
        let buses = self.catalogue.program.buses.iter().zip(&*self.linking.meters);
        let mut report = Report {
            rate: self.settings.rate,
            frame: self.frame(),
            is_all_traced: observer.tracing == Tracing::All,
            meters: buses
                .map(|(bus, meter)| BusLevel {
                    bus: bus.name.as_str().into(),
                    peak: meter.load().peak,
                    rms: meter.load().rms,
                })
                .collect(),
            status: self.status().figures().map(|(name, figure)| (name.into(), figure)).collect(),
            ..Report::default()
        };
        let ([all, longest], nanoseconds) =
            (&self.ends.shared.busy, |frames: u64| frames.max(1) as f32 * 1e9 / report.rate as f32);
        let (now, before) = ((report.frame, all.load(Relaxed)), observer.told_time);
        [report.mean_load, report.peak_load] = [
            (now.1 - before.1) as f32 / nanoseconds(now.0 - before.0),
            longest.swap(0, Relaxed) as f32 / nanoseconds(self.settings.quantum().into()),
        ];
        observer.told_time = now;
        let listed = || self.emitters.all().take(MOST_LISTED).map(|(_, name)| name);
        if !listed().eq(&observer.told_emitters) {
            observer.told_emitters = listed().cloned().collect();
            report.emitters = Some(observer.told_emitters.clone());
        }
        self.add_sightings(&mut observer, most_sightings, &mut report);
        self.add_variables(&mut observer, &mut report);
        self.choose_tracing(&mut observer);
        self.observer = Some(observer);
        report
    }

    fn add_variables(&self, observer: &mut Observer, report: &mut Report) {
        if observer.variables.is_empty() {
            let names = self.catalogue.plain_variables().into_iter().take(MOST_VARIABLES);
            observer.variables = names
                .filter_map(|(name, ..)| Some((name.as_str().into(), self.variable(&name).ok()?)))
                .collect();
            observer.told_values.clear();
        }
        let mut told = std::mem::take(&mut observer.told_values);
        for (_, (key, emitter)) in self
            .emitters
            .all()
            .enumerate()
            .filter(|(index, (_, name))| *index < FEW_EMITTERS || **name == observer.chosen)
        {
            let read = |&(_, variable): &(_, Variable<Value>)| {
                self.get(Emitter { engine: self.id, key }, variable).unwrap_or(Value::None)
            };
            let (values, before) = (
                Vec::from_iter(observer.variables.iter().map(read)),
                told.remove(&key).unwrap_or_default(),
            );
            let changed = values
                .iter()
                .enumerate()
                .filter(|&(index, value)| before.get(index) != Some(value));
            report.variables.extend(changed.map(|(index, value)| VariableChange {
                emitter: emitter.clone(),
                variable: observer.variables[index].0.clone(),
                value: self.reading(value),
            }));
            observer.told_values.insert(key, values);
        }
    }

    fn reading(&self, value: &Value) -> PlainValue {
        match value {
            Value::Bool(truth) => PlainValue::Bool(*truth),
            Value::Emitter(emitter) => PlainValue::Name(self.emitters.name(emitter.key)),
            _ => value
                .as_number()
                .map_or_else(|| PlainValue::Name(value.to_string().into()), PlainValue::Number),
        }
    }

    pub(super) fn value_of(
        &self,
        reading: &PlainValue,
        kind: Option<ValueKind>,
    ) -> Result<Value, Error> {
        Ok(match (reading, kind) {
            (PlainValue::Bool(truth), _) => Value::Bool(*truth),
            (PlainValue::Number(number), _) => Value::Number(*number),
            (PlainValue::Name(word), kind)
                if *word == "none" && !matches!(kind, Some(ValueKind::Enum(_))) =>
            {
                Value::None
            }
            (PlainValue::Name(word), Some(ValueKind::Emitter)) => self.emitter_called(word)?.into(),
            (PlainValue::Name(word), _) => word.clone().into(),
        })
    }

    pub(crate) fn obey(&mut self, request: Request) -> Result<(), Error> {
        let Some(mut observer) = self.observer.take() else { return Ok(()) };
        let outcome = self.obey_for(&mut observer, request);
        self.observer = Some(observer);
        outcome
    }

    fn obey_for(&mut self, observer: &mut Observer, request: Request) -> Result<(), Error> {
        let (engine, mut started) = (self.id, None);
        let voice = |id: VoiceId| Voice { engine, key: id.into() };
        match request {
            Request::Select(emitter) => observer.chosen = emitter,
            Request::Override { emitter, variable, value } => {
                self.set_override(observer, &emitter, &variable, value)?
            }
            Request::Start { emitter, sound, arguments } => {
                started = Some(self.start_with_readings(&emitter, &sound, &arguments)?)
            }
            Request::StartScene(scene) => started = Some(self.start_scene(&scene)?),
            Request::StopSound { emitter, sound } => {
                self.stop_sound(self.emitter_called(&emitter)?, &sound)?
            }
            Request::Stop(id) => self.stop(voice(id))?,
            Request::Restart(id) => self.restart(voice(id))?,
            Request::StopOwn => observer.started.drain(..).for_each(|voice| _ = self.stop(voice)),
        }
        observer.started.retain(|&voice| self.is_running(voice));
        observer.started.extend(started);
        Ok(())
    }

    fn start_with_readings(
        &mut self,
        emitter: &str,
        sound: &str,
        given: &[(Name, PlainValue)],
    ) -> Result<Voice, Error> {
        let params = &self.catalogue.program.sounds
            [self.catalogue.sound(sound, spirant_vm::program::Role::Sound)?.index()]
        .params;
        let kind = |name: &str| {
            params
                .iter()
                .find(|param| param.name == name)
                .map(|param| self.catalogue.value_kind(&param.kind))
        };
        let arguments = given
            .iter()
            .map(|(name, reading)| Ok((&**name, self.value_of(reading, kind(name))?).into()));
        let arguments = arguments.collect::<Result<Vec<Argument>, Error>>()?;
        self.start(self.emitter_called(emitter)?, sound, &arguments)
    }
}
