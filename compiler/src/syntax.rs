//! From text to a tree and errors, never just a failure.
//!
//! `token` cuts the text up, `brackets` pairs what opens and closes, `layout` decides where entries end
//! and which names are keywords, and the grammar reads one declaration at a time. After an error,
//! `repair` takes the bad entry out and the declaration is read again, so that one mistake gives one
//! message and hides no other.

pub mod ast;
mod brackets;
mod builder;
mod classes;
mod complaints;
mod formatter;
mod layout;
mod repair;
mod token;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, reason = "generated")]
    grammar,
    "/syntax/grammar.rs"
);

use std::collections::HashSet;

use lalrpop_util::ParseError;

use crate::diagnostic::{Diagnostic, MOST_SHOWN};
use crate::source::Source;
use ast::{Declaration, DeclarationKind};
use builder::Builder;
pub use classes::{Class, classify, is_in_name};
pub use formatter::format;
pub use token::declaration_words;
use token::{Lexeme, Token};

/// After so many errors the rest of a file is not read: it is most likely no script.
pub const HOPELESS: usize = 1000;
/// Tokens that may be read again while one declaration is repaired.
const MOST_REREAD: usize = 4_000_000;

pub fn parse(
    file: u32,
    source: &Source,
    diagnostics: &mut Vec<Diagnostic>,
    lost_names: &mut HashSet<String>,
) -> Vec<Declaration> {
    let (mut errors, all) = (Vec::new(), diagnostics);
    let diagnostics = &mut errors;
    let lexemes = token::lex(file, source, diagnostics);
    let lexemes = brackets::balance(&lexemes, source, diagnostics);
    let mut lose = |lexemes: &[Lexeme]| {
        let names = lexemes.iter().filter(|lexeme| lexeme.token == Token::Name);
        lost_names.extend(names.map(|lexeme| builder::name_text(source.slice(lexeme.span))));
    };
    let entries = if diagnostics.len() < HOPELESS {
        layout::declarations(&lexemes, source)
    } else {
        Vec::new()
    };
    let parsed = entries.into_iter().map_while(|lexemes| {
        (diagnostics.len() < HOPELESS)
            .then(|| parse_declaration(lexemes, source, diagnostics, &mut lose))
    });
    let declarations = parsed.flatten().collect();
    all.append(&mut errors);
    declarations
}

/// The bytes of each point's two values, if the curve is written without an error. `name` may have its module.
pub fn curve_points(source: &Source, name: &str) -> Option<Vec<[std::ops::Range<usize>; 2]>> {
    let curves = parse(0, source, &mut Vec::new(), &mut HashSet::new()).into_iter().filter_map(
        |declaration| match declaration.kind {
            DeclarationKind::Curve { name, points } if !declaration.is_damaged => {
                Some((name.text, points))
            }
            _ => None,
        },
    );
    let (_, points) = curves
        .filter(|(own, _)| own == name || name.rsplit('.').next() == Some(own))
        .min_by_key(|(own, _)| own != name)?;
    Some(points.iter().map(|point| [point.x.span.range(), point.y.span.range()]).collect())
}

fn parse_declaration(
    mut lexemes: Vec<Lexeme>,
    source: &Source,
    diagnostics: &mut Vec<Diagnostic>,
    lose: &mut impl FnMut(&[Lexeme]),
) -> Option<Declaration> {
    let mut is_damaged = lexemes.iter().any(|lexeme| lexeme.token == Token::Broken);
    for _ in 0..MOST_SHOWN.min(1 + MOST_REREAD / lexemes.len()) {
        let mut builder = Builder::new(source, &lexemes);
        let tokens = (0..).zip(&lexemes).map(|(index, lexeme)| (index, lexeme.token, index + 1));
        let (at, expected) = match grammar::DeclarationParser::new().parse(&mut builder, tokens) {
            Ok(declaration) => {
                diagnostics.extend(builder.diagnostics);
                let is_type = matches!(
                    declaration.kind,
                    DeclarationKind::Enum { .. } | DeclarationKind::Record { .. }
                );
                if is_damaged && is_type {
                    break;
                }
                return Some(Declaration { is_damaged, ..declaration });
            }
            Err(ParseError::UnrecognizedToken { token: (at, ..), expected }) => (at, expected),
            Err(ParseError::UnrecognizedEof { expected, .. }) => (lexemes.len(), expected),
            Err(_) => (lexemes.len(), Vec::new()),
        };
        let entry = repair::entry_around(&lexemes, at);
        // Bad text and brackets have had their message already.
        if !lexemes[entry.start..(at + 1).min(lexemes.len())]
            .iter()
            .any(|lexeme| lexeme.token == Token::Broken)
        {
            diagnostics.push(complaints::complain(&lexemes, entry.start, at, &expected, source));
        }
        if entry.start == 0 {
            break;
        }
        lose(&repair::take_out(&mut lexemes, entry, at));
        is_damaged = true;
    }
    lose(&lexemes);
    None
}
