"""The binderhub playbook on a hub that was installed by hand."""

import copy

from lab import sessions
from lab.api import core
from tests.support.ansible_runs import task
from tests.support.by_hand import GPU, config

FIT = "Fit the hub to the GPU slots"
OWN_TOLERATION = {"key": "course", "operator": "Exists"}
HAND_VALUES = {
    "config": {"BinderHub": {"hub_url": "https://hub.example.org", "image_prefix": "lab/r2d-", "pod_quota": 60}},
    "registry": {"username": "lab", "password": "typed in by hand"},
    "jupyterhub": {
        "cull": {"timeout": 300},
        "singleuser": {
            "uid": 0,
            "extraEnv": {"WHO": "{username}"},
            "extraTolerations": [OWN_TOLERATION],
            "extraResource": {"limits": {GPU: "1", "example.org/camera": "0"}, "guarantees": {GPU: "1"}},
        },
    },
}


def install(by_hand, lab, values, name="vrb", namespace="campus"):
    by_hand.helm("upgrade", "--install", name, lab.chart, "-n", namespace, "--create-namespace", values=values)


def identities(lab):
    secret = lab.api.get(f"{core('campus', 'secrets')}/hub")["data"]["proxy-token"]
    return secret, [(item["metadata"]["uid"], item["spec"]) for item in lab.api.items(core("campus", "services"))]


def test_a_hub_with_live_sessions_gets_the_gpu_fields_and_keeps_all_else(lab, ansible, by_hand):
    install(by_hand, lab, HAND_VALUES)
    pods = sessions.launch(lab, 1, "campus")
    renamed = {name: {f"{GPU}.shared": 4} for name in lab.slots()}
    by_hand.share({"any": config(4, renameByDefault=True)}, expect=renamed)
    variables = {
        "binderhub_chart": lab.chart,
        "binderhub_host": "binder.example.org",
        "binderhub_hub_host": "hub.example.org",
    }

    ansible.playbook("binderhub", **variables).failure.assert_refused(
        "campus/vrb", "did not install", "binderhub_adopt"
    )
    # The chart restarts the proxy at the first upgrade after an install, whatever changes.
    variables["binderhub_adopt"] = True
    ansible.playbook("binderhub", **variables).failure.assert_refused(
        "proxy would restart", pods[0]["metadata"]["name"]
    )
    install(by_hand, lab, HAND_VALUES)
    before = identities(lab), by_hand.pod_template("campus", "proxy")

    stale = ansible.module("binderhub_info", capacity=ansible.module("gpu_info")["capacity"])
    adopted = ansible.playbook("binderhub", **variables)

    stale.assert_warned("campus/vrb is stale", f"ask for {GPU}, which no pool offers")
    assert (adopted[FIT]["release"]["name"], adopted[FIT]["hub"]["sessions"]) == ("vrb", 1)
    assert "typed in by hand" not in adopted.output
    expected = copy.deepcopy(HAND_VALUES)
    del expected["config"]["BinderHub"]["pod_quota"]
    expected["config"]["LaunchQuota"] = {"total_quota": 12}
    expected["jupyterhub"]["hub"] = {"consecutiveFailureLimit": 0}
    expected["jupyterhub"]["singleuser"] |= {
        "extraResource": {"limits": {f"{GPU}.shared": "1", "example.org/camera": "0"}},
        "extraPodConfig": {"runtimeClassName": "nvidia"},
    }
    values = by_hand.values("vrb", "campus")
    assert list(values.pop("global")) == ["gpuCommons"]
    assert values == expected
    assert (identities(lab), by_hand.pod_template("campus", "proxy")) == before
    assert by_hand.is_running(pods[0])
    assert sessions.launch(lab, 1, "campus")[0]["status"]["phase"] == "Running"

    again, without_consent = ansible.tasks(
        *(task("binderhub_release", chart=lab.chart, **more) for more in ({}, {"session_cpu": 2}))
    )
    again.assert_unchanged()
    without_consent.assert_refused("binderhub_adopt")


def test_the_quota_counts_only_nodes_that_the_hub_selects_and_two_hubs_need_a_choice(lab, ansible, by_hand):
    by_hand.label("gpu-1", {"room": "101"})
    for namespace, room in (("campus", "101"), ("other", "404")):
        install(by_hand, lab, {"jupyterhub": {"singleuser": {"nodeSelector": {"room": room}}}}, namespace=namespace)

    undecided, narrowed, unreachable = ansible.tasks(
        *(
            task("binderhub_release", chart=lab.chart, adopt=True, namespace=place)
            for place in (None, "campus", "other")
        )
    )

    undecided.assert_refused("campus/vrb", "other/vrb", "binderhub_namespace")
    assert narrowed["hub"]["quota"] == 1
    unreachable.assert_refused("nodeSelector", "404", "matches no node")
