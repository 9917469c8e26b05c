//! The project's files, sounds, scenes and tests.

use std::collections::HashMap;

use eframe::egui::{CollapsingHeader, RichText, TextEdit, Ui};
use spirant::observation::{PlainValue, Request};
use spirant::tooling::{self, Analysis, Parameter, Unit};
use spirant::{Bank, Name};
use spirant_compiler::{Definition, Sort};

use super::Desk;
use super::look::{self, AMBER, FAINT, GREEN, RED, TEXT};
use crate::trials::Verdict;

#[derive(Default)]
pub struct State {
    /// The sound whose arguments are shown.
    unfolded: String,
    /// By sound and parameter.
    arguments: HashMap<(String, String), String>,
}

fn section(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).strong())
        .default_open(is_open)
        .show_unindented(ui, contents);
    ui.add_space(4.0);
}

pub fn full_name(definition: &Definition) -> String {
    if definition.module.is_empty() {
        definition.name.clone()
    } else {
        format!("{}.{}", definition.module, definition.name)
    }
}

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let Some(analysis) = desk.project.analysis.clone() else {
        ui.spinner();
        return;
    };
    section(ui, "Files", true, |ui| files(ui, desk, &analysis));
    let Some(bank) = desk.session.bank.clone() else { return };
    let (library, own): (Vec<_>, Vec<_>) =
        bank.sounds().partition(|sound| tooling::is_embedded(&bank, sound));
    let is_live = desk.session.is_live();
    section(ui, "Scenes", true, |ui| {
        for scene in bank.scenes() {
            ui.horizontal(|ui| {
                if ui
                    .add_enabled_ui(is_live, |ui| look::icon(ui, "▶", &format!("Run {scene}")))
                    .inner
                {
                    desk.session.start_scene(scene);
                }
                link(ui, desk, &analysis, Sort::Scene, scene, TEXT);
            });
        }
    });
    for (title, sounds) in [("Sounds", own), ("The library's sounds", library)]
        .into_iter()
        .filter(|(_, sounds)| !sounds.is_empty())
    {
        section(ui, title, title == "Sounds", |ui| {
            sounds.iter().for_each(|name| sound(ui, desk, &analysis, &bank, name))
        });
    }
    section(ui, "Tests", true, |ui| tests(ui, desk, &bank));
}

fn files(ui: &mut Ui, desk: &mut Desk, analysis: &Analysis) {
    let mut files =
        Vec::from_iter((0..).zip(&analysis.text.sources).filter_map(|(file, source)| {
            Some((source.is_embedded, source.path.clone(), desk.project.key(file)?, Some(file)))
        }));
    // One that has gone from the project may still have text to save.
    let strays = desk
        .project
        .documents
        .iter()
        .filter(|(key, document)| document.is_unsaved() && desk.project.file_of(key).is_none());
    files.extend(strays.map(|(key, _)| {
        (
            false,
            key.strip_prefix(&desk.project.folder).unwrap_or(key).display().to_string(),
            key.clone(),
            None,
        )
    }));
    files.sort();
    desk.view.shown = desk.view.shown.take().or(files
        .iter()
        .min_by_key(|(is_library, name, ..)| (*is_library, !name.ends_with(".scr")))
        .map(|first| first.2.clone()));
    for (is_library, name, key, file) in files {
        let has_error = file.is_some()
            && analysis.errors().any(|error| error.span.map(|span| span.file) == file);
        let is_unsaved =
            desk.project.documents.get(&key).is_some_and(|document| document.is_unsaved());
        let colour = [(has_error, RED), (is_library, FAINT), (is_unsaved, AMBER)]
            .into_iter()
            .find(|(holds, _)| *holds)
            .map_or(TEXT, |(_, colour)| colour);
        if look::row(
            ui,
            desk.view.shown.as_ref() == Some(&key),
            RichText::new(name + if is_unsaved { " (unsaved)" } else { "" }).color(colour),
        )
        .clicked()
        {
            desk.view.shown = Some(key);
        }
    }
}

/// Tells whether it was clicked.
fn link(
    ui: &mut Ui,
    desk: &mut Desk,
    analysis: &Analysis,
    sort: Sort,
    name: &str,
    colour: eframe::egui::Color32,
) -> bool {
    let is_clicked = look::row(ui, false, RichText::new(name).color(colour)).clicked();
    let definitions = analysis
        .text
        .index
        .definitions
        .iter()
        .filter(|found| is_clicked && found.sort == sort && full_name(found) == name);
    definitions.for_each(|found| desk.go_to(found.span));
    is_clicked
}

