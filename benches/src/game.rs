//! Measures what a whole game costs: in memory, in the tools, and while its levels come and go.

mod command;
mod levels;
mod typing;

use std::path::Path;
use std::time::{Duration, Instant};

use spirant::{Bank, BankSource, DeviceChoice, Engine, OpenOptions, Settings};
use spirant_tests::large_game::LargeGame;

use crate::reload::time_until_reloaded;
use command::Commands;

/// Makes this program open one bank, and print how much memory it then has.
pub const RESIDENT_FLAG: &str = "--resident";
const NO_PREFETCH: &str = "prefetch: none";
const SAVES: usize = 20;

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("game");
    let commands = Commands::new(folder.path());
    let game = LargeGame::default();
    game.write(&project).unwrap();
    let build = |line_settings: &str, take_settings: &str, lines: usize| {
        let [line_settings, take_settings] = [line_settings, take_settings].map(String::from);
        LargeGame { line_settings, take_settings, lines, ..game }.write_scripts(&project).unwrap();
        commands.run(&["build", "game", "--out", "game.bank"])
    };
    let bank = folder.path().join("game.bank");

    println!("build, with half a second of each line: {}", build("", "", game.lines));

    // With a single scene, the game has the same streams and code, and next to no lines.
    let streamed = format!("stream: true; {NO_PREFETCH}");
    build(NO_PREFETCH, &streamed, 1);
    let bare = resident_megabytes(&bank);
    build(NO_PREFETCH, "", 1);
    let files =
        (0..game.takes).map(|take| project.join(game.take_path(take)).metadata().unwrap().len());
    let files = files.sum::<u64>() as f64 / 1e6;
    let times = (resident_megabytes(&bank) - bare) / files;
    println!("16-bit takes: {times:.3} times their {files:.0} MB of files, beyond their index");

    for settings in ["codec: opus", NO_PREFETCH] {
        let cost = build(settings, &streamed, game.lines);
        let megabytes = resident_megabytes(&bank) - bare;
        println!("{} lines with `{settings}`: {megabytes:.1} MB", game.lines);
        println!("  build: {cost}");
        println!("  check: {}", commands.run(&["check", "game"]));
    }
    time_opening(&bank);
    levels::run(open(&bank, true));
    time_saves(&project);
    typing::run(&commands, &project);
}

fn open(path: &Path, one_language: bool) -> Bank {
    let mut options = OpenOptions::default();
    options.one_language = one_language;
    Bank::open(BankSource::path(path), &options).unwrap()
}

fn in_real_time(bank: Bank) -> Engine {
    let mut settings = Settings::default();
    settings.device = DeviceChoice::None;
    Engine::open(bank, settings).unwrap()
}

fn median_and_longest(mut times: Vec<Duration>) -> String {
    times.sort();
    format!("{:.1?} at the median, {:.1?} at most", times[times.len() / 2], times[times.len() - 1])
}

pub fn print_resident(bank: &str) {
    let _engine = Engine::detached(open(bank.as_ref(), true), Settings::default()).unwrap();
    println!("{}", command::status_megabytes(std::process::id(), "VmRSS").unwrap());
}

/// A new process has no freed memory that the bank could use unnoticed.
fn resident_megabytes(bank: &Path) -> f64 {
    let mut own = std::process::Command::new(std::env::current_exe().unwrap());
    spirant_tests::output_of(own.arg(RESIDENT_FLAG).arg(bank)).trim().parse().unwrap()
}

fn time_opening(bank: &Path) {
    let gigabytes = bank.metadata().unwrap().len() as f64 / 1e9;
    for (one_language, what) in [(true, "one language"), (false, "all languages")] {
        let time = |_| {
            let began = Instant::now();
            let _bank = open(bank, one_language);
            began.elapsed()
        };
        let times = median_and_longest((0..5).map(time).collect());
        println!("opening {gigabytes:.2} GB, all streamed, in {what}: {times}");
    }
}

fn time_saves(project: &Path) {
    let mut engine = in_real_time(Bank::compile(project).unwrap());
    engine.watch().unwrap();
    let path = project.join(LargeGame::script_path(250));
    let script = std::fs::read_to_string(&path).unwrap();
    let mut times = Vec::new();
    for version in 0..SAVES {
        // The watcher needs a moment to begin with thousands of folders.
        for _ in 0..if version == 0 { 200 } else { 20 } {
            engine.update();
            std::thread::sleep(Duration::from_millis(16));
        }
        std::fs::write(&path, script.replace("wait 250ms", &format!("wait {version}ms"))).unwrap();
        times.push(time_until_reloaded(&mut engine));
    }
    println!("a one-line edit, from save to swap: {}", median_and_longest(times));
}
