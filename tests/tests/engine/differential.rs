//! Programs that are made up at random give the same events from the machine as from a plain walk over their trees.

mod evaluator;
mod generator;
mod tree;

use spirant_tests::World;

const FRAMES: u64 = 48_000;

/// `PROGRAMS=100000` tries more of them.
#[test]
fn the_machine_agrees_with_a_tree_walker() {
    let (count, mut events) =
        (std::env::var("PROGRAMS").map_or(600, |count| count.parse().unwrap()), 0);
    for seed in 0..count {
        let program = generator::program(seed);
        let (script, wanted) = (program.to_string(), evaluator::events(&program, FRAMES));
        let mut settings = spirant::Settings::default();
        (settings.offline, settings.capacities.audible_takes, settings.capacities.instructions) =
            (true, 0, 1 << 30);
        let bank = spirant_tests::compile(&script)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{script}"));
        let mut world = World::of(bank, |own| *own = settings);
        world.engine.start(world.main, "s0", &[1.into()]).unwrap();
        let is_compared = |event: &String| {
            !event.ends_with("finished")
                && event.split(' ').next().unwrap().parse::<u64>().unwrap() < FRAMES
        };
        assert_eq!(
            Vec::from_iter(world.run(FRAMES).into_iter().filter(is_compared)),
            wanted,
            "seed {seed}:\n{script}"
        );
        events += wanted.len() as u64;
    }
    assert!(events > 10 * count, "{events}");
}
