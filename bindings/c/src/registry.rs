//! The tables behind handles. An id is never given out twice, so a stale handle finds nothing.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use crate::outcome::{Failure, Fallible, Outcome};

/// All registries share this counter, so a handle of one kind is never valid as another.
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

/// The table has a fixed size and a lock for each slot, so that the audio thread can find its
/// renderer without a lock that anything else holds.
pub struct Registry<T, const CAPACITY: usize> {
    what: &'static str,
    /// The id in each slot, or 0 if the slot is free. This only leads to the slot: the id under the
    /// slot's lock decides.
    ids: [AtomicU32; CAPACITY],
    slots: [Mutex<Option<Entry<T>>>; CAPACITY],
}

struct Entry<T> {
    id: u32,
    item: Box<T>,
}

impl<T, const CAPACITY: usize> Registry<T, CAPACITY> {
    pub const fn new(what: &'static str) -> Self {
        Self {
            what,
            ids: [const { AtomicU32::new(0) }; CAPACITY],
            slots: [const { Mutex::new(None) }; CAPACITY],
        }
    }

    /// Stores the item that `make` builds for a new id, and gives that id.
    pub fn add(&self, make: impl FnOnce(u32) -> T) -> Fallible<u32> {
        if let Ok(id) = u32::try_from(NEXT_ID.fetch_add(1, Relaxed)) {
            for (index, slot_id) in self.ids.iter().enumerate() {
                let claim = slot_id.compare_exchange(0, id, Relaxed, Relaxed);
                if claim.is_ok() {
                    *self.lock(index) = Some(Entry { id, item: make(id).into() });
                    return Ok(id);
                }
            }
        }
        let message =
            format!("there is no room for more than {CAPACITY} of the kind `{}`", self.what);
        Err(Failure::new(Outcome::SpirantFull, message))
    }

    pub fn with<R>(&self, id: u32, action: impl FnOnce(&mut T) -> Fallible<R>) -> Fallible<R> {
        let index = self.index_of(id).ok_or_else(|| Failure::handle(self.what))?;
        match &mut *self.lock(index) {
            Some(entry) if entry.id == id => action(&mut entry.item),
            _ => Err(Failure::handle(self.what)),
        }
    }

    /// Like [`Self::with`], but it neither waits nor allocates, so the audio thread can use it.
    pub fn without_waiting(&self, id: u32, action: impl FnOnce(&mut T)) -> Outcome {
        let Some(index) = self.index_of(id) else { return Outcome::SpirantBadHandle };
        let mut slot = match self.slots[index].try_lock() {
            Ok(slot) => slot,
            Err(TryLockError::Poisoned(_)) => return Outcome::SpirantInternal,
            Err(TryLockError::WouldBlock) => return Outcome::SpirantBusy,
        };
        match &mut *slot {
            Some(entry) if entry.id == id => {
                action(&mut entry.item);
                Outcome::SpirantOk
            }
            _ => Outcome::SpirantBadHandle,
        }
    }

    pub fn remove(&self, id: u32) -> Fallible {
        let index = self.index_of(id).ok_or_else(|| Failure::handle(self.what))?;
        // The item is dropped after the lock is released, because dropping it may take a while.
        let entry = self.lock(index).take_if(|entry| entry.id == id);
        if entry.is_none() {
            return Err(Failure::handle(self.what));
        }
        self.ids[index].store(0, Relaxed);
        Ok(())
    }

    fn index_of(&self, id: u32) -> Option<usize> {
        self.ids.iter().position(|slot_id| id != 0 && slot_id.load(Relaxed) == id)
    }

    fn lock(&self, index: usize) -> MutexGuard<'_, Option<Entry<T>>> {
        self.slots[index].lock().unwrap_or_else(PoisonError::into_inner)
    }
}
