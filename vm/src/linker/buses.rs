//! Links buses, whose settings several units may add to.

use super::changes::LinkError;
use super::units::{Departure, Unit, Units};
use crate::op::SoundId;
use crate::program::{Presence, Program};
use crate::verify::check_buses;

pub fn settle(linked: &mut Program, units: &Units, departure: &Departure) -> Result<(), LinkError> {
    for &id in &departure.ids.buses {
        let bus = &mut linked.buses[id as usize];
        if departure.is_drop {
            bus.presence = Presence::Gone;
            bus.settings.clear();
        } else if bus.presence == Presence::Declared {
            bus.presence = Presence::Retired;
        }
    }

    for &id in units.iter().flat_map(|unit| &unit.ids.buses) {
        let bus = &mut linked.buses[id as usize];
        bus.presence = Presence::Declared;
        bus.settings.clear();
    }
    for Unit { program: unit, ids, .. } in units.iter() {
        for (bus, &id) in unit.buses.iter().zip(&ids.buses) {
            let settings = &mut linked.buses[id as usize].settings;
            settings.extend(bus.settings.iter().map(|sound| SoundId(ids.sounds[sound.index()])));
            settings.sort();
            settings.dedup();
        }
    }
    // A reload may give a bus a parent that another unit has below it.
    check_buses(linked).map_err(LinkError::Unverified)
}
