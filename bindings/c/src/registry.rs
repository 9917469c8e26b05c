//! What handles stand for. A number is never given out twice, so a stale one finds nothing.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use crate::outcome::{Done, Failure, Outcome};

/// A fixed table, so that finding a renderer takes no lock that anything else holds.
pub struct Registry<T, const ROOM: usize> {
    what: &'static str,
    /// Only a guide to the slot: the id under its lock decides.
    ids: [AtomicU32; ROOM],
    slots: [Mutex<Slot<T>>; ROOM],
}

/// With its id.
type Slot<T> = Option<(u32, Box<T>)>;

impl<T, const ROOM: usize> Registry<T, ROOM> {
    pub const fn new(what: &'static str) -> Self {
        Self {
            what,
            ids: [const { AtomicU32::new(0) }; ROOM],
            slots: [const { Mutex::new(None) }; ROOM],
        }
    }

    pub fn add(&self, item: T) -> Done<u32> {
        static GIVEN: AtomicU64 = AtomicU64::new(1);
        let full = || {
            Failure(
                Outcome::SpirantFull,
                format!("there is no room for more than {ROOM} of the kind `{}`", self.what),
            )
        };
        let id = u32::try_from(GIVEN.fetch_add(1, Relaxed)).map_err(|_| full())?;
        let place = self
            .ids
            .iter()
            .position(|held| held.compare_exchange(0, id, Relaxed, Relaxed).is_ok())
            .ok_or_else(full)?;
        *self.lock(place) = Some((id, item.into()));
        Ok(id)
    }

    fn place(&self, id: u32) -> Option<usize> {
        self.ids.iter().position(|held| id != 0 && held.load(Relaxed) == id)
    }

    fn lock(&self, place: usize) -> MutexGuard<'_, Slot<T>> {
        self.slots[place].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with<R>(&self, id: u32, action: impl FnOnce(&mut T) -> Done<R>) -> Done<R> {
        match self.place(id).map(|place| self.lock(place)).as_deref_mut() {
            Some(Some((held, item))) if *held == id => action(item),
            _ => Err(Failure::handle(self.what)),
        }
    }

    /// It neither waits nor allocates.
    pub fn without_waiting(&self, id: u32, action: impl FnOnce(&mut T)) -> Outcome {
        let mut slot = match self.place(id).map(|place| self.slots[place].try_lock()) {
            None => return Outcome::SpirantBadHandle,
            Some(Ok(slot)) => slot,
            Some(Err(TryLockError::Poisoned(_))) => return Outcome::SpirantInternal,
            Some(Err(TryLockError::WouldBlock)) => return Outcome::SpirantBusy,
        };
        slot.as_mut().filter(|(held, _)| *held == id).map_or(
            Outcome::SpirantBadHandle,
            |(_, item)| {
                action(item);
                Outcome::SpirantOk
            },
        )
    }

    pub fn remove(&self, id: u32) -> Done {
        let taken = |place| {
            self.lock(place)
                .take_if(|(held, _)| *held == id)
                .inspect(|_| self.ids[place].store(0, Relaxed))
        };
        self.place(id).and_then(taken).map(drop).ok_or_else(|| Failure::handle(self.what))
    }
}
