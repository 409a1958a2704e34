//! The cloud in memory has Heat's traps, and `deploy` falls into none. Each test has a namesake on
//! real Heat, in `xtask/lab/tests/test_heat_traps.py`.

use heatgen_fleet::Ailment;

use crate::assert_is_at;
use crate::world::{NO_MAJORITY, NOT_DRAINED, Profile, TOO_MANY_DOWN, World};

const OLD: Profile = Profile { counts: [3, 2, 0], image: 0, flavor: 0, max_unavailable: 1 };
const NEW: Profile = Profile { image: 1, ..OLD };

fn ailments(world: &World) -> Vec<Ailment> {
    world.servers.borrow().iter().filter_map(|it| it.ailment).collect()
}

#[test]
fn an_update_takes_all_members_at_once() {
    for goal in [NEW, Profile { flavor: 1, ..OLD }] {
        let world = World::running(OLD);
        world.update_by_hand(goal).unwrap();
        let faults = [NO_MAJORITY, NOT_DRAINED, TOO_MANY_DOWN, TOO_MANY_DOWN];
        assert_eq!(*world.faults.borrow(), faults);
    }
}

fn fail_and_go_back(world: &World, failure: Ailment) {
    world.luck.set(0);
    world.failure.set(failure);
    assert!(world.update_by_hand(NEW).is_err());
    assert!(world.update_by_hand(OLD).is_ok());
}

#[test]
fn going_back_revives_the_old_server_unplugged() {
    let world = World::running(OLD);
    fail_and_go_back(&world, Ailment::Unbuilt);
    assert_eq!(ailments(&world), [Ailment::Unplugged; 5]);
}

#[test]
fn going_back_from_a_failed_boot_builds_a_third_server() {
    let world = World::running(OLD);
    fail_and_go_back(&world, Ailment::FailedToBoot);
    assert!(world.is_at(OLD));
}

#[test]
fn a_server_that_is_deleted_first_does_not_come_back() {
    let world = World::running(OLD);
    world.servers.borrow_mut().iter_mut().for_each(|it| it.ailment = Some(Ailment::Gone));
    fail_and_go_back(&world, Ailment::Unbuilt);
    assert!(world.is_at(OLD));
}

/// A look reports such a server as gone, since no update leaves it be.
#[test]
fn after_a_check_any_update_replaces_a_stopped_server() {
    let checked = || {
        let world = World::running(OLD);
        world.servers.borrow_mut()[4].ailment = Some(Ailment::Gone);
        world
    };
    let by_hand = checked();
    by_hand.update_by_hand(OLD).unwrap();
    assert_is_at(&by_hand, OLD, "by hand");

    let deployed = checked();
    assert_eq!(deployed.deploy(NEW).unwrap()[0], "replace workers[1]");
    assert_is_at(&deployed, NEW, "deployed");
}
