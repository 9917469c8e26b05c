//! The protocol, over standard input and output.

use std::collections::BTreeMap;
use std::error::Error;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use spirant::tooling::Analysis;
use spirant_compiler::{Definition, Severity, Sort, Source, Span};

use crate::places::{self, range};
use crate::workspace::Workspace;
use crate::{complete, hover, rename};

struct Server {
    connection: Connection,
    workspace: Workspace,
    /// Whether text has changed since the projects were analysed.
    is_stale: bool,
    published: BTreeMap<String, Vec<Value>>,
}

/// Until the editor ends it.
pub fn serve() -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let editor = connection.initialize(json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": [".", "\"", "/"] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "documentFormattingProvider": true,
    }))?;
    let folders =
        editor["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let roots =
        folders.chain([&editor["rootUri"]]).filter_map(|uri| places::path(uri.as_str()?)).collect();
    Server {
        connection,
        workspace: Workspace { roots, ..Workspace::default() },
        is_stale: false,
        published: BTreeMap::new(),
    }
    .run()?;
    Ok(threads.join()?)
}

impl Server {
    fn run(mut self) -> Result<(), Box<dyn Error>> {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => break,
                Message::Request(Request { id, method, params }) => {
                    self.refresh();
                    let response = match self.answer(&method, &params) {
                        Ok(result) => Response::new_ok(id, result),
                        Err((code, message)) => Response::new_err(id, code as i32, message),
                    };
                    self.connection.sender.send(response.into())?;
                }
                Message::Notification(note) if note.method == "exit" => break,
                Message::Notification(note) => self.take_note(&note.method, &note.params),
                Message::Response(_) => {}
            }
            // Keys that were typed during an analysis share the next.
            if self.connection.receiver.is_empty() {
                self.refresh();
            }
        }
        Ok(())
    }

    fn take_note(&mut self, method: &str, params: &Value) {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let text = |holder: Option<&Value>| {
            holder.and_then(|holder| holder["text"].as_str()).map(String::from)
        };
        match (method, places::path(uri)) {
            ("textDocument/didOpen", Some(path)) => self.workspace.open(
                path,
                uri.into(),
                text(params.get("textDocument")).unwrap_or_default(),
            ),
            ("textDocument/didChange", Some(path)) => {
                let new =
                    text(params["contentChanges"].as_array().and_then(|changes| changes.last()));
                self.workspace
                    .documents
                    .get_mut(&path)
                    .zip(new)
                    .into_iter()
                    .for_each(|(document, new)| document.text = new);
            }
            ("textDocument/didClose", _) => {
                self.workspace.documents.retain(|_, document| document.uri != uri)
            }
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => {}
            _ => return,
        }
        self.is_stale = true;
    }

    fn refresh(&mut self) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        self.workspace.analyse();
        let mut all = BTreeMap::<String, Vec<Value>>::new();
        for (root, project) in &self.workspace.projects {
            let first = self
                .workspace
                .documents
                .values()
                .find(|document| document.project == *root)
                .map(|document| document.uri.clone());
            for found in &project.analysis.text.diagnostics {
                let related = found.related.iter().map(|(span, message)| json!({ "location": self.location(&project.analysis, *span), "message": message }));
                let place =
                    found.span.map_or(Value::Null, |span| self.location(&project.analysis, span));
                let diagnostic = json!({
                    "range": place.get("range").cloned().unwrap_or_else(|| json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 0, "character": 0 } })),
                    "severity": if found.severity == Severity::Error { 1 } else { 2 },
                    "source": "spirant",
                    "message": found.fix.as_ref().map_or(found.message.clone(), |fix| format!("{}\n{fix}", found.message)),
                    "relatedInformation": Vec::from_iter(related.filter(|related| !related["location"].is_null())),
                });
                let Some(uri) = place["uri"].as_str().map(String::from).or(first.clone()) else {
                    continue;
                };
                let list = all.entry(uri).or_default();
                list.extend((!list.contains(&diagnostic)).then_some(diagnostic));
            }
        }
        let open = self.workspace.documents.values().map(|document| &document.uri);
        for uri in std::collections::BTreeSet::from_iter(
            all.keys().chain(self.published.keys()).chain(open),
        ) {
            let params =
                json!({ "uri": uri, "diagnostics": all.get(uri).map_or(&[][..], Vec::as_slice) });
            _ = self
                .connection
                .sender
                .send(Notification::new("textDocument/publishDiagnostics".into(), params).into());
        }
        self.published = all;
    }

    fn location(&self, analysis: &Analysis, span: Span) -> Value {
        let located = |uri| json!({ "uri": uri, "range": range(&analysis.text.sources[span.file as usize], span) });
        self.workspace.uri(analysis, span.file).map_or(Value::Null, located)
    }

    fn answer(&mut self, method: &str, params: &Value) -> Result<Value, (ErrorCode, String)> {
        if method == "workspace/symbol" {
            return Ok(
                self.all_symbols(&params["query"].as_str().unwrap_or_default().to_lowercase())
            );
        }
        let path =
            params["textDocument"]["uri"].as_str().and_then(places::path).unwrap_or_default();
        let project =
            self.workspace.project_of(&path).map(|(analysis, file)| (analysis.clone(), file));
        let Some((analysis, file)) = project else {
            return if method.starts_with("textDocument/") {
                Ok(Value::Null)
            } else {
                Err((ErrorCode::MethodNotFound, method.into()))
            };
        };
        let (text, source) = (&analysis.text, &analysis.text.sources[file as usize]);
        let offset = places::offset(source, &params["position"]);
        let name = text.index.name_at(file, offset);
        Ok(match method.trim_start_matches("textDocument/") {
            "hover" => json!(hover(text, file, offset).map(|hover| json!({ "contents": { "kind": "markdown", "value": hover.markdown() }, "range": range(source, hover.span) }))),
            "definition" => json!(name.map(|(_, definition)| self.location(&analysis, definition.span))),
            "prepareRename" => json!(name.map(|(span, _)| range(source, span))),
            "references" => json!(name.map(|(_, definition)| {
                let own = Some(definition.span).filter(|_| params["context"]["includeDeclaration"] == true);
                Vec::from_iter(own.into_iter().chain(text.index.uses(definition.span)).map(|span| self.location(&analysis, span)).filter(|found| !found.is_null()))
            })),
            "completion" => {
                let (start, found) = complete(text, file, offset, path.parent());
                let replaced = range(source, Span { file, start, end: offset });
                let item = |(order, found): (usize, crate::Completion)| {
                    let edit = json!({ "range": replaced, "newText": found.label });
                    json!({ "label": found.label, "kind": found.sort.map_or(14, |sort| kinds(sort).0), "detail": found.detail, "documentation": found.comment, "sortText": format!("{order:05}"), "textEdit": edit })
                };
                found.into_iter().enumerate().map(item).collect()
            }
            "documentSymbol" => {
                let own = || text.index.definitions.iter().filter(|definition| definition.span.file == file);
                let parts = |owner: &Definition| Vec::from_iter(own().filter(|part| part.owner == Some(owner.span) && matches!(part.sort, Sort::Member | Sort::Field)).map(|part| symbol(source, part, Vec::new())));
                own().filter(|definition| definition.owner.is_none()).map(|definition| symbol(source, definition, parts(definition))).collect()
            }
            "formatting" => match spirant_compiler::format(source) {
                Ok(new) if new != source.text => json!([{ "range": range(source, Span { file, start: 0, end: source.text.len() as u32 }), "newText": new }]),
                _ => json!([]),
            },
            "rename" => self.rename(&path, &analysis, (file, offset), params["newName"].as_str().unwrap_or_default()).map_err(|cause| (ErrorCode::RequestFailed, cause))?,
            _ => return Err((ErrorCode::MethodNotFound, method.into())),
        })
    }

    fn rename(
        &mut self,
        path: &std::path::Path,
        analysis: &Analysis,
        (file, offset): (u32, u32),
        new: &str,
    ) -> Result<Value, String> {
        let mut drafts = self.workspace.drafts();
        let project = self
            .workspace
            .projects
            .get_mut(&self.workspace.documents[path].project)
            .ok_or("the file is in no project")?;
        let spans = rename(analysis, file, offset, new, |renamed| {
            drafts.extend(renamed);
            project.analyser.analyse(drafts)
        })?;
        let mut changes = BTreeMap::<String, Vec<Value>>::new();
        for place in spans.into_iter().map(|span| self.location(analysis, span)) {
            changes
                .entry(place["uri"].as_str().unwrap_or_default().into())
                .or_default()
                .push(json!({ "range": place["range"], "newText": new }));
        }
        Ok(json!({ "changes": changes }))
    }

    fn all_symbols(&self, query: &str) -> Value {
        let analyses = self.workspace.projects.values().map(|project| &project.analysis);
        let all = analyses.flat_map(|analysis| {
            analysis.text.index.definitions.iter().map(move |definition| (analysis, definition))
        });
        let wanted = all.filter(|(analysis, found)| {
            found.owner.is_none()
                && analysis.paths[found.span.file as usize].is_some()
                && found.name.to_lowercase().contains(query)
        });
        wanted.map(|(analysis, found)| json!({ "name": found.name, "kind": kinds(found.sort).1, "location": self.location(analysis, found.span) })).collect()
    }
}

fn symbol(source: &Source, definition: &Definition, children: Vec<Value>) -> Value {
    let (name, whole) = (
        if definition.name.trim().is_empty() { "\"\"" } else { &definition.name },
        range(source, definition.extent),
    );
    json!({ "name": name, "detail": format!("{:?}", definition.sort).to_lowercase(), "kind": kinds(definition.sort).1, "range": whole, "selectionRange": range(source, definition.span), "children": children })
}

/// The protocol's numbers for the icon of a completion, and of a symbol.
fn kinds(sort: Sort) -> (u32, u32) {
    match sort {
        Sort::Input | Sort::State | Sort::Parameter | Sort::Local => (6, 13),
        Sort::Constant | Sort::Curve => (21, 14),
        Sort::Enum => (13, 10),
        Sort::Member => (20, 22),
        Sort::Record => (22, 23),
        Sort::Field => (5, 8),
        Sort::Command => (23, 24),
        Sort::Bucket => (19, 18),
        Sort::Channel | Sort::Bus => (9, 2),
        Sort::Function => (3, 12),
        Sort::Sound | Sort::Scene | Sort::Test => (2, 6),
    }
}
