//! Made-up projects, the same for the same seed. Most choices are sensible and a few are not, so
//! that some projects render and others must be refused.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const STANDARD_ROLES: [&str; 7] = ["masters", "workers", "cmps", "osds", "frrs", "ntws", "tsrvs"];
const STANDARD_NETWORKS: [&str; 6] =
    ["private_floating", "storage_backend", "tun", "ironic_baremetal", "external_data", "evpn"];

/// The text of a `heatgen.yaml`, and of a profile for it.
pub struct RandomProject {
    pub topology: String,
    pub profile: String,
}

impl RandomProject {
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let topology = dice.topology();
        let profile = dice.profile();
        let [topology, profile] =
            [topology, profile].map(|file| format!("{:#}\n", dice.spoil(file)));
        Self { topology, profile }
    }

    /// A project whose keys are each well formed, but tie its roles and networks together in ways
    /// that seldom make sense.
    pub fn tangled(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let mut topology = dice.topology();
        for _ in 0..dice.rng.u8(1..=2) {
            dice.tangle(&mut topology);
        }
        Self { topology: format!("{topology:#}\n"), profile: format!("{:#}\n", dice.profile()) }
    }
}

struct Dice {
    rng: Rng,
    /// What exists so far.
    roles: Vec<&'static str>,
    networks: Vec<&'static str>,
}

