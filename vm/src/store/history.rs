//! What each emitter remembers about buckets and sounds, in one pool that forgets when it is full.

use super::lists::Lists;
use super::pool::Pool;
use super::{NIL, Paging};
use crate::chance::scramble;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// A bucket's recent picks, which may need several pages.
    Picks {
        bucket: u32,
        page: u16,
    },
    Starts {
        sound: u32,
    },
    /// The frame of the latest start, plus one.
    Cooldown {
        sound: u32,
    },
    Played {
        bucket: u32,
    },
    Emitted {
        command: u32,
    },
    /// The bits of the handle of the watch that drives it. Emitter 0 has those of global variables.
    Driver {
        variable: u32,
        offset: u16,
    },
    /// The bits of the latest one. Emitter 0 has that of the whole world.
    Argument {
        command: u32,
        param: u16,
    },
}

impl Subject {
    fn is_picks(key: u64) -> bool {
        key >> 48 == 0
    }

    fn key(self) -> u64 {
        let (tag, page, id) = match self {
            Self::Picks { bucket, page } => (0, page, bucket),
            Self::Starts { sound } => (1, 0, sound),
            Self::Played { bucket } => (2, 0, bucket),
            Self::Emitted { command } => (3, 0, command),
            Self::Cooldown { sound } => (5, 0, sound),
            Self::Driver { variable, offset } => (6, offset, variable),
            Self::Argument { command, param } => (4, param, command),
        };
        tag << 48 | u64::from(page) << 32 | u64::from(id)
    }
}

#[derive(Clone, Default)]
struct Memory {
    emitter: u32,
    key: u64,
    value: u128,
    /// Spares it once from eviction.
    recently_used: bool,
}

pub(crate) struct History {
    memories: Pool<Memory>,
    chains: Vec<u32>,
    chain_links: Lists,
    by_emitter: Vec<u32>,
    emitter_links: Lists,
    hand: u32,
    pub evicted: u64,
}

impl History {
    pub fn new(capacity: usize, emitters: usize, paging: Paging) -> Self {
        Self {
            memories: Pool::new(capacity, paging),
            chains: paging.zeroed(capacity.next_power_of_two()),
            chain_links: Lists::new(capacity, paging),
            by_emitter: paging.zeroed(emitters + 1),
            emitter_links: Lists::new(capacity, paging),
            hand: NIL,
            evicted: 0,
        }
    }

    /// 0 for what was never written, or has been forgotten.
    pub fn get(&self, emitter: u32, subject: Subject) -> u128 {
        self.memories[self.find(emitter, subject.key())].value
    }

    pub fn entry(&mut self, emitter: u32, subject: Subject) -> &mut u128 {
        self.entry_near(&mut { NIL }, emitter, subject)
    }

    /// `guess` is a slot that may be the entry's, which saves a search. It is set right.
    #[inline]
    pub fn entry_near(&mut self, guess: &mut u32, emitter: u32, subject: Subject) -> &mut u128 {
        let (key, guessed) = (subject.key(), &self.memories[*guess]);
        if (guessed.emitter, guessed.key) != (emitter, key) || *guess == NIL {
            *guess = match self.find(emitter, key) {
                NIL => self.insert(Memory { emitter, key, ..Memory::default() }),
                found => found,
            };
        }
        self.memories[*guess].recently_used = true;
        &mut self.memories[*guess].value
    }

    #[inline]
    pub fn prefetch(&self, guess: u32) {
        self.memories.prefetch(guess, size_of::<Memory>());
    }

    pub fn forget(&mut self, emitter: u32) {
        while self.by_emitter[emitter as usize] != NIL {
            self.remove(self.by_emitter[emitter as usize]);
        }
    }

    /// Each replaces what `to` remembers of the same bucket. Gives how many memories were looked at.
    pub fn move_picks(&mut self, from: u32, to: u32) -> u32 {
        let (mut slot, mut visited) = (self.by_emitter[from as usize], 0);
        while slot != NIL {
            let (memory, next) = (self.memories[slot].clone(), self.emitter_links.next(slot));
            if Subject::is_picks(memory.key) {
                self.remove(slot);
                match self.find(to, memory.key) {
                    NIL => _ = self.insert(Memory { emitter: to, ..memory }),
                    found => self.memories[found].value = memory.value,
                }
            }
            (slot, visited) = (next, visited + 1);
        }
        visited
    }

    fn chain(&self, emitter: u32, key: u64) -> usize {
        scramble(key ^ u64::from(emitter).rotate_right(22)) as usize & (self.chains.len() - 1)
    }

    fn find(&self, emitter: u32, key: u64) -> u32 {
        let mut slot = self.chains[self.chain(emitter, key)];
        while slot != NIL
            && (self.memories[slot].emitter, self.memories[slot].key) != (emitter, key)
        {
            slot = self.chain_links.next(slot);
        }
        slot
    }

    fn insert(&mut self, memory: Memory) -> u32 {
        while self.memories.len() == self.memories.capacity() {
            self.hand = self.hand % self.memories.capacity() as u32 + 1;
            if !std::mem::take(&mut self.memories[self.hand].recently_used) {
                self.remove(self.hand);
                self.evicted += 1;
            }
        }
        let (emitter, chain) = (memory.emitter, self.chain(memory.emitter, memory.key));
        let slot = self.memories.insert(memory).unwrap_or(NIL);
        self.chain_links.push(&mut self.chains[chain], slot);
        self.emitter_links.push(&mut self.by_emitter[emitter as usize], slot);
        slot
    }

    fn remove(&mut self, slot: u32) {
        let Memory { emitter, key, .. } = self.memories[slot];
        let chain = self.chain(emitter, key);
        self.chain_links.remove(&mut self.chains[chain], slot);
        self.emitter_links.remove(&mut self.by_emitter[emitter as usize], slot);
        // So that no guess finds it.
        self.memories[slot].emitter = u32::MAX;
        self.memories.remove(slot);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_evicts_only_when_full_and_counts_it() {
        let mut history = History::new(4, 2, Paging::Eager);
        let starts = |sound| Subject::Starts { sound };
        for sound in 0..4 {
            *history.entry(1 + sound % 2, starts(sound)) = 7;
        }
        history.forget(2);
        *history.entry(2, starts(8)) = 8;
        *history.entry(2, starts(9)) = 9;
        assert_eq!(
            (history.evicted, history.get(1, starts(2)), history.get(2, starts(1))),
            (0, 7, 0)
        );
        *history.entry(2, starts(10)) = 10;
        assert_eq!((history.evicted, history.get(2, starts(10))), (1, 10));
    }
}
