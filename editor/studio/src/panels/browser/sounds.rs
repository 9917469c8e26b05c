//! The browser's lists of scenes and sounds, with the buttons that start and stop them.

use std::collections::HashMap;

use eframe::egui::{Color32, RichText, TextEdit, Ui};
use spirant::Bank;
use spirant::observation::{PlainValue, Request, VoiceId};
use spirant::tooling::{self, Parameter, Unit};
use spirant_compiler::Sort;

use crate::curve_text::split_unit;
use crate::panels::context::PanelContext;
use crate::panels::theme::{GREEN, TEXT};
use crate::panels::values::full_name;
use crate::panels::widgets::{icon_button, list_item};
use crate::session::Session;

pub fn show_scenes(ui: &mut Ui, context: &mut PanelContext, bank: &Bank) {
    let is_live = context.session.is_live();
    for scene in bank.scenes() {
        ui.horizontal(|ui| {
            if action_button(ui, is_live, "▶", &format!("Run {scene}")) {
                context.session.start_scene(scene);
            }
            show_name(ui, context, Sort::Scene, scene, TEXT);
        });
    }
}

#[derive(Default)]
pub struct SoundList {
    /// The name of the one sound whose arguments are shown.
    expanded: String,
    /// What the user has typed, by the name of the sound and of the parameter.
    typed_arguments: HashMap<(String, String), String>,
}

impl SoundList {
    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext, bank: &Bank, sounds: &[&str]) {
        for &sound in sounds {
            let parameters = tooling::parameters(bank, sound);
            ui.horizontal(|ui| self.show_sound(ui, context, sound, &parameters));
            if self.expanded == sound {
                for parameter in &parameters {
                    self.show_argument_field(ui, sound, parameter);
                }
            }
        }
    }

    fn show_sound(
        &mut self,
        ui: &mut Ui,
        context: &mut PanelContext,
        sound: &str,
        parameters: &[Parameter],
    ) {
        let session = &*context.session;
        let voices = voices_of(session, sound);
        let is_running = !voices.is_empty();
        let can_stop = session.is_live() && is_running;

        ui.spacing_mut().item_spacing.x = 3.0;
        if action_button(ui, session.is_live(), "▶", &format!("Start {sound}")) {
            self.start(session, sound, parameters);
        }
        if action_button(ui, can_stop, "⏹", &format!("Stop {sound}")) {
            session.request(Request::stop_sound(session.selected_emitter().clone(), sound.into()));
        }
        if action_button(ui, can_stop, "⟲", &format!("Restart {sound}")) {
            for voice in voices {
                session.request(Request::restart(voice));
            }
        }

        let colour = if is_running { GREEN } else { TEXT };
        if show_name(ui, context, Sort::Sound, sound, colour) {
            self.expanded = sound.into();
        }
    }

    /// Starts a sound on the selected emitter. If a required argument has not been typed, this
    /// shows the fields for the arguments instead.
    fn start(&mut self, session: &Session, sound: &str, parameters: &[Parameter]) {
        let mut arguments = Vec::new();
        for parameter in parameters {
            let typed = self.typed_arguments.get(&(sound.into(), parameter.name.into()));
            if let Some(value) = typed.and_then(|text| parse_value(text.trim())) {
                arguments.push((parameter.name.into(), value));
            } else if !parameter.has_default {
                self.expanded = sound.into();
                return;
            }
        }
        let emitter = session.selected_emitter().clone();
        session.request(Request::start(emitter, sound.into(), arguments));
    }

    fn show_argument_field(&mut self, ui: &mut Ui, sound: &str, parameter: &Parameter) {
        let note = if parameter.has_default { "" } else { " (needed)" };
        let hint = format!("{}: {}{note}", parameter.name, parameter.type_name);
        let text = self.typed_arguments.entry((sound.into(), parameter.name.into())).or_default();
        ui.indent(parameter.name, |ui| ui.add(TextEdit::singleline(text).hint_text(hint)));
    }
}

/// Lists the voices of a sound on the selected emitter.
fn voices_of(session: &Session, sound: &str) -> Vec<VoiceId> {
    let Some(track) = session.selected_track() else { return Vec::new() };
    let waits = track.current_waits.values().filter(|wait| wait.sound == sound);
    waits.map(|wait| wait.voice).collect()
}

/// Returns whether the button was clicked.
fn action_button(ui: &mut Ui, is_enabled: bool, icon: &str, label: &str) -> bool {
    ui.add_enabled_ui(is_enabled, |ui| icon_button(ui, icon, label)).inner
}

/// Adds a name that leads to its declaration in the editor, and returns whether it was clicked.
fn show_name(
    ui: &mut Ui,
    context: &mut PanelContext,
    sort: Sort,
    name: &str,
    colour: Color32,
) -> bool {
    let is_clicked = list_item(ui, false, RichText::new(name).color(colour)).clicked();
    if is_clicked && let Some(analysis) = context.project.analysis() {
        let mut definitions = analysis.text.index.definitions.iter();
        let definition = definitions.rfind(|found| found.sort == sort && full_name(found) == name);
        if let Some(span) = definition.map(|definition| definition.span) {
            context.go_to(span);
        }
    }
    is_clicked
}

/// Reads a value that is written as in a script. Whatever is no number or bool is taken for a name.
fn parse_value(text: &str) -> Option<PlainValue> {
    if text.is_empty() {
        return None;
    }
    let (digits, suffix) = split_unit(text);
    Some(if let Some((number, _)) = Unit::read(digits, suffix) {
        PlainValue::Number(number)
    } else if let Ok(is_true) = text.parse() {
        PlainValue::Bool(is_true)
    } else {
        PlainValue::Name(text.trim_matches('"').into())
    })
}