fn sound(ui: &mut Ui, desk: &mut Desk, analysis: &Analysis, bank: &Bank, name: &str) {
    let params = tooling::parameters(bank, name);
    let (emitter, sound) = (desk.session.chosen.clone(), Name::from(name));
    let voices = Vec::from_iter(
        desk.session
            .track()
            .iter()
            .flat_map(|track| track.current_waits.values())
            .filter(|spell| spell.sound == sound)
            .map(|spell| spell.voice),
    );
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let buttons = [
            ("▶", "Start", desk.session.is_live()),
            ("⏹", "Stop", desk.session.is_live() && !voices.is_empty()),
            ("⟲", "Restart", desk.session.is_live() && !voices.is_empty()),
        ];
        let [starts, stops, restarts] = buttons.map(|(icon, verb, is_enabled)| {
            ui.add_enabled_ui(is_enabled, |ui| look::icon(ui, icon, &format!("{verb} {name}")))
                .inner
        });
        let state = &mut desk.view.browser;
        let given = |param: &Parameter| {
            Some((
                param.name.into(),
                reading(state.arguments.get(&(name.into(), param.name.into()))?.trim())?,
            ))
        };
        match (starts, params.iter().any(|param| !param.has_default && given(param).is_none())) {
            (true, true) => state.unfolded = name.into(),
            (true, false) => desk.session.request(Request::start(
                emitter.clone(),
                sound.clone(),
                params.iter().filter_map(given).collect(),
            )),
            _ if stops => desk.session.request(Request::stop_sound(emitter, sound)),
            _ => voices
                .iter()
                .filter(|_| restarts)
                .for_each(|&voice| desk.session.request(Request::restart(voice))),
        }
        if link(ui, desk, analysis, Sort::Sound, name, if voices.is_empty() { TEXT } else { GREEN })
        {
            desk.view.browser.unfolded = name.into();
        }
    });
    for param in params.iter().filter(|_| desk.view.browser.unfolded == name) {
        let hint = format!(
            "{}: {}{}",
            param.name,
            param.type_name,
            if param.has_default { "" } else { " (needed)" }
        );
        ui.indent(param.name, |ui| {
            ui.add(
                TextEdit::singleline(
                    desk.view
                        .browser
                        .arguments
                        .entry((name.into(), param.name.into()))
                        .or_default(),
                )
                .hint_text(hint),
            )
        });
    }
}

/// A value as a script writes it.
pub fn reading(text: &str) -> Option<PlainValue> {
    let (digits, suffix) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let number = Unit::read(digits, suffix).map(|(number, _)| PlainValue::Number(number));
    (!text.is_empty()).then(|| {
        number
            .or(text.parse().ok().map(PlainValue::Bool))
            .unwrap_or(PlainValue::Name(text.trim_matches('"').into()))
    })
}

fn tests(ui: &mut Ui, desk: &mut Desk, bank: &Bank) {
    if bank.tests().nth(1).is_some() && ui.button("Run all tests").clicked() {
        desk.session.trials.run(bank, bank.tests().collect());
    }
    for test in bank.tests() {
        let (mark, colour, failure) = match desk.session.trials.verdict(&test) {
            None => ("", TEXT, None),
            Some(Verdict::Running) => ("… ", AMBER, None),
            Some(Verdict::Passed) => ("✔ ", GREEN, None),
            Some(Verdict::Failed(message, place)) => {
                ("✖ ", RED, Some((message.clone(), place.clone())))
            }
        };
        ui.horizontal(|ui| {
            if look::icon(ui, "▶", &format!("Run {}", test.name)) {
                desk.session.trials.run(bank, vec![test.clone()]);
            }
            if look::row(ui, false, RichText::new(format!("{mark}{}", test.name)).color(colour))
                .on_hover_text(&test.name)
                .clicked()
            {
                let place =
                    failure.as_ref().and_then(|(_, place)| place.as_ref()).unwrap_or(&test.place);
                desk.go_to_line(&place.file, place.line);
            }
        });
        failure
            .into_iter()
            .for_each(|(message, _)| _ = ui.small(RichText::new(message).color(RED)));
    }
}
