//! Time, in whole frames. The world has one clock, and each bus has another that stands still
//! while the bus is paused.

use crate::collections::carry_over;
use crate::math::nearest_frame;
use crate::op::BusId;
use crate::program::Program;
use crate::settings::MachineSettings;

pub struct Clocks {
    now: u64,
    rate: f64,
    quantum: u64,
    buses: Vec<BusClock>,
}

#[derive(Clone, Copy, Default)]
struct BusClock {
    /// Whether the game has paused this very bus.
    is_pause_requested: bool,
    /// The world's frame since which this bus, or one above it, has been paused.
    paused_at: Option<u64>,
    /// How many frames its earlier pauses have lasted.
    paused_frames: u64,
}

/// Room for the clocks of a new program's buses.
pub struct ClocksSwap(Vec<BusClock>);

impl ClocksSwap {
    pub fn new(program: &Program) -> Self {
        Self(vec![BusClock::default(); program.buses.len()])
    }
}

impl Clocks {
    pub fn new(program: &Program, settings: &MachineSettings) -> Self {
        Self {
            now: 0,
            rate: settings.rate.into(),
            quantum: settings.quantum.into(),
            buses: ClocksSwap::new(program).0,
        }
    }

    /// The world's frame.
    #[inline]
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Moves the world's clock forward. An earlier frame changes nothing.
    #[inline]
    pub fn advance_to(&mut self, frame: u64) {
        self.now = self.now.max(frame);
    }

    #[inline]
    pub fn rate(&self) -> f64 {
        self.rate
    }

    #[inline]
    pub fn quantum(&self) -> u64 {
        self.quantum
    }

    #[inline]
    pub fn frames_in(&self, seconds: f64) -> u64 {
        nearest_frame(seconds * self.rate).0
    }

    /// The frame that a bus's clock shows.
    #[inline]
    pub fn of_bus(&self, bus: BusId) -> u64 {
        let clock = &self.buses[bus.index()];
        clock.paused_at.unwrap_or(self.now) - clock.paused_frames
    }

    /// How many frames a bus's clock is behind the world's.
    #[inline]
    pub fn lag(&self, bus: BusId) -> u64 {
        self.now - self.of_bus(bus)
    }

    #[inline]
    pub fn is_paused(&self, bus: BusId) -> bool {
        self.buses[bus.index()].paused_at.is_some()
    }

    pub fn has_pause_requests(&self) -> bool {
        self.buses.iter().any(|clock| clock.is_pause_requested)
    }

    /// Records the game's wish, and returns whether it is a change. The clocks follow it at the
    /// next [`Self::apply_pauses`].
    pub fn request_pause(&mut self, bus: BusId, is_paused: bool) -> bool {
        let Some(clock) = self.buses.get_mut(bus.index()) else { return false };
        let is_change = clock.is_pause_requested != is_paused;
        clock.is_pause_requested = is_paused;
        is_change
    }

    /// Stops and starts the clocks, so that a bus runs only if neither it nor one above it is
    /// paused.
    pub fn apply_pauses(&mut self, program: &Program) {
        for bus in program.bus_ids() {
            let is_paused =
                program.bus_and_above(bus).any(|bus| self.buses[bus.index()].is_pause_requested);
            let clock = &mut self.buses[bus.index()];
            match clock.paused_at {
                None if is_paused => clock.paused_at = Some(self.now),
                Some(since) if !is_paused => {
                    clock.paused_at = None;
                    clock.paused_frames += self.now - since;
                }
                _ => {}
            }
        }
    }

    pub fn swap(&mut self, swap: &mut ClocksSwap) {
        carry_over(&mut self.buses, &mut swap.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parts::fixtures::{self, CHILD_BUS, PARENT_BUS};

    #[test]
    fn a_pause_stops_the_clocks_of_a_bus_and_those_below_it() {
        let program = fixtures::program();
        let mut clocks = Clocks::new(&program, &fixtures::settings());
        clocks.advance_to(10);
        assert!(clocks.request_pause(PARENT_BUS, true));
        assert!(!clocks.request_pause(PARENT_BUS, true));
        clocks.apply_pauses(&program);

        clocks.advance_to(25);
        assert_eq!(clocks.of_bus(BusId::MASTER), 25);
        assert_eq!(clocks.of_bus(CHILD_BUS), 10);

        clocks.request_pause(PARENT_BUS, false);
        clocks.apply_pauses(&program);
        clocks.advance_to(30);
        assert_eq!(clocks.of_bus(CHILD_BUS), 15);
        assert_eq!(clocks.lag(CHILD_BUS), 15);
    }

    #[test]
    fn a_bus_stays_paused_until_it_and_its_parent_are_both_resumed() {
        let program = fixtures::program();
        let mut clocks = Clocks::new(&program, &fixtures::settings());
        clocks.request_pause(PARENT_BUS, true);
        clocks.request_pause(CHILD_BUS, true);
        clocks.apply_pauses(&program);

        clocks.request_pause(PARENT_BUS, false);
        clocks.apply_pauses(&program);
        assert!(!clocks.is_paused(PARENT_BUS));
        assert!(clocks.is_paused(CHILD_BUS));
    }
}
