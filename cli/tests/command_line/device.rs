//! Playing on a real, paced device: a PulseAudio server of the test's own, reached through ALSA.

use std::process::{Command, Stdio};
use std::time::Instant;

use spirant::{DeviceChoice, Engine, EventKind, Settings};

use super::{Done, Folder};
use crate::sound_server::{ALSA, Running, confined, heard_during, start_server, wait_for};

const SCRIPT: &str = "sound s { repeat 2 { play bucket { synth(breath, effort: 1, length: 500ms); pitch: -2st..2st } } }";

/// The left channel of all that the server played while `spirant play` ran.
fn record(folder: &Folder) -> Vec<f32> {
    let play = || {
        Done::of(confined(
            &mut folder.command("play project --sound s --block 2048 --out played.wav"),
            folder,
        ))
    };
    heard_during(folder, 48_000, || _ = play().ends(0, &["Playing on"]))
}

#[test]
#[ignore = "needs PulseAudio, which `./run test` installs"]
fn the_device_plays_exactly_what_is_rendered() {
    let folder = Folder::with_script(SCRIPT);
    let _server = start_server(&folder, 48_000);
    folder.run("render project --sound s --out rendered.wav").ends(0, &[]);
    let rendered = folder.audio("rendered.wav");
    assert!(rendered.len() > 40_000 && rendered.iter().any(|sample| sample.abs() > 0.1));
    // A busy machine may starve the server once, which is not the engine's doing.
    assert!(
        (0..3).any(|_| record(&folder)
            .windows(rendered.len())
            .any(|heard| heard.iter().eq(&rendered)))
    );
    assert_eq!(folder.audio("played.wav"), rendered);
    Done::of(confined(&mut folder.command("play project --sound s --device elsewhere"), &folder))
        .ends(1, &["no sound device `elsewhere`"]);
}

#[test]
fn with_no_device_the_demo_writes_a_file_and_says_so_in_one_line() {
    let folder = Folder::with_script(SCRIPT);
    folder.write("alsa.conf", "");
    let done = Done::of(confined(&mut folder.command("demo"), &folder))
        .ends(0, &["no sound device", "spirant-demo.wav"]);
    assert!(
        done.stderr.lines().count() == 1 && folder.audio("spirant-demo.wav").len() > 30 * 48_000,
        "{}",
        done.stderr
    );
    Done::of(confined(&mut folder.command("play project --sound s"), &folder))
        .ends(0, &["scripts run on in silence", "with 2 takes"]);
    Done::of(confined(&mut folder.command("devices"), &folder)).ends(0, &["no sound device"]);
}

