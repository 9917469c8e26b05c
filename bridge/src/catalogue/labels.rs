//! The name of each id, in a form that an event can copy cheaply.

use spirant_vm::{Program, Table};

use crate::Name;

/// An id keeps its name for ever, so a link only adds to these lists.
#[derive(Clone, Default)]
pub(crate) struct Labels {
    pub files: Table<Name>,
    pub sounds: Table<Name>,
    pub buckets: Table<Name>,
    pub curves: Table<Name>,
    /// The members of each enum.
    pub members: Table<Vec<Name>>,
}

impl Labels {
    pub(super) fn extended_for(mut self, program: &Program) -> Self {
        extend(&mut self.files, &program.files, |file| file.as_str().into());
        extend(&mut self.sounds, &program.sounds, |sound| sound.name.as_str().into());
        extend(&mut self.buckets, &program.buckets, |bucket| bucket.name.as_str().into());
        extend(&mut self.curves, &program.curves, |curve| curve.name.as_str().into());
        extend(&mut self.members, &program.enums, |declared| {
            declared.members.iter().map(|member| member.as_str().into()).collect()
        });
        self
    }
}

fn extend<T, L: Clone>(labels: &mut Table<L>, entries: &Table<T>, label: impl Fn(&T) -> L) {
    for id in labels.len()..entries.len() {
        labels.push(label(&entries[id]));
    }
}
