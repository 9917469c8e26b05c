//! Lists the games on this machine that have turned the live link on.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use spirant::tooling::Announcement;

/// The list is read from disk at most this often.
const REFRESH_INTERVAL: Duration = Duration::from_secs(1);

pub struct LocalGames {
    /// The folder in which games announce themselves.
    home: Option<PathBuf>,
    games: Vec<Announcement>,
    refreshed_at: Option<Instant>,
}

impl LocalGames {
    pub fn new(home: Option<PathBuf>) -> Self {
        Self { home, games: Vec::new(), refreshed_at: None }
    }

    pub fn list(&mut self) -> Vec<Announcement> {
        if self.refreshed_at.is_none_or(|at| at.elapsed() > REFRESH_INTERVAL) {
            self.refreshed_at = Some(Instant::now());
            self.games = self.home.as_deref().map(Announcement::all).unwrap_or_default();
        }
        self.games.clone()
    }
}
