//! The server's main loop.
//!
//! An edit is checked at once, without opening any take. A second thread then loads the takes that
//! are new or have changed, and the diagnostics are published again if that makes a difference.
//! Only the opening of a project waits for its takes.

use std::error::Error;
use std::path::PathBuf;

use crossbeam_channel::{Receiver, select};
use lsp_server::{Connection, Message, Notification};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument,
    DidSaveTextDocument, Exit, Notification as _, PublishDiagnostics,
};
use lsp_types::{
    CompletionOptions, HoverProviderCapability, OneOf, RenameOptions, ServerCapabilities,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};
use spirant::tooling::LoadedTakes;

use crate::diagnostics::Publisher;
use crate::workspace::Workspace;
use crate::{params, requests};

/// Serves an editor over standard input and output, until the editor ends the session.
pub fn serve() -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    serve_on(connection)?;
    Ok(threads.join()?)
}

/// Like [`serve`], over any connection.
pub fn serve_on(connection: Connection) -> Result<(), Box<dyn Error>> {
    let editor = connection.initialize(serde_json::to_value(capabilities())?)?;
    let server = Server {
        connection,
        workspace: Workspace::new(params::workspace_roots(&editor)),
        publisher: Publisher::default(),
        is_stale: false,
        loading: None,
    };
    server.run()
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let completion = CompletionOptions {
        trigger_characters: Some([".", "\"", "/"].map(String::from).into()),
        ..Default::default()
    };
    let rename = RenameOptions {
        prepare_provider: Some(true),
        work_done_progress_options: Default::default(),
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(completion),
        hover_provider: Some(HoverProviderCapability::Simple(true)),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

struct Server {
    connection: Connection,
    workspace: Workspace,
    publisher: Publisher,
    /// Whether anything has changed since the projects were analysed.
    is_stale: bool,
    /// Where the load that is running, if there is one, will send its project and its result.
    loading: Option<Receiver<(PathBuf, LoadedTakes)>>,
}

impl Server {
    fn run(mut self) -> Result<(), Box<dyn Error>> {
        loop {
            let loading = self.loading.clone().unwrap_or_else(crossbeam_channel::never);
            select! {
                recv(self.connection.receiver) -> message => match message {
                    Ok(Message::Request(request)) => {
                        if self.connection.handle_shutdown(&request)? {
                            return Ok(());
                        }
                        self.refresh();
                        let response = requests::answer(&self.workspace, request);
                        self.connection.sender.send(response.into())?;
                    }
                    Ok(Message::Notification(note)) if note.method == Exit::METHOD => return Ok(()),
                    Ok(Message::Notification(note)) => self.handle_notification(note),
                    Ok(Message::Response(_)) => {}
                    Err(_) => return Ok(()),
                },
                recv(loading) -> result => {
                    self.loading = None;
                    if let Ok((project, takes)) = result {
                        self.is_stale |= self.workspace.remember_takes(&project, takes);
                    }
                }
            }

            // Edits that are already waiting share one analysis.
            if self.connection.receiver.is_empty() {
                self.refresh();
            }
            self.start_loading();
        }
    }

    fn handle_notification(&mut self, Notification { method, params }: Notification) {
        match method.as_str() {
            DidOpenTextDocument::METHOD => {
                let Some(opened) = params::of_notification::<DidOpenTextDocument>(params) else {
                    return;
                };
                self.workspace.open(opened.text_document.uri, opened.text_document.text);
            }
            DidChangeTextDocument::METHOD => {
                let Some(mut edit) = params::of_notification::<DidChangeTextDocument>(params)
                else {
                    return;
                };
                // Each change has the whole text, so only the last one matters.
                if let Some(change) = edit.content_changes.pop() {
                    self.workspace.change(&edit.text_document.uri, change.text);
                }
            }
            DidCloseTextDocument::METHOD => {
                let Some(closed) = params::of_notification::<DidCloseTextDocument>(params) else {
                    return;
                };
                self.workspace.close(&closed.text_document.uri);
            }
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => {}
            _ => return,
        }
        self.is_stale = true;
    }

    /// Analyses the projects and publishes their diagnostics, if anything has changed.
    fn refresh(&mut self) {
        if !self.is_stale {
            return;
        }
        self.is_stale = false;
        self.workspace.analyse();
        for params in self.publisher.updates(&self.workspace) {
            let notification = Notification::new(PublishDiagnostics::METHOD.into(), params);
            // If the editor has gone, the main loop finds that out when it next receives.
            _ = self.connection.sender.send(notification.into());
        }
    }

    /// Starts to load the takes of a project that has been analysed since its last load. Only one
    /// load runs at a time, so a burst of edits is followed by one more load and not by many.
    fn start_loading(&mut self) {
        if self.loading.is_some() {
            return;
        }
        let Some((project, load)) = self.workspace.next_load() else { return };
        let (sender, receiver) = crossbeam_channel::bounded(1);
        // If no thread can be started the channel closes, and the next edit tries again.
        _ = std::thread::Builder::new().spawn(move || sender.send((project, load.run())));
        self.loading = Some(receiver);
    }
}
