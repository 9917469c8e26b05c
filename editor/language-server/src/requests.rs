//! Answers the editor's requests. Those about a file that is not open are answered with `null`.

use lsp_server::{ErrorCode, Response};
use lsp_types::request::{
    Completion, DocumentSymbolRequest, Formatting, GotoDefinition, HoverRequest,
    PrepareRenameRequest, References, Rename, Request, WorkspaceSymbolRequest,
};
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionParams, CompletionResponse,
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, Documentation,
    GotoDefinitionParams, GotoDefinitionResponse, Hover, HoverContents, HoverParams, Location,
    MarkupContent, MarkupKind, PrepareRenameResponse, ReferenceParams, RenameParams,
    SymbolInformation, SymbolKind, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
    WorkspaceSymbolParams, WorkspaceSymbolResponse,
};
use spirant_compiler::{Definition, Sort, Source, Span};

use crate::convert::{self, range};
use crate::workspace::{AnalysedFile, OpenFile, Workspace};
use crate::{completion, params};

/// Answers from a workspace whose analyses are of the present text.
pub fn answer(workspace: &Workspace, request: lsp_server::Request) -> Response {
    match request.method.as_str() {
        HoverRequest::METHOD => respond::<HoverRequest>(request, |p| Ok(hover(workspace, &p))),
        GotoDefinition::METHOD => {
            respond::<GotoDefinition>(request, |p| Ok(definition(workspace, &p)))
        }
        References::METHOD => respond::<References>(request, |p| Ok(references(workspace, &p))),
        Completion::METHOD => respond::<Completion>(request, |p| {
            let open = workspace.open_file(&p.text_document_position.text_document.uri);
            Ok(open.map(|open| complete(&open.to_analysed(), open.source(), &p)))
        }),
        DocumentSymbolRequest::METHOD => {
            respond::<DocumentSymbolRequest>(request, |p| Ok(document_symbols(workspace, &p)))
        }
        WorkspaceSymbolRequest::METHOD => {
            respond::<WorkspaceSymbolRequest>(request, |p| Ok(Some(all_symbols(workspace, &p))))
        }
        // The main loop formats the files that are open.
        Formatting::METHOD => respond::<Formatting>(request, |_| Ok(None)),
        PrepareRenameRequest::METHOD => {
            respond::<PrepareRenameRequest>(request, |p| Ok(prepare_rename(workspace, &p)))
        }
        Rename::METHOD => respond::<Rename>(request, |p| rename(workspace, &p)),
        _ => Response::new_err(request.id, ErrorCode::MethodNotFound as i32, request.method),
    }
}

/// Completes in the present text of a file, with the names of an analysis that may be older.
pub fn answer_completion(
    analysed: &AnalysedFile,
    present: &Source,
    request: lsp_server::Request,
) -> Response {
    respond::<Completion>(request, |params| Ok(Some(complete(analysed, present, &params))))
}

pub fn answer_formatting(present: &Source, request: lsp_server::Request) -> Response {
    respond::<Formatting>(request, |_| Ok(Some(format(present))))
}

pub fn is_for_symbols(request: &lsp_server::Request) -> bool {
    matches!(
        request.method.as_str(),
        DocumentSymbolRequest::METHOD | WorkspaceSymbolRequest::METHOD
    )
}

/// Reads a request's parameters and runs its handler, whose error is a message for the user.
fn respond<R: Request>(
    request: lsp_server::Request,
    handler: impl FnOnce(R::Params) -> Result<R::Result, String>,
) -> Response {
    let lsp_server::Request { id, params, .. } = request;
    let params = match params::of_request::<R>(params) {
        Ok(params) => params,
        Err(error) => {
            return Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string());
        }
    };
    match handler(params) {
        Ok(result) => Response::new_ok(id, result),
        Err(message) => Response::new_err(id, ErrorCode::RequestFailed as i32, message),
    }
}

/// The file and the byte offset that a request is about.
fn cursor<'w>(
    workspace: &'w Workspace,
    at: &TextDocumentPositionParams,
) -> Option<(OpenFile<'w>, u32)> {
    let open = workspace.open_file(&at.text_document.uri)?;
    let offset = convert::offset(open.source(), at.position);
    Some((open, offset))
}

