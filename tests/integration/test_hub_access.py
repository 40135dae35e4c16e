"""How a hub is reached, and where its sessions and builds run."""

import base64
import collections
import json
import subprocess
from functools import partial

import pytest

from lab import credentials, sessions
from lab.api import core
from lab.crds import install_cert_manager
from lab.hardware import Machine
from lab.tools import program
from tests.support.ansible_runs import Unsafe, task
from tests.support.by_hand import GPU

NAMES = {"binder_host": "binder.example.org", "hub_host": "hub.example.org"}
INGRESSES = "/apis/networking.k8s.io/v1/namespaces/binderhub/ingresses"
SHA256 = "ab" * 32


@pytest.fixture
def hub(lab):
    return partial(task, "binderhub_release", chart=lab.chart, image_prefix="mylab/r2d-")


def test_load_balancers_get_a_second_pass_and_node_ports_a_nodes_address(lab, ansible, by_hand, hub):
    balanced, again = ansible.tasks(*[hub(exposure="LoadBalancer")] * 2)
    address = lab.api.get(f"{core('binderhub', 'services')}/proxy-public")["status"]["loadBalancer"]["ingress"][0]["ip"]
    assert (
        balanced["hub"]["hub_url"]
        == by_hand.values("binderhub", "binderhub")["config"]["BinderHub"]["hub_url"]
        == f"http://{address}"
    )
    assert balanced["release"]["revision"] == 2
    again.assert_unchanged()

    reserved, ports = ansible.tasks(
        hub(load_balancer_ip="127.0.2.1", hub_load_balancer_ip="127.0.2.2", check=True), hub(exposure="node-port")
    )
    assert (reserved["hub"]["url"], reserved["hub"]["hub_url"]) == ("http://127.0.2.1", "http://127.0.2.2")
    assert (ports["hub"]["url"], ports["hub"]["hub_url"]) == ("http://127.0.0.1:30080", "http://127.0.0.1:30081")
    assert lab.api.get(f"{core('binderhub', 'services')}/proxy-public")["spec"]["ports"][0]["nodePort"] == 30081


@pytest.mark.slow
def test_tls_from_a_supplied_certificate_and_from_cert_manager(lab, ansible, hub, tmp_path):
    certificate, key = ((lab.folder / name).read_text() for name in ("server.crt", "server.key"))
    credentials.write_all(tmp_path, "https://127.0.0.1:1")
    supplied = partial(hub, tls="certificate", tls_certificate=certificate.replace("\n", "\r\n"), **NAMES)
    managed = partial(hub, tls="cert-manager", tls_email="admin@example.org", **NAMES)

    mismatched, installed, again, no_cert_manager = ansible.tasks(
        supplied(tls_key=(tmp_path / "server.key").read_text()), supplied(tls_key=key), hub(), managed(), flags=["-vvv"]
    )
    mismatched.assert_refused("tls_certificate and tls_key")
    assert installed["hub"]["hub_url"] == "https://hub.example.org"
    again.assert_unchanged()
    no_cert_manager.assert_refused("cert-manager", "microk8s_addons")
    assert (
        base64.b64decode(lab.api.get(f"{core('binderhub', 'secrets')}/binderhub-tls")["data"]["tls.crt"]).decode()
        == certificate
    )
    assert key.splitlines()[1] not in ansible.output

    install_cert_manager(lab.api)
    unknown_issuer, issued, unchanged = ansible.tasks(managed(tls_issuer="dns01"), managed(), managed())
    unknown_issuer.assert_refused("tls_issuer", "'dns01'")
    assert issued["steps"][-1] == "Issuer binderhub/gpu-commons-letsencrypt"
    unchanged.assert_unchanged()
    assert sorted(item["spec"]["tls"][0]["secretName"] for item in lab.api.items(INGRESSES)) == [
        "binder-certificate",
        "hub-certificate",
    ]

    lab.api.patch(
        "/apis/cert-manager.io/v1/namespaces/binderhub/certificates/hub-certificate",
        {"status": {"conditions": [{"type": "Ready", "status": "False", "message": "the challenge failed"}]}},
    )
    ansible.tasks(managed(wait_timeout=1))[0].assert_refused(
        "hub-certificate is not ready (the challenge failed)", "port 80"
    )


