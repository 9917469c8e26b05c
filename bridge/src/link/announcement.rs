//! A file, which only its user can read, that tells Studio of a game on the same machine.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "it is internal")]
pub struct Announcement {
    pub game: String,
    /// Tells one run of the game from the next.
    pub began: std::time::SystemTime,
    pub address: std::net::SocketAddr,
    pub secret: String,
    /// If the game compiled its bank itself.
    pub project: Option<PathBuf>,
}

/// Dropping it removes the file.
pub(crate) struct Posted(PathBuf);

/// Where Spirant's tools keep what is the user's own.
pub fn user_folder() -> Option<PathBuf> {
    std::env::var_os("SPIRANT_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".spirant")))
}

#[allow(missing_docs, reason = "it is internal")]
impl Announcement {
    pub(crate) fn post(&self) -> Option<Posted> {
        let (folder, mut options) = (user_folder()?.join("games"), fs::File::options());
        // Only one game listens there, so this takes the place of what a crashed one left.
        let path = folder.join(format!("{}.json", self.address).replace([':', '[', ']'], "-"));
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        _ = fs::remove_file(&path);
        let mut file = fs::create_dir_all(folder)
            .and_then(|()| options.write(true).create_new(true).open(&path))
            .ok()?;
        let posted = Posted(path);
        file.write_all(&serde_json::to_vec(self).ok()?).ok().map(|()| posted)
    }

    /// Those of games that crashed are cleared away.
    #[cfg(feature = "compiler")]
    pub fn all(user_folder: &std::path::Path) -> Vec<Self> {
        let files = user_folder.join("games").read_dir().into_iter().flatten().flatten();
        let living = files.filter_map(|file| {
            let found: Self = serde_json::from_slice(&fs::read(file.path()).ok()?).ok()?;
            match std::net::TcpStream::connect_timeout(
                &found.address,
                std::time::Duration::from_millis(200),
            ) {
                Ok(_) => Some(found),
                Err(error) if error.kind() == std::io::ErrorKind::ConnectionRefused => {
                    fs::remove_file(file.path()).ok().and(None)
                }
                Err(_) => None,
            }
        });
        let mut all = Vec::from_iter(living);
        all.sort_by_key(|found| found.address);
        all
    }
}

impl Drop for Posted {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}