fn hover(workspace: &Workspace, params: &HoverParams) -> Option<Hover> {
    let (open, offset) = cursor(workspace, &params.text_document_position_params)?;
    let found = crate::hover::hover(&open.analysis.text, open.file, offset)?;
    let markup = MarkupContent { kind: MarkupKind::Markdown, value: found.markdown() };
    Some(Hover {
        contents: HoverContents::Markup(markup),
        range: Some(range(open.source(), found.span)),
    })
}

fn definition(
    workspace: &Workspace,
    params: &GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let (open, offset) = cursor(workspace, &params.text_document_position_params)?;
    let (_, definition) = open.analysis.text.index.name_at(open.file, offset)?;
    workspace.location(open.analysis, definition.span).map(GotoDefinitionResponse::Scalar)
}

fn references(workspace: &Workspace, params: &ReferenceParams) -> Option<Vec<Location>> {
    let (open, offset) = cursor(workspace, &params.text_document_position)?;
    let index = &open.analysis.text.index;
    let (_, definition) = index.name_at(open.file, offset)?;

    let mut spans = Vec::new();
    if params.context.include_declaration {
        spans.push(definition.span);
    }
    spans.extend(index.uses(definition.span));
    Some(spans.into_iter().filter_map(|span| workspace.location(open.analysis, span)).collect())
}

fn complete(
    analysed: &AnalysedFile,
    present: &Source,
    params: &CompletionParams,
) -> CompletionResponse {
    let AnalysedFile { path, text, file, .. } = analysed;
    let offset = convert::offset(present, params.text_document_position.position);
    let found = completion::complete_edited(text, *file, &present.text, offset, path.parent());
    let replaced = range(present, Span { file: *file, start: found.start, end: offset });

    let mut items = Vec::new();
    for (order, completion) in found.items.into_iter().enumerate() {
        let kind = completion.sort.map_or(CompletionItemKind::KEYWORD, |sort| icons(sort).0);
        items.push(CompletionItem {
            text_edit: Some(TextEdit::new(replaced, completion.label.clone()).into()),
            label: completion.label,
            kind: Some(kind),
            detail: Some(completion.detail),
            documentation: Some(Documentation::String(completion.comment)),
            // Editors sort by this text, and would otherwise sort by the labels.
            sort_text: Some(format!("{order:05}")),
            ..CompletionItem::default()
        });
    }
    // This makes the editor ask again at the next keystroke, where it would only narrow the list.
    if found.is_partial {
        return CompletionResponse::List(CompletionList { is_incomplete: true, items });
    }
    CompletionResponse::Array(items)
}

fn document_symbols(
    workspace: &Workspace,
    params: &DocumentSymbolParams,
) -> Option<DocumentSymbolResponse> {
    let open = workspace.open_file(&params.text_document.uri)?;
    let definitions = &open.analysis.text.index.definitions;
    let in_file: Vec<&Definition> =
        definitions.iter().filter(|definition| definition.span.file == open.file).collect();

    let mut symbols = Vec::new();
    for item in in_file.iter().filter(|definition| definition.owner.is_none()) {
        let children = in_file
            .iter()
            .filter(|inner| inner.owner == Some(item.span))
            .filter(|inner| matches!(inner.sort, Sort::Member | Sort::Field))
            .map(|inner| document_symbol(open.source(), inner, Vec::new()));
        symbols.push(document_symbol(open.source(), item, children.collect()));
    }
    Some(DocumentSymbolResponse::Nested(symbols))
}

#[expect(deprecated, reason = "the field `deprecated` has to be given")]
fn document_symbol(
    source: &Source,
    definition: &Definition,
    children: Vec<DocumentSymbol>,
) -> DocumentSymbol {
    // A test may have a blank name, which the protocol forbids.
    let name = if definition.name.trim().is_empty() { "\"\"" } else { &definition.name };
    DocumentSymbol {
        name: name.into(),
        detail: Some(format!("{:?}", definition.sort).to_lowercase()),
        kind: icons(definition.sort).1,
        tags: None,
        deprecated: None,
        range: range(source, definition.extent),
        selection_range: range(source, definition.span),
        children: Some(children),
    }
}

