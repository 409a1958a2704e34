"""The steps that prepare one node for its work."""

import base64
import json

import pytest
import yaml
from node_image import disk
from render_projects import MANIFEST, NO_FILES

MKE = "mstr3-wrkr3-cmp2"
POOL = "/sys/kernel/mm/hugepages/hugepages-{}kB/nr_hugepages"
OSD = {"labels": {"role": "ceph-osd-node"}}


@pytest.fixture
def plain(slim):
    return lambda **values: slim(MKE, "masters", node_type="plain", **values).with_every_module()


def pages(node):
    return [int(node.read(POOL.format(size))) for size in (1048576, 2048)]


def naming(*disks):
    """hardware_metadata whose ceph.yaml names these disks."""
    ceph = yaml.safe_dump({"storageDevices": [{"name": name} for name in disks]})
    files = [{"path": "/usr/share/metadata/ceph.yaml", "content": ceph}]
    return yaml.safe_dump({"00:00:00:00:00:00": {"write_files": files}})


def test_the_nfv_profile_reserves_huge_pages(cloud, alone):
    node = cloud.boot(alone("nfv", "acmps"))
    gigabytes, megabytes = map(int, node.values["huge_pages"].split(","))
    assert pages(node) == [gigabytes, megabytes // 2] != [0, 0]


@pytest.mark.parametrize(("text", "expected"), [("2,1024", [2, 512]), (" 0, 08", [0, 4])])
def test_huge_pages_are_reserved_again_on_every_boot(cloud, plain, text, expected):
    node = cloud.boot(plain(huge_pages=text))
    assert pages(node) == expected
    cloud.reboot(node)
    assert pages(node) == expected


def test_loop_devices_come_back_after_a_reboot_with_their_data(cloud, plain):
    node = cloud.boot(plain(lvm_loop_device_size=50, cinder_lvm_loop_device_size=3))
    sizes = {
        image.name: image.stat().st_size >> 30 for image in node.path("/var/lib/heatgen").iterdir()
    }
    assert sizes == {"nova-vol.img": 50, "cinder-vol.img": 3}
    assert node.calls("vgcreate") == [
        "vgcreate nova-vol /dev/loop1",
        "vgcreate cinder-vol /dev/loop2",
    ]
    node.run("printf kept | dd of=/var/lib/heatgen/nova-vol.img conv=notrunc")
    cloud.reboot(node)
    assert len(node.calls("losetup")) == len(node.calls("vgchange")) == 2
    assert not node.calls("vgcreate")
    assert node.run("head -c 4 /var/lib/heatgen/nova-vol.img") == "kept"


def test_a_node_with_no_feature_runs_no_features_step(cloud, plain):
    node = cloud.boot(plain(huge_pages="0,0", lvm_loop_device_size=0, hardware_metadata=""))
    assert node.steps == ["check_values", "rp_filter", "host", "packages", "ceph"]
    assert node.signal["data"] == "empty"
    assert not node.calls("wipefs")


def test_frr_peers_with_every_worker_and_joins_nothing(cloud, profiles):
    node = cloud.boot(profiles["frr"]["frrs"][0])
    config = node.read("/etc/frr/frr.conf").splitlines()
    tunnel = [p.address for w in profiles["frr"]["workers"] for p in w.ports if "10.15." in p.cidr]
    peers = [line.split()[1] for line in config if line.endswith("peer-group cluster")]
    assert peers == tunnel != []
    assert f" bgp router-id {node.nic('tunnel')[1].address}" in config
    assert "bgpd=yes" in node.read("/etc/frr/daemons")
    last = ["systemctl enable frr", "systemctl restart frr", "systemctl daemon-reload"]
    assert node.calls("systemctl")[-3:] == last
    assert node.calls("apt-get").count("apt-get -q update") == 1
    assert not {"docker", "k0s", "kubectl", "labels"} & set(node.steps)
    judge = "LD_LIBRARY_PATH=$(echo /usr/lib/*/frr) vtysh --dryrun --inputfile /etc/frr/frr.conf"
    node.run(judge)
    node.run(f"echo ' neighbour 10.0.0.1' >>/etc/frr/frr.conf; ! {judge}")


@pytest.mark.parametrize(
    ("present", "path", "text"),
    [
        ("/etc/systemd", "timesyncd.conf.d/heatgen.conf", "[Time]\nNTP=a.test 192.0.2.9\n"),
        (
            "/etc/chrony/sources.d",
            "heatgen.sources",
            "server a.test iburst prefer\nserver 192.0.2.9 iburst prefer\n",
        ),
    ],
    ids=["timesyncd", "chrony"],
)
def test_ntp_servers_go_to_the_images_time_service(cloud, plain, present, path, text):
    node = cloud.create(plain(ntp_servers=["a.test", "192.0.2.9"]))
    node.run(f"mkdir -p {present}")
    assert node.succeed().read(f"{present}/{path}") == text


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "windows"]
)
def test_hardware_metadata_for_this_machine_beats_that_for_all(cloud, plain, saved):
    control = plain().ports[0]
    metadata = f"""\
00:00:00:00:00:00:
  write_files: [{{path: /etc/all, content: x}}]
{control.mac.upper()}:
  write_files:
    - path: /opt/deep/mine
      permissions: 0640
      content: |
        {{{{ hostname }}}} {{{{ networks.control.address }}}} {{{{ role }}}} caf\u00e9
    - {{path: /etc/usual, content: yes}}
52:54:00:12:34:56:
  write_files: [{{path: /etc/other, content: x}}]
"""
    node = cloud.boot(plain(hardware_metadata=saved(metadata)))
    role = node.values["role"]
    assert node.read("/opt/deep/mine") == f"{node.name} {control.address} {role} caf\u00e9\n"
    assert (node.mode("/opt/deep/mine"), node.mode("/etc/usual")) == (0o640, 0o644)
    assert node.read("/etc/usual") == "yes"
    assert not node.path("/etc/all").exists() and not node.path("/etc/other").exists()


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ("{{ worker_secret }}", "UndefinedError: 'worker_secret' is undefined"),
        ("a: 1\n b: 2", "ScannerError: mapping values are not allowed here in line 2"),
        ("00:00:00:00:00:00: {write_file: []}", "KeyError: 'write_files'"),
        ("fa-16-3e: {write_files: []}", "ValueError: fa-16-3e is not a MAC address"),
    ],
)
def test_bad_hardware_metadata_names_its_cause(cloud, plain, metadata, cause):
    assert cloud.create(plain(hardware_metadata=metadata)).failure().endswith(cause)


