import pytest

from ansible_collections.gpu_commons.binderhub.plugins.module_utils._binderhub.launch import spec_of
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain import microk8s, operator_values
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.microk8s_inventory import leader
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._errors import GpuCommonsError


def report(host, state="running", nodes=1, addons=0):
    return {"item": host, "state": state, "nodes": ["node"] * nodes, "addons": dict.fromkeys(range(addons), True)}


@pytest.mark.parametrize(
    ("reports", "chosen"),
    [
        ([report("a", "absent", 0), report("b", "absent", 0)], "a"),
        ([report("new", "absent", 0), report("old")], "old"),
        ([report("just-installed", addons=2), report("in-use", addons=5)], "in-use"),
        ([{"item": "down", "unreachable": True}, report("up", nodes=3)], "up"),
    ],
)
def test_new_nodes_join_the_control_plane_that_has_the_cluster(reports, chosen):
    assert leader(reports)["item"] == chosen


@pytest.mark.parametrize("silent", [{"item": "old", "unreachable": True}, report("old", "stopped", 0)])
def test_no_second_cluster_is_founded_while_the_first_may_only_be_down(silent):
    with pytest.raises(GpuCommonsError, match="does not answer on the control-plane nodes old"):
        leader([report("new", "absent", 0), silent])


def test_channels():
    assert [microk8s.channel("channel", typed) for typed in ("1.32", " v1.32/Stable ", 1.32)] == ["1.32/stable"] * 3
    assert microk8s.pinned_channel("latest/stable", "1.34.2") == "1.34/stable"
    # YAML reads a bare 1.30 as 1.3.
    for typed in ("latest/stable", "1.32-strict/stable", "1.21/stable", 1.30):
        with pytest.raises(GpuCommonsError, match="not a pinned channel"):
            microk8s.channel("channel", typed)


def test_the_clusters_own_ports_open_only_to_the_given_networks():
    rules = list(microk8s.firewall_rules("worker", ["192.0.2.0/24"]))
    assert [rule for rule in rules if "10250" in rule] == ["allow from 192.0.2.0/24 to any port 10250 proto tcp"]
    assert not any("16443" in rule for rule in rules)


@pytest.mark.parametrize(
    ("version", "is_microk8s", "names"),
    [
        ("v25.3.2", True, ["CONTAINERD_CONFIG", "CONTAINERD_SOCKET"]),
        ("v25.10.0", True, ["CONTAINERD_CONFIG", "CONTAINERD_SOCKET", "RUNTIME_CONFIG_SOURCE"]),
        ("v26.7.0", False, []),
    ],
)
def test_the_operator_gets_the_containerd_settings_that_its_version_needs(version, is_microk8s, names):
    values = operator_values.compose({}, None, {}, version, is_microk8s)
    assert [variable["name"] for variable in values.get("toolkit", {}).get("env", [])] == names


@pytest.mark.parametrize(
    ("repository", "spec"),
    [
        ("lab/course", "gh/lab/course/fix/a%20b"),
        ("https://github.com/lab/course.git/", "gh/lab/course/fix/a%20b"),
        ("git.example.org/a/b", "git/https%3A%2F%2Fgit.example.org%2Fa%2Fb/fix%2Fa%20b"),
    ],
)
def test_repositories_become_binderhubs_specs(repository, spec):
    assert spec_of(repository, "fix/a b") == spec
