//! Opening, saving and attaching, and what has gone wrong.

use eframe::egui::{self, Button, Key, Modifiers, RichText, TextEdit, Ui, ViewportCommand};

use super::look::{self, AMBER, GREEN, RED};
use crate::Studio;
use crate::session::Source;

#[derive(Default)]
pub struct State {
    address: String,
    secret: String,
    path: String,
    is_asking_to_close: bool,
    may_close: bool,
}

pub fn show(ui: &mut Ui, studio: &mut Studio) {
    let dropped =
        ui.input(|input| input.raw.dropped_files.first().and_then(|file| file.path.clone()));
    dropped.iter().for_each(|path| studio.open(path));
    let has_unsaved = studio.project.as_ref().is_some_and(|project| project.has_unsaved());
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        menu(ui, "Open", |ui| open_menu(ui, studio));
        let is_asked = ui
            .add_enabled(has_unsaved, Button::new("Save"))
            .on_hover_text("Ctrl+S saves every file, and it is heard")
            .clicked();
        if is_asked || ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S)) {
            save(studio);
        }
        menu(ui, "Attach", |ui| attach_menu(ui, studio));
        ui.separator();
        show_source(ui, studio);
        if let Some(complaint) = studio.session.complaint.clone() {
            ui.separator();
            studio.session.complaint.take_if(|_| look::icon(ui, "✖", "Dismiss"));
            ui.add(egui::Label::new(RichText::new(complaint).color(RED)).truncate());
        }
    });
    ui.add_space(2.0);
    guard_closing(ui, studio, has_unsaved);
}

/// One that stays open while its fields are clicked.
fn menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    egui::Popup::menu(&ui.button(title))
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
        .width(260.0)
        .show(contents);
}

fn save(studio: &mut Studio) -> bool {
    studio
        .project
        .iter_mut()
        .try_for_each(|project| project.save_all())
        .map_err(|cause| studio.session.complain(cause))
        .is_ok()
}

fn open_menu(ui: &mut Ui, studio: &mut Studio) {
    let dialog = rfd::FileDialog::new;
    let mut picked = ui.button("A project's folder…").clicked().then(|| dialog().pick_folder());
    picked = picked.or(ui
        .button("One script…")
        .clicked()
        .then(|| dialog().add_filter("Script", &["scr"]).pick_file()));
    picked = picked.or(ui
        .add_enabled(studio.project.is_some(), Button::new("A capture…"))
        .clicked()
        .then(|| dialog().add_filter("Capture", &["capture"]).pick_file()));
    let field = ui
        .add(TextEdit::singleline(&mut studio.view.header.path).hint_text("or a path, and Enter"));
    if let Some(path) = picked
        .or((field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)))
            .then(|| Some(studio.view.header.path.trim().into())))
    {
        path.iter().for_each(|path| studio.open(path));
        ui.close();
    }
}

fn attach_menu(ui: &mut Ui, studio: &mut Studio) {
    let nearby = studio.nearby_games();
    let state = &mut studio.view.header;
    ui.weak(if nearby.is_empty() {
        "No game on this machine has its link on."
    } else {
        "On this machine"
    });
    let picked = nearby
        .iter()
        .filter(|game| ui.button(format!("{} at {}", game.game, game.address)).clicked())
        .last();
    ui.separator();
    ui.weak("On another");
    ui.add(TextEdit::singleline(&mut state.address).hint_text("address:port"));
    ui.add(TextEdit::singleline(&mut state.secret).hint_text("secret").password(true));
    let (address, secret) = (String::from(state.address.trim()), state.secret.clone());
    if ui.add_enabled(!address.is_empty(), Button::new("Connect")).clicked() {
        studio.attach(&address, &address, &secret);
        ui.close();
    } else if let Some(game) = picked {
        studio.attach_to(game);
        ui.close();
    }
}

fn show_source(ui: &mut Ui, studio: &mut Studio) {
    let session = &mut studio.session;
    let (colour, text) = match &session.source {
        Source::Alone if session.bank.is_none() => (AMBER, "Nothing to play yet".into()),
        Source::Alone if session.lacks_device() => {
            (AMBER, "Playing alone, with no sound device".into())
        }
        Source::Alone => (GREEN, "Playing alone".into()),
        Source::Game(game) if session.is_live() => (GREEN, format!("Attached to {game}")),
        Source::Game(game) => (AMBER, format!("Waiting for {game}")),
        Source::LostGame(game) => (RED, format!("{game} has gone")),
        Source::Capture(path) => (
            look::BLUE,
            format!(
                "{} {}",
                if session.is_replaying() { "Reading" } else { "Showing" },
                path.file_name().unwrap_or_default().display()
            ),
        ),
    };
    ui.colored_label(colour, text);
    if session.source != Source::Alone && ui.button("Play alone").clicked() {
        session.go_alone();
    }
    if session.plays_another_version()
        && ui
            .button("Send this version")
            .on_hover_text("The game plays another build of the project")
            .clicked()
    {
        session.send_project();
    }
}

fn guard_closing(ui: &mut Ui, studio: &mut Studio, has_unsaved: bool) {
    if ui.input(|input| input.viewport().close_requested())
        && has_unsaved
        && !studio.view.header.may_close
    {
        studio.view.header.is_asking_to_close = true;
        ui.ctx().send_viewport_cmd(ViewportCommand::CancelClose);
    }
    if studio.view.header.is_asking_to_close {
        let choices = ["Save and quit", "Quit, and keep it for next time", "Go back"];
        let modal = egui::Modal::new("closing".into()).show(ui.ctx(), |ui| {
            ui.label("There is unsaved text.");
            ui.horizontal(|ui| choices.map(|choice| ui.button(choice).clicked())).inner
        });
        studio.view.header.is_asking_to_close = !modal.inner.contains(&true);
        let is_kept = modal.inner[1]
            && studio.keep_drafts().map_err(|cause| studio.session.complain(cause)).is_ok();
        if is_kept || (modal.inner[0] && save(studio)) {
            studio.view.header.may_close = true;
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
    }
}
