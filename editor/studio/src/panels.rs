//! The window's layout, and what it remembers of where the user is looking.

mod browser;
mod curve_plot;
mod curves;
mod editor;
mod fonts;
mod header;
mod heat;
mod highlight;
mod inputs;
mod look;
mod mix;
mod problems;
mod takes;
mod timeline;
mod variables;
mod why;

use std::ops::Range;
use std::path::PathBuf;

use eframe::egui::{self, Panel, ScrollArea, Ui};
use spirant_compiler::Span;

use crate::Studio;
use crate::project::Project;
use crate::session::Session;

#[derive(Default)]
pub struct View {
    /// The document in the editor.
    shown: Option<PathBuf>,
    /// Bytes of it to select and scroll to.
    reveal: Option<Range<usize>>,
    tab: Tab,
    header: header::State,
    browser: browser::State,
    editor: editor::State,
    curves: curves::State,
    bucket: String,
    heat: [Option<spirant::Name>; 2],
    timeline: timeline::State,
    why: Option<why::Answer>,
    fonts: fonts::Fonts,
    has_look: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Inputs,
    Curves,
    Takes,
    Mix,
    Heat,
}

/// What every panel works on.
struct Desk<'a> {
    project: &'a mut Project,
    session: &'a mut Session,
    view: &'a mut View,
}

impl Desk<'_> {
    fn go_to(&mut self, span: Span) {
        if let Some(key) = self.project.key(span.file) {
            (self.view.shown, self.view.reveal) = (Some(key), Some(span.range()));
        }
    }

    fn go_to_line(&mut self, file: &str, line: u32) {
        let file = self.project.file_called(file).zip(self.project.analysis.as_ref());
        if let Some(span) =
            file.map(|(file, analysis)| analysis.text.sources[file as usize].line_span(file, line))
        {
            self.go_to(span);
        }
    }

    fn show_tabs(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            [Tab::Inputs, Tab::Curves, Tab::Takes, Tab::Mix, Tab::Heat]
                .map(|tab| ui.selectable_value(&mut self.view.tab, tab, format!("{tab:?}")))
        });
        ui.separator();
        ScrollArea::vertical().id_salt(self.view.tab as u8).auto_shrink(false).show(ui, |ui| {
            match self.view.tab {
                Tab::Inputs => inputs::show(ui, self.session),
                Tab::Curves => curves::show(ui, self),
                Tab::Takes => takes::show(ui, self),
                Tab::Mix => mix::show(ui, self),
                Tab::Heat => heat::show(ui, self.session, &mut self.view.heat),
            }
        });
    }
}

impl Studio {
    pub fn show(&mut self, ui: &mut Ui) {
        if !std::mem::replace(&mut self.view.has_look, true) {
            look::apply(ui.ctx());
        }
        Panel::top("header").show(ui, |ui| header::show(ui, self));
        let Some(project) = &mut self.project else {
            egui::CentralPanel::default_margins().show(ui, |ui| {
                ui.centered_and_justified(|ui| ui.weak("Open a project, drop its folder here, or attach to a game.\n`spirant new DIR` makes one to start from."))
            });
            return;
        };
        let desk = &mut Desk { project, session: &mut self.session, view: &mut self.view };
        let margins = egui::Frame::side_top_panel(ui.style()).inner_margin(8);
        Panel::bottom("story")
            .frame(margins)
            .resizable(true)
            .default_size(300.0)
            .size_range(140.0..=700.0)
            .show(ui, |ui| {
                Panel::right("why")
                    .frame(margins)
                    .default_size(430.0)
                    .min_size(220.0)
                    .show(ui, |ui| why::show(ui, desk));
                egui::CentralPanel::no_frame()
                    .frame(
                        egui::Frame::NONE
                            .inner_margin(egui::Margin { right: 8, ..Default::default() }),
                    )
                    .show(ui, |ui| timeline::show(ui, desk));
            });
        Panel::left("browser").frame(margins).default_size(240.0).min_size(160.0).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| browser::show(ui, desk))
        });
        Panel::right("tabs")
            .frame(margins)
            .default_size(430.0)
            .min_size(320.0)
            .show(ui, |ui| desk.show_tabs(ui));
        problems::show(ui, desk);
        egui::CentralPanel::default_margins().show(ui, |ui| editor::show(ui, desk));
        self.view.fonts.cover_letters(ui);
    }
}
