/// Where an emitter or the listener is. Metres, right-handed, with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose(pub(crate) spirant_vm::Pose);

impl Pose {
    /// Standing still, and facing -z.
    pub fn at(position: [f32; 3]) -> Self {
        Self(spirant_vm::Pose {
            position: position.map(f64::from),
            velocity: [0.0; 3],
            forward: [0.0, 0.0, -1.0],
            up: [0.0, 1.0, 0.0],
        })
    }

    /// Neither direction needs a length of 1. Only the listener's `up` counts.
    pub fn facing(self, forward: [f32; 3], up: [f32; 3]) -> Self {
        Self(spirant_vm::Pose { forward: forward.map(f64::from), up: up.map(f64::from), ..self.0 })
    }

    /// In metres a second. It only sets the doppler shift, and moves nothing.
    pub fn moving(self, velocity: [f32; 3]) -> Self {
        Self(spirant_vm::Pose { velocity: velocity.map(f64::from), ..self.0 })
    }
}
