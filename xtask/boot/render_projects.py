"""Renders the examples, and the projects that only these tests have, into a folder each."""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import released_boot
from outside_world import PROXY, new_certificate

EXAMPLES = Path(__file__).parents[2] / "examples"
# A project's files, by their paths.
Project = dict[str, str]

SMALL = {"extends": "mstr1-wrkr1-tsrv0"}
K0S = SMALL | {"kubernetes": {"installer": "k0s"}, "k0s": {"version": "v1.34.1+k0s.0"}}
TAINTS = {
    "masters": {"count": 1, "taints": ["spare:NoSchedule"]},
    "workers": {"count": 1, "taints": ["example.org/gpu=yes:NoSchedule", "slow:PreferNoSchedule"]},
}
OVERRIDE = {"functions_override": "log overridden"}
EVERY_NAME = f"""\
declare -F {" ".join(released_boot.FUNCTIONS)} >/var/defined
step scratch 'retry apt_install lvm2' 'attach_volume_group scratch volume_size' install_kubectl
"""
NO_FILES = "00:00:00:00:00:00: {write_files: []}"
MANIFEST = "apiVersion: v1\nkind: Namespace\nmetadata: {name: lab}\n"
OWN_STEP = """\
echo once >>/var/top-level
note() { echo "$1" >>/var/notes; }
plug_floating_veth() { note "in place of a built-in function"; }
make_scratch_space() {
  attach_volume_group scratch volume_size
  note "an own function"
}
step scratch 'retry apt_install lvm2' 'on_every_boot make_scratch_space'
"""
LONG_LINES = [f"line {number} of a text that is too long for user data" for number in range(1500)]
LONG_STEP = "".join(
    ["write_long_text() {\n", *(f"  echo {it} >>/var/long\n" for it in LONG_LINES), "}\n"]
)
PACKED = {
    "heatgen.yaml": "base: none\nnetworks: {control: {cidr: 10.10.0.0/24}}\n"
    "roles: {apps: {token: app, flavor: m1.small}}",
    "profiles/packed.yaml": "extends: app1",
    "fragments/boot/65-long.sh": f"{LONG_STEP}step long 'on_every_boot write_long_text'\n",
}


def profile(name: str, keys: object) -> Project:
    return {f"profiles/{name}.yaml": json.dumps(keys)}


def options(certificate: str) -> Project:
    """Profiles with the settings that no built-in one has."""
    walled = {
        "proxy": {"url": PROXY, "no_proxy": ["mirror.test", ".corp.test"]},
        "ca_certificates": certificate,
        "boot": {"signal": "login"},
    }
    features = {
        "boot": {"ntp_servers": ["a.test"], "hardware_metadata": NO_FILES},
        "kubernetes": {"manifests": ["lab.yaml"]},
        "roles": {"ucp": {"huge_pages": "0,4", "cinder_lvm_size": 1, "volumes": 1}},
    }
    every_name = {"extends": "mstr1-wrkr1-frr1-tsrv0", "boot": {"functions_override": EVERY_NAME}}
    kubelet = {"kubernetes": {"kubelet": {"maxPods": 60}}}
    no_network = {"all_in_one": True, "kubernetes": {"installer": "kubeadm", "cni": "none"}}
    return {
        "heatgen.yaml": 'roles: {ucp: {huge_pages: "0,0", cinder_lvm_size: 0, volumes: 0}}',
        "lab.yaml": MANIFEST,
        **profile("kubeadm-taints", {"extends": "kubeadm", "roles": TAINTS, **kubelet}),
        **profile("kubeadm-aio", no_network),
        **profile("kubeadm-walled", {"extends": "kubeadm"} | walled),
        **profile("kubeadm-overridden", {"extends": "kubeadm", "boot": OVERRIDE}),
        **profile("k0s-taints", K0S | {"roles": TAINTS}),
        **profile("mke-taints", SMALL | {"roles": TAINTS}),
        **profile("mke-features", SMALL | features),
        **profile("mke-overridden", SMALL | {"boot": OVERRIDE}),
        **profile("every-name", every_name),
    }


def copies(files: Iterable[str]) -> Project:
    return {f"fragments/boot/{file}": released_boot.FILES[file] for file in files}


def of_the_release() -> Iterator[tuple[str, object, Project]]:
    """Projects that keep copies of released files, each with the keys of its one profile."""
    files = list(released_boot.FILES)
    frame = [file for file in files if file.startswith(("0", "99"))]
    yield "released-frame", K0S, copies(frame)
    yield "released-steps", K0S, copies(file for file in files if file not in frame)
    yield "released-even", SMALL, copies(files[::2])
    yield "released-odd", SMALL, copies(files[1::2])

    project = released_boot.PROJECT
    fragment = (project / "heat-templates/fragments/SrvInstancesVM.yaml").read_text()
    own = {
        name: (project / name).read_text()
        for name in ("heatgen.yaml", "fragments/boot/65-motd.sh.hbs")
    }
    own["fragments/SrvInstancesVM.yaml"] = fragment.split("\n", 1)[1]
    yield "released-fragment", SMALL, own


def write(project: Project, folder: Path) -> Path:
    for name, text in project.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def render(heatgen: Path | str, project: Path, out: Path) -> str:
    """Returns what heatgen has to say."""
    command = [heatgen, "-C", project, "render", "--all", "--out", out]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise SystemExit(f"{project.name} does not render:\n{done.stdout}")
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heatgen", type=Path)
    parser.add_argument("trees", type=Path, help="an absolute path; the folder is made anew")
    args = parser.parse_args()
    if args.trees.exists():
        shutil.rmtree(args.trees)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        projects = {
            "options": options(new_certificate(scratch)[0].read_text()),
            "own-step": profile("own-step", SMALL) | {"fragments/boot/65-scratch.sh": OWN_STEP},
            "packed": PACKED,
            **{name: profile(name, keys) | files for name, keys, files in of_the_release()},
        }
        folders = [write(project, scratch / name) for name, project in projects.items()]
        # The sandbox makes up no load balancer.
        examples = (it for it in EXAMPLES.iterdir() if it.name != "octavia")
        for folder in [*examples, *folders]:
            render(args.heatgen, folder, args.trees / folder.name)


if __name__ == "__main__":
    main()
