"""What heatgen has a manager do, in orders of events that real nodes show only by chance."""

from pathlib import Path

PARTS = Path(__file__).parents[3] / "fragments/node"

# Each look at the nodes takes the next line of /moments: the condition Ready, and the lease's fate.
KUBECTL = r"""
kubectl() {
  [[ $2 == nodes ]] || { cat /lease && return; }
  read -r ready lease </moments
  sed -i '1{$!d}' /moments
  [[ $lease == kept ]] || date -u +%FT%T.%6NZ >/lease
  echo "$ready" >>/seen
  /usr/lib/jq -n --arg ready "$ready" '{items: [{metadata: {name: "w"}, status: {
    addresses: [{address: "10.0.0.9"}], conditions: [{type: "Ready", status: $ready}]}}]}'
}
jq() { /usr/lib/jq "$@"; }
"""


def test_a_restarted_node_is_not_taken_for_ready_by_its_old_status(cloud, slim):
    manager = cloud.create(slim("kubeadm", "ucp"))
    moments = ["True kept", "True renewed", "True kept", "False kept", "True renewed"]
    manager.write("/moments", "".join(f"{it}\n" for it in moments))
    manager.write("/lease", "2020-01-01T00:00:00.000000Z")
    manager.write("/verbs", KUBECTL + (PARTS / "verbs.sh").read_text())
    manager.run("bash /verbs await 10.0.0.9")
    assert manager.read("/seen").split() == ["True", "True", "True", "False", "True"]
