//! A Studio window on a small project, and the ways in which tests use it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, Modifiers, Pos2, Ui, Vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use spirant_studio::{Options, Studio};
use spirant_tests::{folder_with, wav};

const TIMEOUT: Duration = Duration::from_secs(30);

/// The project's script. It has Windows line endings, which saving must keep.
pub const SCRIPT: &str = "// Åse\r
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

/// Opens a Studio on a project. Its home folder is `.home`, inside the project's.
pub fn open_window(project: &Path) -> Harness<'static, Studio> {
    let mut studio = Studio::new(Options { home: Some(project.join(".home")), is_silent: true });
    studio.open(project);

    let repaint = |ui: &mut Ui, studio: &mut Studio| {
        studio.update();
        studio.show(ui);
    };
    Harness::builder()
        .with_size([1440.0, 900.0])
        .with_step_dt(1.0 / 60.0)
        .build_ui_state(repaint, studio)
}

pub struct TestStudio {
    pub window: Harness<'static, Studio>,
    pub folder: tempfile::TempDir,
}

impl TestStudio {
    pub fn new() -> Self {
        let take = wav(&[0.5; 48_000], 48_000, 1);
        let folder = folder_with(&[("main.scr", SCRIPT.as_bytes()), ("a.wav", &take)]);
        let mut studio = Self { window: open_window(folder.path()), folder };
        studio.wait_for_text("Playing alone");
        studio.wait_for_text("main.scr");
        studio
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn text_on_disk(&self) -> String {
        fs::read_to_string(self.path("main.scr")).unwrap()
    }

    pub fn text_in_editor(&self) -> String {
        self.window.get_by_role(Role::MultilineTextInput).value().unwrap()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.window.query_all_by_label_contains(text).next().is_some()
    }

    /// Repaints the window until the condition holds, and fails if that takes too long.
    #[track_caller]
    pub fn wait_until(&mut self, condition: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        self.window.run_steps(2);
        while !condition(self) {
            assert!(began.elapsed() < TIMEOUT, "timed out, showing:\n{:?}", self.labels());
            std::thread::sleep(Duration::from_millis(5));
            self.window.step();
        }
    }

    #[track_caller]
    pub fn wait_for_text(&mut self, text: &str) {
        self.wait_until(|studio| studio.shows(text));
    }

    fn labels(&self) -> Vec<String> {
        let nodes = self.window.query_all_by(|_| true);
        nodes.filter_map(|node| node.accesskit_node().label().or(node.value())).collect()
    }

    fn last_widget<'a>(&'a self, label: &'a str) -> Option<Node<'a>> {
        self.window.query_all_by_label(label).last()
    }

    /// Waits until the widget with this label is there and enabled, and then clicks it.
    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.wait_until(|studio| {
            studio.last_widget(label).is_some_and(|node| !node.accesskit_node().is_disabled())
        });
        self.last_widget(label).unwrap().click();
        self.window.run_steps(2);
    }

    pub fn press_with_ctrl(&mut self, key: Key) {
        self.window.key_press_modifiers(Modifiers::COMMAND, key);
        self.window.run_steps(2);
    }

    pub fn type_at_end(&mut self, text: &str) {
        self.window.get_by_role(Role::MultilineTextInput).focus();
        self.window.run_steps(2);
        self.press_with_ctrl(Key::End);
        self.window.get_by_role(Role::MultilineTextInput).type_text(text);
        self.window.run_steps(2);
    }

    /// Drags a widget without letting go, and returns where the pointer then is.
    pub fn drag(&mut self, label: &str, offset: Vec2) -> Pos2 {
        self.wait_for_text(label);
        let start = self.window.get_by_label(label).rect().center();
        self.window.hover_at(start);
        self.window.drag_at(start);
        for step in 1..=4 {
            self.window.hover_at(start + offset * step as f32 / 4.0);
        }
        self.window.run_steps(2);
        start + offset
    }
}
