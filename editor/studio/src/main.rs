//! Reads the command line, and opens Studio's window.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

use std::path::PathBuf;

use clap::Parser;
use eframe::egui;
use spirant_studio::{Options, Studio};

/// Spirant's editor, alone or attached to a game.
#[derive(Parser)]
#[command(name = "spirant-studio", version)]
struct Arguments {
    /// A .scr file or a project folder
    path: Option<PathBuf>,
    /// Attach to the game that is running on this machine
    #[arg(long)]
    attach: bool,
    /// Show this capture
    #[arg(long, value_name = "F.capture", requires = "path", conflicts_with = "attach")]
    capture: Option<PathBuf>,
}

struct Window(Studio);

impl eframe::App for Window {
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        self.0.update();
        context.request_repaint_after(self.0.update_interval());
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.0.show(ui);
    }
}

fn main() -> eframe::Result {
    let Arguments { path, attach, capture } = Arguments::parse();
    let options = Options { home: spirant::tooling::user_folder(), is_silent: false };
    let mut studio = Studio::new(options);
    if let Some(path) = path {
        studio.open(&path);
    }
    if let Some(capture) = capture {
        studio.open(&capture);
    }
    if attach {
        studio.attach_local();
    }

    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([900.0, 600.0]);
    eframe::run_native(
        "Spirant Studio",
        eframe::NativeOptions { viewport, ..Default::default() },
        Box::new(|_| Ok(Box::new(Window(studio)))),
    )
}
