//! An item is a top-level declaration that has a name.

use spirant_vm::{
    BucketId, BusId, ChannelId, CommandId, ConstantId, CurveId, EnumId, FunctionId, RecordId,
    SoundId, VariableId,
};

use crate::syntax::ast::{Declaration, Word};

/// An item's place in the order of declaration.
pub type ItemId = usize;

pub struct Item<'a> {
    pub declaration: &'a Declaration,
    pub name: &'a Word,
    /// The name, with its module before it if the item belongs to the library.
    pub full_name: String,
    pub kind: ItemKind,
}

/// What an item is, and its id in the program's table of that kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Enum(EnumId),
    Record(RecordId),
    Constant(ConstantId),
    Variable(VariableId),
    Command(CommandId),
    Curve(CurveId),
    Bucket(BucketId),
    Channel(ChannelId),
    /// A preset is in no table, since its settings are compiled into each sound that has it.
    Preset,
    /// A bus, with the hidden sound and function that keep its live settings up to date.
    Bus(BusId, SoundId, FunctionId),
    Function(FunctionId),
    /// A sound, a scene or a test.
    Sound(SoundId, FunctionId),
    /// An item that cannot be used. Its error has been reported.
    Error,
}

impl<'a> Item<'a> {
    /// The name without a module, which an `override` may have written before it.
    pub fn short_name(&self) -> &'a str {
        self.name.text.rsplit('.').next().unwrap_or_default()
    }
}

impl ItemKind {
    /// Whether the item can only be used once its header has been resolved.
    pub fn needs_header(self) -> bool {
        matches!(
            self,
            Self::Record(_)
                | Self::Constant(_)
                | Self::Variable(_)
                | Self::Command(_)
                | Self::Curve(_)
                | Self::Error
        )
    }

    pub fn is_constant_or_variable(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Variable(_))
    }
}
