"""Holds every module to the first three promises, by the writes that the API server saw."""

from dataclasses import dataclass, field

import pytest

from lab import chart, hub_server
from lab.machines import state as machines
from lab.paths import ROOT
from tests.support.ansible_runs import task
from tests.support.charts import PROBE
from tests.support.machines import on


@dataclass
class Case:
    options: dict
    writes: bool = True
    # Tasks that come first.
    setup: list = field(default_factory=list)
    runs_in_check_mode: bool = True
    # Each is (the options that spoil it, the words that the refusal must hold).
    bad_input: list = field(default_factory=list)


def pool(**options):
    return {"pools": [{"name": "big", "strategy": "none", **options}]}


def cases(lab):
    bad_context = ({"context": "labb"}, ["kubeconfig", "labb", "get-contexts"])
    twice = [{"name": name, "nodes": ["gpu-1"], "strategy": "none"} for name in ("a", "b")]
    return {
        "nvidia_sharing": Case(
            {"strategy": "time-slicing", "sessions_per_gpu": 4},
            bad_input=[
                *(
                    ({"sessions_per_gpu": n}, ["sessions_per_gpu", repr(n), "from 1 to", "Give"])
                    for n in (0, -1, 2.5, "four")
                ),
                ({"strategy": "time-slicer"}, ["strategy", "'time-slicer'", "Did you mean time-slicing?"]),
                ({"sessions_per_gpu": None}, ["strategy", "no count", "Add sessions_per_gpu"]),
                ({"session_per_gpu": 4}, ["session_per_gpu", "sessions_per_gpu"]),
                (pool(nodes=["gpu2"]), ["pools[big].nodes", "'gpu2'", "Did you mean gpu-2?"]),
                (pool(selector="team=none"), ["pools[big].selector", "team=none", "matches no GPU node"]),
                ({"pools": twice}, ["pools", "'gpu-1'", "two pools, a and b"]),
            ],
        ),
        "helm_release": Case(
            {"name": "probe", "namespace": "promises", "chart": PROBE, "values": {"size": 2}},
            bad_input=[
                ({"name": "My Probe"}, ["name", "'My Probe'", "lower-case"]),
                ({"chart": "/no/such/chart"}, ["chart", "/no/such/chart"]),
                ({"chart_version": "9.9.9"}, ["chart_version", "'9.9.9'", "which is 1.2.0"]),
                ({"helm_binary": "/no/helm"}, ["helm_binary", "/no/helm", "Install Helm"]),
                ({"values": {"refuse": True, "password": "x"}}, ["cannot use"]),
            ],
        ),
        "binderhub_release": Case(
            {
                "chart": lab.chart,
                "binder_host": "b.example.org",
                "hub_host": "h.example.org",
                "image_prefix": "mylab/r2d-",
            },
            bad_input=[
                ({"session_memory": "8"}, ["session_memory", "'8'", "unit", "8Gi"]),
                ({"ingress_class": "nginx"}, ["ingress_class", "'nginx'", "public"]),
                ({"hub_host": None}, ["binderhub_hub_host"]),
                ({"capacity": []}, ["capacity", "no GPU slots", "share_gpus"]),
                ({"values_files": ["absent.yml"]}, ["values_files", "'absent.yml'", "not a readable file"]),
            ],
        ),
        "gpu_info": Case({}, writes=False, bad_input=[bad_context]),
        "binderhub_info": Case({}, writes=False, bad_input=[bad_context]),
        "role_variables": Case(
            {"role": "binderhub"}, writes=False, bad_input=[({"role": "hub"}, ["role", "binderhub"])]
        ),
    }


