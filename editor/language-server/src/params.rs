//! Reads the parameters of a message, forgiving what editors get wrong in practice.
//!
//! The protocol's types refuse a URI with an unescaped character, and a message that lacks a
//! required field. Neither is a reason to leave the user without answers.

use std::path::PathBuf;

use lsp_types::notification::Notification;
use lsp_types::request::Request;
use lsp_types::{FormattingOptions, ReferenceContext, Uri};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value};

use crate::convert;

/// The characters that may not stand in the path of a URI, besides those outside ASCII.
const NOT_IN_URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub fn of_request<R: Request>(mut params: Value) -> serde_json::Result<R::Params> {
    repair_document(&mut params);
    if let Some(fields) = params.as_object_mut() {
        match R::METHOD {
            lsp_types::request::Formatting::METHOD => {
                fill_in(fields, "options", serde_json::to_value(FormattingOptions::default())?);
            }
            lsp_types::request::References::METHOD => {
                let context = ReferenceContext { include_declaration: false };
                fill_in(fields, "context", serde_json::to_value(context)?);
            }
            // The server does not use the context of a completion.
            _ => {
                fields.remove("context");
            }
        }
    }
    serde_json::from_value(params)
}

pub fn of_notification<N: Notification>(mut params: Value) -> Option<N::Params> {
    repair_document(&mut params);
    serde_json::from_value(params).ok()
}

/// The editor's folders, from the parameters of `initialize`.
pub fn workspace_roots(params: &Value) -> Vec<PathBuf> {
    let folders = params["workspaceFolders"].as_array().into_iter().flatten();
    let uris = folders.map(|folder| &folder["uri"]).chain([&params["rootUri"]]);
    uris.filter_map(path_of).collect()
}

/// Whether the parameters of `initialize` say that the editor can be asked to watch files.
pub fn offers_to_watch(params: &Value) -> bool {
    params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true
}

/// The paths in the parameters of `workspace/didChangeWatchedFiles`.
pub fn changed_paths(params: &Value) -> Vec<PathBuf> {
    let changes = params["changes"].as_array().into_iter().flatten();
    changes.filter_map(|change| path_of(&change["uri"])).collect()
}

pub fn document_path(params: &Value) -> Option<PathBuf> {
    path_of(&params["textDocument"]["uri"])
}

pub fn document_version(params: &Value) -> Option<i32> {
    params["textDocument"]["version"].as_i64()?.try_into().ok()
}

fn path_of(uri: &Value) -> Option<PathBuf> {
    convert::path(&escape(uri.as_str()?).parse::<Uri>().ok()?)
}

/// Escapes the document's URI, and gives the document the fields that an editor may leave out.
fn repair_document(params: &mut Value) {
    let Some(document) = params.get_mut("textDocument").and_then(Value::as_object_mut) else {
        return;
    };
    if let Some(Value::String(uri)) = document.get_mut("uri") {
        *uri = escape(uri);
    }
    document.insert("version".into(), 0.into());
    document.insert("languageId".into(), "scr".into());
}

fn escape(uri: &str) -> String {
    utf8_percent_encode(uri, NOT_IN_URI).to_string()
}

fn fill_in(fields: &mut Map<String, Value>, name: &str, default: Value) {
    let is_given = fields.get(name).and_then(Value::as_object).is_some_and(|map| !map.is_empty());
    if !is_given {
        fields.insert(name.into(), default);
    }
}