/// The top-level names that contain the query, in all projects but not in the library.
#[expect(deprecated, reason = "the field `deprecated` has to be given")]
fn all_symbols(workspace: &Workspace, params: &WorkspaceSymbolParams) -> WorkspaceSymbolResponse {
    let query = params.query.to_lowercase();
    let mut symbols = Vec::new();
    for (_, analysis) in workspace.analyses() {
        for definition in &analysis.text.index.definitions {
            if definition.owner.is_none()
                && analysis.paths[definition.span.file as usize].is_some()
                && definition.name.to_lowercase().contains(&query)
                && let Some(location) = workspace.location(analysis, definition.span)
            {
                symbols.push(SymbolInformation {
                    name: definition.name.clone(),
                    kind: icons(definition.sort).1,
                    tags: None,
                    deprecated: None,
                    location,
                    container_name: None,
                });
            }
        }
    }
    WorkspaceSymbolResponse::Flat(symbols)
}

/// A script that has a syntax error is left as it is.
fn format(source: &Source) -> Vec<TextEdit> {
    let whole = Span { end: source.text.len() as u32, ..Span::default() };
    match spirant_compiler::format(source) {
        Ok(text) if text != source.text => vec![TextEdit::new(range(source, whole), text)],
        _ => Vec::new(),
    }
}

fn prepare_rename(
    workspace: &Workspace,
    at: &TextDocumentPositionParams,
) -> Option<PrepareRenameResponse> {
    let (open, offset) = cursor(workspace, at)?;
    let (span, _) = open.analysis.text.index.name_at(open.file, offset)?;
    Some(PrepareRenameResponse::Range(range(open.source(), span)))
}

#[expect(clippy::mutable_key_type, reason = "a URI's hash is that of its text, which is fixed")]
fn rename(workspace: &Workspace, params: &RenameParams) -> Result<Option<WorkspaceEdit>, String> {
    let Some((open, offset)) = cursor(workspace, &params.text_document_position) else {
        return Ok(None);
    };
    let spans =
        crate::rename::rename(open.analysis, open.file, offset, &params.new_name, |renamed| {
            let mut drafts = workspace.drafts();
            drafts.extend(renamed);
            open.project.try_drafts(drafts)
        })?;

    let mut changes = std::collections::HashMap::<_, Vec<TextEdit>>::new();
    for location in spans.into_iter().filter_map(|span| workspace.location(open.analysis, span)) {
        let edit = TextEdit::new(location.range, params.new_name.clone());
        changes.entry(location.uri).or_default().push(edit);
    }
    Ok(Some(WorkspaceEdit::new(changes)))
}

/// The icons of a kind of definition, among completions and among symbols.
fn icons(sort: Sort) -> (CompletionItemKind, SymbolKind) {
    match sort {
        Sort::Input | Sort::State | Sort::Parameter | Sort::Local => {
            (CompletionItemKind::VARIABLE, SymbolKind::VARIABLE)
        }
        Sort::Constant | Sort::Curve => (CompletionItemKind::CONSTANT, SymbolKind::CONSTANT),
        Sort::Enum => (CompletionItemKind::ENUM, SymbolKind::ENUM),
        Sort::Member => (CompletionItemKind::ENUM_MEMBER, SymbolKind::ENUM_MEMBER),
        Sort::Record => (CompletionItemKind::STRUCT, SymbolKind::STRUCT),
        Sort::Field => (CompletionItemKind::FIELD, SymbolKind::FIELD),
        Sort::Command => (CompletionItemKind::EVENT, SymbolKind::EVENT),
        Sort::Bucket => (CompletionItemKind::FOLDER, SymbolKind::ARRAY),
        Sort::Channel | Sort::Bus | Sort::Preset => {
            (CompletionItemKind::MODULE, SymbolKind::MODULE)
        }
        Sort::Function => (CompletionItemKind::FUNCTION, SymbolKind::FUNCTION),
        Sort::Sound | Sort::Scene | Sort::Test => (CompletionItemKind::METHOD, SymbolKind::METHOD),
    }
}
