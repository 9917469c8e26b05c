//! Runs the `spirant` command, which `./run bench` builds beside this program.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub struct Commands {
    folder: PathBuf,
}

pub struct Cost {
    time: Duration,
    peak_megabytes: f64,
}

impl Commands {
    /// The commands run in `folder`, and keep their cache there.
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap().with_file_name("spirant"));
        command
            .args(arguments)
            .current_dir(&self.folder)
            .env("SPIRANT_HOME", self.folder.join("home"));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Cost {
        let began = Instant::now();
        let mut child = self.command(arguments).stderr(Stdio::null()).spawn().unwrap();
        let mut peak_megabytes = 0.0;
        while child.try_wait().unwrap().is_none() {
            peak_megabytes = status_megabytes(child.id(), "VmHWM").unwrap_or(peak_megabytes);
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(child.wait().unwrap().success(), "`spirant {}` failed", arguments.join(" "));
        Cost { time: began.elapsed(), peak_megabytes }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.0?}, and {:.0} MB at its peak", self.time, self.peak_megabytes)
    }
}

/// Reads one of the sizes that Linux keeps for a process.
pub fn status_megabytes(process: u32, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes =
        status.lines().find(|line| line.starts_with(field))?.split_whitespace().nth(1)?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}
