# Takes a NIC from cloud-init and makes it static, in a bridge or at another address if given.
import glob
import json
import os
import sys
from pathlib import Path

import yaml

nic = json.loads(sys.argv[1])
name, bridge, address = sys.argv[2:]
mac = Path("/sys/class/net", name, "address").read_text().strip()
mtu = int(nic.get("mtu") or Path("/sys/class/net", name, "mtu").read_text())
os.umask(0o077)
for path in map(Path, glob.glob("/etc/netplan/*cloud-init.yaml")):
    plan = yaml.safe_load(path.read_text())
    plan["network"].get("ethernets", {}).pop(name, None)
    path.write_text(yaml.safe_dump(plan))

link = {"match": {"macaddress": mac}, "set-name": name, "mtu": mtu}
plan = {"version": 2, "ethernets": {name: link}}
if bridge:
    link = {"interfaces": [name], "macaddress": mac, "mtu": mtu}
    plan["bridges"] = {bridge: link}
link["accept-ra"] = False
link["addresses"] = [address or nic["address"] + "/" + nic["cidr"].split("/")[1]]
link["addresses"] += nic.get("ipv6", [])
routes = [it for it in nic.get("host_routes") or [] if not it["destination"].endswith("/0")]
if routes and not address:
    link["routes"] = [{"to": it["destination"], "via": it["nexthop"]} for it in routes]
if nic.get("dns"):
    link["nameservers"] = {"addresses": nic["dns"]}
Path(f"/etc/netplan/60-heatgen-{nic['network']}.yaml").write_text(yaml.safe_dump({"network": plan}))
