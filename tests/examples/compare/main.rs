//! Compares the working tree with an earlier revision, the reference. `tools/compare` builds both
//! and then runs this program; `docs/reliability.md` describes its use.
//!
//! A case is a folder of files and a list of commands. Each build runs the commands in its own
//! copy of the folder, and all that they print and write goes into a report. The reports must be
//! equal. Each build then reads the banks and captures that the other one stored.

mod build;
mod case;
mod command_line;
mod files;
mod projects;
mod worlds;

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::{env, fs, io, thread};

use build::Build;
use case::Case;

const USAGE: &str = "write `./run compare [REVISION] [--worlds COUNT] [--only PREFIX]`";

/// The file of the report on a case's commands, and that of the report on its readers.
const WRITTEN: &str = "written.txt";
const READ: &str = "read.txt";

struct Comparison {
    reference: Build,
    current: Build,
    /// Keeps the reference's results between runs.
    cache: PathBuf,
    /// Keeps the working tree's results of the cases that differ.
    scratch: PathBuf,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut world_count = 1000;
    let mut only = String::new();
    let mut arguments = env::args().skip(1);
    while let Some(flag) = arguments.next() {
        match (flag.as_str(), arguments.next()) {
            ("--worlds", Some(count)) => world_count = count.parse()?,
            ("--only", Some(prefix)) => only = prefix,
            _ => return Err(USAGE.into()),
        }
    }

    let sources = path_from("COMPARE_SOURCES")?;
    let target = path_from("COMPARE_TARGET")?;
    let comparison = Comparison {
        reference: Build {
            spirant: sources.join("target/release/spirant"),
            worlds: path_from("COMPARE_CACHE")?.join("worlds"),
        },
        current: Build {
            spirant: target.join("debug/spirant"),
            worlds: target.join("debug/examples/worlds"),
        },
        cache: path_from("COMPARE_CACHE")?,
        scratch: target.join("compare"),
    };

    let mut cases = worlds::cases(world_count);
    cases.extend(projects::cases(&sources)?);
    cases.push(command_line::case());
    cases.retain(|case| case.name.starts_with(&only));
    if cases.is_empty() {
        return Err(format!("no case begins with `{only}`").into());
    }

    let differing = comparison.run_all(&cases);
    println!("{} cases compared, {differing} differ", cases.len());
    Ok(if differing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn path_from(variable: &str) -> Result<PathBuf, &'static str> {
    env::var_os(variable).map(PathBuf::from).ok_or(USAGE)
}

impl Comparison {
    /// Prints each difference, and returns the number of cases that have one.
    fn run_all(&self, cases: &[Case]) -> usize {
        let queue = Mutex::new(cases.iter());
        let next_case = || queue.lock().unwrap().next();
        let work = || {
            let mut differing = 0;
            while let Some(case) = next_case() {
                if let Err(difference) = self.run(case) {
                    println!("DIFFERS {}: {difference}\n", case.name);
                    differing += 1;
                }
            }
            differing
        };

        let thread_count = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            let workers: Vec<_> = (0..thread_count).map(|_| scope.spawn(work)).collect();
            workers.into_iter().map(|worker| worker.join().unwrap()).sum()
        })
    }

    fn run(&self, case: &Case) -> Result<(), Box<dyn Error>> {
        let cached = self.reference_results(case)?;
        let scratch = self.scratch.join(&case.name);
        if scratch.exists() {
            fs::remove_dir_all(&scratch)?;
        }

        let ours = scratch.join("current");
        files::write(&ours, &case.files)?;
        let written = self.current.report(case, &case.commands, &ours)?;
        require_equal(&cached.join(WRITTEN), &written, &scratch.join(WRITTEN))?;

        let theirs = scratch.join("reference");
        files::write(&theirs, &files::read(&cached.join("folder"))?)?;
        let read = self.current.report(case, &case.readers, &theirs)?;
        require_equal(&cached.join(READ), &read, &scratch.join("read-by-current.txt"))?;

        let read = self.reference.report(case, &case.readers, &ours)?;
        require_equal(&cached.join(READ), &read, &scratch.join("read-by-reference.txt"))?;
        Ok(fs::remove_dir_all(&scratch)?)
    }

    /// Returns the folder of the reference's results, which it fills if need be.
    fn reference_results(&self, case: &Case) -> io::Result<PathBuf> {
        // The source of `build` is part of the key, since it decides what a report says.
        let mut key = DefaultHasher::new();
        (case, include_str!("build.rs")).hash(&mut key);
        let cached = self.cache.join(format!("{}-{:016x}", case.name, key.finish()));
        if cached.exists() {
            return Ok(cached);
        }

        let results = tempfile::tempdir_in(&self.cache)?;
        let folder = results.path().join("folder");
        files::write(&folder, &case.files)?;
        for (name, commands) in [(WRITTEN, &case.commands), (READ, &case.readers)] {
            let report = self.reference.report(case, commands, &folder)?;
            fs::write(results.path().join(name), report)?;
        }

        // Another comparison may have filled the cache meanwhile, with the same results.
        match fs::rename(results.path(), &cached) {
            Err(error) if !cached.exists() => Err(error),
            _ => Ok(cached),
        }
    }
}

/// If `report` differs from the reference's, keeps it at `kept` and says where they first differ.
fn require_equal(reference: &Path, report: &str, kept: &Path) -> Result<(), Box<dyn Error>> {
    let expected = fs::read_to_string(reference)?;
    if expected == report {
        return Ok(());
    }
    fs::write(kept, report)?;

    let pairs = expected.lines().zip(report.lines());
    let equal: Vec<&str> = pairs.take_while(|(old, new)| old == new).map(|pair| pair.0).collect();
    let command = equal.iter().rfind(|line| line.starts_with("$ ")).unwrap_or(&"");
    let [old, new] =
        [&expected, report].map(|text| text.lines().nth(equal.len()).unwrap_or("(the end)"));
    let [reference, kept] = [reference, kept].map(Path::display);
    Err(format!("{command}\n- {old:.400}\n+ {new:.400}\nSee all with: diff {reference} {kept}")
        .into())
}
