//! Studio, used through its widgets.

mod attached;
mod editing;
mod listening;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, Modifiers, Vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use spirant_studio::{Options, Studio};
use spirant_tests::{folder_with, wav};

const SCRIPT: &str = "// Åse\r
input effort: number = 0 in 0..1\r
input hurt: bool = false\r
curve loudness {  0: -40dB ; 1: -20dB }  // keep\r
bucket taps { \"a.wav\" }\r
sound hum { volume: loudness(effort); play \"a.wav\" with looped: true }\r
sound limp {\r
    wait until hurt\r
    if effort < 0.5 { play taps }\r
    wait 100s\r
}\r
sound shout(level: gain) { volume: level; play taps }\r
scene walk { start limp on emitter(\"bo\"); wait 1s; emitter(\"bo\").hurt = true; wait 2s }\r
test \"quiet\" { expect effort == 0 }\r
test \"loud\" { expect effort == 1 }\r
";

struct Desk {
    window: Harness<'static, Studio>,
    folder: tempfile::TempDir,
}

fn window(folder: &std::path::Path) -> Harness<'static, Studio> {
    let mut studio = Studio::new(Options { home: Some(folder.join(".home")), is_silent: true });
    studio.open(folder);
    let show = |ui: &mut eframe::egui::Ui, studio: &mut Studio| {
        studio.update();
        studio.show(ui);
    };
    Harness::builder()
        .with_size([1440.0, 900.0])
        .with_step_dt(1.0 / 60.0)
        .build_ui_state(show, studio)
}

impl Desk {
    fn new() -> Self {
        let folder = folder_with(&[
            ("main.scr", SCRIPT.as_bytes()),
            ("a.wav", &wav(&[0.5; 48_000], 48_000, 1)),
        ]);
        let mut desk = Self { window: window(folder.path()), folder };
        desk.see("Playing alone");
        desk.see("main.scr");
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn file(&self) -> String {
        std::fs::read_to_string(self.path("main.scr")).unwrap()
    }

    fn text(&self) -> String {
        self.window.get_by_role(Role::MultilineTextInput).value().unwrap()
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        self.window.run_steps(2);
        while !holds(self) {
            assert!(
                began.elapsed() < Duration::from_secs(30),
                "it never came:\n{:?}",
                self.labels()
            );
            std::thread::sleep(Duration::from_millis(5));
            self.window.step();
        }
    }

    fn labels(&self) -> Vec<String> {
        use egui_kittest::kittest::NodeT;
        self.window
            .query_all_by(|_| true)
            .filter_map(|node| node.accesskit_node().label().or(node.value()))
            .collect()
    }

    fn shows(&self, words: &str) -> bool {
        self.window.query_all_by_label_contains(words).next().is_some()
    }

    #[track_caller]
    fn see(&mut self, words: &str) {
        self.until(|desk| desk.shows(words));
    }

    /// Once it is there and enabled.
    #[track_caller]
    fn click(&mut self, label: &str) {
        use egui_kittest::kittest::NodeT;
        self.until(|desk| {
            desk.window
                .query_all_by_label(label)
                .last()
                .is_some_and(|node| !node.accesskit_node().is_disabled())
        });
        self.window.query_all_by_label(label).last().unwrap().click();
        self.window.run_steps(2);
    }

    fn press(&mut self, key: Key) {
        self.window.key_press_modifiers(Modifiers::COMMAND, key);
        self.window.run_steps(2);
    }

    /// At the end of the script.
    fn type_in(&mut self, text: &str) {
        self.window.get_by_role(Role::MultilineTextInput).focus();
        self.window.run_steps(2);
        self.press(Key::End);
        self.window.get_by_role(Role::MultilineTextInput).type_text(text);
        self.window.run_steps(2);
    }

    /// It gives the place where the button is still held.
    fn pull(&mut self, label: &str, by: Vec2) -> eframe::egui::Pos2 {
        self.see(label);
        let from = self.window.get_by_label(label).rect().center();
        self.window.hover_at(from);
        self.window.drag_at(from);
        (1..=4).for_each(|step| self.window.hover_at(from + by * step as f32 / 4.0));
        self.window.run_steps(2);
        from + by
    }
}
