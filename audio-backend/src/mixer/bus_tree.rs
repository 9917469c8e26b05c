//! The tree of buses. A bus that nothing has reached is not visited.

use super::filters::{Batch, Chain};
use super::reverb::Reverb;
use super::{MixerSettings, Planes};
use crate::layout::EFFECTS;
use crate::{MAX_CHANNELS, MAX_QUANTUM};

/// How long a meter takes to fall by a factor of e.
const METER_SECONDS: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BusMix {
    pub gain: f32,
    /// In hertz, with 0 for none.
    pub lowpass: f32,
    pub highpass: f32,
    /// The gain into the reverb, after the bus's own.
    pub send: f32,
    /// From 0 for mono to 1.
    pub width: f32,
    /// The seconds in which the reverb falls by 60 dB. Only the master's counts.
    pub decay: f32,
}

impl Default for BusMix {
    fn default() -> Self {
        Self { gain: 1.0, lowpass: 0.0, highpass: 0.0, send: 0.0, width: 1.0, decay: 1.2 }
    }
}

/// Amplitudes, after the bus's own volume.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Meter {
    pub peak: f32,
    pub rms: f32,
}

/// A value on its way to a target, in whole quanta.
#[derive(Clone, Copy, Default)]
struct Ramp {
    from: f32,
    target: f32,
    left: u32,
}

impl Ramp {
    fn aim(&mut self, target: f32, quanta: u32) {
        if target != self.target || quanta == 0 {
            *self =
                Self { from: if quanta == 0 { target } else { self.from }, target, left: quanta };
        }
    }

    /// The values at the start and the end of this quantum.
    fn next(&mut self) -> [f32; 2] {
        let to = if self.left > 1 {
            self.from + (self.target - self.from) / self.left as f32
        } else {
            self.target
        };
        self.left = self.left.saturating_sub(1);
        [std::mem::replace(&mut self.from, to), to]
    }
}

struct Bus {
    parent: usize,
    planes: Planes,
    /// Whether anything has reached it in this quantum, and in the last.
    is_live: bool,
    was_live: bool,
    gain: Ramp,
    send: Ramp,
    width: Ramp,
    /// Its gain and those of its ancestors below the master, at the start and the end of this quantum.
    reach: [f32; 2],
    own: [f32; 2],
    chains: [Chain; MAX_CHANNELS],
    meter: Meter,
}

pub(super) struct Buses {
    buses: Vec<Bus>,
    /// Parents before their children.
    order: Vec<usize>,
    reverb: Reverb,
}

fn line([from, to]: [f32; 2], frames: usize) -> impl Iterator<Item = f32> {
    let slope = (to - from) / frames as f32;
    (0..frames as i32).map(move |index| from + slope * index as f32)
}

impl Buses {
    pub fn new(parents: &[usize], settings: &MixerSettings) -> Self {
        let bus = |&parent: &usize| Bus {
            parent,
            planes: Planes::new(settings.layout.mixed_channels(), settings.quantum),
            is_live: false,
            was_live: false,
            gain: Ramp::default(),
            send: Ramp::default(),
            width: Ramp::default(),
            reach: [1.0; 2],
            own: [1.0; 2],
            chains: Default::default(),
            meter: Meter::default(),
        };
        let depth = |bus: &usize| {
            std::iter::successors(Some(*bus), |&bus| (bus > 0).then(|| parents[bus]))
                .take(parents.len())
                .count()
        };
        let mut order = Vec::from_iter(0..parents.len());
        order.sort_by_cached_key(depth);
        let mut buses = Self {
            buses: parents.iter().map(bus).collect(),
            order,
            reverb: Reverb::new(settings.rate),
        };
        (0..parents.len()).for_each(|bus| buses.adjust(bus, BusMix::default(), settings));
        buses
    }

    /// Takes over all that sounds in the old tree, whose buses are the first of this one's.
    pub fn succeed(&mut self, old: &mut Self) {
        std::mem::swap(&mut self.reverb, &mut old.reverb);
        for (new, old) in self.buses.iter_mut().zip(&mut old.buses) {
            old.parent = new.parent;
            std::mem::swap(new, old);
        }
    }

    pub fn meters(&self) -> impl Iterator<Item = Meter> {
        self.buses.iter().map(|bus| bus.meter)
    }

    /// A silent bus has nothing to click, and takes its new values at once.
    pub fn adjust(&mut self, index: usize, mix: BusMix, settings: &MixerSettings) {
        let Some(bus) = self.buses.get_mut(index) else { return };
        let quanta = if bus.was_live { settings.ramp_quanta() } else { 0 };
        for (ramp, target) in
            [(&mut bus.gain, mix.gain), (&mut bus.send, mix.send), (&mut bus.width, mix.width)]
        {
            ramp.aim(target, quanta);
        }
        bus.chains.iter_mut().for_each(|chain| {
            chain.tune([mix.lowpass, 0.0, mix.highpass, 0.0], settings.rate, quanta)
        });
        if index == 0 {
            self.reverb.set_decay(mix.decay);
        }
    }

    pub fn input(&mut self, index: usize) -> &mut Planes {
        let bus = &mut self.buses[index];
        if !std::mem::replace(&mut bus.is_live, true) {
            bus.planes.clear();
        }
        &mut bus.planes
    }

