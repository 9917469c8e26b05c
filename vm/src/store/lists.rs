use super::{NIL, Paging};

/// The links of any number of doubly linked lists over one range of slots. The caller keeps each list's
/// head, and a slot is in at most one list.
pub(crate) struct Lists(Vec<[u32; 2]>);

const PREVIOUS: usize = 0;
const NEXT: usize = 1;

impl Lists {
    pub fn new(capacity: usize, paging: Paging) -> Self {
        Self(paging.zeroed(capacity + 1))
    }

    pub fn next(&self, slot: u32) -> u32 {
        self.0[slot as usize][NEXT]
    }

    pub fn push(&mut self, head: &mut u32, slot: u32) {
        self.0[slot as usize] = [NIL, *head];
        if *head != NIL {
            self.0[*head as usize][PREVIOUS] = slot;
        }
        *head = slot;
    }

    pub fn remove(&mut self, head: &mut u32, slot: u32) {
        let [previous, next] = self.0[slot as usize];
        if previous == NIL {
            *head = next;
        } else {
            self.0[previous as usize][NEXT] = next;
        }
        if next != NIL {
            self.0[next as usize][PREVIOUS] = previous;
        }
    }
}
