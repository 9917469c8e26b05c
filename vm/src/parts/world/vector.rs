//! Points and directions in space.

const FARTHEST: f64 = 1e9;

pub type Vector = [f64; 3];

pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub fn between(from: Vector, to: Vector) -> Vector {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

pub fn length(vector: Vector) -> f64 {
    dot(vector, vector).sqrt()
}

pub fn normalized(vector: Vector) -> Option<Vector> {
    let length = length(vector);
    length.is_normal().then(|| vector.map(|part| part / length))
}

pub fn bounded(vector: Vector) -> Vector {
    vector.map(|part| part.clamp(-FARTHEST, FARTHEST))
}
