//! What is being listened to: Studio's own engine, a game, or a capture.

mod playback;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use playback::Playback;
use spirant::observation::{PlainValue, Request};
use spirant::tooling::{self, LinkClient, MAIN_EMITTER, Response};
use spirant::{Bank, Name};
use spirant_timeline::{Timeline, Track};

use crate::rehearsal::Rehearsal;
use crate::trials::Trials;

/// Takes, marks and waits for each emitter.
const LIVE_MEMORY: usize = 4096;
const CAPTURE_MEMORY: usize = 100_000;

#[derive(Clone, PartialEq)]
pub enum Source {
    Alone,
    Game(String),
    /// What it did is still shown.
    LostGame(String),
    Capture(PathBuf),
}

pub struct Session {
    pub source: Source,
    pub story: Timeline,
    /// The latest version of the project that compiled.
    pub bank: Option<Bank>,
    pub trials: Trials,
    pub chosen: Name,
    /// Until the user chooses, it is the first emitter that plays.
    is_choice_fixed: bool,
    /// By emitter and variable.
    pub overrides: HashMap<(Name, Name), PlainValue>,
    pub complaint: Option<String>,
    /// Counts the stories that it has had.
    pub run: u64,
    peer: Option<LinkClient>,
    /// That of the bank that the engine plays.
    played_digest: Option<u128>,
    rehearsal: Option<Rehearsal>,
    playback: Option<Playback>,
    is_silent: bool,
}

impl Session {
    pub fn new(is_silent: bool) -> Self {
        Self {
            source: Source::Alone,
            story: Timeline::new(LIVE_MEMORY),
            bank: None,
            trials: Trials::default(),
            chosen: MAIN_EMITTER.into(),
            is_choice_fixed: false,
            overrides: HashMap::new(),
            complaint: None,
            run: 0,
            peer: None,
            played_digest: None,
            rehearsal: None,
            playback: None,
            is_silent,
        }
    }

    pub fn complain(&mut self, cause: String) {
        self.complaint = Some(cause);
    }

    fn begin(&mut self, source: Source) {
        let memory =
            if matches!(source, Source::Capture(_)) { CAPTURE_MEMORY } else { LIVE_MEMORY };
        let (bank, trials) = (self.bank.take(), std::mem::take(&mut self.trials));
        *self = Self {
            source,
            story: Timeline::new(memory),
            bank,
            trials,
            run: self.run + 1,
            ..Self::new(self.is_silent)
        };
        self.bank.iter().for_each(|bank| self.story.add_scripts(bank));
    }

    /// A game stays attached.
    pub fn forget_project(&mut self) {
        (self.bank, self.trials) = (None, Trials::default());
        if !matches!(self.source, Source::Game(_)) {
            self.begin(Source::Alone);
        }
    }

    /// In a new world.
    pub fn go_alone(&mut self) {
        self.begin(Source::Alone);
        let Some(bank) = self.bank.clone() else { return };
        match Rehearsal::open(bank, self.is_silent)
            .and_then(|rehearsal| Ok((rehearsal.link()?, rehearsal)))
        {
            Ok((link, rehearsal)) => {
                (self.peer, self.rehearsal) = (
                    Some(LinkClient::connect(&link.address.to_string(), &link.secret)),
                    Some(rehearsal),
                )
            }
            Err(error) => self.complain(error.to_string()),
        }
    }

    pub fn attach(&mut self, game: &str, address: &str, secret: &str) {
        self.begin(Source::Game(game.into()));
        self.peer = Some(LinkClient::connect(address, secret));
    }

    pub fn open_capture(&mut self, path: &Path) {
        let chosen = (self.source == Source::Capture(path.into()) && self.is_choice_fixed)
            .then(|| self.chosen.clone());
        self.begin(Source::Capture(path.into()));
        (self.is_choice_fixed, self.chosen) =
            (chosen.is_some(), chosen.unwrap_or(MAIN_EMITTER.into()));
        self.playback =
            self.bank.clone().map(|bank| Playback::start(path.into(), bank, self.chosen.clone()));
    }

    /// A game is only sent what is edited while Studio is attached, and not what the project was when it was opened.
    pub fn play(&mut self, bank: Bank) {
        let before = self.bank.replace(bank.clone());
        self.complaint.take_if(|_| before.is_some());
        if before.as_ref().is_some_and(|before| tooling::digest(before) == tooling::digest(&bank)) {
            return;
        }
        self.trials = Trials::default();
        self.story.add_scripts(&bank);
        match self.source.clone() {
            Source::Capture(path) => self.open_capture(&path),
            Source::Alone if self.peer.is_none() => self.go_alone(),
            _ if before.is_some() => self.send_project(),
            _ => {}
        }
    }

