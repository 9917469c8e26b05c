/// Where an emitter or the listener is. Metres, right-handed, with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Its position, velocity, forward and up.
    pub(crate) vectors: [[f32; 3]; 4],
}

impl Pose {
    /// Standing still, and facing -z.
    pub fn at(position: [f32; 3]) -> Self {
        Self { vectors: [position, [0.0; 3], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]] }
    }

    /// Neither direction needs a length of 1. Only the listener's `up` counts.
    pub fn facing(mut self, forward: [f32; 3], up: [f32; 3]) -> Self {
        [self.vectors[2], self.vectors[3]] = [forward, up];
        self
    }

    /// In metres a second. It only sets the doppler shift, and moves nothing.
    pub fn moving(mut self, velocity: [f32; 3]) -> Self {
        self.vectors[1] = velocity;
        self
    }

    pub(crate) fn widened(&self) -> spirant_vm::Pose {
        let [position, velocity, forward, up] = self.vectors.map(|vector| vector.map(f64::from));
        spirant_vm::Pose { position, velocity, forward, up }
    }
}
