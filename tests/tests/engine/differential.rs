//! Random programs give the same events in the machine as in a plain evaluator of their trees.

mod evaluator;
mod generator;
mod tree;

use spirant_tests::World;

const FRAMES: u64 = 48_000;

/// Set `PROGRAMS` to try more programs.
#[test]
fn the_machine_agrees_with_a_tree_walker() {
    let count = std::env::var("PROGRAMS").map_or(600, |count| count.parse().unwrap());
    let mut events = 0;
    for seed in 0..count {
        let program = generator::program(seed);
        let script = program.to_string();
        let wanted = evaluator::events(&program, FRAMES);

        let bank = spirant_tests::compile(&script)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{script}"));
        let mut world = World::of(bank, |settings| {
            settings.offline = true;
            settings.capacities.audible_takes = 0;
            settings.capacities.instructions = 1 << 30;
        });
        world.engine.start(world.main, "s0", &[1.into()]).unwrap();
        let is_compared = |event: &String| {
            !event.ends_with("finished")
                && event.split(' ').next().unwrap().parse::<u64>().unwrap() < FRAMES
        };
        let got: Vec<String> = world.run(FRAMES).into_iter().filter(is_compared).collect();
        assert_eq!(got, wanted, "seed {seed}:\n{script}");
        events += wanted.len() as u64;
    }
    assert!(events > 10 * count, "{events}");
}
