//! What a run leaves behind for its plot.

use std::collections::HashMap;

use spirant::{
    Emitter, Engine, Event, EventKind, Name, Value, ValueKind, Variable, VariableInfo, Voice,
    tooling,
};

const MOST_EMITTERS: usize = 16;
const MOST_COLUMNS: usize = 8192;

pub struct Timeline {
    pub title: String,
    pub rate: f64,
    pub frames: u64,
    /// The lowest and highest sample of each `stride` frames.
    pub columns: Vec<[f32; 2]>,
    pub stride: u64,
    pub series: Vec<Series>,
    pub takes: Vec<Take>,
    /// Commands, cues, subtitles, interruptions and faults: the emitter, the name and the frame.
    pub marks: Vec<(Name, Name, u64)>,
    variables: Vec<(VariableInfo, Variable<Value>, Value)>,
    emitters: Vec<Emitter>,
    /// The takes that began on a frame, by their voice.
    by_start: HashMap<(Voice, u64), Vec<usize>>,
    names: HashMap<String, Name>,
    sampled_at: u64,
}

/// A variable of one emitter, or of the world.
pub struct Series {
    pub owner: Option<Name>,
    pub info: VariableInfo,
    pub default: Value,
    /// Between two, a number moves in a straight line.
    pub points: Vec<(u64, Value)>,
    source: (Emitter, Variable<Value>),
}

pub struct Take {
    pub emitter: Name,
    pub path: Name,
    pub start: u64,
    pub end: u64,
    pub is_cut: bool,
}

impl Timeline {
    pub fn new(engine: &mut Engine, title: String) -> Self {
        let bank = engine.bank().clone();
        let named: Vec<Emitter> = tooling::emitter_names(&bank)
            .iter()
            .take(MOST_EMITTERS)
            .filter_map(|name| engine.emitter(name).ok())
            .collect();
        let drawable = bank
            .variables()
            .filter(|info| !matches!(info.kind, ValueKind::Table | ValueKind::Record));
        let with_default = |info: VariableInfo| {
            let handle = engine.variable::<Value>(&info.name).ok()?;
            // Nothing has been updated yet, so this is the default.
            Some((info, handle, engine.get(*named.first()?, handle).ok()?))
        };
        let mut timeline = Self {
            title,
            rate: engine.settings().rate.into(),
            frames: 0,
            columns: Vec::new(),
            stride: 1,
            series: Vec::new(),
            takes: Vec::new(),
            marks: Vec::new(),
            variables: drawable.filter_map(with_default).collect(),
            emitters: Vec::new(),
            by_start: HashMap::new(),
            names: HashMap::new(),
            sampled_at: 0,
        };
        for (emitter, name) in named.into_iter().zip(tooling::emitter_names(&bank)) {
            timeline.follow(emitter, &name.as_str().into());
        }
        timeline
    }

    fn follow(&mut self, emitter: Emitter, name: &Name) {
        if self.emitters.len() == MOST_EMITTERS || self.emitters.contains(&emitter) {
            return;
        }
        for (info, handle, default) in
            self.variables.iter().filter(|(info, ..)| !info.is_global || self.emitters.is_empty())
        {
            let owner = (!info.is_global).then(|| name.clone());
            self.series.push(Series {
                owner,
                info: info.clone(),
                default: default.clone(),
                points: Vec::new(),
                source: (emitter, *handle),
            });
        }
        self.emitters.push(emitter);
    }

    pub fn note_audio(&mut self, frames: std::slice::Chunks<f32>) {
        for frame in frames {
            if self.frames.is_multiple_of(self.stride) {
                if self.columns.len() == MOST_COLUMNS {
                    self.columns = self
                        .columns
                        .chunks(2)
                        .map(|pair| [pair[0][0].min(pair[1][0]), pair[0][1].max(pair[1][1])])
                        .collect();
                    self.stride *= 2;
                }
                self.columns.push([0.0; 2]);
            }
            if let Some([low, high]) = self.columns.last_mut() {
                frame
                    .iter()
                    .for_each(|&sample| (*low, *high) = (low.min(sample), high.max(sample)));
            }
            self.frames += 1;
        }
    }

    pub fn note_variables(&mut self, engine: &Engine) {
        let (before, now) = (self.sampled_at, engine.frame());
        for Series { points, source: (emitter, handle), .. } in
            self.series.iter_mut().filter(|_| now > before)
        {
            let value = match engine.get(*emitter, *handle) {
                Ok(Value::Emitter(other)) => {
                    engine.emitter_name(other).map_or(Value::None, Value::Name)
                }
                Ok(value) => value,
                Err(_) => continue,
            };
            match points.last().cloned() {
                None => points.push((before, value)),
                Some((at, last)) if last != value => points.extend(
                    (at < before).then_some((before, last)).into_iter().chain([(now, value)]),
                ),
                Some(_) => {}
            }
        }
        self.sampled_at = now;
    }

    pub fn note_event(&mut self, event: &Event) {
        if let EventKind::Reload { ok, .. } = event.kind {
            self.marks.push((
                tooling::MAIN_EMITTER.into(),
                if ok { "reload" } else { "(reload refused)" }.into(),
                event.frame,
            ));
        }
        let Some(origin) = &event.origin else { return };
        self.follow(origin.emitter, &origin.emitter_name);
        let name = match &event.kind {
            EventKind::Play { take, frames, looped, .. } => {
                self.by_start
                    .entry((origin.voice, event.frame))
                    .or_default()
                    .push(self.takes.len());
                let end = if *looped { u64::MAX } else { event.frame + frames };
                return self.takes.push(Take {
                    emitter: origin.emitter_name.clone(),
                    path: take.clone(),
                    start: event.frame,
                    end,
                    is_cut: false,
                });
            }
            EventKind::Cut { take: path, began } => {
                let mut alike =
                    self.by_start.get(&(origin.voice, *began)).into_iter().flatten().copied();
                if let Some(index) = alike
                    .find(|&index| self.takes[index].path == *path && !self.takes[index].is_cut)
                {
                    (self.takes[index].end, self.takes[index].is_cut) = (event.frame, true);
                }
                return;
            }
            EventKind::Command(command) => command.name(),
            EventKind::Cue { name, due, .. } => {
                return self.marks.push((
                    origin.emitter_name.clone(),
                    format!("[{name}]").into(),
                    *due,
                ));
            }
            EventKind::Subtitle { .. } => "subtitle",
            EventKind::Interrupt => "(interrupt)",
            EventKind::Fault { .. } => "(fault)",
            _ => return,
        };
        let name = self.names.entry(name.into()).or_insert_with(|| name.into()).clone();
        self.marks.push((origin.emitter_name.clone(), name, event.frame));
    }
}
