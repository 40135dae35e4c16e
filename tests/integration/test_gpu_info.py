import pytest

from lab.api import NODES, pod_path
from lab.hardware import Machine
from tests.support.by_hand import GPU


@pytest.mark.nodes(Machine(gpus=4).node("big"), Machine().node("cordoned"), Machine(gpus=0).node("cpu"))
def test_slots_are_held_as_the_scheduler_counts_them(lab, ansible, by_hand):
    lab.api.patch(f"{NODES}/cordoned", {"spec": {"unschedulable": True}})
    lab.api.patch(f"{pod_path(by_hand.pod('finished'))}/status", {"status": {"phase": "Succeeded"}})
    by_hand.pod("plain")
    by_hand.pod("init-only", slots=0, init_slots=1)
    by_hand.pod("larger-init", slots=1, init_slots=2)
    assert by_hand.pod("one-too-many")["status"]["phase"] == "Pending"

    result = ansible.module("gpu_info")

    assert (result["slots"], result["ready_slots"], result["used"]) == (5, 4, 4)
    assert [(node["name"], node["ready"]) for node in result["nodes"]] == [("big", True), ("cordoned", False)]
    assert result["nodes"][0]["pods"] == [
        {"name": "default/init-only", "resource": GPU, "slots": 1},
        {"name": "default/larger-init", "resource": GPU, "slots": 2},
        {"name": "default/plain", "resource": GPU, "slots": 1},
    ]


@pytest.mark.nodes(Machine(gpus=0).node("cpu"))
def test_a_cluster_without_gpus_has_no_slots_and_none_can_be_shared(ansible):
    result = ansible.module("gpu_info")
    assert (result["nodes"], result["capacity"], result["slots"], result["used"]) == ([], [], 0, 0)
    ansible.module("nvidia_sharing", strategy="none").assert_refused("has a GPU", "Add a GPU node")
