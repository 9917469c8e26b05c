//! The cases that come from the repository's own scripts.
//!
//! The scripts are those of the reference, since the working tree's may need a newer engine. Each
//! project also gets a copy of the reference's standard library, which replaces the built-in one.
//! Otherwise a new comment in the library would change line numbers in every log and bank. The
//! cases whose names end in `-library` compare the built-in libraries, without line numbers.

use std::path::Path;
use std::{fs, io};

use spirant_tests::project_files;
use spirant_tests::worlds::Files;

use crate::case::{Case, OUTPUTS};
use crate::files;

const RUNNER_TRACE: &str = "time,velocity,tension\n0,0,ambient\n2,7,combat\n14,0,ambient\n";
const CLIMBER_TRACE: &str =
    "time,heart_rate,velocity,injured,height\n0,0,0,no,0\n3,0.4,6,,10\n7,0.9,,yes,30\n";

struct Project {
    name: String,
    files: Files,
    /// The flags of each render.
    runs: Vec<String>,
}

impl Project {
    /// Makes a project that renders each of its scenes.
    fn new(name: &str, files: Files) -> Self {
        let scenes = words_after("scene ", &files);
        let runs = scenes.iter().map(|scene| format!("--scene {scene}")).collect();
        Self { name: format!("projects-{name}"), files, runs }
    }

    fn with_runs(mut self, runs: &[&str]) -> Self {
        self.runs.extend(runs.iter().map(|&run| run.into()));
        self
    }

    fn with_trace(mut self, trace: &str) -> Self {
        self.files.push(("trace.csv".into(), trace.into()));
        self
    }
}

/// `sources` is the root of the reference's repository.
pub fn cases(sources: &Path) -> io::Result<Vec<Case>> {
    let mut cases = Vec::new();
    for mut project in projects(sources)? {
        if !words_after("use std.", &project.files).is_empty() {
            cases.push(with_built_in_library(&project));
            add_library(&mut project.files, sources)?;
        }
        cases.push(in_full(&project));
    }

    for (name, script) in scripts_in(&sources.join("tests/errors"))? {
        let mut files = beside_test_takes(&script);
        add_library(&mut files, sources)?;
        cases.push(Case {
            name: format!("projects-errors-{name}"),
            files: in_project_folder(&files),
            commands: vec!["spirant check project".into()],
            ..Case::default()
        });
    }
    Ok(cases)
}

fn projects(sources: &Path) -> io::Result<Vec<Project>> {
    let folder =
        |name, path| files::read(&sources.join(path)).map(|files| Project::new(name, files));
    let demo = fs::read(sources.join("cli/scripts/demo.scr"))?;
    let mut projects = vec![
        Project::new("demo", vec![("demo.scr".into(), demo)]),
        folder("runner", "examples/runner")?
            .with_trace(RUNNER_TRACE)
            .with_runs(&["--sound running --trace project/trace.csv --seconds 20"]),
        folder("game-loop", "examples/game_loop")?.with_trace(CLIMBER_TRACE).with_runs(&[
            "--sound breathe --trace project/trace.csv --seconds 12 --seed 7",
            "--sound breathe --set heart_rate=1 --seconds 3 --rate 44100 --layout 5.1 --block 77",
        ]),
        folder("song", "examples/song")?.with_runs(&[
            "--sound song --language en",
            "--sound song --language da --quality fast --layout mono",
        ]),
        folder("release", "tests/releases/0.1/project")?
            .with_runs(&["--sound walk --set speed=3 --seconds 2"]),
        folder("library-tests", "stdlib-scripts/tests")?,
    ];

    for (name, script) in scripts_in(&sources.join("examples/scenes"))? {
        let files = vec![("main.scr".into(), script.into_bytes())];
        projects.push(Project::new(&format!("scenes-{name}"), files));
    }
    for (name, script) in scripts_in(&sources.join("tests/scripts"))? {
        projects.push(Project::new(&format!("scripts-{name}"), beside_test_takes(&script)));
    }
    Ok(projects)
}

fn in_full(project: &Project) -> Case {
    let mut commands = vec![
        "spirant test project --coverage".into(),
        "spirant disasm project".into(),
        "spirant build project --out stored/game.bank".into(),
    ];
    let mut readers =
        vec!["spirant inspect stored/game.bank".into(), "spirant disasm stored/game.bank".into()];

    for (index, run) in project.runs.iter().enumerate() {
        let capture = format!("stored/{index}.capture");
        let extras = format!("--why --plot out/plot.svg --capture {capture}");
        commands.push(format!("spirant render project {run} {OUTPUTS} {extras}"));

        // A bank holds no scenes, so only a sound can be replayed with it.
        let with = if run.starts_with("--sound") { "stored/game.bank" } else { "project" };
        readers.push(format!("spirant replay {capture} --with {with} {OUTPUTS}"));
    }

    let files = in_project_folder(&project.files);
    Case { name: project.name.clone(), files, commands, readers, ignores_lines: false }
}

fn with_built_in_library(project: &Project) -> Case {
    let mut commands = vec!["spirant test project".into()];
    for run in &project.runs {
        commands.push(format!("spirant render project {run} {OUTPUTS}"));
    }
    Case {
        name: format!("{}-library", project.name),
        files: in_project_folder(&project.files),
        commands,
        readers: Vec::new(),
        ignores_lines: true,
    }
}

/// Returns the name and the text of each script in `folder`.
fn scripts_in(folder: &Path) -> io::Result<Vec<(String, String)>> {
    let mut scripts = Vec::new();
    for path in files::list(folder)? {
        if let Some(name) = path.strip_suffix(".scr") {
            scripts.push((name.into(), fs::read_to_string(folder.join(&path))?));
        }
    }
    Ok(scripts)
}

fn beside_test_takes(script: &str) -> Files {
    project_files(script).into_iter().map(|(path, bytes)| (path.into(), bytes)).collect()
}

fn in_project_folder(files: &Files) -> Files {
    files.iter().map(|(path, bytes)| (format!("project/{path}"), bytes.clone())).collect()
}

/// Adds the reference's copy of each library module that the files use, directly or not.
fn add_library(files: &mut Files, sources: &Path) -> io::Result<()> {
    let mut wanted = words_after("use std.", files);
    while let Some(module) = wanted.pop() {
        let source = sources.join(format!("stdlib-scripts/{module}.scr"));
        let path = format!("library/{module}.scr");
        if source.exists() && files.iter().all(|file| file.0 != path) {
            let file = (path, fs::read(source)?);
            wanted.extend(words_after("use std.", std::slice::from_ref(&file)));
            files.push(file);
        }
    }
    Ok(())
}

/// Returns the word that follows `prefix` on each line of a script that begins with it.
fn words_after(prefix: &str, files: &[(String, Vec<u8>)]) -> Vec<String> {
    let mut words = Vec::new();
    for (_, bytes) in files.iter().filter(|(path, _)| path.ends_with(".scr")) {
        let script = String::from_utf8_lossy(bytes);
        let rests = script.lines().filter_map(|line| line.strip_prefix(prefix));
        words.extend(rests.filter_map(|rest| rest.split_whitespace().next()).map(String::from));
    }
    words
}
