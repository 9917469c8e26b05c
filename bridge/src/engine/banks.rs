//! Reloading, adding and dropping banks.

use std::collections::VecDeque;
use std::sync::Arc;

use spirant_vm::link::UnitId;

use super::Engine;
use super::linking::{Draft, MAIN};
use crate::capture::Record;
use crate::catalogue::Catalogue;
use crate::protocol::Call;
use crate::{AddedBank, Bank, Diagnostic, Error, EventKind};

/// Of reloads whose events the game has not read. Past it, their places and paths may be those of newer code.
pub(super) const MOST_UNREAD: usize = 16;

/// What the events that are on their way still need of past reloads.
#[derive(Default)]
pub(super) struct Reloads {
    /// As the machine counts them.
    pub generation: u32,
    /// The last is that of the generation before this one.
    catalogues: VecDeque<Arc<Catalogue>>,
    echoes: VecDeque<(u32, EventKind)>,
    echoes_sent: u32,
    units_added: UnitId,
}

impl Reloads {
    /// Whether every event that is on its way is of the present program.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.catalogues.is_empty()
    }

    /// That of an event's generation, unless that is the present one. Older ones are let go.
    #[inline]
    pub fn catalogue_for(&mut self, generation: u32) -> Option<&Arc<Catalogue>> {
        self.catalogues.front()?;
        let age = self.generation.wrapping_sub(generation) as usize;
        self.catalogues.drain(..self.catalogues.len().saturating_sub(age));
        self.catalogues.front()
    }

    /// The event that an echo stands for, if it stands for one.
    pub fn answer(&mut self, echo: u32) -> Option<EventKind> {
        let place = self.echoes.iter().position(|&(sent, _)| sent == echo)?;
        self.echoes.drain(..=place).next_back().map(|(_, kind)| kind)
    }
}

pub(super) fn keep_latest<T>(latest: &mut VecDeque<T>, item: T, most: usize) {
    latest.push_back(item);
    latest.drain(..latest.len().saturating_sub(most));
}

impl Engine {
    /// Puts another version of its [`bank`](Self::bank) in that one's place, with the next update. Variables,
    /// voices and handles carry on, and a [`Reload`](EventKind::Reload) event marks the frame.
    ///
    /// `watch` does this by itself for sources on disk. The call links, which takes milliseconds.
    pub fn reload(&mut self, bank: Bank) -> Result<(), Error> {
        self.replace_bank(MAIN, &bank).inspect(|()| self.follow(MAIN))
    }

    /// Adds a level's bank to those that are playing. Its names can be used at once.
    ///
    /// What it declares under a name that another bank has must be the same in both, and is then one thing.
    pub fn add_bank(&mut self, bank: Bank) -> Result<AddedBank, Error> {
        let unit = self.reloads.units_added + 1;
        self.swap_in(self.linking.with(unit, &bank)?, None)?;
        self.reloads.units_added = unit;
        self.record(|_| Record::Add(unit, bank.name().to_owned(), bank.digest()));
        self.follow(unit);
        Ok(AddedBank { engine: self.id, unit })
    }

    /// Cuts the bank's voices and takes short, each with its fade, and frees its audio once they are over.
    /// It is refused while another bank needs its takes.
    pub fn drop_bank(&mut self, bank: AddedBank) -> Result<(), Error> {
        self.check_owner(bank.engine)?;
        self.swap_in(self.linking.without(bank.unit)?, None)?;
        self.record(|_| Record::Drop(bank.unit));
        self.follow(bank.unit);
        Ok(())
    }

    pub(super) fn replace_bank(&mut self, unit: UnitId, bank: &Bank) -> Result<(), Error> {
        let old = self.linking.banks.get(&unit).cloned().ok_or(Error::StaleBank)?;
        let event = EventKind::Reload {
            ok: true,
            message: String::new(),
            diagnostics: bank.warnings().into(),
        };
        self.swap_in(self.linking.with(unit, bank)?, Some(event))?;
        self.recorder.iter_mut().for_each(|recorder| recorder.keep_versions(&old, bank));
        self.record(|_| Record::Reload(unit, bank.digest()));
        if unit == MAIN {
            self.bank = bank.clone();
        }
        Ok(())
    }

    #[cfg_attr(
        not(feature = "compiler"),
        expect(dead_code, reason = "only sources can be refused")
    )]
    pub(super) fn refuse_reload(&mut self, message: String, diagnostics: Vec<Diagnostic>) {
        self.record(|_| Record::Refusal(message.clone()));
        self.echo(Some(EventKind::Reload { ok: false, message, diagnostics }));
    }

    fn swap_in(&mut self, draft: Draft, event: Option<EventKind>) -> Result<(), Error> {
        self.outbox.count_start(self.settings.capacities.starts_per_update)?;
        let named_slots = self.fix_emitters(&draft.linker.program().emitter_names)?;
        let swap = self.linking.commit(draft, named_slots);
        keep_latest(
            &mut self.reloads.catalogues,
            std::mem::replace(&mut self.catalogue, swap.catalogue.clone()),
            MOST_UNREAD,
        );
        self.reloads.generation = self.reloads.generation.wrapping_add(1);
        self.observer
            .iter_mut()
            .for_each(|observer| observer.note_program(self.reloads.generation, &self.catalogue));
        self.mirror.refit(&self.catalogue.program);
        self.outbox.swaps.calls.push(Call::Swap(swap.into()));
        // Also without an event, so that the old catalogue is let go when the game reads on.
        self.echo(event);
        Ok(())
    }

    pub(crate) fn echo(&mut self, event: Option<EventKind>) {
        let number = self.reloads.echoes_sent.wrapping_add(1);
        self.reloads.echoes_sent = number;
        self.show_observer(event.as_ref());
        event.into_iter().for_each(|event| {
            keep_latest(&mut self.reloads.echoes, (number, event), 4 * MOST_UNREAD)
        });
        self.outbox.swaps.calls.push(Call::Echo(number));
    }

    /// Tells the watcher what a unit's bank is now.
    #[cfg_attr(not(feature = "watch"), expect(unused_variables, reason = "there is no watcher"))]
    fn follow(&self, unit: UnitId) {
        #[cfg(feature = "watch")]
        self.watcher
            .iter()
            .for_each(|watcher| watcher.follow(unit, self.linking.banks.get(&unit).cloned()));
    }
}
