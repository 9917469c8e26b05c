//! The browser's list of the project's tests, with their results.

use eframe::egui::{RichText, Ui};
use spirant::{Bank, TestInfo};

use crate::panels::context::PanelContext;
use crate::panels::theme::{AMBER, GREEN, RED, TEXT};
use crate::panels::widgets::{icon_button, list_item};
use crate::session::TestStatus;

pub fn show(ui: &mut Ui, context: &mut PanelContext, bank: &Bank) {
    let has_several = bank.tests().nth(1).is_some();
    if has_several {
        let button = ui.button("Run all tests");
        if button.clicked() {
            context.session.tests.run(bank, bank.tests().collect());
        }
    }
    for test in bank.tests() {
        show_test(ui, context, bank, &test);
    }
}

fn show_test(ui: &mut Ui, context: &mut PanelContext, bank: &Bank, test: &TestInfo) {
    let status = context.session.tests.status(test).cloned();
    let (icon, colour) = match status {
        None => ("", TEXT),
        Some(TestStatus::Running) => ("… ", AMBER),
        Some(TestStatus::Passed) => ("✔ ", GREEN),
        Some(TestStatus::Failed { .. }) => ("✖ ", RED),
    };
    // A click on a failed test leads to the failure, and on any other to the test's beginning.
    let place = match &status {
        Some(TestStatus::Failed { place: Some(failure), .. }) => failure,
        _ => &test.place,
    };

    ui.horizontal(|ui| {
        if icon_button(ui, "▶", &format!("Run {}", test.name)) {
            context.session.tests.run(bank, vec![test.clone()]);
        }
        let label = RichText::new(format!("{icon}{}", test.name)).color(colour);
        if list_item(ui, false, label).on_hover_text(&test.name).clicked() {
            context.go_to_line(&place.file, place.line);
        }
    });
    if let Some(TestStatus::Failed { message, .. }) = status {
        ui.small(RichText::new(message).color(RED));
    }
}
