//! The sentences that say why something happened.

use spirant::observation::SourceSpan;

/// One sentence of an answer to "why". Code in it stands between backticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// The part of a script that the sentence is about, if it is about one.
    pub span: Option<SourceSpan>,
    pub text: String,
}

impl Explanation {
    pub(crate) fn new(text: String) -> Self {
        Self { span: None, text }
    }

    pub(crate) fn at(span: &SourceSpan, text: String) -> Self {
        Self { span: Some(span.clone()), text }
    }
}
