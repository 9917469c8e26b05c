//! Where emitters and the listener are, and what follows from it. Metres, right-handed, with y up.

use super::Machine;
use super::world::World;
use crate::op::{Control, Coordinate};
use crate::output::{EmitterKey, Output};
use crate::store::NIL;

pub(super) const SPEED_OF_SOUND: f64 = 343.0;
/// Nearer than this, a sound loses its direction, so that it does not flip sides as it passes through.
const NEAR: f64 = 1.0;
/// The game moves things once a frame. They take this long to get there, so that the steps are not heard.
const GAME_MOVE_SECONDS: f64 = 0.02;
/// A longer move by the game is a jump.
const LONGEST_STEP: f64 = 50.0;
const FARTHEST: f64 = 1e9;

type Vector = [f64; 3];

/// Where the game puts something. Directions need not have a length of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vector,
    pub velocity: Vector,
    pub forward: Vector,
    pub up: Vector,
}

#[derive(Clone, Copy)]
pub(super) struct Placement {
    is_placed: bool,
    /// It is on its way from one to the other from the frame `leaves_at`, for `way` frames.
    from: Vector,
    to: Vector,
    leaves_at: u64,
    way: u64,
    /// It holds until the frame `coasts_until`.
    velocity: Vector,
    coasts_until: u64,
    forward: Vector,
    right: Vector,
    /// The last frame on which anything about it changes.
    pub settles_at: u64,
}

