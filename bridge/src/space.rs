//! Positions in the game's world.

use crate::{Error, Settings};

/// Where an emitter or the listener is, how it moves, and which way it faces.
///
/// It is in the engine's [`axes`](crate::Settings::axes) and
/// [unit of length](crate::Settings::metres_per_unit).
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    /// The vectors that [`VECTOR_NAMES`] names.
    pub(crate) vectors: [[f32; 3]; 4],
    /// Until the game gives an orientation, the last two vectors are in the machine's axes.
    is_oriented: bool,
}

/// The game's coordinate system. Each variant says where right and forward are for a pose that has
/// been given no orientation. Scripts always see the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axes {
    /// Right is +x and forward is -z, as in Bevy, Godot and OpenGL.
    #[default]
    RightHandedYUp,
    /// Right is +x and forward is +z, as in Unity.
    LeftHandedYUp,
    /// Right is +x and forward is +y.
    RightHandedZUp,
    /// Right is +y and forward is +x, as in Unreal.
    LeftHandedZUp,
}

impl Axes {
    fn for_machine(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        match self {
            Self::RightHandedYUp => [x, y, z],
            Self::LeftHandedYUp => [x, y, -z],
            Self::RightHandedZUp => [x, z, -y],
            Self::LeftHandedZUp => [y, z, -x],
        }
    }
}

impl PartialEq for Pose {
    fn eq(&self, other: &Self) -> bool {
        self.vectors == other.vectors
    }
}

const VECTOR_NAMES: [&str; 4] = ["position", "velocity", "forward", "up"];

impl Pose {
    /// Makes a pose that stands still at this position and faces [forward](Axes).
    pub fn at(position: [f32; 3]) -> Self {
        let vectors = [position, [0.0; 3], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]];
        Self { vectors, is_oriented: false }
    }

    /// Sets the orientation. Neither direction needs a length of 1, and `up` only matters for the
    /// listener.
    pub fn facing(self, forward: [f32; 3], up: [f32; 3]) -> Self {
        let [position, velocity, ..] = self.vectors;
        Self::of([position, velocity, forward, up])
    }

    /// Sets the velocity, in units a second. It only causes the doppler shift, and moves nothing.
    pub fn moving(self, velocity: [f32; 3]) -> Self {
        let [position, _, forward, up] = self.vectors;
        Self { vectors: [position, velocity, forward, up], ..self }
    }

    pub(crate) fn of(vectors: [[f32; 3]; 4]) -> Self {
        Self { vectors, is_oriented: true }
    }

    /// Converts a pose of the game's to metres and the machine's axes, which captures hold too.
    pub(crate) fn converted(self, settings: &Settings) -> Self {
        let [position, velocity, forward, up] = self.vectors;
        let length =
            |vector| settings.axes.for_machine(vector).map(|part| part * settings.metres_per_unit);
        let direction =
            |vector| if self.is_oriented { settings.axes.for_machine(vector) } else { vector };
        Self::of([length(position), length(velocity), direction(forward), direction(up)])
    }

    pub(crate) fn check_finite(&self) -> Result<(), Error> {
        for (name, vector) in VECTOR_NAMES.into_iter().zip(self.vectors) {
            if !vector.iter().all(|part| part.is_finite()) {
                return Err(Error::WrongValue {
                    name: name.into(),
                    needed: "finite numbers".into(),
                    given: format!("`{vector:?}`"),
                });
            }
        }
        Ok(())
    }

    pub(crate) fn for_machine(&self) -> spirant_vm::Pose {
        let [position, velocity, forward, up] = self.vectors.map(|vector| vector.map(f64::from));
        spirant_vm::Pose { position, velocity, forward, up }
    }
}