#[test]
#[ignore = "needs PulseAudio, which `./run test` installs"]
fn scripts_keep_time_while_a_server_appears_dies_returns_at_another_rate_and_hangs() {
    let folder = Folder::with_script(
        "command tick(n: int)\nsound s { start \"a.wav\" with looped: true; let n = 0; loop { emit tick(n); n += 1; wait 100ms } }",
    );
    folder.write(
        "project/a.wav",
        spirant_tests::wav(
            &Vec::from_iter(
                (0..4800)
                    .map(|frame| (frame as f32 / 48.0 * std::f32::consts::TAU + 0.1).sin() / 2.0),
            ),
            48_000,
            1,
        ),
    );
    folder.write("alsa.conf", ALSA);
    let mut command = folder.command("play project --sound s --block 2048 --events log");
    let game = Running(confined(&mut command, &folder).stderr(Stdio::null()).spawn().unwrap());
    let logged = |event: &str, field: &str| {
        let log = std::fs::read_to_string(folder.path("log")).unwrap_or_default();
        Done {
            status: 0,
            stdout: log[..log.rfind('\n').unwrap_or(0)].into(),
            stderr: String::new(),
        }
        .field(event, field)
    };
    // Each change is one event, and ticks go on after it.
    let settle = |changes: usize| {
        wait_for("the event", || logged("device", "name").len() >= changes);
        let ticks = logged("command", "frame").len();
        wait_for("the ticks", || logged("command", "frame").len() > ticks + 12);
        assert_eq!(
            Vec::from_iter(logged("device", "name").iter().map(|name| name != "null")),
            [false, true].repeat(3)[..changes],
            "{:?}",
            logged("device", "message")
        );
    };
    // Most of its periods, since a busy machine may leave a gap.
    let pitch = |rate: u32| {
        let heard = heard_during(&folder, rate, || {});
        let rises = Vec::from_iter(
            (1..heard.len()).filter(|&frame| heard[frame - 1] < 0.0 && heard[frame] >= 0.0),
        );
        let mut periods = Vec::from_iter(rises.windows(11).map(|ten| ten[10] - ten[0]));
        periods.sort_unstable();
        10.0 * f64::from(rate) / periods[periods.len() / 2] as f64
    };
    let signal = |server: &Running, signal: &str| {
        spirant_tests::output_of(
            Command::new("sh").args(["-c", &format!("kill -{signal} {}", server.0.id())]),
        )
    };

    settle(1);
    let server = start_server(&folder, 48_000);
    settle(2);
    assert_eq!(pitch(48_000), 1000.0);
    drop(server);
    settle(3);
    let server = start_server(&folder, 44_100);
    settle(4);
    assert_eq!(pitch(44_100), 1000.0);
    signal(&server, "STOP");
    settle(5);
    signal(&server, "CONT");
    settle(6);
    assert_eq!(pitch(44_100), 1000.0);
    drop(game);
    assert!(
        logged("command", "frame")
            .iter()
            .zip(logged("command", "args"))
            .enumerate()
            .all(|(n, (frame, arguments))| *frame == (n * 4800).to_string()
                && arguments == format!("{{\"n\":{n}}}"))
    );
}

/// ALSA reads its settings from the environment, so the test runs itself again with them.
#[test]
#[ignore = "needs PulseAudio, which `./run test` installs"]
fn a_game_switches_devices_and_a_failed_switch_changes_nothing() {
    if std::env::var_os("SPIRANT_TEST_IS_CONFINED").is_none() {
        let (folder, mut again) =
            (Folder::with_script(""), Command::new(std::env::current_exe().unwrap()));
        let _server = start_server(&folder, 48_000);
        again.args(["--ignored", "a_game_switches_devices"]).env("SPIRANT_TEST_IS_CONFINED", "1");
        return assert!(
            spirant_tests::output_of(confined(&mut again, &folder)).contains("1 passed")
        );
    }
    let mut settings = Settings::default();
    settings.buffer_frames = 2048;
    let mut engine =
        Engine::open(spirant_tests::compile("sound s { wait 1000s }").unwrap(), settings).unwrap();
    let voice = engine.emitter("main").and_then(|main| engine.start(main, "s", &[])).unwrap();
    let named = |name: &str| DeviceChoice::Named(name.into());
    let steps = [
        (named("spare"), Some("alsa:spare"), ""),
        (named("nowhere"), Some("alsa:spare"), "there is no sound device `nowhere`"),
        (DeviceChoice::None, None, ""),
        (DeviceChoice::Default, Some("alsa:default"), ""),
    ];
    for (choice, id, cause) in steps {
        engine.switch_device(&choice).unwrap();
        let began = Instant::now();
        let event = std::iter::repeat_with(|| {
            (
                std::thread::sleep(std::time::Duration::from_millis(10)),
                engine.update(),
                engine.next_event(),
            )
                .2
        })
        .take_while(|_| began.elapsed().as_secs() < 30)
        .flatten()
        .next();
        assert!(
            matches!(event.map(|event| event.kind), Some(EventKind::Device { message, .. }) if message == cause)
        );
        assert_eq!(
            (engine.device().map(|device| device.id).as_deref(), engine.is_running(voice)),
            (id, true)
        );
    }
}
