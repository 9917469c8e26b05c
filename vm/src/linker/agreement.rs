//! A unit that is added may repeat what the others declare, but only exactly.

use super::Linker;
use super::changes::LinkError;
use super::ids::Ids;
use super::ledger::{Ledger, Ledgers, Named};
use crate::program::{Presence, Program, Role};
use crate::table::Table;

/// `linked` has the unit's entries, and `ledgers` still count only the other units.
pub fn check(
    before: &Linker,
    linked: &Program,
    ledgers: &Ledgers,
    ids: &Ids,
) -> Result<(), LinkError> {
    let before = before.program();
    macro_rules! check {
        ($table:ident, $what:literal, $agree:expr) => {
            let tables = [&before.$table, &linked.$table];
            if let Some(name) = find_conflict(tables, &ledgers.$table, &ids.$table, $agree) {
                return Err(LinkError::Conflict { what: $what, name: name.to_owned() });
            }
        };
    }
    check!(variables, "variable", PartialEq::eq);
    check!(commands, "command", PartialEq::eq);
    check!(buckets, "bucket", PartialEq::eq);
    check!(curves, "curve", PartialEq::eq);
    check!(constants, "constant", PartialEq::eq);
    for (old, new) in before.buses.iter().zip(&linked.buses) {
        if old.presence == Presence::Declared && old != new {
            return Err(LinkError::Conflict { what: "bus", name: new.name.clone() });
        }
    }
    // The game does not start scenes and tests, so the newest may have the name.
    check!(sounds, "sound", |old, new| old == new || matches!(new.role, Role::Scene | Role::Test));
    Ok(())
}

/// Returns the name of the first of `ids` that has changed, or that has the name of an entry of
/// another type.
fn find_conflict<'a, T: Named>(
    [before, after]: [&'a Table<T>; 2],
    ledger: &Ledger,
    ids: &[u32],
    agree: impl Fn(&T, &T) -> bool,
) -> Option<&'a str> {
    let conflicts = |id: u32| {
        let new = &after[id as usize];
        if ledger.is_declared(id) {
            !agree(&before[id as usize], new)
        } else {
            ledger.named(after, new.name()).any(|other| ledger.is_declared(other))
        }
    };
    ids.iter().find(|&&id| conflicts(id)).map(|&id| after[id as usize].name())
}
