//! Firewheel, with a sampler node and a volume and pan node for each voice.

use std::sync::Arc;
use std::time::Duration;

use audioadapter_buffers::direct::InterleavedSlice;
use firewheel::backend::BackendProcessInfo;
use firewheel::collector::ArcGc;
use firewheel::node::StreamStatus;
use firewheel::nodes::sampler::{PlayFrom, RepeatMode, SamplerNode};
use firewheel::nodes::volume_pan::VolumePanNode;
use firewheel::sample_resource::SampleResource;
use firewheel::{ActivateInfo, FirewheelConfig, FirewheelContext, Volume};

use crate::workload::{BUFFER_FRAMES, RATE, Render, Workload};

pub fn start(work: &Workload) -> Render {
    let mut context = FirewheelContext::new(FirewheelConfig {
        immediate_event_capacity: 4 * work.voices.len(),
        ..Default::default()
    });
    let shared = |clip: &Arc<[f32]>| {
        ArcGc::new_unsized(|| {
            Arc::new(vec![clip.to_vec()]) as Arc<dyn SampleResource + Send + Sync>
        })
    };
    let clips: Vec<_> = work.clips.iter().map(shared).collect();
    let stereo_ports = [(0, 0), (1, 1)];

    for voice in &work.voices {
        let mut sampler = SamplerNode {
            repeat_mode: RepeatMode::RepeatEndlessly,
            speed: voice.speed.into(),
            ..Default::default()
        };
        sampler.start_from(PlayFrom::Seconds(voice.offset_seconds.into()));
        let panner = VolumePanNode {
            volume: Volume::Decibels(20.0 * voice.gain.log10()),
            pan: voice.pan,
            ..Default::default()
        };

        let source = context.add_node(sampler, None).unwrap();
        let panner = context.add_node(panner, None).unwrap();
        context.connect(source, panner, &stereo_ports, false).unwrap();
        context.connect(panner, context.graph_out_node_id(), &stereo_ports, false).unwrap();
        context
            .queue_event_for(source, SamplerNode::set_dyn_sample_event(clips[voice.clip].clone()));
        context.queue_event_for(source, sampler.sync_play_event());
    }

    let stream = ActivateInfo {
        sample_rate: RATE.try_into().unwrap(),
        max_block_frames: (BUFFER_FRAMES as u32).try_into().unwrap(),
        num_stream_in_channels: 0,
        num_stream_out_channels: 2,
        input_to_output_latency_seconds: 0.0,
    };
    let mut processor = context.activate(stream).unwrap();
    let mut played = Duration::ZERO;

    Box::new(move |buffer| {
        context.update().unwrap();
        let info = BackendProcessInfo {
            frames: BUFFER_FRAMES,
            process_timestamp: None,
            duration_since_stream_start: played,
            input_stream_status: StreamStatus::empty(),
            output_stream_status: StreamStatus::empty(),
            dropped_frames: 0,
            process_to_playback_delay: None,
        };
        played += Duration::from_secs(BUFFER_FRAMES as u64) / RATE;
        let input = InterleavedSlice::<&[f32]>::new(&[], 0, 0).unwrap();
        processor.process(
            &input,
            &mut InterleavedSlice::new_mut(buffer, 2, BUFFER_FRAMES).unwrap(),
            info,
        );
    })
}