def test_osds_report_and_wipe_the_disks_that_their_metadata_names(cloud, alone):
    node = cloud.boot(alone("ceph-volumes", "osds"))
    facts = node.read("/usr/share/metadata/ceph.yaml")
    assert node.signal["data"] == {"ceph": {node.name: base64.b64encode(facts.encode()).decode()}}
    named = [device["name"] for device in yaml.safe_load(facts)["storageDevices"]]
    assert node.calls("wipefs") == [f"wipefs --all /dev/{name}" for name in named] != []


def test_a_node_that_is_no_osd_wipes_nothing(cloud, plain):
    node = cloud.boot(plain(hardware_metadata=naming("vdb"), metadata={"labels": {"role": "x"}}))
    assert node.signal["data"] == "empty"
    assert not node.calls("wipefs")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("vda", "/dev/vda is mounted, so no disk was wiped"),
        ("/dev/vda1", "/dev/vda1 is mounted, so no disk was wiped"),
        ("vdz", "there is no disk /dev/vdz"),
    ],
)
def test_one_bad_disk_saves_all(cloud, plain, name, reason):
    node = cloud.create(plain(hardware_metadata=naming("vdb", name), metadata=OSD))
    assert node.failure() == f"step ceph: {reason}"
    assert not node.calls("wipefs")


def test_volumes_are_awaited(cloud, plain):
    node = cloud.create(plain(num_volumes=2, volume_size=40))
    node.write("/var/later.json", node.read("/var/disks.json"))
    # The root disk has the size of a volume, and must not count as one.
    node.write(
        "/var/disks.json", json.dumps({"blockdevices": [disk("vda", 40, "/"), disk("vdc", 40)]})
    )
    two_looks = "until grep -qs lsblk.*lsblk /var/log/calls; do /usr/bin/sleep 0.1; done"
    node.run(f"({two_looks}; mv /var/later.json /var/disks.json) &>/dev/null &")
    node.succeed()
    assert len(node.calls("lsblk")) > 1
    assert not node.calls("wipefs")


def test_the_features_of_one_profile_all_reach_the_node(cloud, slim):
    node = cloud.boot(slim("mke-features", "ucp"))
    assert "NTP=a.test" in node.read("/etc/systemd/timesyncd.conf.d/heatgen.conf")
    assert node.read("/usr/share/metadata/lab-metadata.yaml") == NO_FILES
    assert pages(node) == [0, 2]
    assert node.calls("vgcreate") == ["vgcreate cinder-vol /dev/loop1"]
    assert node.calls("lsblk")
    assert (cloud.cluster / "applied").read_text().endswith(MANIFEST)


def test_a_file_is_written_over_another_and_never_installed_from_a_pipe(cloud, plain):
    override = "lines new | write_file /var/old 640"
    node = cloud.create(plain(functions_override=override))
    node.write("/var/old", "what was there before")
    node.succeed()
    assert (node.read("/var/old"), node.mode("/var/old")) == ("new\n", 0o640)
    sources = [call.split()[-2] for call in node.calls("install")]
    assert sources and all(source.startswith("/tmp/") for source in sources)
