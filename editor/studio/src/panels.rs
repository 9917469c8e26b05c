//! The window's layout. Each panel has a module of its own, and keeps its own state.

mod browser;
mod context;
mod curves;
mod editor;
mod fonts;
mod header;
mod heat;
mod inputs;
mod mix;
mod problems;
mod scale;
mod takes;
mod theme;
mod timeline;
mod values;
mod waveform;
mod why;
mod widgets;

use browser::Browser;
use context::{Navigation, PanelContext};
use curves::CurvesTab;
use editor::Editor;
use eframe::egui::{CentralPanel, Frame, Margin, Panel, ScrollArea, Ui};
use fonts::FallbackFonts;
use header::Header;
use heat::HeatTab;
use takes::TakesTab;
use timeline::TimelinePanel;

use crate::workspace::Workspace;

const WELCOME: &str = "Open a project, drop its folder here, or attach to a game.\n\
    `spirant new DIR` makes one to start from.";

/// The state of all panels. It starts afresh whenever a project is opened.
#[derive(Default)]
pub struct Panels {
    /// The value of [`Workspace::projects_opened`] that this state belongs to.
    project_number: u64,
    has_applied_theme: bool,
    navigation: Navigation,
    header: Header,
    browser: Browser,
    editor: Editor,
    tabs: Tabs,
    timeline: TimelinePanel,
    fonts: FallbackFonts,
}

impl Panels {
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        self.reset_if_project_changed(workspace);
        if !self.has_applied_theme {
            theme::apply(ui.ctx());
            self.has_applied_theme = true;
        }

        Panel::top("header").show(ui, |ui| self.header.show(ui, workspace));
        // The header may just have opened another project.
        self.reset_if_project_changed(workspace);

        let Some(project) = &mut workspace.project else {
            CentralPanel::default_margins().show(ui, |ui| {
                ui.centered_and_justified(|ui| ui.weak(WELCOME));
            });
            return;
        };
        let session = &mut workspace.session;
        let context = &mut PanelContext { project, session, navigation: &mut self.navigation };
        let margins = Frame::side_top_panel(ui.style()).inner_margin(8);

        Panel::bottom("timeline")
            .frame(margins)
            .resizable(true)
            .default_size(300.0)
            .size_range(140.0..=700.0)
            .show(ui, |ui| show_timeline_and_why(ui, context, &mut self.timeline, margins));

        Panel::left("browser").frame(margins).default_size(240.0).min_size(160.0).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.browser.show(ui, context));
        });
        Panel::right("tabs").frame(margins).default_size(430.0).min_size(320.0).show(ui, |ui| {
            self.tabs.show(ui, context);
        });
        problems::show(ui, context);
        CentralPanel::default_margins().show(ui, |ui| self.editor.show(ui, context));

        self.fonts.add_missing(ui);
    }

    fn reset_if_project_changed(&mut self, workspace: &Workspace) {
        let project_number = workspace.projects_opened();
        if self.project_number != project_number {
            *self = Self { project_number, ..Self::default() };
        }
    }
}

fn show_timeline_and_why(
    ui: &mut Ui,
    context: &mut PanelContext,
    timeline: &mut TimelinePanel,
    margins: Frame,
) {
    Panel::right("why").frame(margins).default_size(430.0).min_size(220.0).show(ui, |ui| {
        why::show(ui, context, timeline.selection());
    });
    let right_margin = Frame::NONE.inner_margin(Margin { right: 8, ..Margin::default() });
    CentralPanel::no_frame().frame(right_margin).show(ui, |ui| timeline.show(ui, context.session));
}

/// A tab's label is the name of its variant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Inputs,
    Curves,
    Takes,
    Mix,
    Heat,
}

/// The panel on the right.
#[derive(Default)]
struct Tabs {
    current: Tab,
    curves: CurvesTab,
    takes: TakesTab,
    heat: HeatTab,
}

impl Tabs {
    fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        ui.horizontal(|ui| {
            for tab in [Tab::Inputs, Tab::Curves, Tab::Takes, Tab::Mix, Tab::Heat] {
                ui.selectable_value(&mut self.current, tab, format!("{tab:?}"));
            }
        });
        ui.separator();

        let scroll_area = ScrollArea::vertical().id_salt(self.current as u8).auto_shrink(false);
        scroll_area.show(ui, |ui| match self.current {
            Tab::Inputs => inputs::show(ui, context.session),
            Tab::Curves => self.curves.show(ui, context),
            Tab::Takes => self.takes.show(ui, context.session),
            Tab::Mix => mix::show(ui, context),
            Tab::Heat => self.heat.show(ui, context.session),
        });
    }
}
