"""Holds every module to the first three promises, by the writes that the API server saw."""

from dataclasses import dataclass, field

import pytest

from lab.paths import ROOT
from tests.support.ansible_runs import task
from tests.support.charts import PROBE


@dataclass
class Case:
    options: dict
    writes: bool = True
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
                "image_prefix": "lab/r2d-",
            },
            bad_input=[
                ({"session_memory": "8"}, ["session_memory", "'8'", "unit", "8Gi"]),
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


@pytest.mark.parametrize("module", sorted(path.stem for path in (ROOT / "plugins" / "modules").glob("[a-z]*.py")))
def test_module_keeps_the_promises(module, lab, ansible):
    case = cases(lab)[module]
    *refusals, predicted, first, second = ansible.tasks(
        *(task(module, **case.options | spoilt) for spoilt, _words in case.bad_input),
        task(module, check=True, **case.options),
        task(module, **case.options),
        task(module, **case.options),
    )

    assert refusals
    for refusal, (_spoilt, words) in zip(refusals, case.bad_input, strict=True):
        refusal.assert_refused(*words)

    assert predicted.writes == []
    assert predicted.changed == first.changed == bool(first.writes) == case.writes
    for key in ("diff", "steps", "slots", "release"):
        assert predicted.data.get(key) == first.data.get(key)

    second.assert_unchanged()