impl Default for Placement {
    fn default() -> Self {
        let (forward, right) = ([0.0, 0.0, -1.0], [1.0, 0.0, 0.0]);
        Self {
            is_placed: false,
            from: [0.0; 3],
            to: [0.0; 3],
            leaves_at: 0,
            way: 0,
            velocity: [0.0; 3],
            coasts_until: 0,
            forward,
            right,
            settles_at: 0,
        }
    }
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn between(from: Vector, to: Vector) -> Vector {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

fn length(vector: Vector) -> f64 {
    dot(vector, vector).sqrt()
}

fn unit(vector: Vector) -> Option<Vector> {
    Some(length(vector))
        .filter(|length| length.is_normal())
        .map(|length| vector.map(|part| part / length))
}

impl Placement {
    fn position(&self, now: u64) -> Vector {
        if now >= self.leaves_at + self.way {
            return self.to;
        }
        let (along, [x, y, z]) =
            ((now - self.leaves_at) as f64 / self.way as f64, between(self.from, self.to));
        [self.from[0] + x * along, self.from[1] + y * along, self.from[2] + z * along]
    }

    fn velocity(&self, now: u64) -> Vector {
        if now < self.coasts_until { self.velocity } else { [0.0; 3] }
    }

    fn head_for(&mut self, to: Vector, now: u64, frames: u64) {
        (self.from, self.to) = (self.position(now), to.map(|part| part.clamp(-FARTHEST, FARTHEST)));
        (self.leaves_at, self.way) = (now, frames);
        (self.is_placed, self.settles_at) = (true, now + frames);
    }

    /// A direction of no length changes nothing.
    fn face(&mut self, forward: Vector, up: Vector) {
        self.forward = unit(forward).unwrap_or(self.forward);
        let [f, u] = [self.forward, up];
        self.right =
            unit([f[1] * u[2] - f[2] * u[1], f[2] * u[0] - f[0] * u[2], f[0] * u[1] - f[1] * u[0]])
                .unwrap_or(self.right);
    }
}

impl World {
    /// From the listener. An emitter that was never placed is where the listener is.
    fn offset(&self, emitter: u32) -> Vector {
        let place = &self.places[emitter];
        if place.is_placed {
            between(self.listener.position(self.now), place.position(self.now))
        } else {
            [0.0; 3]
        }
    }

    pub fn distance(&self, emitter: u32) -> f64 {
        length(self.offset(emitter))
    }

    pub fn direction(&self, emitter: u32) -> [f32; 2] {
        let offset = self.offset(emitter);
        [self.listener.right, self.listener.forward]
            .map(|axis| (dot(offset, axis) / length(offset).max(NEAR)) as f32)
    }

    /// A take's volume with those above it, and its falloff.
    pub fn level_of(&self, slot: u32) -> f64 {
        let voice = &self.voices[slot];
        let falloff = voice
            .traits
            .falloff
            .and_then(|id| self.program.curves.get(id.index()))
            .filter(|_| self.places[voice.emitter].is_placed);
        self.total_controls(slot)[Control::Volume as usize]
            + falloff.map_or(0.0, |curve| curve.at(self.distance(voice.emitter)))
    }

    /// In semitones. Speeds count up to half that of sound.
    pub fn doppler_shift(&self, emitter: u32) -> f64 {
        let Some(outward) = unit(self.offset(emitter)) else { return 0.0 };
        let pace = |place: &Placement| {
            SPEED_OF_SOUND
                + dot(place.velocity(self.now), outward)
                    .clamp(-SPEED_OF_SOUND / 2.0, SPEED_OF_SOUND / 2.0)
        };
        12.0 * libm::log2(pace(&self.listener) / pace(&self.places[emitter]))
    }

    pub fn coordinate(&self, emitter: u32, coordinate: Coordinate) -> f64 {
        let place = &self.places[emitter];
        match coordinate {
            Coordinate::Distance => self.distance(emitter),
            Coordinate::Angle => unit(self.offset(emitter)).map_or(0.0, |outward| {
                libm::acos(-dot(outward, place.forward).clamp(-1.0, 1.0)).to_degrees()
            }),
            axis => place.position(self.now)[axis as usize],
        }
    }

    fn placement_of(&mut self, emitter: Option<u32>) -> &mut Placement {
        emitter.map_or(&mut self.listener, |emitter| &mut self.places[emitter])
    }
}

impl Machine {
    /// `None` is the listener.
    pub fn place(&mut self, emitter: Option<EmitterKey>, pose: &Pose) {
        let (emitter, now, frames) = (
            emitter.map(|key| self.keyed_emitter(key)),
            self.world.now,
            self.frames_in(GAME_MOVE_SECONDS),
        );
        if emitter != Some(NIL) {
            let place = self.world.placement_of(emitter);
            let is_step = place.is_placed
                && length(between(place.position(now), pose.position)) < LONGEST_STEP;
            place.head_for(pose.position, now, if is_step { frames } else { 0 });
            (place.velocity, place.coasts_until) =
                (pose.velocity.map(|speed| speed.clamp(-FARTHEST, FARTHEST)), u64::MAX);
            place.face(pose.forward, pose.up);
            self.note_move(emitter, NIL);
        }
    }

    /// A scene's `move`. `terms` are the place, the time, and the direction to face.
    pub(super) fn glide_to(
        &mut self,
        emitter: Option<u32>,
        [x, y, z, seconds, forward @ ..]: [f64; 7],
        by: u32,
    ) {
        let (now, frames, rate) = (self.world.now, self.frames_in(seconds), self.world.rate);
        if emitter != Some(NIL) {
            let place = self.world.placement_of(emitter);
            place.head_for([x, y, z], now, frames);
            (place.velocity, place.coasts_until) = (
                between(place.from, place.to).map(|part| part * rate / frames.max(1) as f64),
                now + frames,
            );
            place.face(forward, [0.0, 1.0, 0.0]);
            self.note_move(emitter, by);
        }
    }

    pub(super) fn note_move(&mut self, emitter: Option<u32>, by: u32) {
        let (now, place) = (self.world.now, self.world.placement_of(emitter));
        place.settles_at = place.settles_at.max(now);
        self.space_settles_at = self.space_settles_at.max(Some(place.settles_at));
        self.announce(self.world.emitter_topic(emitter.unwrap_or(NIL)), by);
    }

    /// Takes with doppler are followed whether or not they are heard, since their ends move. The others
    /// take turns, each in every second quantum, which the mixer's ramps bridge.
    pub(super) fn follow_moves(&mut self, out: &mut impl Output) {
        let quantum = u64::from(self.settings.quantum);
        let (since, turn) =
            (self.world.now.saturating_sub(2 * quantum), (self.world.now / quantum % 2) as u32);
        if self.space_settles_at.is_none_or(|frame| frame < since) {
            return;
        }
        let rosters: [fn(&Self) -> &[u32]; 3] = [
            |machine| machine.dopplers.members(),
            |machine| machine.hearing.mixed.members(),
            |machine| machine.hearing.fading.members(),
        ];
        for (index, roster) in rosters.into_iter().enumerate() {
            for place in 0..roster(self).len() {
                let id = roster(self)[place];
                if index > 0 && id % 2 != turn {
                    continue;
                }
                let slot = self.takes[id].slot;
                let placement = &self.world.places[self.world.voices[slot].emitter];
                match placement.settles_at >= since
                    || (placement.is_placed && self.world.listener.settles_at >= since)
                {
                    true if index == 0 => self.remix_take(slot, out),
                    true => self.tell_mixer(id, out),
                    false => {}
                }
            }
        }
    }
}
