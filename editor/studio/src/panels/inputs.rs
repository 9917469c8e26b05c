//! A control for each input, which takes it over from the game, and the states beside them.

use eframe::egui::{self, ComboBox, Grid, RichText, Slider, SliderClamping, Ui};
use spirant::observation::PlainValue;
use spirant::tooling::{self, Interface, MAIN_EMITTER};
use spirant::{Bank, Name, ValueKind, VariableInfo};
use spirant_vm::program::Unit;

use super::look::{self, AMBER, TEXT};
use crate::session::Session;

pub fn unit_of(bank: Option<&Bank>, variable: &str) -> Unit {
    bank.and_then(|bank| tooling::unit_of(&bank.variable(variable).ok()?.kind))
        .unwrap_or(Unit::Number)
}

pub fn shown(reading: &PlainValue, unit: Unit) -> String {
    match reading {
        PlainValue::Bool(truth) => truth.to_string(),
        PlainValue::Number(number) => look::rounded(*number, unit),
        PlainValue::Name(word) => word.to_string(),
    }
}

pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some(bank) = session.bank.clone() else { return };
    let (inputs, states): (Vec<_>, Vec<_>) = Interface::of(&bank)
        .variables
        .iter()
        .filter_map(|item| bank.variable(&item.name).ok())
        .partition(|variable| variable.is_input);
    let latest = |session: &Session, name: &str| session.track()?.value_at(name, u64::MAX).cloned();
    ui.weak(if inputs.is_empty() {
        "The project declares no `input`.".into()
    } else {
        format!("Of {}. What you move is held until you release it.", session.chosen)
    });
    ui.spacing_mut().slider_width = (ui.available_width() - 280.0).max(70.0);
    Grid::new("inputs").num_columns(3).spacing([10.0, 6.0]).show(ui, |ui| {
        for input in inputs {
            let key = (
                if input.is_global { MAIN_EMITTER.into() } else { session.chosen.clone() },
                Name::from(input.name.as_str()),
            );
            let (held, name) =
                (session.overrides.get(&key).cloned(), tooling::short_name(&bank, &input.name));
            let label = ui
                .label(RichText::new(name).color(if held.is_some() { AMBER } else { TEXT }))
                .on_hover_text(if input.is_global {
                    "One for the whole world"
                } else {
                    "One for each emitter"
                });
            let value = held.clone().or_else(|| latest(session, &input.name));
            if let Some(new) = ui
                .add_enabled_ui(session.is_live(), |ui| {
                    ui.horizontal(|ui| control(ui, &bank, session, &input, value, label.id)).inner
                })
                .inner
            {
                session.set_override(key.clone(), Some(new));
            }
            if held.is_some()
                && look::named(ui.small_button("release"), &format!("Release {name}")).clicked()
            {
                session.set_override(key, None);
            }
            ui.end_row();
        }
    });
    if !states.is_empty() {
        ui.separator();
        ui.weak("States, which scripts write");
    }
    Grid::new("states").num_columns(2).spacing([24.0, 4.0]).show(ui, |ui| {
        for state in states
            .iter()
            .filter(|state| !matches!(state.kind, ValueKind::Record | ValueKind::Table))
        {
            ui.label(tooling::short_name(&bank, &state.name));
            ui.monospace(
                latest(session, &state.name)
                    .map(|value| shown(&value, unit_of(Some(&bank), &state.name)))
                    .unwrap_or_default(),
            );
            ui.end_row();
        }
    });
}

/// Gives the value, if the user has changed it.
fn control(
    ui: &mut Ui,
    bank: &Bank,
    session: &Session,
    input: &VariableInfo,
    value: Option<PlainValue>,
    label: egui::Id,
) -> Option<PlainValue> {
    let words = match (&input.kind, tooling::unit_of(&input.kind)) {
        (ValueKind::Bool, _) => {
            let mut truth = value == Some(PlainValue::Bool(true));
            return ui
                .checkbox(&mut truth, "")
                .labelled_by(label)
                .changed()
                .then_some(PlainValue::Bool(truth));
        }
        (kind, Some(unit)) => {
            let mut number =
                if let Some(PlainValue::Number(number)) = value { number } else { 0.0 };
            let usual = [0.0..=10.0, 0.0..=10.0, -60.0..=12.0, -24.0..=24.0, 20.0..=20_000.0]
                [unit as usize]
                .clone();
            let slider = Slider::new(&mut number, input.range.clone().unwrap_or(usual))
                .suffix(unit.suffix())
                .logarithmic(unit == Unit::Freq)
                .max_decimals(3);
            let slider = slider.clamping(if input.range.is_some() {
                SliderClamping::Edits
            } else {
                SliderClamping::Never
            });
            let response = ui
                .add(if *kind == ValueKind::Int { slider.integer() } else { slider })
                .labelled_by(label);
            // It also counts it as a change when it rounds what the game wrote.
            return (response.changed()
                && (response.has_focus()
                    || response.dragged()
                    || response.clicked()
                    || response.lost_focus()
                    || response.is_pointer_button_down_on()))
            .then_some(PlainValue::Number(number));
        }
        (ValueKind::Enum(members), _) => members.clone(),
        (ValueKind::Emitter, _) => {
            session.story.emitters().iter().map(Name::to_string).chain(["none".into()]).collect()
        }
        (ValueKind::Sound, _) => bank.sounds().chain(["none"]).map(String::from).collect(),
        (ValueKind::Take, _) => bank.takes().chain(["none"]).map(String::from).collect(),
        _ => tooling::choices_for(bank, &input.name),
    };
    let (present, mut picked) =
        (value.map(|value| shown(&value, Unit::Number)).unwrap_or_default(), None);
    let menu =
        ComboBox::from_id_salt(&input.name).selected_text(&present).truncate().show_ui(ui, |ui| {
            picked = words
                .iter()
                .filter(|word| ui.selectable_label(**word == present, *word).clicked())
                .last();
        });
    menu.response.labelled_by(label);
    picked.map(|word| PlainValue::Name(word.as_str().into()))
}