    pub fn send_project(&mut self) {
        self.peer.iter().zip(&self.bank).for_each(|(peer, bank)| peer.edit(bank.clone()));
    }

    pub fn plays_another_version(&self) -> bool {
        matches!(self.source, Source::Game(_))
            && self
                .played_digest
                .zip(self.bank.as_ref())
                .is_some_and(|(played, own)| played != tooling::digest(own))
    }

    pub fn is_live(&self) -> bool {
        self.peer.is_some() && self.played_digest.is_some()
    }

    pub fn lacks_device(&self) -> bool {
        self.rehearsal.as_ref().is_some_and(|rehearsal| !rehearsal.has_device())
    }

    pub fn is_replaying(&self) -> bool {
        self.playback.is_some()
    }

    pub fn step(&mut self) {
        self.trials.step();
        while let Some(answer) = self.peer.as_ref().and_then(LinkClient::next_response) {
            match answer {
                Response::Report(report) => self.story.add_report(*report),
                Response::Contents(digest, _) => self.played_digest = Some(digest),
                Response::Refusal(cause) => self.complain(cause),
                Response::Closed(cause) => self.lose_peer(cause),
                Response::Welcome | Response::Edited => {}
            }
        }
        self.playback.take_if(|playback| !playback.step(&mut self.story, &mut self.complaint));
        if !self.is_choice_fixed
            && self.track().is_none_or(|track| track.takes.is_empty())
            && let Some((first, _)) = self.story.tracks().find(|(_, track)| !track.takes.is_empty())
        {
            self.chosen = first.clone();
            self.request(Request::Select(self.chosen.clone()));
        }
    }

    fn lose_peer(&mut self, cause: String) {
        if let Source::Game(game) = &self.source {
            self.source = Source::LostGame(game.clone());
        }
        self.peer = None;
        self.overrides.clear();
        self.complain(format!("Not attached: {cause}"));
    }

    pub fn track(&self) -> Option<&Track> {
        self.story.track(&self.chosen)
    }

    pub fn choose(&mut self, emitter: Name) {
        (self.chosen, self.is_choice_fixed) = (emitter.clone(), true);
        self.request(Request::Select(emitter));
        // In a large world only the chosen emitter was followed.
        if let Source::Capture(path) = self.source.clone()
            && (!self.story.latest().is_all_traced
                || self.track().is_none_or(|track| track.variables.is_empty()))
        {
            self.open_capture(&path);
        }
    }

    pub fn request(&self, request: Request) {
        self.peer.iter().for_each(|peer| peer.request(request.clone()));
    }

    pub fn start_scene(&mut self, scene: &str) {
        if self.source == Source::Alone {
            self.go_alone();
        }
        self.request(Request::start_scene(scene.into()));
    }

    /// A game's own voices play on.
    pub fn stop_all(&mut self) {
        let voices = self
            .story
            .tracks()
            .map(|(_, track)| track)
            .flat_map(|track| track.current_waits.values())
            .filter(|_| self.source == Source::Alone);
        // Those that the engine numbers evenly are the scripts'.
        voices
            .filter(|spell| spell.voice.number.is_multiple_of(2))
            .for_each(|spell| self.request(Request::stop(spell.voice)));
        self.request(Request::StopOwn);
    }

    /// Without a value, the game gets it back.
    pub fn set_override(&mut self, (emitter, variable): (Name, Name), value: Option<PlainValue>) {
        self.overrides.remove(&(emitter.clone(), variable.clone()));
        self.overrides
            .extend(value.clone().map(|value| ((emitter.clone(), variable.clone()), value)));
        self.request(Request::Override { emitter, variable, value });
    }

    /// Always on this machine.
    pub fn audition(&mut self, take: Option<&str>) {
        let Some(bank) = self.bank.clone() else { return };
        let rehearsal =
            self.rehearsal.take().map_or_else(|| Rehearsal::open(bank.clone(), self.is_silent), Ok);
        let outcome = rehearsal
            .map_err(Into::into)
            .and_then(|rehearsal| self.rehearsal.insert(rehearsal).audition(&bank, take));
        outcome.err().into_iter().for_each(|error| self.complain(error.to_string()));
    }
}
