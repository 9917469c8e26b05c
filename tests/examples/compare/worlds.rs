//! The cases that come from generated worlds.

use crate::case::{Case, OUTPUTS};

const WORLDS_PER_CASE: usize = 50;

/// One world in this many also goes through the command line, which costs far more.
const WORLDS_PER_SCENE: usize = 20;

pub fn cases(world_count: usize) -> Vec<Case> {
    let mut cases = Vec::new();
    for first in (0..world_count).step_by(WORLDS_PER_CASE) {
        let count = WORLDS_PER_CASE.min(world_count - first);
        let commands = vec![format!("worlds digest {first} {count}")];
        cases.push(Case { name: format!("worlds-{first}"), commands, ..Case::default() });
    }
    cases.extend((0..world_count.div_ceil(WORLDS_PER_SCENE)).map(scene));
    cases
}

/// Covers what a game cannot see of a world: its bytecode, its trace, its bank and its capture.
fn scene(seed: usize) -> Case {
    let main = "stored/version-0";
    let run = format!("--seconds 2 --rate 8000 --seed {seed} --quality fast");
    let commands = vec![
        format!("worlds dump {seed} stored"),
        format!("spirant disasm {main}"),
        format!("spirant render {main} --scene director {run} --why {OUTPUTS}"),
        format!("spirant build {main} --out stored/main.bank"),
        "spirant build stored/level --out stored/level.bank --needs stored/main.bank".into(),
    ];
    let readers = vec![
        format!("spirant replay stored/run.capture --with {main} --with stored/level {OUTPUTS}"),
        format!("spirant render stored/main.bank --sound top0 {run} {OUTPUTS}"),
    ];
    Case { name: format!("scenes-{seed}"), commands, readers, ..Case::default() }
}
