//! The line above the editor that says why a document is read-only, or asks about a conflict.

use eframe::egui::Ui;

use crate::document::{Conflict, Document};
use crate::panels::theme::{AMBER, FAINT};

const READ_ONLY: &str =
    "This is the library's. To change a part, declare it with `override` in your own script.";
const CHANGED_ON_DISK: &str =
    "This file has changed on disk. Undo brings back the text that you do not choose.";

/// Returns whether the user has just resolved a conflict, which may have changed the text.
pub fn show(ui: &mut Ui, document: &mut Document) -> Result<bool, String> {
    if !document.is_editable() {
        ui.horizontal_wrapped(|ui| ui.colored_label(FAINT, READ_ONLY));
        return Ok(false);
    }

    match document.conflict() {
        None => return Ok(false),
        Some(Conflict::Changed(_)) => {
            let [keeps_own, takes_file] =
                ask(ui, CHANGED_ON_DISK, ["Keep my text", "Take the file's"]);
            if takes_file {
                document.take_text_from_disk();
            } else if keeps_own {
                document.keep_own_text();
            } else {
                return Ok(false);
            }
        }
        Some(Conflict::Unreadable(message)) => {
            let [writes] = ask(ui, message, ["Write my text there"]);
            if !writes {
                return Ok(false);
            }
            document.save()?;
        }
    }
    Ok(true)
}

/// Shows a message with buttons, and returns for each button whether it was clicked.
fn ask<const N: usize>(ui: &mut Ui, message: &str, buttons: [&str; N]) -> [bool; N] {
    let mut clicked = [false; N];
    ui.horizontal_wrapped(|ui| {
        ui.colored_label(AMBER, message);
        for (index, label) in buttons.into_iter().enumerate() {
            clicked[index] = ui.button(label).clicked();
        }
    });
    clicked
}
