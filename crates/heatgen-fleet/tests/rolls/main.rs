//! Random changes, failed and interrupted anywhere, and then finished or taken back.

mod surprises;
mod traps;
mod world;

use heatgen_fleet::{Ailment, Infrastructure, Rehearsal};

use crate::world::{Profile, World};

fn assert_is_at(world: &World, goal: Profile, case: &str) {
    assert_eq!(*world.faults.borrow(), [""; 0], "{case}");
    assert!(world.is_at(goal), "{case}: {:?}", world.servers.borrow());
}

#[test]
fn a_roll_that_stops_anywhere_ends_well_and_can_be_taken_back() {
    let mut stops = 0;
    for seed in 0..12 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (old, new) = (Profile::random(random), Profile::random(random));
        for (luck, is_killed, goes_back) in (0..).map(|it| (it / 4, it % 2 == 0, it % 4 < 2)) {
            let case = format!("seed {seed}, call {luck}, killed {is_killed}, back {goes_back}");
            let world = World::running(old);
            world.luck.set(luck);
            world.is_killed.set(is_killed);
            world.failure.set([Ailment::Unbuilt, Ailment::FailedToBoot][random.usize(..2)]);
            if world.deploy(new).is_ok() {
                assert_is_at(&world, new, &case);
                break;
            }
            stops += 1;
            let is_cordoned = world.servers.borrow().iter().any(|it| it.is_cordoned);
            assert!(is_killed || !is_cordoned, "{case}: a node is left cordoned");
            world.luck.set(usize::MAX);
            let goal = if goes_back { old } else { new };
            world.deploy(goal).unwrap_or_else(|halt| panic!("{case}: {halt:?}"));
            assert_is_at(&world, goal, &case);
        }
    }
    assert!(stops > 800, "only {stops} runs were stopped");
}

#[test]
fn the_steps_taken_are_those_rehearsed() {
    for seed in 0..200 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (world, goal) = (World::running(Profile::random(random)), Profile::random(random));
        world.goal.set(goal);
        let rehearsal = Rehearsal::of(&world.look().unwrap(), true);
        let rehearsed = Vec::from_iter(rehearsal.steps.iter().map(|(step, _)| step.to_string()));
        assert_eq!(world.deploy(goal).unwrap(), rehearsed, "seed {seed}");
    }
}

#[test]
fn a_stopped_manager_stops_the_roll_before_any_other_is_touched() {
    let profile = Profile { counts: [3, 2, 0], image: 0, flavor: 0, max_unavailable: 1 };
    let world = World::running(profile);
    world.goal.set(Profile { image: 1, ..profile });
    let mut fleet = world.look().unwrap();
    fleet.nodes[1].ailment = Some(Ailment::Stopped);
    let Rehearsal { steps, stop, held_up } = Rehearsal::of(&fleet, true);
    assert!(steps.is_empty());
    assert_eq!(held_up.len(), 5);
    assert_eq!(
        stop.unwrap().to_string(),
        "No other server can be touched while managers[1] is down: it is stopped."
    );
}
