//! Positions in the game's world.

use crate::Error;

/// Where an emitter or the listener is, how it moves, and which way it faces.
///
/// Distances are in metres. The axes are right-handed, with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The vectors that [`VECTOR_NAMES`] names.
    pub(crate) vectors: [[f32; 3]; 4],
}

const VECTOR_NAMES: [&str; 4] = ["position", "velocity", "forward", "up"];

impl Pose {
    /// Makes a pose that stands still at this position and faces -z.
    pub fn at(position: [f32; 3]) -> Self {
        Self { vectors: [position, [0.0; 3], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]] }
    }

    /// Sets the orientation. Neither direction needs a length of 1, and `up` only matters for the
    /// listener.
    pub fn facing(self, forward: [f32; 3], up: [f32; 3]) -> Self {
        let [position, velocity, ..] = self.vectors;
        Self { vectors: [position, velocity, forward, up] }
    }

    /// Sets the velocity, in metres a second. It only causes the doppler shift, and moves nothing.
    pub fn moving(self, velocity: [f32; 3]) -> Self {
        let [position, _, forward, up] = self.vectors;
        Self { vectors: [position, velocity, forward, up] }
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