impl Dice {
    fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), roles: Vec::new(), networks: Vec::new() }
    }

    fn topology(&mut self) -> Value {
        let is_standard = self.rng.bool();
        let (mut networks, mut roles) = (Map::new(), Map::new());
        if is_standard {
            self.networks = self.survivors(&STANDARD_NETWORKS, &mut networks);
            self.roles = self.survivors(&STANDARD_ROLES, &mut roles);
        } else {
            networks.insert("control".into(), self.network(0, &["control"]));
            if self.rng.bool() {
                roles.insert("boss".into(), json!({"node_type": "first", "flavor": "large"}));
            }
        }
        let purposes: &[_] =
            if is_standard { &["plain"] } else { &["plain", "floating", "tunnel", "provisioning"] };
        for (number, name) in (1..).zip(["backup", "on", "data_2"]).take(self.rng.usize(..=3)) {
            networks.insert(name.into(), self.network(number, purposes));
            self.networks.push(name);
        }
        for name in ["dbs", "no", "edge_nodes"].into_iter().take(self.rng.usize(1..=3)) {
            roles.insert(name.into(), self.role());
            self.roles.push(name);
        }
        let parameters = self.some_of(json!({
            "motd": {"default": "on: $(id) 'x'\n"},
            "ports": {"type": "list", "default": [80, 443]},
            "tuning": {"type": "json", "default": {"depth": 1}},
            "verbose": {"type": "boolean", "default": "no"},
        }));
        json!({"standard": is_standard, "networks": networks, "roles": roles, "parameters": parameters})
    }

    /// Drops a few of `names` in `entries`, and gives the rest.
    fn survivors(
        &mut self,
        names: &[&'static str],
        entries: &mut Map<String, Value>,
    ) -> Vec<&'static str> {
        let (dropped, kept): (Vec<&str>, _) = names.iter().partition(|_| self.one_in(6));
        entries.extend(dropped.into_iter().map(|name| (name.to_owned(), Value::Null)));
        kept
    }

    fn network(&mut self, number: u8, purposes: &[&'static str]) -> Value {
        let address = |host: u8| format!("172.20.{number}.{host}");
        let mut network = self.some_of(json!({
            "pool": {"start": address(5), "end": address(20)},
            "inner_pool": {"start": address(21), "end": address(30)},
            "gateway": address(1),
            "routed": true,
            "dhcp": number.is_multiple_of(2),
            "mtu": 1400,
            "dns": ["9.9.9.9"],
            "host_routes": [{"destination": "172.30.0.0/16", "nexthop": address(2)}],
            "interface": "ens9",
        }));
        network["cidr"] = format!("{}/{}", address(0), self.rng.u8(24..=27)).into();
        network["purpose"] = self.pick(purposes).into();
        network
    }

    fn role(&mut self) -> Value {
        let (roles, networks) = (self.roles.clone(), self.networks.clone());
        let own_networks: Vec<_> =
            networks.into_iter().filter(|_| self.rng.bool()).chain(["control"]).collect();
        let node_type = self.pick(&["plain", "plain", "plain", "worker", "manager"]);
        let other = self.pick(&roles);
        let mut role = self.some_of(json!({
            "node_type": node_type,
            "networks": own_networks,
            "labels": {"yes": "1.10"},
            "image": "other",
            "availability_zone": "second",
            "root_volume_size": 30,
            "volumes": 2,
            "huge_pages": "1,2",
            "anti_affinity": "soft",
            "address_outputs": {"control": format!("addresses_{}", roles.len())},
        }));
        role["flavor"] = "large".into();
        match (other, self.rng.u8(..4)) {
            (Some(other), 0) => role["like"] = other.into(),
            (Some(other), 1) => role["peers"] = json!({"role": other}),
            _ => {}
        }
        role
    }

    fn profile(&mut self) -> Value {
        let mut profile = json!({"roles": {}, "networks": {}});
        for name in self.roles.clone() {
            profile["roles"][name] =
                self.some_of(json!({"removed": [0], "labels": {"rack": "010"}}));
            profile["roles"][name]["count"] = self.rng.u8(..4).into();
        }
        if let Some(name) = self.pick(&self.networks.clone()) {
            profile["networks"][name] =
                json!({"cidr": format!("172.21.0.0/{}", self.rng.u8(20..=28))});
        }
        let features = [
            ("baremetal", json!(true)),
            ("all_in_one", json!(true)),
            ("kubernetes", json!({"installer": "k0s"})),
            ("external_router", json!({"kind": "vmx"})),
            ("external_router", json!({"kind": "vsrx"})),
            ("ironic", json!({"multi_tenant": true})),
        ];
        for (key, value) in features.into_iter().filter(|_| self.one_in(10)) {
            profile[key] = value;
        }
        profile
    }

    /// Sets one key that bears on what is built, or in which order.
    fn tangle(&mut self, topology: &mut Value) {
        let roles = [self.roles.as_slice(), &["ucp"]].concat();
        let networks = [self.networks.as_slice(), &["control"]].concat();
        let (role, network) = (self.pick(&roles), self.pick(&networks));
        let purpose = self.pick(&["control", "plain", "router_control", "router_data", "evpn"]);
        let node_type = self.pick(&["first", "manager", "bgp_peer", "plain"]);
        let kind = self.pick(&["NetworkAcc", "NetworkTun", "SrvInstances", "VMX"]);
        let edits = [
            ("networks", "purpose", json!(purpose)),
            ("networks", "routed", json!(true)),
            (
                "networks",
                "names",
                json!({"resource": self.pick(&["accessible_network", "tun_network"])}),
            ),
            ("networks", "names", json!({"fragment": {"type": kind}})),
            ("networks", "names", json!({"stem": network})),
            ("roles", "node_type", json!(node_type)),
            ("roles", "single", json!(self.rng.bool())),
            ("roles", "like", json!(role)),
            ("roles", "networks", json!(["control", network])),
            ("roles", "peers", json!({"role": role, "network": network})),
            ("roles", "all_in_one_stand_in", json!(role)),
            ("roles", "address_outputs", json!({network.unwrap_or_default(): "addresses"})),
        ];
        let Some((section, key, value)) = self.rng.choice(edits) else { return };
        let name = self.pick(if section == "roles" { &roles } else { &networks });
        topology[section][name.unwrap_or_default()][key] = value;
    }

    /// Now and then, puts nonsense somewhere in `file`.
    fn spoil(&mut self, mut file: Value) -> Value {
        if self.one_in(4) {
            let mut place = &mut file;
            while place.as_object().is_some_and(|map| !map.is_empty()) && !self.one_in(5) {
                let map = place.as_object_mut().expect("the loop has just seen a map");
                let position = self.rng.usize(..map.len());
                place = map.values_mut().nth(position).expect("the position is in range");
            }
            let nonsense = [
                json!(null),
                json!(-1),
                json!(4_294_967_295_u32),
                json!(""),
                json!("0.0.0.0/0"),
                json!("255.255.255.255/32"),
                json!("ucp"),
                json!("first"),
                json!([[]]),
                json!({"é": {}}),
            ];
            *place = self.rng.choice(nonsense).unwrap_or_default();
        }
        file
    }

    fn some_of(&mut self, mut keys: Value) -> Value {
        if let Some(keys) = keys.as_object_mut() {
            keys.retain(|_, _| self.one_in(3));
        }
        keys
    }

    fn pick(&mut self, words: &[&'static str]) -> Option<&'static str> {
        self.rng.choice(words).copied()
    }

    fn one_in(&mut self, chances: u8) -> bool {
        self.rng.u8(..chances) == 0
    }
}
