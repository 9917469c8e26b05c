//! Time, in whole frames. The world has one clock, and each bus has another that stands still
//! while the bus is paused.
//!
//! A bus's speed does not change its clock, so its takes' frames stay those of the mixer. It
//! changes the *time* that scripts read there, and how many frames their waits last.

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
    /// The clock of [`BusId::SCENES`].
    scenes: BusClock,
}

#[derive(Clone, Copy)]
struct BusClock {
    /// Whether the game or a scene has paused this very bus.
    is_pause_requested: bool,
    /// The world's frame since which this bus, or one above it, has been paused.
    paused_at: Option<u64>,
    /// How many frames its earlier pauses have lasted.
    paused_frames: u64,
    speed: f64,
    /// The frame of this clock on which the speed was set, and the time then.
    speed_set_at: (u64, f64),
    /// How many times as long as before things take, since the speeds were last set.
    stretch: f64,
}

impl Default for BusClock {
    fn default() -> Self {
        Self {
            is_pause_requested: false,
            paused_at: None,
            paused_frames: 0,
            speed: 1.0,
            speed_set_at: (0, 0.0),
            stretch: 1.0,
        }
    }
}

impl BusClock {
    fn set_paused(&mut self, is_paused: bool, now: u64) {
        match self.paused_at {
            None if is_paused => self.paused_at = Some(now),
            Some(since) if !is_paused => {
                self.paused_at = None;
                self.paused_frames += now - since;
            }
            _ => {}
        }
    }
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
            scenes: BusClock::default(),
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

    #[inline(always)]
    fn clock(&self, bus: BusId) -> &BusClock {
        self.buses.get(bus.index()).unwrap_or(&self.scenes)
    }

    fn clock_mut(&mut self, bus: BusId) -> &mut BusClock {
        self.buses.get_mut(bus.index()).unwrap_or(&mut self.scenes)
    }

    /// The frame that a bus's clock shows.
    #[inline]
    pub fn of_bus(&self, bus: BusId) -> u64 {
        let clock = self.clock(bus);
        clock.paused_at.unwrap_or(self.now) - clock.paused_frames
    }

    /// The time that scripts on a bus read, in frames at a speed of 1.
    #[inline]
    pub fn time_of(&self, bus: BusId) -> f64 {
        let BusClock { speed, speed_set_at: (frame, time), .. } = *self.clock(bus);
        time + (self.of_bus(bus) - frame) as i64 as f64 * speed
    }

    #[inline]
    pub fn speed(&self, bus: BusId) -> f64 {
        self.clock(bus).speed
    }

    /// How many frames pass in a second of a bus's time.
    #[inline]
    pub fn rate_of(&self, bus: BusId) -> f64 {
        self.rate / self.speed(bus)
    }

    /// How many frames it is until a bus's time is `seconds`, if its speed stays as it is.
    pub fn frames_until(&self, bus: BusId, seconds: f64) -> f64 {
        (seconds * self.rate - self.time_of(bus)) / self.speed(bus)
    }

    /// Gives every bus its speed, and returns whether any has changed.
    pub fn set_speeds(&mut self, speed_of: impl Fn(BusId) -> f64) -> bool {
        let mut is_change = false;
        for bus in (0..self.buses.len() as u32).map(BusId).chain([BusId::SCENES]) {
            let present = (self.of_bus(bus), self.time_of(bus));
            let speed = speed_of(if bus == BusId::SCENES { BusId::MASTER } else { bus });
            let clock = self.clock_mut(bus);
            clock.stretch = clock.speed / speed;
            if speed != clock.speed {
                clock.speed = speed;
                clock.speed_set_at = present;
                is_change = true;
            }
        }
        is_change
    }

    /// How many times as long things take on a bus as before the latest [`Self::set_speeds`].
    pub fn stretch(&self, bus: BusId) -> f64 {
        self.clock(bus).stretch
    }

    /// How many frames a bus's clock is behind the world's.
    #[inline]
    pub fn lag(&self, bus: BusId) -> u64 {
        self.now - self.of_bus(bus)
    }

    #[inline]
    pub fn is_paused(&self, bus: BusId) -> bool {
        self.clock(bus).paused_at.is_some()
    }

    pub fn has_pause_requests(&self) -> bool {
        self.buses.iter().any(|clock| clock.is_pause_requested)
    }

    /// Records a wish, and returns whether it is a change. The clocks follow it at the
    /// next [`Self::apply_pauses`].
    pub fn request_pause(&mut self, bus: BusId, is_paused: bool) -> bool {
        if bus.index() >= self.buses.len() && bus != BusId::SCENES {
            return false;
        }
        let clock = self.clock_mut(bus);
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
            self.buses[bus.index()].set_paused(is_paused, self.now);
        }
        self.scenes.set_paused(self.scenes.is_pause_requested, self.now);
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
    fn a_speed_changes_a_buss_time_and_not_its_clock() {
        let mut clocks = Clocks::new(&fixtures::program(), &fixtures::settings());
        clocks.advance_to(10);
        assert!(clocks.set_speeds(|bus| if bus == CHILD_BUS { 0.25 } else { 1.0 }));
        clocks.advance_to(20);
        assert_eq!(clocks.of_bus(CHILD_BUS), 20);
        assert_eq!([PARENT_BUS, CHILD_BUS].map(|bus| clocks.time_of(bus)), [20.0, 12.5]);
        assert_eq!([PARENT_BUS, CHILD_BUS].map(|bus| clocks.stretch(bus)), [1.0, 4.0]);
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
