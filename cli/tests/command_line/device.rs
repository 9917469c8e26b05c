//! Playing on a real, paced device: a PulseAudio server of the test's own, reached through ALSA.

use std::fs::File;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::{Done, Folder};

const SCRIPT: &str =
    "sound s { repeat 2 { play bucket { synth(breath, effort: 1, length: 500ms); pitch: -2st..2st } } }";

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Keeps a program away from the machine's own sound: ALSA knows only what `alsa.conf` says.
fn confined<'a>(command: &'a mut Command, folder: &Folder) -> &'a mut Command {
    let server = format!("unix:{}", folder.path("socket").display());
    command
        .env("HOME", folder.path(""))
        .env("XDG_RUNTIME_DIR", folder.path(""))
        .env("PULSE_SERVER", server)
        .env("ALSA_CONFIG_PATH", folder.path("alsa.conf"))
}

fn wait_for(what: &str, holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(30), "{what} never came");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn start_server(folder: &Folder) -> Running {
    folder.write("alsa.conf", "pcm.default { type pulse }\n");
    let mut server = Command::new("pulseaudio");
    server.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes"]);
    server.args(["-L", "module-null-sink sink_name=test rate=48000 channels=2 format=float32le norewinds=1"]);
    server.args([
        "-L",
        &format!("module-native-protocol-unix socket={} auth-anonymous=1", folder.path("socket").display()),
    ]);
    let server = Running(
        confined(&mut server, folder).stderr(Stdio::null()).spawn().expect("pulseaudio is not installed"),
    );
    wait_for("the server", || folder.path("socket").exists());
    server
}

/// The left channel of all that the server played while `spirant play` ran.
fn record(folder: &Folder) -> Vec<f32> {
    let mut recorder = Command::new("parec");
    recorder.args([
        "-d",
        "test.monitor",
        "--raw",
        "--format=float32le",
        "--rate=48000",
        "--channels=2",
        "--latency-msec=20",
    ]);
    let _recorder = Running(
        confined(&mut recorder, folder)
            .stdout(File::create(folder.path("heard.raw")).unwrap())
            .spawn()
            .unwrap(),
    );
    let recorded = || folder.path("heard.raw").metadata().unwrap().len();
    wait_for("the recording", || recorded() > 0);
    Done::of(confined(&mut folder.command("play project --sound s --block 2048 --out played.wav"), folder))
        .ends(0, &["Playing on"]);
    let at_exit = recorded();
    wait_for("the recording's end", || recorded() > at_exit + 8 * 9600);
    let bytes = std::fs::read(folder.path("heard.raw")).unwrap();
    bytes.as_chunks::<4>().0.iter().step_by(2).map(|&sample| f32::from_le_bytes(sample)).collect()
}

#[test]
#[ignore = "needs PulseAudio, which `./run test` installs"]
fn the_device_plays_exactly_what_is_rendered() {
    let folder = Folder::with_script(SCRIPT);
    let _server = start_server(&folder);
    folder.run("render project --sound s --out rendered.wav").ends(0, &[]);
    let rendered = folder.audio("rendered.wav");
    assert!(rendered.len() > 40_000 && rendered.iter().any(|sample| sample.abs() > 0.1));
    // A busy machine may starve the server once, which is not the engine's doing.
    assert!((0..3).any(|_| record(&folder).windows(rendered.len()).any(|heard| heard.iter().eq(&rendered))));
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
    Done::of(confined(&mut folder.command("play project --sound s"), &folder)).ends(1, &["--device none"]);
    Done::of(confined(&mut folder.command("devices"), &folder)).ends(0, &["no sound device"]);
}
