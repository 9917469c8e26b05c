//! Finding the games on this machine, and following one that is started again.

use std::time::{Duration, Instant, SystemTime};

use spirant::tooling::Announcement;

use crate::Studio;
use crate::session::Source;

const LOOK_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Games {
    nearby: Option<(Instant, Vec<Announcement>)>,
    /// Of the latest attachment. If that run goes on, it chose another Studio, and is left to that one.
    began: Option<SystemTime>,
    /// Whether to attach to the first game that comes.
    is_awaited: bool,
}

impl Studio {
    pub fn attach(&mut self, game: &str, address: &str, secret: &str) {
        (self.games.began, self.games.is_awaited) = (None, false);
        self.session.attach(game, address, secret);
    }

    /// To the one game that has announced itself, now or later.
    pub fn attach_nearby(&mut self) {
        match &self.nearby_games()[..] {
            [only] => self.attach_to(only),
            [] => {
                self.games.is_awaited = true;
                self.session
                    .complain("waiting for a game on this machine to turn its link on".into());
            }
            _ => {
                self.games.is_awaited = false;
                self.session.complain("several games are running; choose one under Attach".into());
            }
        }
    }

    pub(crate) fn attach_to(&mut self, game: &Announcement) {
        if let Some(path) = &game.project
            && self.project.is_none()
        {
            self.open(path);
        }
        self.attach(&game.game, &game.address.to_string(), &game.secret);
        self.games.began = Some(game.began);
    }

    pub(crate) fn nearby_games(&mut self) -> Vec<Announcement> {
        let look = || {
            (
                Instant::now(),
                self.options.home.as_deref().map(Announcement::all).unwrap_or_default(),
            )
        };
        self.games.nearby.take_if(|(looked, _)| looked.elapsed() > LOOK_EVERY);
        self.games.nearby.get_or_insert_with(look).1.clone()
    }

    pub(crate) fn follow_games(&mut self) {
        if let Source::LostGame(name) = self.session.source.clone() {
            let again = self.nearby_games().into_iter().find(|game| {
                game.game == name && self.games.began.is_some_and(|began| began != game.began)
            });
            again.iter().for_each(|game| self.attach_to(game));
        } else if self.games.is_awaited && !self.nearby_games().is_empty() {
            self.attach_nearby();
        }
    }
}
