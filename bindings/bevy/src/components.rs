use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_time::Time;
use bevy_transform::components::GlobalTransform;
use spirant::Pose;

use crate::Audio;

/// Makes its entity an emitter, which follows the transform if there is one. Removing it, or despawning the entity,
/// fades its voices out.
#[derive(Component, Clone, Debug, Default)]
#[component(immutable, on_insert = add_emitter, on_discard = remove_emitter)]
#[require(Trail)]
pub struct SoundEmitter(Option<String>);

/// Where the world is heard from.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Trail)]
pub struct SoundListener;

/// The latest position, and the pose that the engine has.
#[derive(Component, Default)]
pub(crate) struct Trail(Option<([f32; 3], Pose)>);

impl SoundEmitter {
    /// The name is in its events, and is part of the seed of its chance.
    pub fn named(name: impl Into<String>) -> Self {
        Self(Some(name.into()))
    }
}

fn add_emitter(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let name = world.get::<SoundEmitter>(entity).and_then(|emitter| emitter.0.clone());
    world.get_mut::<Trail>(entity).into_iter().for_each(|mut trail| trail.0 = None);
    world
        .get_resource_mut::<Audio>()
        .into_iter()
        .for_each(|mut audio| audio.add(entity, name.as_deref()));
}

fn remove_emitter(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.get_resource_mut::<Audio>().into_iter().for_each(|mut audio| audio.remove(entity));
}

pub(crate) fn follow_transforms(
    mut audio: ResMut<Audio>,
    time: Option<Res<Time>>,
    mut placed: Query<(Entity, &GlobalTransform, &mut Trail, Has<SoundListener>)>,
) {
    let seconds = time.map_or(0.0, |time| time.delta_secs());
    for (entity, transform, mut trail, is_listener) in &mut placed {
        let position = transform.translation().to_array();
        let before = trail.0.filter(|_| seconds > 0.0).map_or(position, |(before, _)| before);
        let velocity = [0, 1, 2].map(|axis| (position[axis] - before[axis]) / seconds.max(1e-6));
        let [forward, up] = [[0.0, 0.0, -1.0], [0.0, 1.0, 0.0]]
            .map(|axis| transform.affine().transform_vector3(axis.into()).to_array());
        let pose = Pose::at(position).moving(velocity).facing(forward, up);
        // What stands still costs the audio thread nothing. A pose that is not finite leaves the last good one.
        if trail.0.replace((position, pose)).is_none_or(|(_, known)| known != pose) {
            _ = audio.emitter(entity).and_then(|emitter| audio.engine().place(emitter, pose));
            _ = is_listener.then(|| audio.engine().place_listener(pose));
        }
    }
}