    /// Runs each bus into its parent, and gives the master unless it is silent.
    pub fn finish(&mut self, batch: &mut Batch, settings: &MixerSettings) -> Option<&Planes> {
        for &index in &self.order {
            let (above, bus) = (self.buses[self.buses[index].parent].reach, &mut self.buses[index]);
            bus.own = bus.gain.next();
            bus.reach =
                if index == 0 { [1.0; 2] } else { [0, 1].map(|end| above[end] * bus.own[end]) };
        }
        let fall = libm::expf(-(settings.quantum as f32) / (METER_SECONDS * settings.rate as f32));
        for place in (0..self.order.len()).rev() {
            let index = self.order[place];
            self.run(index, batch, settings);
            let bus = &mut self.buses[index];
            bus.was_live = std::mem::take(&mut bus.is_live);
            bus.measure(fall);
            if bus.was_live && index > 0 {
                let parent = bus.parent;
                self.input(parent);
                let Ok([bus, parent]) = self.buses.get_disjoint_mut([index, parent]) else {
                    continue;
                };
                parent
                    .planes
                    .channels_mut()
                    .zip(bus.planes.channels())
                    .for_each(|(out, samples)| settings.simd.accumulate(out, samples, 1.0, 0.0));
            }
        }
        Some(&self.buses[0]).filter(|master| master.was_live).map(|master| &master.planes)
    }

    fn run(&mut self, index: usize, batch: &mut Batch, settings: &MixerSettings) {
        if self.buses[index].chains.iter().any(Chain::rings) || (index == 0 && self.reverb.rings())
        {
            self.input(index);
        }
        let bus = &mut self.buses[index];
        let (send, width) = (bus.send.next(), bus.width.next());
        if !bus.is_live {
            return;
        }
        let send = [0, 1].map(|end| send[end] * bus.reach[end]);
        // The master's volume and filters hold for the reverb too, so it comes in before them.
        if index == 0 {
            self.reverb.feed(&bus.planes, line(send, settings.quantum), send != [0.0; 2]);
            self.reverb.pour(&mut bus.planes);
        }
        bus.filter(batch, settings);
        if index > 0 {
            self.reverb.feed(&bus.planes, line(send, settings.quantum), send != [0.0; 2]);
        }
        if width != [1.0; 2] {
            bus.narrow(width, settings.quantum);
        }
        for samples in bus.planes.channels_mut().filter(|_| bus.own != [1.0; 2]) {
            samples
                .iter_mut()
                .zip(line(bus.own, settings.quantum))
                .for_each(|(sample, gain)| *sample *= gain);
        }
    }
}

impl Bus {
    fn filter(&mut self, batch: &mut Batch, settings: &MixerSettings) {
        if self.chains[0].is_on() {
            self.planes
                .channels()
                .enumerate()
                .for_each(|(lane, samples)| batch.load(lane, &self.chains[lane], 0, samples));
            batch.run(self.planes.channels().len(), settings.quantum, settings.simd);
            self.planes.channels_mut().enumerate().for_each(|(lane, samples)| {
                samples.copy_from_slice(
                    &batch.unload(lane, &mut self.chains[lane])[..settings.quantum],
                )
            });
        }
    }

    /// Toward the sum of all channels in both front speakers, which leaves a centred take as it is.
    fn narrow(&mut self, width: [f32; 2], frames: usize) {
        let mut middle = [0.0; MAX_QUANTUM];
        for (_, samples) in
            self.planes.channels().enumerate().filter(|&(channel, _)| channel != EFFECTS)
        {
            middle.iter_mut().zip(samples).for_each(|(middle, sample)| *middle += 0.5 * sample);
        }
        for (channel, samples) in self.planes.channels_mut().enumerate() {
            for ((sample, middle), width) in samples.iter_mut().zip(middle).zip(line(width, frames))
            {
                *sample = *sample * width + if channel < 2 { middle * (1.0 - width) } else { 0.0 };
            }
        }
    }

    fn measure(&mut self, fall: f32) {
        let (mut peak, mut power) = (0.0_f32, 0.0);
        for samples in self.planes.channels().filter(|_| self.was_live) {
            // In lanes, so that no sum waits for the one before.
            let (mut peaks, mut sums) = ([0.0_f32; 8], [0.0; 8]);
            for samples in samples.chunks(8) {
                for ((peak, sum), sample) in peaks.iter_mut().zip(&mut sums).zip(samples) {
                    (*peak, *sum) = (
                        if sample.abs() > *peak { sample.abs() } else { *peak },
                        *sum + sample * sample,
                    );
                }
            }
            peak = peaks.into_iter().fold(peak, f32::max);
            // Over two channels in every layout, so that a take reads the same in all.
            power += sums.iter().sum::<f32>() / (2 * samples.len()) as f32;
        }
        let (peak, rms) = (
            peak.max(self.meter.peak * fall),
            (power + (self.meter.rms * self.meter.rms - power) * fall).sqrt(),
        );
        self.meter = if peak.max(rms) < 1e-6 { Meter::default() } else { Meter { peak, rms } };
    }
}
