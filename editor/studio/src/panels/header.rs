//! The bar at the top of the window: opening, saving, attaching, and the latest error. It also asks
//! what to do with unsaved text when the window is closed.

use std::path::PathBuf;

use eframe::egui::{
    Button, Color32, Key, Label, Modal, Modifiers, Popup, PopupCloseBehavior, RichText, TextEdit,
    Ui, ViewportCommand,
};
use rfd::FileDialog;

use super::theme::{AMBER, BLUE, GREEN, RED};
use super::widgets::icon_button;
use crate::session::{Session, Source};
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Header {
    typed_path: String,
    typed_address: String,
    typed_secret: String,
    is_asking_before_quit: bool,
    /// The user has answered that question, so the window may close despite unsaved text.
    may_quit: bool,
}

#[derive(Clone, Copy)]
enum QuitChoice {
    Save,
    KeepDrafts,
    Cancel,
}

impl Header {
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        if let Some(path) = ui.input(|input| input.raw.dropped_files.first()?.path.clone()) {
            workspace.open(&path);
        }
        let has_unsaved_text = workspace.has_unsaved_text();

        ui.add_space(4.0);
        ui.horizontal(|ui| {
            show_menu(ui, "Open", |ui| self.show_open_menu(ui, workspace));
            show_save_button(ui, workspace, has_unsaved_text);
            show_menu(ui, "Attach", |ui| self.show_attach_menu(ui, workspace));
            ui.separator();
            show_source(ui, &mut workspace.session);
            show_error(ui, &mut workspace.session);
        });
        ui.add_space(2.0);

        let wants_to_quit = ui.input(|input| input.viewport().close_requested());
        if wants_to_quit && has_unsaved_text && !self.may_quit {
            self.is_asking_before_quit = true;
            ui.ctx().send_viewport_cmd(ViewportCommand::CancelClose);
        }
        if self.is_asking_before_quit {
            self.ask_before_quit(ui, workspace);
        }
    }

    fn show_open_menu(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let folder = ui.button("A project's folder…");
        let script = ui.button("One script…");
        let capture = ui.add_enabled(workspace.project.is_some(), Button::new("A capture…"));
        let field = TextEdit::singleline(&mut self.typed_path).hint_text("or a path, and Enter");
        let field = ui.add(field);

        let path = if folder.clicked() {
            FileDialog::new().pick_folder()
        } else if script.clicked() {
            FileDialog::new().add_filter("Script", &["scr"]).pick_file()
        } else if capture.clicked() {
            FileDialog::new().add_filter("Capture", &["capture"]).pick_file()
        } else if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            Some(PathBuf::from(self.typed_path.trim()))
        } else {
            return;
        };

        // The menu closes even if the user has cancelled the dialog.
        if let Some(path) = path {
            workspace.open(&path);
        }
        ui.close();
    }

    fn show_attach_menu(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let games = workspace.local_games();
        if games.is_empty() {
            ui.weak("No game on this machine has its link on.");
        } else {
            ui.weak("On this machine");
        }
        let mut clicked_game = None;
        for game in &games {
            if ui.button(format!("{} at {}", game.game, game.address)).clicked() {
                clicked_game = Some(game);
            }
        }

        ui.separator();
        ui.weak("On another");
        ui.add(TextEdit::singleline(&mut self.typed_address).hint_text("address:port"));
        ui.add(TextEdit::singleline(&mut self.typed_secret).hint_text("secret").password(true));
        let address = self.typed_address.trim();
        let connect = ui.add_enabled(!address.is_empty(), Button::new("Connect"));

        if connect.clicked() {
            workspace.attach(address, address, &self.typed_secret);
            ui.close();
        } else if let Some(game) = clicked_game {
            workspace.attach_to(game);
            ui.close();
        }
    }

    fn ask_before_quit(&mut self, ui: &Ui, workspace: &mut Workspace) {
        let dialog = Modal::new("closing".into()).show(ui.ctx(), |ui| {
            ui.label("There is unsaved text.");
            ui.horizontal(show_quit_choices).inner
        });
        let Some(choice) = dialog.inner else { return };
        self.is_asking_before_quit = false;

        let outcome = match choice {
            QuitChoice::Save => workspace.save_all(),
            QuitChoice::KeepDrafts => workspace.write_drafts(),
            QuitChoice::Cancel => return,
        };
        match outcome {
            Ok(()) => {
                self.may_quit = true;
                ui.ctx().send_viewport_cmd(ViewportCommand::Close);
            }
            Err(message) => workspace.session.show_error(message),
        }
    }
}

/// Unlike an ordinary menu, this one stays open while the user clicks its text fields.
fn show_menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    Popup::menu(&ui.button(title))
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .width(260.0)
        .show(contents);
}

fn show_quit_choices(ui: &mut Ui) -> Option<QuitChoice> {
    let buttons = [
        ("Save and quit", QuitChoice::Save),
        ("Quit, and keep it for next time", QuitChoice::KeepDrafts),
        ("Go back", QuitChoice::Cancel),
    ];
    let mut clicked = None;
    for (label, choice) in buttons {
        if ui.button(label).clicked() {
            clicked = Some(choice);
        }
    }
    clicked
}

fn show_save_button(ui: &mut Ui, workspace: &mut Workspace, has_unsaved_text: bool) {
    let button = ui
        .add_enabled(has_unsaved_text, Button::new("Save"))
        .on_hover_text("Ctrl+S saves every file, and it is heard");
    let shortcut = ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S));
    if !button.clicked() && !shortcut {
        return;
    }
    if let Err(message) = workspace.save_all() {
        workspace.session.show_error(message);
    }
}

fn show_source(ui: &mut Ui, session: &mut Session) {
    let (colour, text) = describe_source(session);
    ui.colored_label(colour, text);

    if *session.source() != Source::Local {
        let button = ui.button("Play alone");
        if button.clicked() {
            session.start_local();
        }
    }
    if session.game_has_other_version() {
        let tooltip = "The game plays another build of the project";
        let button = ui.button("Send this version").on_hover_text(tooltip);
        if button.clicked() {
            session.send_project();
        }
    }
}

fn describe_source(session: &Session) -> (Color32, String) {
    match session.source() {
        Source::Local if session.bank().is_none() => (AMBER, "Nothing to play yet".into()),
        Source::Local if session.lacks_device() => {
            (AMBER, "Playing alone, with no sound device".into())
        }
        Source::Local => (GREEN, "Playing alone".into()),
        Source::Game(game) if session.is_live() => (GREEN, format!("Attached to {game}")),
        Source::Game(game) => (AMBER, format!("Waiting for {game}")),
        Source::LostGame(game) => (RED, format!("{game} has gone")),
        Source::Capture(path) => {
            let verb = if session.is_replaying() { "Reading" } else { "Showing" };
            (BLUE, format!("{verb} {}", path.file_name().unwrap_or_default().display()))
        }
    }
}

fn show_error(ui: &mut Ui, session: &mut Session) {
    let Some(message) = session.error() else { return };
    ui.separator();
    let is_dismissed = icon_button(ui, "✖", "Dismiss");
    ui.add(Label::new(RichText::new(message).color(RED)).truncate());
    if is_dismissed {
        session.dismiss_error();
    }
}