@pytest.mark.nodes(Machine().node("small"), Machine().node("big"), Machine(gpus=0).node("cpu"))
def test_only_matching_repositories_get_a_gpu_each_from_its_pool(lab, ansible, by_hand, hub):
    lab.api.create(
        core("kube-system", "configmaps"), {"metadata": {"name": "calico-config"}, "data": {"veth_mtu": "1380"}}
    )
    pools = [{"name": "big", "nodes": ["big"], "strategy": "none"}]
    awkward = Unsafe('github.com/lab/it\'s-"{{ x }}"-$HOME\nnext')
    rules = [
        {"pattern": "lab/training", "pool": "big"},
        {"pattern": "github.com/lab/course-*", "pool": "default"},
        {"pattern": awkward, "pool": "big"},
    ]
    graphics = {"graphics": ["vulkan", "opengl"], "vulkan_host_mount": True, "virtualgl_sha256": SHA256}
    shared = task("nvidia_sharing", strategy="time-slicing", sessions_per_gpu=4, rename=True, pools=pools)
    _, too_much, installed, again, more_slots = ansible.tasks(
        shared,
        hub(gpu_repositories=rules, session_memory="16Gi", session_memory_guarantee="9Gi", **NAMES),
        hub(gpu_repositories=rules, session_memory="16Gi", session_memory_guarantee="6Gi", **graphics, **NAMES),
        hub(),
        task(
            "binderhub_info",
            capacity=[
                {
                    "id": "default",
                    "resources": {f"{GPU}.shared": 1},
                    "slots": 8,
                    "node": {"slots": 8, "memory_mib": 32768},
                }
            ],
        ),
    )
    lab.api.delete(f"{core('kube-system', 'configmaps')}/calico-config")

    too_much.assert_refused("session_memory_guarantee: '9G'", "hold 3 sessions", "4 slots", "At most 8192Mi")
    assert installed["hub"]["quota"] is None
    again.assert_unchanged()
    more_slots.assert_warned("hold 5 sessions", "8 slots", "At most 4096Mi")
    values = by_hand.values("binderhub", "binderhub")
    assert values["config"]["BinderHub"]["build_node_selector"] == {"kubernetes.io/hostname": "cpu"}
    assert values["dind"]["daemonset"]["extraArgs"] == ["--mtu=1380"]

    def session(url):
        pod = sessions.launch(lab, 1, repo_url=url)[0]
        notebook = pod["spec"]["containers"][0]
        gpus = [name for name in notebook["resources"]["limits"] if name.startswith("nvidia")]
        visible = next((item["value"] for item in notebook["env"] if item["name"] == "NVIDIA_VISIBLE_DEVICES"), None)
        installers = [item["name"] for item in pod["spec"].get("initContainers", [])]
        return gpus, pod["spec"].get("runtimeClassName"), visible, installers, gpus and pod["spec"].get("nodeName")

    assert session("https://github.com/Lab/Training") == ([GPU], "nvidia", None, ["virtualgl"], "big")
    assert session("https://github.com/lab/course-2027.git") == (
        [f"{GPU}.shared"],
        "nvidia",
        None,
        ["virtualgl"],
        "small",
    )
    assert session(f"https://{awkward}")[0] == [GPU]
    assert session("https://github.com/lab/training-wheels") == ([], None, "void", [], [])


@pytest.mark.nodes(Machine().node("one"), Machine(cpu=64, memory_gib=512).node("two"))
@pytest.mark.slow
def test_sessions_spread_over_owned_gpus_and_pack_on_autoscaled_ones(lab, ansible, by_hand, hub, tmp_path):
    capacity = ansible.module("nvidia_sharing", strategy="time-slicing", sessions_per_gpu=4)["capacity"]
    for autoscaled, counts in ((False, [2, 2]), (True, [4])):
        assert ansible.tasks(hub(capacity=[capacity[0] | {"autoscaled": autoscaled}], **NAMES))[0].changed
        profile = {
            "schedulerName": "user-scheduler",
            **by_hand.values("binderhub", "binderhub")["jupyterhub"]["scheduling"]["userScheduler"],
        }
        # The chart gives this plugin the greatest weight that can differ between our nodes.
        profile["plugins"] = {
            "score": {"disabled": [{"name": "*"}], "enabled": [{"name": "NodeResourcesFit", "weight": 1}]}
        }
        config = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(credentials.kubeconfig(lab.folder, "lab"))},
            "leaderElection": {"leaderElect": False},
            "profiles": [profile],
        }
        (tmp_path / "scheduler.json").write_text(json.dumps(config))
        command = [program("kube-scheduler"), "--secure-port=0", f"--config={tmp_path / 'scheduler.json'}"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as scheduler:
            try:
                pods = sessions.launch(lab, 4, scheduler_name="user-scheduler")
            finally:
                scheduler.kill()
        assert sorted(collections.Counter(pod["spec"]["nodeName"] for pod in pods).values()) == counts
        lab.api.delete(core("binderhub", "pods"), labelSelector="component=singleuser-server")
