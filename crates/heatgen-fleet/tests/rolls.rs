//! Random changes, failed and interrupted anywhere, and then finished or taken back.

use std::cell::{Cell, RefCell};

use heatgen_fleet::{
    Ailment, Due, Fleet, Halt, Infrastructure, Kubectl, Membership, Rank, Rehearsal, RoleFacts,
    StackNode, Step, Verb, run,
};
use heatgen_hot::ResourcePath;
use heatgen_yaml::Diagnostic;

const ROLES: [(&str, Option<Rank>); 3] =
    [("managers", Some(Rank::Manager)), ("workers", Some(Rank::Worker)), ("apps", None)];

#[derive(Clone, Copy, Debug, PartialEq)]
struct Profile {
    counts: [usize; 3],
    image: u8,
    flavor: u8,
    max_unavailable: usize,
}

#[derive(Clone, Debug)]
struct Server {
    role: usize,
    index: usize,
    image: u8,
    flavor: u8,
    ailment: Option<Ailment>,
    is_member: bool,
    is_cordoned: bool,
    has_pods: bool,
}

struct World {
    servers: RefCell<Vec<Server>>,
    goal: Cell<Profile>,
    /// What Heat was last given whole, unless it has been given a part since.
    settled_on: Cell<Option<Profile>>,
    /// How many calls go well.
    luck: Cell<usize>,
    /// Whether the next one kills the run, or else only fails.
    is_killed: Cell<bool>,
    has_snapshot: Cell<bool>,
}

impl Profile {
    fn random(random: &mut fastrand::Rng) -> Self {
        let counts = [[3, 5][random.usize(..2)], random.usize(1..6), random.usize(..4)];
        let max_unavailable = random.usize(1..4);
        Self { counts, image: random.u8(..2), flavor: random.u8(..2), max_unavailable }
    }
}

impl Server {
    fn new(role: usize, index: usize, Profile { image, flavor, .. }: Profile) -> Self {
        let is_member = ROLES[role].1.is_some();
        let (ailment, is_cordoned, has_pods) = (None, false, is_member);
        Self { role, index, image, flavor, ailment, is_member, is_cordoned, has_pods }
    }

    fn path(&self) -> ResourcePath {
        let names = [ROLES[self.role].0, &self.index.to_string(), "server"];
        names.iter().fold(ResourcePath::default(), |path, name| path.child(&(*name).into()))
    }

    fn is_serving(&self) -> bool {
        self.ailment.is_none()
            && !self.is_cordoned
            && self.is_member == ROLES[self.role].1.is_some()
    }

    fn is_among(&self, nodes: &[StackNode]) -> bool {
        nodes.iter().any(|node| node.path == self.path())
    }

    fn due(&self, goal: Profile) -> Option<Due> {
        match self {
            _ if self.index >= goal.counts[self.role] => Some(Due::Remove),
            _ if self.image != goal.image || self.ailment.is_some() => Some(Due::Replace),
            _ => (self.flavor != goal.flavor).then_some(Due::Resize),
        }
    }
}

impl World {
    fn running(profile: Profile) -> Self {
        let world = Self {
            servers: RefCell::default(),
            goal: profile.into(),
            settled_on: Some(profile).into(),
            luck: usize::MAX.into(),
            is_killed: false.into(),
            has_snapshot: false.into(),
        };
        world.add_missing();
        world
    }

    fn missing(&self) -> Vec<Server> {
        let (goal, servers) = (self.goal.get(), self.servers.borrow());
        let places = (0..3).flat_map(|role| (0..goal.counts[role]).map(move |index| (role, index)));
        let open = places.filter(|place| servers.iter().all(|it| (it.role, it.index) != *place));
        open.map(|(role, index)| Server::new(role, index, goal)).collect()
    }

    fn add_missing(&self) {
        let missing = self.missing();
        self.servers.borrow_mut().extend(missing);
    }

    fn goes_well(&self) -> bool {
        let luck = self.luck.get();
        // After a kill nothing happens any more. After a failure the run may still tidy up.
        let after = if self.is_killed.get() { 0 } else { usize::MAX };
        self.luck.set(luck.checked_sub(1).unwrap_or(after));
        luck > 0
    }

    fn deploy(&self, goal: Profile) -> Result<Vec<String>, Halt> {
        self.goal.set(goal);
        let mut steps = Vec::new();
        run(self, Some(self), &mut |step, _| steps.push(step.to_string())).map(|_| steps)
    }

    /// `taken` go down just now.
    fn check(&self, taken: &[StackNode]) {
        let (servers, goal) = (self.servers.borrow(), self.goal.get());
        let voters = Vec::from_iter(servers.iter().filter(|it| it.role == 0 && it.is_member));
        let restarts = |it: &Server| it.is_among(taken) && it.due(goal) == Some(Due::Resize);
        let up = voters.iter().filter(|it| it.ailment.is_none() && !restarts(it)).count();
        assert!(2 * up > voters.len(), "etcd has no majority: {servers:?}");
        for (role, most) in [1, goal.max_unavailable, goal.max_unavailable].into_iter().enumerate()
        {
            let staying =
                servers.iter().filter(|it| it.role == role && it.index < goal.counts[role]);
            let staying = Vec::from_iter(staying);
            // An earlier run may have left more down than that, but no step adds to those.
            let adds = staying.iter().any(|it| it.is_among(taken) && it.is_serving());
            let down = staying.iter().filter(|it| it.is_among(taken) || !it.is_serving()).count();
            assert!(!adds || down <= most, "too many are down: {servers:?}");
        }
    }
}

