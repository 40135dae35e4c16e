import json
import re

import jsonschema
import pytest
import yaml
from ansible.errors import AnsibleFilterError
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.gpu_commons.binderhub.plugins.filter.binderhub_values import binderhub_values
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.hub.compose import compose
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.hub.settings import Settings
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.values import at, get, merged, same

GPU = "nvidia.com/gpu"
SINGLEUSER = "jupyterhub.singleuser"
BARE = {
    "id": "default",
    "platform": "nvidia",
    "strategy": "time-slicing",
    "resources": {GPU: 1},
    "slots": 12,
    "isolation": "none",
}
MEMORY_ON_DEMAND = {"TF_FORCE_GPU_ALLOW_GROWTH": "true", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
EVERYTHING = {
    "host": "Binder.Example.org.",
    "hub_host": "https://hub.example.org/",
    "ingress_class": "traefik",
    "image_prefix": "registry.example.org:5000/binder/r2d-",
    "registry_username": "robot",
    "registry_password": "p",
    "builder": "pink",
    "session_cpu": "1500m",
    "session_cpu_guarantee": 0.5,
    "session_memory": "8Gi",
    "session_memory_guarantee": "1.5G",
    "session_shm": "2Gi",
    "session_env": {"DEBUG": True},
    "cull_max_age": "8h",
    "cull_timeout": 600,
    "tls": "cert-manager",
    "tls_email": "admin@example.org",
    "login": "github",
    "login_client_id": "an-id",
    "login_client_secret": "a secret",
    "login_groups": ["lab"],
    "allowed_repositories": ["github.com/lab"],
    "per_repo_quota": 5,
    "session_egress": [{"cidr": "10.1.0.0/16", "ports": [2049, "53/udp"]}],
    "graphics": ["vulkan", "opengl"],
    "vulkan_host_mount": True,
    "virtualgl_sha256": "0" * 64,
    "extra_values": at(f"{SINGLEUSER}.defaultUrl", "/lab"),
}


def term(pool):
    return {"matchExpressions": [{"key": "pool", "operator": "In", "values": [pool]}]}


def pool(name, slots=4, **pod):
    return BARE | {"id": name, "slots": slots, "pod": {"node_affinity": [term(name)], "runtime_class": "nvidia"} | pod}


def rerun(installed, capacity=(BARE,), **settings):
    """The values that the role would store."""
    composition = compose(capacity, Settings.read(settings), installed)
    return json.loads(json.dumps(merged(composition.values, composition.record.as_values())))


def test_settings_are_converted_to_what_the_chart_and_kubespawner_read():
    values = binderhub_values([BARE], EVERYTHING)
    assert get(values, f"{SINGLEUSER}.cpu") == {"limit": 1.5, "guarantee": 0.5}
    assert get(values, f"{SINGLEUSER}.memory") == {"limit": "8G", "guarantee": "1536M"}
    assert {"DEBUG": "true", **MEMORY_ON_DEMAND}.items() <= get(values, f"{SINGLEUSER}.extraEnv").items()
    assert get(values, f"{SINGLEUSER}.storage.extraVolumes")[0]["emptyDir"]["sizeLimit"] == "2048Mi"
    assert (get(values, "ingress.hosts"), get(values, "ingress.ingressClassName")) == (
        ["binder.example.org"],
        "traefik",
    )
    assert get(values, f"{SINGLEUSER}.networkPolicy.egress") == [
        {
            "to": [{"ipBlock": {"cidr": "10.1.0.0/16"}}],
            "ports": [{"port": 2049, "protocol": "TCP"}, {"port": 53, "protocol": "UDP"}],
        }
    ]
    assert get(values, "config.BinderHub.hub_url") == "https://hub.example.org"
    assert get(values, "registry.url") == "https://registry.example.org:5000"
    assert get(values, "jupyterhub.cull") == {"enabled": True, "maxAge": 28800, "timeout": 600, "users": False}


def test_pools_of_one_shape_add_up():
    toleration = {"key": GPU, "operator": "Exists"}
    values = binderhub_values(
        [pool("a", tolerations=[toleration]), pool("b", 6, tolerations=[toleration]), pool("empty", 0)]
    )
    assert get(values, "config.LaunchQuota.total_quota") == 10
    assert get(values, f"{SINGLEUSER}.extraNodeAffinity.required") == [term("a"), term("b")]
    assert get(values, f"{SINGLEUSER}.extraTolerations") == [toleration]


@pytest.mark.parametrize(
    ("capacity", "settings", "words"),
    [
        ([], {}, "no GPU slots"),
        ({"capacity": [BARE]}, {}, "is not a list"),
        ([{"id": "x"}], {}, "lacks an id, resources or slots"),
        ([pool("a"), pool("b", runtime_class=None)], {}, "several shapes"),
        ([BARE], {"sesion_cpu": 1}, "Did you mean session_cpu?"),
        ([BARE], {"host": "example.org/binder"}, "host: 'example.org/binder' is not a host name"),
        ([BARE], {"image_prefix": "https://registry.example.org/r2d-"}, "image_prefix"),
        (
            [BARE],
            {"session_memory": "1Gi", "session_memory_guarantee": "2Gi"},
            "session_memory_guarantee: '2G' is above",
        ),
        ([BARE], {"session_env": {"A B": "c"}}, "session_env: 'A B'"),
        ([BARE], {"extra_values": at(f"{SINGLEUSER}.memory.limit", "8")}, "memory.limit: '8'"),
        ([BARE], {"extra_values": at(f"{SINGLEUSER}.extraResource.limits", "1")}, "extraResource.limits"),
    ],
)
def test_bad_input(capacity, settings, words):
    with pytest.raises(AnsibleFilterError, match=re.escape(words)):
        binderhub_values(capacity, settings)


@given(st.text(alphabet="{}$()a -\n'"))
def test_a_variable_survives_kubespawner_and_the_kubelet(text):
    stored = get(binderhub_values([BARE], {"session_env": {"X": text}}), f"{SINGLEUSER}.extraEnv.X")
    assert re.sub(r"\$(\$|\(\w*\))", lambda match: "$" if match[1] == "$" else "expanded", stored.format()) == text


def test_templates_in_own_values_are_kept_and_other_braces_stay_text():
    own = at(f"{SINGLEUSER}.extraEnv", {"WHO": "{username}", "PATH": "${PATH}:/opt", "JSON": '{"a": 1}'})
    stored = get(binderhub_values([BARE], {"extra_values": own}), f"{SINGLEUSER}.extraEnv")
    assert [text.format(username="u") for text in map(stored.get, ("WHO", "PATH", "JSON"))] == [
        "u",
        "${PATH}:/opt",
        '{"a": 1}',
    ]


def test_a_mount_of_the_users_on_dev_shm_replaces_ours():
    storage = {
        "extraVolumes": [{"name": "mine", "emptyDir": {}}],
        "extraVolumeMounts": [{"name": "mine", "mountPath": "/dev/shm"}],
    }
    assert (
        get(rerun(rerun(None), extra_values=at(f"{SINGLEUSER}.storage", storage)), f"{SINGLEUSER}.storage") == storage
    )


@given(st.sets(st.sampled_from(["tls", "login", "graphics", "session_shm", "registry_password"])), st.data())
def test_a_setting_that_is_left_out_stays_as_it_is(never_given, data):
    settings = {name: value for name, value in EVERYTHING.items() if name not in never_given}
    first = rerun(None, **settings)
    given_again = data.draw(st.sets(st.sampled_from(sorted(settings))))
    assert same(rerun(first, **{name: settings[name] for name in given_again}), first)


def test_a_dict_that_is_given_is_the_whole_of_its_setting_and_other_keys_stay():
    first = rerun(None, session_env={"A": "1", "B": "2"}, extra_values=at("jupyterhub.cull.maxAge", 60))
    second = rerun(merged(first, at(f"{SINGLEUSER}.extraEnv.BY_HAND", "3")), session_env={"A": "1"}, extra_values={})
    assert get(second, f"{SINGLEUSER}.extraEnv") == {"A": "1", "BY_HAND": "3", **MEMORY_ON_DEMAND}
    assert get(second, "jupyterhub.cull.maxAge") == 14400
    assert get(rerun(first, cull_max_age=90), "jupyterhub.cull.maxAge") == 90


def test_an_adopted_hubs_own_affinity_holds_beside_that_of_its_pools():
    path = f"{SINGLEUSER}.extraNodeAffinity.required"
    adopted = rerun(at(path, [term("own")]), [pool("a")])
    assert get(adopted, path) == [{"matchExpressions": term("own")["matchExpressions"] + term("a")["matchExpressions"]}]
    assert get(rerun(adopted), path) == [term("own")]


def test_format_1_of_the_record_is_read():
    record = (
        '{"affinity":[],"format":1,"is_own":true,"keys":{"extra_values":[["replicas"]]},'
        '"settings":{"per_repo_quota":5},"shapes":[],"tolerations":[],"url":null}'
    )
    upgraded = rerun({"replicas": 2, "global": {"gpuCommons": record}}, extra_values={})
    assert ("replicas" in upgraded, get(upgraded, "config.BinderHub.per_repo_quota")) == (False, 5)


def assert_passes_the_real_schemas(values, reference_folder):
    def load(name):
        return yaml.safe_load((reference_folder / "binderhub" / name).read_text())

    binderhub = merged(load("binderhub.defaults.yaml"), values)
    jsonschema.validate(binderhub, load("binderhub.schema.json"))
    jsonschema.validate(
        merged(load("jupyterhub.defaults.yaml"), binderhub["jupyterhub"]), load("jupyterhub.schema.json")
    )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        EVERYTHING,
        EVERYTHING | {"gpu_repositories": ["lab"]},
        {"exposure": "NodePort"},
        {"exposure": "load-balancer", "load_balancer_ip": "192.0.2.1"},
    ],
    ids=["defaults", "everything", "by-pattern", "node-port", "load-balancer"],
)
def test_values_pass_both_charts_real_schemas(settings, reference_folder):
    capacity = [pool("a", tolerations=[{"operator": "Exists"}], annotations={"policy": "{x}"}, host_ipc=True)]
    assert_passes_the_real_schemas(rerun(None, capacity, **settings), reference_folder)
