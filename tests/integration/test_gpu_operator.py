import pytest

from lab import chart
from lab.api import CRDS
from lab.gpu_operator import NAMESPACE, POLICY
from lab.hardware import Machine
from lab.tools import program
from tests.support.ansible_runs import task
from tests.support.by_hand import GPU

ADDON_VALUES = {
    "driver": {"enabled": "false"},
    "toolkit": {"enabled": "true", "env": [{"name": "CONTAINERD_SET_AS_DEFAULT", "value": "1"}]},
}


@pytest.mark.bare
@pytest.mark.parametrize("helm", [pytest.param("main", id="helm4"), pytest.param("helm3", marks=pytest.mark.slow)])
def test_an_operator_that_is_there_moves_only_to_a_named_version_and_keeps_its_slots(lab, ansible, by_hand, helm):
    lab.reset_without_operator([Machine().node("node", {"microk8s.io/cluster": "true"})])
    old, new = (chart.gpu_operator(lab.folder, version) for version in ("v24.6.2", "v26.7.0"))
    by_hand.helm("install", "gpu-operator", old, "-n", NAMESPACE, values=ADDON_VALUES)

    def operator(**options):
        return task("gpu_operator_release", chart=new, driver="host", helm_binary=program("helm", helm), **options)

    left_alone, _, _ = ansible.tasks(
        operator(), *(task("nvidia_sharing", strategy="time-slicing", sessions_per_gpu=n) for n in (2, 4))
    )
    work = by_hand.pod("training")
    no_version, no_consent, upgraded, again, not_ours = ansible.tasks(
        operator(values={"mig": {"strategy": "mixed"}}),
        operator(chart_version="v26.7.0"),
        operator(chart_version="v26.7.0", allow_disruption=True, wait_timeout=30),
        operator(chart_version="v26.7.0"),
        operator(state="absent", allow_disruption=True),
    )

    left_alone.assert_unchanged()
    no_version.assert_refused("keeps v24.6.2", "gpu_operator_version")
    no_consent.assert_refused("v24.6.2 to v26.7.0", "default/training", "allow_disruption")
    assert upgraded.writes[0] == ("patch", "customresourcedefinitions", "clusterpolicies.nvidia.com")
    assert lab.api.get(f"{CRDS}/clusterpolicies.nvidia.com")["metadata"]["labels"]["lab.gpu-commons/chart"] == "v26.7.0"
    spec = lab.api.get(POLICY)["spec"]
    assert spec["devicePlugin"]["config"] == {"name": "gpu-commons-sharing", "default": "default"}
    assert {"CONTAINERD_SET_AS_DEFAULT", "RUNTIME_CONFIG_SOURCE"} <= {
        variable["name"] for variable in spec["toolkit"]["env"]
    }
    assert (spec["driver"]["enabled"], lab.slots(), by_hand.is_running(work)) == (False, {"node": {GPU: 4}}, True)
    again.assert_unchanged()
    not_ours.assert_unchanged()
    not_ours.assert_warned("stays")


def test_an_operator_that_is_no_helm_release_is_not_installed_over(ansible):
    left_alone, refused = ansible.tasks(
        task("gpu_operator_release"), task("gpu_operator_release", chart_version="v26.7.0")
    )
    left_alone.assert_unchanged()
    refused.assert_refused("no Helm release")
