//! The Inputs tab. Each input has a control, which overrides the game's value once it is moved.
//! The states are listed under the inputs.

use std::ops::RangeInclusive;

use eframe::egui::{ComboBox, Grid, Id, RichText, Slider, SliderClamping, Ui};
use spirant::observation::PlainValue;
use spirant::tooling::{self, Interface, MAIN_EMITTER, Unit};
use spirant::{Bank, Name, ValueKind, VariableInfo};

use super::theme::{AMBER, TEXT};
use super::values::{format_value, unit_of};
use super::widgets::{menu_choices, with_label};
use crate::session::{Session, VariableKey};

pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some(bank) = session.bank().cloned() else { return };
    let interface = Interface::of(&bank);
    let variables = interface.variables.iter().filter_map(|item| bank.variable(&item.name).ok());
    let (inputs, states): (Vec<_>, Vec<_>) = variables.partition(|variable| variable.is_input);

    if inputs.is_empty() {
        ui.weak("The project declares no `input`.");
    } else {
        let emitter = session.selected_emitter();
        ui.weak(format!("Of {emitter}. What you move is held until you release it."));
    }
    ui.spacing_mut().slider_width = (ui.available_width() - 280.0).max(70.0);
    Grid::new("inputs").num_columns(3).spacing([10.0, 6.0]).show(ui, |ui| {
        for input in &inputs {
            show_input(ui, session, &bank, input);
            ui.end_row();
        }
    });

    if !states.is_empty() {
        ui.separator();
        ui.weak("States, which scripts write");
    }
    Grid::new("states").num_columns(2).spacing([24.0, 4.0]).show(ui, |ui| {
        for state in &states {
            if !matches!(state.kind, ValueKind::Record | ValueKind::Table) {
                show_state(ui, session, &bank, state);
                ui.end_row();
            }
        }
    });
}

fn latest_value<'a>(session: &'a Session, variable: &str) -> Option<&'a PlainValue> {
    session.selected_track()?.value_at(variable, u64::MAX)
}

fn show_state(ui: &mut Ui, session: &Session, bank: &Bank, state: &VariableInfo) {
    let unit = unit_of(Some(bank), &state.name);
    let value = latest_value(session, &state.name).map(|value| format_value(value, unit));
    ui.label(tooling::short_name(bank, &state.name));
    ui.monospace(value.unwrap_or_default());
}

fn show_input(ui: &mut Ui, session: &mut Session, bank: &Bank, input: &VariableInfo) {
    let emitter =
        if input.is_global { MAIN_EMITTER.into() } else { session.selected_emitter().clone() };
    let key = VariableKey { emitter, variable: input.name.as_str().into() };
    let is_overridden = session.override_of(&key).is_some();

    let name = tooling::short_name(bank, &input.name);
    let colour = if is_overridden { AMBER } else { TEXT };
    let scope = if input.is_global { "One for the whole world" } else { "One for each emitter" };
    let label = ui.label(RichText::new(name).color(colour)).on_hover_text(scope);

    let value = session.override_of(&key).or_else(|| latest_value(session, &input.name));
    let control = Control { input, value, label: label.id };
    let row = ui.add_enabled_ui(session.is_live(), |ui| {
        ui.horizontal(|ui| control.show(ui, bank, session)).inner
    });
    if let Some(new_value) = row.inner {
        session.set_override(key.clone(), Some(new_value));
    }

    if is_overridden {
        let release = with_label(ui.small_button("release"), &format!("Release {name}"));
        if release.clicked() {
            session.set_override(key, None);
        }
    }
}

/// The checkbox, slider or menu of one input. Its methods return the value that the user has just
/// chosen, if there is one.
struct Control<'a> {
    input: &'a VariableInfo,
    /// The input's present value, if it is known.
    value: Option<&'a PlainValue>,
    /// The widget with the input's name, which screen readers read for the control.
    label: Id,
}

impl Control<'_> {
    fn show(&self, ui: &mut Ui, bank: &Bank, session: &Session) -> Option<PlainValue> {
        if self.input.kind == ValueKind::Bool {
            self.show_checkbox(ui)
        } else if let Some(unit) = tooling::unit_of(&self.input.kind) {
            self.show_slider(ui, unit)
        } else {
            self.show_menu(ui, &choices(self.input, bank, session))
        }
    }

    fn show_checkbox(&self, ui: &mut Ui) -> Option<PlainValue> {
        let mut is_checked = self.value == Some(&PlainValue::Bool(true));
        let checkbox = ui.checkbox(&mut is_checked, "").labelled_by(self.label);
        checkbox.changed().then_some(PlainValue::Bool(is_checked))
    }

    fn show_slider(&self, ui: &mut Ui, unit: Unit) -> Option<PlainValue> {
        let mut number = match self.value {
            Some(&PlainValue::Number(number)) => number,
            _ => 0.0,
        };
        let (range, clamping) = match &self.input.range {
            Some(declared) => (declared.clone(), SliderClamping::Edits),
            None => (default_range(unit), SliderClamping::Never),
        };
        let mut slider = Slider::new(&mut number, range)
            .suffix(unit.suffix())
            .logarithmic(unit == Unit::Freq)
            .max_decimals(3)
            .clamping(clamping);
        if self.input.kind == ValueKind::Int {
            slider = slider.integer();
        }
        let response = ui.add(slider).labelled_by(self.label);

        // A slider also reports a change when it merely rounds the value that the game wrote.
        let is_in_use = response.has_focus()
            || response.dragged()
            || response.clicked()
            || response.lost_focus()
            || response.is_pointer_button_down_on();
        (response.changed() && is_in_use).then_some(PlainValue::Number(number))
    }

    fn show_menu(&self, ui: &mut Ui, choices: &[String]) -> Option<PlainValue> {
        let current = self.value.map(|value| format_value(value, Unit::Number)).unwrap_or_default();
        let menu = ComboBox::from_id_salt(&self.input.name)
            .selected_text(&current)
            .truncate()
            .show_ui(ui, |ui| menu_choices(ui, choices.iter().map(String::as_str), &current));
        menu.response.labelled_by(self.label);
        menu.inner.flatten().map(|choice| PlainValue::Name(choice.into()))
    }
}

/// The range of the slider for an input that declares none.
fn default_range(unit: Unit) -> RangeInclusive<f64> {
    match unit {
        Unit::Number | Unit::Time => 0.0..=10.0,
        Unit::Gain => -60.0..=12.0,
        Unit::Pitch => -24.0..=24.0,
        Unit::Freq => 20.0..=20_000.0,
    }
}

/// Lists the values for the menu of an input that is neither a bool nor a number.
fn choices(input: &VariableInfo, bank: &Bank, session: &Session) -> Vec<String> {
    match &input.kind {
        ValueKind::Enum(members) => members.clone(),
        ValueKind::Emitter => {
            let emitters = session.timeline().emitters().iter().map(Name::to_string);
            emitters.chain(["none".into()]).collect()
        }
        ValueKind::Sound => bank.sounds().chain(["none"]).map(String::from).collect(),
        ValueKind::Take => bank.takes().chain(["none"]).map(String::from).collect(),
        _ => tooling::choices_for(bank, &input.name),
    }
}
