//! The functions that a program's code is divided into, and where that code came from.

use std::ops::Range;

use crate::op::{FunctionId, Target};

/// A span of a script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    /// Byte offsets into the file's text.
    pub start: u32,
    pub end: u32,
}

/// A `fn`, the body of a sound, a condition, or the expression of a live setting.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub name: String,
    pub start: u32,
    pub end: u32,
    /// The size of its own stack frame, without those of the functions that it calls.
    pub registers: u16,
    /// For a condition or live setting, the function that it stands in. For any other, itself.
    pub owner: FunctionId,
    /// In a sound's body, where its handlers of each kind begin.
    pub on_stop: Option<Target>,
    pub on_end: Option<Target>,
}

impl Function {
    /// Returns the range of its instructions in the program's code.
    pub fn code(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether the linker has freed it. Nothing refers to it then.
    pub fn is_vacant(&self) -> bool {
        self.start == self.end
    }
}
