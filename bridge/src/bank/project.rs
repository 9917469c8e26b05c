//! A project that is compiled again and again, and what each of its banks remembers of it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use spirant_compiler::{self as compiler, Compilation, FileId, Memory, Purpose, Root, Source};

use super::AudioTable;
use super::footprint::Footprint;
use super::loader::{Changes, Loader};
use super::takes::TakeOptions;
use super::trees::Tree;

/// The inputs and by-products of the compilation that made a bank.
pub(super) struct Project {
    pub builder: Builder,
    pub options: TakeOptions,
    pub text: Arc<Text>,
    pub footprint: Footprint,
}

/// A project's source text, with the compiler's index of it and its errors and warnings.
#[expect(missing_docs, reason = "it is internal")]
pub struct Text {
    pub sources: Vec<Arc<Source>>,
    pub index: compiler::Index,
    pub diagnostics: Vec<compiler::Diagnostic>,
}

/// Compiles one project. Its clones share what each compilation leaves for the next.
#[derive(Clone)]
pub(crate) struct Builder {
    /// What messages call the project.
    pub name: String,
    root: Root,
    state: Arc<Mutex<State>>,
}

pub(crate) struct State {
    pub loader: Loader,
    memory: Memory,
    /// The next bank's table of audio is made from this, so that the two share what is the same.
    audio: AudioTable,
    /// Where the entries of `audio` come from.
    takes: Arc<[FileId]>,
}

/// What the compiler has made of a project.
pub(crate) struct Output {
    /// This is `None` if there is an error, or if a take was not loaded.
    pub program: Option<(spirant_vm::Verified, AudioTable)>,
    pub text: Arc<Text>,
    pub footprint: Footprint,
}

impl Builder {
    pub fn new(name: String, tree: Arc<dyn Tree>, root: Root, options: TakeOptions) -> Self {
        let state = State {
            loader: Loader::new(tree, options),
            memory: Memory::default(),
            audio: AudioTable::new(),
            takes: Arc::default(),
        };
        Self { name, root, state: Arc::new(state.into()) }
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs the compiler. Without a `purpose` it opens no take, as an editor needs.
    pub fn run(&self, purpose: Option<Purpose>, changes: Changes) -> Output {
        let state = &mut *self.lock();
        let State { loader, memory, .. } = state;
        loader.begin(changes);
        let Compilation { sources, diagnostics, program, takes, index } = match purpose {
            Some(purpose) => compiler::compile(loader, memory, &self.root, purpose),
            None => compiler::compile_without_loading(loader, memory, &self.root),
        };
        loader.finish(diagnostics.iter().any(|it| it.severity == compiler::Severity::Error));

        let program =
            program.filter(|_| purpose.is_some()).map(|program| (program, state.audio_of(takes)));
        let text = Arc::new(Text { sources, index, diagnostics });
        Output { program, text, footprint: state.loader.footprint().clone() }
    }
}

impl State {
    fn audio_of(&mut self, takes: Arc<[FileId]>) -> AudioTable {
        let Self { loader, audio, .. } = self;
        if !Arc::ptr_eq(&self.takes, &takes) {
            audio.truncate(takes.len());
            for (index, &take) in takes.iter().enumerate() {
                let own = loader.audio(take);
                let address = |audio: Option<&Arc<_>>| audio.map(Arc::as_ptr);
                if audio.get(index).is_none_or(|old| address(old.as_ref()) != address(own)) {
                    audio.replace_or_push(index, own.cloned());
                }
            }
            self.takes = takes;
        }
        audio.clone()
    }
}

#[cfg(feature = "link")]
impl Project {
    /// The absolute path of the project's script or folder, if it is on disk.
    pub fn path(&self) -> Option<std::path::PathBuf> {
        match &self.builder.root {
            Root::Script(name) => self.footprint.tree().locate(name),
            Root::Folder => self.footprint.tree().locate(""),
        }
    }
}