fn trouble() -> Halt {
    Halt::Refused(Diagnostic::error("trouble"))
}

impl Infrastructure for World {
    fn look(&self) -> Result<Fleet, Halt> {
        let goal = self.goal.get();
        let node = |server: &Server| {
            let ((name, rank), max_unavailable) = (ROLES[server.role], goal.max_unavailable);
            let role =
                RoleFacts { name: name.to_owned(), rank, is_bastion: false, max_unavailable };
            let (path, ailment, due) = (server.path(), server.ailment, server.due(goal));
            StackNode { path, role, ailment, due, ..StackNode::default() }
        };
        let mut nodes = Vec::from_iter(self.servers.borrow().iter().map(node));
        nodes.sort_by_key(|node| node.path.clone());
        let is_settled =
            self.settled_on.get() == Some(goal) && nodes.iter().all(|it| it.due.is_none());
        let coming = Vec::from_iter(self.missing().iter().map(node));
        let has_other_changes = !coming.is_empty();
        let fleet = Fleet { nodes, coming, is_settled, has_other_changes, ..Fleet::default() };
        self.goes_well().then_some(fleet).ok_or_else(trouble)
    }

    fn discard(&self, node: &StackNode) -> Result<(), Halt> {
        self.goes_well().then_some(()).ok_or_else(trouble)?;
        self.check(std::slice::from_ref(node));
        for server in self.servers.borrow_mut().iter_mut().filter(|it| it.path() == node.path) {
            assert!(!server.has_pods || server.ailment.is_some(), "{server:?} is not drained");
            server.ailment = Some(Ailment::Gone);
        }
        self.check(&[]);
        Ok(())
    }

    fn update(&self, fleet: &Fleet, step: &Step) -> Result<(), Halt> {
        let (goal, goes_well) = (self.goal.get(), self.goes_well());
        if !goes_well && self.is_killed.get() {
            return Err(trouble());
        }
        self.check(step.nodes());
        self.settled_on.set(Some(goal).filter(|_| goes_well && step.reaches_goal(fleet)));
        let mut servers = self.servers.borrow_mut();
        for server in servers.iter_mut() {
            let is_held = fleet.nodes.iter().any(|it| it.path == server.path() && it.is_held());
            match server.due(goal) {
                Some(Due::Remove) => assert!(!server.is_member, "{server:?} is still a member"),
                _ if is_held && !server.is_among(step.nodes()) => {
                    assert!(server.ailment.is_none(), "Heat would wait for {server:?}");
                }
                Some(Due::Replace) => {
                    assert!(server.ailment.is_some(), "{server:?} was not deleted first");
                    *server = Server::new(server.role, server.index, goal);
                    if !goes_well {
                        (server.ailment, server.is_member) = (Some(Ailment::FailedToBoot), false);
                    }
                }
                Some(Due::Resize) if goes_well => {
                    assert!(!server.has_pods, "{server:?} is not drained");
                    server.flavor = goal.flavor;
                }
                _ => {}
            }
        }
        if goes_well {
            servers.retain(|server| server.due(goal) != Some(Due::Remove));
            drop(servers);
            self.add_missing();
        }
        goes_well.then_some(()).ok_or(Halt::UpdateFailed)
    }
}

impl Kubectl for World {
    fn has_answered(&self) -> bool {
        true
    }

    fn inspect(&self, fleet: &mut Fleet) -> Result<(), Halt> {
        let servers = self.servers.borrow();
        for node in fleet.nodes.iter_mut().filter(|node| node.has_joined()) {
            match servers.iter().find(|it| it.path() == node.path && it.is_member) {
                Some(it) => {
                    node.member =
                        Some(Membership { is_cordoned: it.is_cordoned, ..Membership::default() })
                }
                None => node.ailment = Some(Ailment::Left),
            }
        }
        fleet.is_logged_in = true;
        Ok(())
    }

    fn perform(&self, verb: Verb, nodes: &[StackNode], _: &Fleet) -> Result<(), Halt> {
        let goes_well = self.goes_well();
        if verb == Verb::Drain && goes_well {
            self.check(nodes);
            assert!(
                self.has_snapshot.get() || !nodes.iter().any(StackNode::manages),
                "there is no snapshot"
            );
        }
        self.has_snapshot.set(verb == Verb::Snapshot && goes_well);
        for server in self.servers.borrow_mut().iter_mut().filter(|it| it.is_among(nodes)) {
            match verb {
                // A drain that fails has cordoned its nodes.
                Verb::Drain if !goes_well => server.is_cordoned |= !self.is_killed.get(),
                _ if !goes_well => {}
                Verb::Drain => (server.is_cordoned, server.has_pods) = (true, false),
                Verb::Uncordon => (server.is_cordoned, server.has_pods) = (false, server.is_member),
                Verb::Dismiss => (server.is_member, server.is_cordoned) = (false, false),
                _ => {}
            }
        }
        self.check(&[]);
        goes_well.then_some(()).ok_or_else(trouble)
    }
}

fn assert_is_at(world: &World, goal: Profile, case: &str) {
    let servers = world.servers.borrow();
    assert_eq!(servers.len(), goal.counts.iter().sum::<usize>(), "{case}");
    assert!(
        servers.iter().all(|it| it.due(goal).is_none() && it.is_serving()),
        "{case}: {servers:?}"
    );
    assert_eq!(world.settled_on.get(), Some(goal), "{case}");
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
    let Rehearsal { steps, stop } = Rehearsal::of(&fleet, true);
    assert!(steps.is_empty());
    assert_eq!(
        stop.unwrap().to_string(),
        "No other server can be touched while managers[1] is down: it is stopped."
    );
}
