//! All that the compiler asks of the world outside.

use spirant_vm::program::{Envelope, Kind};

/// Paths lead from the project's root, with `/`, and may begin with `../`. The root itself is `""`.
/// An error reads on from the file's name: "is not audio".
pub trait Files {
    fn list(&mut self, folder: &str) -> Result<Vec<Listed>, String>;
    fn read_text(&mut self, path: &str) -> Result<Text, String>;
    /// One answer for each take. They come in batches, so that they can be decoded side by side.
    fn load(&mut self, takes: &[TakeSource]) -> Vec<Result<TakeInfo, String>>;
    /// The standard library: each module's name and text.
    fn library(&self) -> &'static [(&'static str, &'static str)];
    /// What `synth` can make.
    fn recipes(&self) -> Vec<Recipe>;
    /// The path by which the user can open a file.
    fn shown_path(&self, path: &str) -> String;
    /// The same text for all paths that lead to one file.
    fn identity(&self, path: &str) -> String;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Root {
    /// Every script below the root.
    Folder,
    /// This script in the root, and what it uses.
    Script(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub name: String,
    pub is_folder: bool,
    pub is_audio: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TakeSource {
    /// A file's path, or the name of a stand-in.
    pub name: String,
    pub is_streamed: bool,
    /// A stand-in's recipe and settings.
    pub synth: Option<(String, Vec<(String, f64)>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TakeInfo {
    pub frames: u32,
    pub rate: u32,
    pub loop_points: std::ops::Range<u32>,
    pub envelope: Envelope,
    pub markers: Vec<Marker>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    pub label: String,
    pub frames: std::ops::Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    pub text: String,
    /// If its encoding had to be guessed, the first line that depends on that, and words that read on from
    /// the file's name.
    pub guess: Option<(u32, String)>,
}

#[derive(Clone, Debug)]
pub struct Recipe {
    pub name: String,
    pub params: Vec<RecipeParam>,
}

#[derive(Clone, Debug)]
pub struct RecipeParam {
    pub name: String,
    /// A bool or a measure.
    pub kind: Kind,
    pub low: f64,
    pub high: f64,
}
