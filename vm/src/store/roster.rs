use super::Paging;

/// A set of slots that can be walked without visiting the others.
pub(crate) struct Roster {
    members: Vec<u32>,
    /// For each slot, its place among the members plus one.
    places: Vec<u32>,
}

impl Roster {
    pub fn new(capacity: usize, paging: Paging) -> Self {
        Self { members: paging.reserve(capacity), places: paging.zeroed(capacity + 1) }
    }

    pub fn members(&self) -> &[u32] {
        &self.members
    }

    pub fn holds(&self, slot: u32) -> bool {
        self.places[slot as usize] != 0
    }

    pub fn insert(&mut self, slot: u32) {
        if !self.holds(slot) {
            self.members.push(slot);
            self.places[slot as usize] = self.members.len() as u32;
        }
    }

    /// The last member takes its place. False if it was no member.
    pub fn remove(&mut self, slot: u32) -> bool {
        if self.members.is_empty() {
            return false;
        }
        let Some(place) = std::mem::take(&mut self.places[slot as usize]).checked_sub(1) else {
            return false;
        };
        self.members.swap_remove(place as usize);
        if let Some(&moved) = self.members.get(place as usize) {
            self.places[moved as usize] = place + 1;
        }
        true
    }
}