def machine_cases(lab, folder):
    first, second = (machines.create(lab.folder, name, founds_cluster=name == "first") for name in ("first", "second"))
    installed = [task("microk8s_machine", **on(first))]
    invitation = task("microk8s_node", name="second", state="invited", **on(first)) | {"register": "invitation"}
    kubeconfig = {"content": lab.kubeconfig.read_text(), "address": "127.0.0.1", "dest": folder / "kube" / "config"}
    return {
        "microk8s_info": Case(
            on(first), writes=False, bad_input=[({"search_path": "/nowhere"}, ["hostname", "search_path"])]
        ),
        "microk8s_machine": Case(
            on(first) | {"channel": "1.32"},
            bad_input=[
                ({"channel": "latest/stable"}, ["channel", "'latest/stable'", "not a pinned channel"]),
                ({"role": "boss"}, ["role", "'boss'", "control-plane"]),
                ({"firewall_sources": ["lan"]}, ["firewall_sources", "'lan'"]),
            ],
        ),
        "microk8s_addon": Case(
            on(first) | {"name": "dns"},
            setup=installed,
            bad_input=[
                ({"name": "ingres"}, ["name", "'ingres'", "Did you mean ingress?"]),
                ({"name": "gpu"}, ["needs driver"]),
                ({"name": "metallb"}, ["needs its addresses"]),
            ],
        ),
        "microk8s_node": Case(
            on(first) | {"name": "second", "state": "absent", "allow_disruption": True},
            setup=[
                *installed,
                task("microk8s_machine", **on(second)),
                invitation,
                task(
                    "microk8s_node", name="second", state="joined", join_urls="{{ invitation.join_urls }}", **on(second)
                ),
            ],
            bad_input=[
                ({"allow_disruption": False}, ["drains it"]),
                ({"name": "first"}, ["'first'", "another control-plane node"]),
            ],
        ),
        "microk8s_kubeconfig": Case(
            kubeconfig,
            bad_input=[
                ({"dest": lab.kubeconfig}, ["dest", "did not write"]),
                ({"address": "a b"}, ["address", "'a b'"]),
            ],
        ),
    }


@pytest.fixture
def case(module, lab, tmp_path):
    if module.startswith("microk8s"):
        lab.clear()
        yield machine_cases(lab, tmp_path)[module]
    elif module == "gpu_operator_release":
        lab.reset_without_operator()
        bad_input = [
            ({"driver": "auto"}, ["driver", "'auto'", "host, operator"]),
            ({"chart": PROBE}, ["is the chart probe"]),
        ]
        yield Case({"chart": chart.gpu_operator(lab.folder, "v26.7.0"), "driver": "host"}, bad_input=bad_input)
    elif module == "binderhub_launch":
        with hub_server.serve(lab) as hub:
            setup = [task("binderhub_release", **cases(lab)["binderhub_release"].options)]
            bad_input = [
                ({"repository": "notebooks"}, ["repository", "'notebooks'"]),
                ({"address": "a b"}, ["address", "'a b'"]),
            ]
            yield Case(
                {"address": hub.address}, writes=False, setup=setup, runs_in_check_mode=False, bad_input=bad_input
            )
    else:
        yield cases(lab)[module]


@pytest.mark.parametrize("module", sorted(path.stem for path in (ROOT / "plugins" / "modules").glob("[a-z]*.py")))
def test_module_keeps_the_promises(module, case, ansible):
    results = ansible.tasks(
        *case.setup,
        *(task(module, **case.options | spoilt) for spoilt, _words in case.bad_input),
        task(module, check=True, **case.options),
        task(module, **case.options),
        task(module, **case.options),
    )
    *refusals, predicted, first, second = results[len(case.setup) :]

    assert refusals
    for refusal, (_spoilt, words) in zip(refusals, case.bad_input, strict=True):
        refusal.assert_refused(*words)

    assert predicted.writes == []
    assert ("does not support check mode" not in predicted.data.get("msg", "")) == case.runs_in_check_mode
    assert predicted.changed == first.changed == case.writes
    # A kubeconfig is written to a file, which no server sees.
    assert bool(first.writes) == (case.writes and "dest" not in case.options)
    for key in ("diff", "steps", "slots", "release"):
        assert (predicted.data.get(key) or None) == (first.data.get(key) or None)

    second.assert_unchanged()
