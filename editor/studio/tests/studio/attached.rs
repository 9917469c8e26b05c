use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use eframe::egui::vec2;

use super::*;

/// It ends when its input does.
fn start_game(desk: &Desk) -> Child {
    spirant::Bank::compile(desk.folder.path()).unwrap().build(desk.path("game.bank"), &[]).unwrap();
    Command::new(std::env::current_exe().unwrap().with_file_name("../examples/game"))
        .arg(desk.path("game.bank"))
        .env("SPIRANT_HOME", desk.path(".home"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn a_game_is_waited_for_and_followed_when_it_starts_again() {
    let mut desk = Desk::new();
    desk.window.state_mut().attach_local();
    desk.see("waiting for a game");
    for _ in 0..2 {
        let game = start_game(&desk);
        desk.see("Attached to game");
        assert!(game.wait_with_output().unwrap().status.success());
        desk.see("game has gone");
    }
}

/// The game has a built bank and reads no script, so only the link can change what it plays.
#[test]
fn dragging_a_point_changes_another_process_and_that_point_alone() {
    let mut desk = Desk::new();
    let mut game = start_game(&desk);
    let (level, output) =
        (Arc::new(Mutex::new(0.0_f64)), BufReader::new(game.stdout.take().unwrap()));
    let latest = level.clone();
    std::thread::spawn(move || {
        output.lines().for_each(|line| *latest.lock().unwrap() = line.unwrap().parse().unwrap())
    });
    // The take is at -6 dB, and a mono one loses 3 dB more.
    let is_at = |decibels: f64| (*level.lock().unwrap() + 9.03 - decibels).abs() < 0.05;
    desk.until(|_| is_at(-20.0));

    let announcement = desk.path(".home/games").read_dir().unwrap().next().unwrap().unwrap().path();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&announcement.metadata().unwrap()) & 0o077, 0);
    let found: spirant::tooling::Announcement =
        serde_json::from_slice(&std::fs::read(&announcement).unwrap()).unwrap();
    desk.window.state_mut().attach(&found.game, &found.address.to_string(), &found.secret);
    desk.see("Attached to game");
    desk.click("Emitter");
    desk.click("ann");
    desk.click("Curves");
    let held = desk.pull("Point 2 of loudness", vec2(2.0, 50.0));
    desk.until(|_| is_at(-30.0));
    assert_eq!(desk.file(), SCRIPT);
    desk.window.drop_at(held);
    desk.until(|desk| desk.file() != SCRIPT);
    assert_eq!(desk.file(), SCRIPT.replace("-20dB", "-30dB"));
    desk.see("1 gives -30dB");

    desk.click("Inputs");
    let slider = desk
        .window
        .query_all_by_role(Role::Slider)
        .find(|slider| slider.rect().top() < 300.0)
        .unwrap()
        .rect();
    desk.window.hover_at(slider.left_center() + vec2(1.0, 0.0));
    desk.window.drag_at(slider.left_center() + vec2(1.0, 0.0));
    desk.window.drop_at(slider.left_center() + vec2(1.0, 0.0));
    desk.until(|_| is_at(-40.0));
    desk.click("Play alone");
    desk.until(|_| is_at(-30.0));

    desk.window.state_mut().attach(&found.game, &found.address.to_string(), &found.secret);
    desk.see("Attached to game");
    assert!(game.wait().unwrap().success() && !announcement.exists());
    desk.see("game has gone");
}
