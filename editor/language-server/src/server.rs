//! The main loop, which never waits for an analysis.
//!
//! It keeps the present text of each open file, and answers what needs no new analysis. Everything
//! else goes to the [worker](crate::worker), whose answers and diagnostics it passes on.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;

use crossbeam_channel::select_biased;
use lsp_server::{Connection, Message, Notification, Request, Response};
use lsp_types::notification::{
    Cancel, DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument,
    DidOpenTextDocument, DidSaveTextDocument, Exit, Notification as _, PublishDiagnostics,
};
use lsp_types::request::{Completion, Formatting, RegisterCapability, Request as _, Shutdown};
use lsp_types::{
    CompletionOptions, HoverProviderCapability, OneOf, RenameOptions, ServerCapabilities,
    TextDocumentSyncKind, TextDocumentSyncOptions, Uri,
};
use serde_json::json;
use spirant_compiler::Source;

use crate::diagnostics::Publisher;
use crate::worker::{Change, Job, Report, WorkerHandle};
use crate::{convert, params, requests};

type Outcome = Result<(), Box<dyn Error>>;

/// Serves an editor over standard input and output, until the editor ends the session.
pub fn serve() -> Outcome {
    let (connection, threads) = Connection::stdio();
    serve_on(connection)?;
    Ok(threads.join()?)
}

/// Like [`serve`], over any connection.
pub fn serve_on(connection: Connection) -> Outcome {
    let editor = connection.initialize(serde_json::to_value(capabilities())?)?;
    let editor_watches = params::offers_to_watch(&editor);
    if editor_watches {
        connection.sender.send(request_to_watch().into())?;
    }
    let server = Server {
        connection,
        worker: WorkerHandle::start(params::workspace_roots(&editor), editor_watches)?,
        documents: BTreeMap::new(),
        publisher: Publisher::default(),
        changes_sent: 0,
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

/// Asks for all files, since a list of extensions would miss a folder that is moved or deleted.
fn request_to_watch() -> Request {
    let registration = json!({
        "id": "files",
        "method": DidChangeWatchedFiles::METHOD,
        "registerOptions": { "watchers": [{ "globPattern": "**/*" }] },
    });
    let params = json!({ "registrations": [registration] });
    Request::new(String::from("watch").into(), RegisterCapability::METHOD.into(), params)
}

struct Server {
    connection: Connection,
    worker: WorkerHandle,
    /// The open files, by their canonical paths.
    documents: BTreeMap<PathBuf, Document>,
    publisher: Publisher,
    /// Diagnostics are outdated if the worker had seen fewer changes than this when it made them.
    changes_sent: u64,
}

struct Document {
    uri: Uri,
    version: Option<i32>,
    source: Source,
}

impl Server {
    fn run(mut self) -> Outcome {
        loop {
            // The editor comes first, since its message may make the worker's report outdated.
            select_biased! {
                recv(self.connection.receiver) -> message => match message {
                    Ok(Message::Request(request)) if request.method == Shutdown::METHOD => {
                        return self.shut_down(&request);
                    }
                    Ok(Message::Request(request)) => self.handle_request(request)?,
                    Ok(Message::Notification(note)) if note.method == Exit::METHOD => return Ok(()),
                    Ok(Message::Notification(note)) => _ = self.handle_notification(note),
                    Ok(Message::Response(response)) => self.handle_response(&response),
                    Err(_) => return Ok(()),
                },
                recv(self.worker.reports()) -> report => {
                    self.pass_on(report.map_err(|_| "the thread that analyses has failed")?)?;
                }
            }
        }
    }

    /// Lets the worker answer the requests that came earlier.
    fn shut_down(mut self, request: &Request) -> Outcome {
        self.worker.send(Job::Stop);
        while let Ok(report) = self.worker.reports().recv() {
            self.pass_on(report)?;
        }
        self.connection.handle_shutdown(request)?;
        Ok(())
    }

    fn handle_request(&self, request: Request) -> Outcome {
        match self.answer_at_once(&request) {
            Some(response) => self.connection.sender.send(response.into())?,
            None => self.worker.send(Job::Request(request)),
        }
        Ok(())
    }

    fn answer_at_once(&self, request: &Request) -> Option<Response> {
        let path = params::document_path(&request.params)?;
        let source = &self.documents.get(&path)?.source;
        match request.method.as_str() {
            Formatting::METHOD => Some(requests::answer_formatting(source, request.clone())),
            Completion::METHOD => {
                let analysed = self.worker.latest_analysis(&path).filter(|file| file.is_slow)?;
                Some(requests::answer_completion(&analysed, source, request.clone()))
            }
            _ => None,
        }
    }

    /// Returns `None` for a notification that cannot be used.
    fn handle_notification(&mut self, Notification { method, params }: Notification) -> Option<()> {
        let version = params::document_version(&params);
        let change = match method.as_str() {
            DidOpenTextDocument::METHOD => {
                let opened = params::of_notification::<DidOpenTextDocument>(params)?.text_document;
                let source = source_of(&opened.text);
                let document = Document { uri: opened.uri.clone(), version, source };
                self.documents.insert(convert::path(&opened.uri)?, document);
                Change::Opened(opened.uri, opened.text)
            }
            DidChangeTextDocument::METHOD => {
                let mut edit = params::of_notification::<DidChangeTextDocument>(params)?;
                // Each change has the whole text, so only the last one matters.
                let text = edit.content_changes.pop()?.text;
                let document = self.documents.get_mut(&convert::path(&edit.text_document.uri)?)?;
                document.version = version;
                document.source = source_of(&text);
                Change::Edited(edit.text_document.uri, text)
            }
            DidCloseTextDocument::METHOD => {
                let closed = params::of_notification::<DidCloseTextDocument>(params)?.text_document;
                self.documents.retain(|_, document| document.uri != closed.uri);
                Change::Closed(closed.uri)
            }
            DidSaveTextDocument::METHOD => Change::Saved(params::document_path(&params)?),
            DidChangeWatchedFiles::METHOD => {
                self.worker.send(Job::FilesChanged(params::changed_paths(&params)));
                return Some(());
            }
            Cancel::METHOD => {
                self.worker.send(Job::Cancel(serde_json::from_value(params["id"].clone()).ok()?));
                return Some(());
            }
            _ => return None,
        };
        self.changes_sent += 1;
        self.publisher.repeat_next_time();
        self.worker.send(Job::Change(change));
        Some(())
    }

    /// The server's only request is that the editor watch files.
    fn handle_response(&self, response: &Response) {
        if response.response_result.is_err() {
            self.worker.send(Job::WatchEverything);
        }
    }

    fn pass_on(&mut self, report: Report) -> Outcome {
        match report {
            Report::Response(response) => self.connection.sender.send(response.into())?,
            // Their places may be wrong by now, and the worker has a newer text to analyse.
            Report::Diagnostics { changes_seen, .. } if changes_seen < self.changes_sent => {}
            Report::Diagnostics { lists, .. } => {
                let open = self.documents.values().map(|open| (&open.uri, open.version));
                for params in self.publisher.updates(lists, open) {
                    let notification = Notification::new(PublishDiagnostics::METHOD.into(), params);
                    self.connection.sender.send(notification.into())?;
                }
            }
        }
        Ok(())
    }
}

fn source_of(text: &str) -> Source {
    Source::new(String::new(), String::new(), text)
}
