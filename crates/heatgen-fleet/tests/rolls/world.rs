//! A cloud and a cluster in memory, which note whatever must never happen.

use std::cell::{Cell, RefCell};

use heatgen_fleet::{
    Ailment, Due, Fleet, Halt, Infrastructure, Kubectl, Membership, Rank, RoleFacts, StackNode,
    Step, Verb, run,
};
use heatgen_hot::ResourcePath;
use heatgen_yaml::Diagnostic;

const ROLES: [(&str, Option<Rank>); 3] =
    [("managers", Some(Rank::Manager)), ("workers", Some(Rank::Worker)), ("apps", None)];

pub(crate) const NO_MAJORITY: &str = "etcd has no majority";
pub(crate) const NOT_DRAINED: &str = "a node goes down undrained";
pub(crate) const TOO_MANY_DOWN: &str = "more of a role are down than may be";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Profile {
    pub(crate) counts: [usize; 3],
    pub(crate) image: u8,
    pub(crate) flavor: u8,
    pub(crate) max_unavailable: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Server {
    role: usize,
    index: usize,
    pub(crate) image: u8,
    flavor: u8,
    pub(crate) ailment: Option<Ailment>,
    is_member: bool,
    pub(crate) is_cordoned: bool,
    has_pods: bool,
    /// The image of the server before it, which Heat has unplugged, and prefers to an unbuilt one.
    predecessor: Option<u8>,
}

pub(crate) struct World {
    pub(crate) servers: RefCell<Vec<Server>>,
    pub(crate) faults: RefCell<Vec<&'static str>>,
    pub(crate) goal: Cell<Profile>,
    /// What Heat was last given whole, unless it has been given a part since.
    settled_on: Cell<Option<Profile>>,
    /// How many calls go well.
    pub(crate) luck: Cell<usize>,
    /// Whether the next one kills the run, or else only fails.
    pub(crate) is_killed: Cell<bool>,
    /// What becomes of a new server if its update fails.
    pub(crate) failure: Cell<Ailment>,
    has_snapshot: Cell<bool>,
}

impl Profile {
    pub(crate) fn random(random: &mut fastrand::Rng) -> Self {
        let counts = [[3, 5][random.usize(..2)], random.usize(1..6), random.usize(..4)];
        let max_unavailable = random.usize(1..4);
        Self { counts, image: random.u8(..2), flavor: random.u8(..2), max_unavailable }
    }
}

impl Server {
    fn new(role: usize, index: usize, Profile { image, flavor, .. }: Profile) -> Self {
        let is_member = ROLES[role].1.is_some();
        let (ailment, is_cordoned, has_pods) = (None, false, is_member);
        Self {
            role,
            index,
            image,
            flavor,
            ailment,
            is_member,
            is_cordoned,
            has_pods,
            predecessor: None,
        }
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

    /// What Heat makes of one that is to be replaced, and meets this `failure`.
    fn successor(&self, goal: Profile, failure: Option<Ailment>) -> Self {
        let new = Self::new(self.role, self.index, goal);
        let is_deleted = self.ailment == Some(Ailment::Gone);
        if !is_deleted && self.predecessor == Some(goal.image) {
            return Self { ailment: Some(Ailment::Unplugged), ..new };
        }
        let is_kept = !is_deleted && failure == Some(Ailment::Unbuilt);
        let (is_member, predecessor) =
            (new.is_member && failure.is_none(), is_kept.then_some(self.image));
        Self { ailment: failure, is_member, predecessor, ..new }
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
    pub(crate) fn running(profile: Profile) -> Self {
        let world = Self {
            servers: RefCell::default(),
            faults: RefCell::default(),
            goal: profile.into(),
            settled_on: Some(profile).into(),
            luck: usize::MAX.into(),
            is_killed: false.into(),
            failure: Ailment::FailedToBoot.into(),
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

    pub(crate) fn deploy(&self, goal: Profile) -> Result<Vec<String>, Halt> {
        self.goal.set(goal);
        let mut steps = Vec::new();
        let mut note = |step: &Step, _: &Fleet| {
            steps.push(step.to_string());
            Ok(())
        };
        run(self, Some(self), &mut note).map(|_| steps)
    }

    /// As `openstack stack update` does it.
    pub(crate) fn update_by_hand(&self, goal: Profile) -> Result<(), Halt> {
        self.goal.set(goal);
        self.update(&Fleet::default(), &Step::Update)
    }

    pub(crate) fn is_at(&self, goal: Profile) -> bool {
        let servers = self.servers.borrow();
        servers.len() == goal.counts.iter().sum::<usize>()
            && servers.iter().all(|it| it.due(goal).is_none() && it.is_serving())
            && self.settled_on.get() == Some(goal)
    }

    fn require(&self, holds: bool, fault: &'static str) {
        self.faults.borrow_mut().extend((!holds).then_some(fault));
    }

    /// Those that `is_taken` chooses stop their work just now, and go down if `go_down`.
    fn check(&self, is_taken: impl Fn(&Server) -> bool, go_down: bool) {
        let (servers, goal) = (self.servers.borrow(), self.goal.get());
        let stays_up = |it: &Server| it.ailment.is_none() && !(go_down && is_taken(it));
        let voters = Vec::from_iter(servers.iter().filter(|it| it.role == 0 && it.is_member));
        let up = voters.iter().filter(|it| stays_up(it)).count();
        self.require(2 * up > voters.len(), NO_MAJORITY);
        let loses_pods = |it: &Server| it.has_pods && it.ailment.is_none() && !stays_up(it);
        self.require(!servers.iter().any(loses_pods), NOT_DRAINED);
        for (role, most) in [1, goal.max_unavailable, goal.max_unavailable].into_iter().enumerate()
        {
            let staying =
                servers.iter().filter(|it| it.role == role && it.index < goal.counts[role]);
            let staying = Vec::from_iter(staying);
            // An earlier run may have left more down than that, but no step adds to those.
            let adds = staying.iter().any(|it| is_taken(it) && it.is_serving());
            let down = staying.iter().filter(|it| is_taken(it) || !it.is_serving()).count();
            self.require(!adds || down <= most, TOO_MANY_DOWN);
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
        self.check(|it| it.path() == node.path, true);
        for server in self.servers.borrow_mut().iter_mut().filter(|it| it.path() == node.path) {
            server.ailment = Some(Ailment::Gone);
        }
        Ok(())
    }

    /// Heat takes all servers at once that are not held.
    fn update(&self, fleet: &Fleet, step: &Step) -> Result<(), Halt> {
        let (goal, goes_well) = (self.goal.get(), self.goes_well());
        if !goes_well && self.is_killed.get() {
            return Err(trouble());
        }
        let is_held = |server: &Server| {
            fleet.nodes.iter().any(|it| it.path == server.path() && it.is_held() && !step.takes(it))
        };
        self.check(|it| it.due(goal).is_some() && !is_held(it), true);
        self.settled_on.set(Some(goal).filter(|_| goes_well && step.reaches_goal(fleet)));
        let failure = (!goes_well).then(|| self.failure.get());
        let mut servers = self.servers.borrow_mut();
        for server in servers.iter_mut() {
            match server.due(goal) {
                Some(Due::Remove) => self.require(!server.is_member, "a member is deleted"),
                _ if is_held(server) => {
                    self.require(server.ailment.is_none(), "Heat waits for a server that is held");
                }
                Some(Due::Replace) => *server = server.successor(goal, failure),
                Some(Due::Resize) if goes_well => server.flavor = goal.flavor,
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
        let is_there = |it: &Server| !it.is_among(nodes) || it.ailment.is_none();
        let are_there = self.servers.borrow().iter().all(is_there);
        self.require(are_there || !verb.runs_on_the_node(), "ssh meets another server's host key");
        if verb == Verb::Drain && goes_well {
            self.check(|it| it.is_among(nodes), false);
            let is_safe = self.has_snapshot.get() || !nodes.iter().any(StackNode::manages);
            self.require(is_safe, "a manager is touched with no snapshot");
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
        self.check(|_| false, false);
        goes_well.then_some(()).ok_or_else(trouble)
    }
}
