//! The tree of buses, and the order in which they run.

use super::buffer::PlanarBuffer;
use super::bus::Bus;
use super::filters::FilterBatch;
use super::meter::Meter;
use super::reverb::Reverb;
use super::settings::{BusMix, MixerSettings};

const MASTER: usize = 0;

pub(super) struct BusTree {
    buses: Vec<Bus>,
    /// The index of each bus's parent.
    parents: Vec<usize>,
    /// The indices of all buses, with parents before their children.
    order: Vec<usize>,
    reverb: Reverb,
}

impl BusTree {
    pub fn new(parents: &[usize], settings: &MixerSettings) -> Self {
        let mut order: Vec<usize> = (0..parents.len()).collect();
        order.sort_by_cached_key(|&index| depth(index, parents));

        let mut tree = Self {
            buses: parents.iter().map(|_| Bus::new(settings)).collect(),
            parents: parents.to_vec(),
            order,
            reverb: Reverb::new(settings.rate),
        };
        for index in 0..parents.len() {
            tree.adjust(index, BusMix::default(), settings);
        }
        tree
    }

    /// Takes over the settings, tails and meters of the tree that this one replaces. Each of the
    /// old buses has the same index here, but it may have another parent.
    pub fn take_state_from(&mut self, old: &mut Self) {
        std::mem::swap(&mut self.reverb, &mut old.reverb);
        for (new, old) in self.buses.iter_mut().zip(&mut old.buses) {
            std::mem::swap(new, old);
        }
    }

    pub fn meters(&self) -> impl Iterator<Item = Meter> {
        self.buses.iter().map(Bus::meter)
    }

    pub fn adjust(&mut self, index: usize, mix: BusMix, settings: &MixerSettings) {
        let Some(bus) = self.buses.get_mut(index) else { return };
        bus.adjust(mix, settings);
        if index == MASTER {
            self.reverb.set_decay(mix.decay, settings.ramp_quanta());
        }
    }

    /// The buffer to which a bus's takes are added in this quantum.
    #[inline]
    pub fn input(&mut self, index: usize) -> &mut PlanarBuffer {
        self.buses[index].input()
    }

    /// Runs each bus into its parent. Returns the master's output, or `None` if that is silent.
    pub fn render(
        &mut self,
        batch: &mut FilterBatch,
        settings: &MixerSettings,
    ) -> Option<&PlanarBuffer> {
        let meter_decay = Meter::decay_per_quantum(settings);
        for &index in self.order.iter().rev() {
            let bus = &mut self.buses[index];
            bus.process((index == MASTER).then_some(&mut self.reverb), batch, settings);
            bus.update_meter(meter_decay);

            if index != MASTER
                && let Ok([bus, parent]) = self.buses.get_disjoint_mut([index, self.parents[index]])
            {
                bus.mix_into(parent, settings.simd);
            }
        }
        self.buses[MASTER].output()
    }
}

/// How many buses lie on the way from this one to the master. It ends even if `parents` has a loop.
fn depth(index: usize, parents: &[usize]) -> usize {
    let parent_of = |&index: &usize| (index != MASTER).then(|| parents[index]);
    std::iter::successors(Some(index), parent_of).take(parents.len()).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Layout, Quality, Simd};

    const SETTINGS: MixerSettings = MixerSettings {
        rate: 48_000,
        quantum: 128,
        quality: Quality::Fast,
        simd: Simd::SCALAR,
        layout: Layout::Stereo,
        takes: 0,
        streams: 0,
        decoders: 0,
    };

    fn with_gain(gain: f32) -> BusMix {
        BusMix { gain, ..BusMix::default() }
    }

    /// The master's first frame, left and right, when a bus gets a steady 1 on its left.
    fn output_for_input_at(tree: &mut BusTree, bus: usize) -> [f32; 2] {
        tree.input(bus).channel_mut(0).fill(1.0);
        let master = tree.render(&mut FilterBatch::default(), &SETTINGS).unwrap();
        [master.channel(0)[0], master.channel(1)[0]]
    }

    #[test]
    fn gains_multiply_up_the_tree_whatever_the_order_of_the_buses() {
        let mut tree = BusTree::new(&[0, 2, 0], &SETTINGS);
        tree.adjust(1, with_gain(0.5), &SETTINGS);
        tree.adjust(2, with_gain(0.25), &SETTINGS);

        assert_eq!(output_for_input_at(&mut tree, 1), [0.125, 0.0]);
        assert!(tree.render(&mut FilterBatch::default(), &SETTINGS).is_none());
    }

    #[test]
    fn a_width_of_zero_is_mono() {
        let mut tree = BusTree::new(&[0], &SETTINGS);
        tree.adjust(0, BusMix { width: 0.0, ..BusMix::default() }, &SETTINGS);
        assert_eq!(output_for_input_at(&mut tree, 0), [0.5, 0.5]);
    }

    #[test]
    fn a_bus_keeps_its_settings_when_a_reload_gives_it_another_parent() {
        let mut old = BusTree::new(&[0, 0], &SETTINGS);
        old.adjust(1, with_gain(0.5), &SETTINGS);

        let mut new = BusTree::new(&[0, 2, 0], &SETTINGS);
        new.take_state_from(&mut old);
        new.adjust(2, with_gain(0.5), &SETTINGS);
        assert_eq!(output_for_input_at(&mut new, 1), [0.25, 0.0]);
    }

    #[test]
    fn the_reverb_rings_on_after_its_input_and_then_stops() {
        let mut tree = BusTree::new(&[0, 0], &SETTINGS);
        tree.adjust(0, BusMix { decay: 0.2, ..BusMix::default() }, &SETTINGS);
        tree.adjust(1, BusMix { send: 1.0, ..BusMix::default() }, &SETTINGS);
        output_for_input_at(&mut tree, 1);

        let mut batch = FilterBatch::default();
        let mut quanta = 0;
        while tree.render(&mut batch, &SETTINGS).is_some() {
            quanta += 1;
            assert!(quanta < 375, "it still rings after a second");
        }
        assert!(quanta > 75, "it rang for only {quanta} quanta");
    }
}
