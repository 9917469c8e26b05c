//! The browser's list of files.

use std::path::PathBuf;

use eframe::egui::{RichText, Ui};
use spirant::tooling::Analysis;

use crate::panels::context::PanelContext;
use crate::panels::theme::{AMBER, FAINT, RED, TEXT};
use crate::panels::widgets::list_item;
use crate::project::Project;

/// The order of the fields is the order of the list: the project's own files first, by name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FileEntry {
    is_library: bool,
    name: String,
    key: PathBuf,
    has_error: bool,
}

pub fn show(ui: &mut Ui, context: &mut PanelContext, analysis: &Analysis) {
    let entries = list_files(context.project, analysis);

    // At first, the editor shows the first of the project's own scripts.
    if context.navigation.document.is_none() {
        let first =
            entries.iter().min_by_key(|entry| (entry.is_library, !entry.name.ends_with(".scr")));
        context.navigation.document = first.map(|entry| entry.key.clone());
    }

    for entry in entries {
        let is_unsaved = context.project.is_unsaved(&entry.key);
        let colour = if entry.has_error {
            RED
        } else if entry.is_library {
            FAINT
        } else if is_unsaved {
            AMBER
        } else {
            TEXT
        };
        let label = if is_unsaved { format!("{} (unsaved)", entry.name) } else { entry.name };

        let is_shown = context.navigation.document.as_ref() == Some(&entry.key);
        if list_item(ui, is_shown, RichText::new(label).color(colour)).clicked() {
            context.navigation.document = Some(entry.key);
        }
    }
}

fn list_files(project: &Project, analysis: &Analysis) -> Vec<FileEntry> {
    let mut entries = Vec::new();
    for (file, source) in (0..).zip(&analysis.text.sources) {
        let Some(key) = project.key_of(file) else { continue };
        let mut error_spans = analysis.errors().filter_map(|error| error.span);
        entries.push(FileEntry {
            is_library: source.is_embedded,
            name: source.path.clone(),
            key,
            has_error: error_spans.any(|span| span.file == file),
        });
    }

    // A file that is no longer part of the project may still have unsaved text.
    for (key, _) in project.unsaved_documents() {
        if project.file_of(key).is_none() {
            let name = key.strip_prefix(project.folder()).unwrap_or(key).display().to_string();
            entries.push(FileEntry { is_library: false, name, key: key.clone(), has_error: false });
        }
    }

    entries.sort();
    entries
}
