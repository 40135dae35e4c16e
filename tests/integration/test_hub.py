"""The binderhub playbook on hubs that it installs."""

import subprocess
from functools import partial

import pytest

from lab import sessions
from lab.hardware import Machine
from tests.support.ansible_runs import Unsafe, task, write_yaml
from tests.support.by_hand import GPU
from tests.support.charts import repository

HUB = {"binder_host": "binder.example.org", "hub_host": "hub.example.org", "image_prefix": "registry.example.org/r2d-"}
VARIABLES = {f"binderhub_{name.removeprefix('binder_')}": value for name, value in HUB.items()}
FIT = "Fit the hub to the GPU slots"
PINNED = "1.0.0-0.dev.git.3941.h9056a226"


@pytest.fixture
def hub(lab):
    return partial(task, "binderhub_release", chart=lab.chart, **HUB)


def phases(pods):
    return [pod["status"]["phase"] for pod in pods]


def test_two_playbooks_give_twelve_sessions_a_gpu(lab, ansible, by_hand):
    texts = {"JSON": '{"a": {"b": 1}}', "PATHS": "${PATH}:/opt", "JINJA": Unsafe("{{ 7 * 7 }}"), "LINES": "a\n'b'\n"}
    variables = VARIABLES | {
        "gpu_sharing_strategy": "time-slicing",
        "gpu_sharing_sessions_per_gpu": "4",
        "binderhub_chart": lab.chart,
        "binderhub_session_cpu": "3500m",
        "binderhub_session_memory": "16 GiB",
        "binderhub_session_env": texts,
    }

    table = ansible.playbook("share_gpus", **variables)["Show the slots"]["msg"]
    installed = ansible.playbook("binderhub", **variables)[FIT]
    pods = sessions.launch(lab, 13)

    assert " ".join(table[1].split()) == "gpu-1 1 x Tesla-T4 default 1 4 3.75 GiB, not enforced none"
    assert table[-1].split() == ["total", "3", "12"]
    installed.assert_warned("No registry login")
    assert phases(pods) == ["Running"] * 12 + ["Pending"]
    assert f"3 Insufficient {GPU}" in sessions.refusal(pods[-1])
    spec = pods[0]["spec"]
    notebook = spec["containers"][0]
    assert notebook["resources"] == {
        "limits": {"cpu": "3500m", "memory": str(16 * 1024**3), GPU: "1"},
        "requests": {"cpu": "100m", "memory": str(256 * 1024**2), GPU: "1"},
    }
    assert (spec["runtimeClassName"], notebook["securityContext"]["runAsUser"]) == ("nvidia", 1000)
    assert {"name": "shm", "mountPath": "/dev/shm"} in notebook["volumeMounts"]
    assert texts.items() <= {variable["name"]: variable.get("value") for variable in notebook["env"]}.items()
    values = by_hand.values("binderhub", "binderhub")
    assert (values["config"]["LaunchQuota"]["total_quota"], values["imageBuilderType"]) == (12, "dind")
    assert (values["jupyterhub"]["cull"]["maxAge"], values["jupyterhub"]["hub"]["consecutiveFailureLimit"]) == (
        14400,
        0,
    )

    proxy = by_hand.pod_template("binderhub", "proxy")
    more = variables | {"gpu_sharing_sessions_per_gpu": 5}
    for flags in (["--check"], []):
        check = ansible.playbook("share_gpus", *flags, **more)["Check that installed hubs still fit"]
        check.assert_warned("binderhub/binderhub is stale", "quota is 12", "15 slots")
    followed = ansible.playbook("binderhub", **more)[FIT]
    assert followed.diff == "config.LaunchQuota.total_quota: 12\n=>\nconfig.LaunchQuota.total_quota: 15\n"
    assert by_hand.pod_template("binderhub", "proxy") == proxy
    assert all(map(by_hand.is_running, pods))


@pytest.mark.nodes(
    Machine().node("plain"),
    Machine().node("tainted", taints=[{"key": GPU, "value": "present", "effect": "NoSchedule"}]),
    Machine().node("kept-apart"),
    Machine().node("renamed"),
)
def test_sessions_reach_the_chosen_pools_and_no_others(lab, ansible, hub):
    def pool(node, **options):
        return {"name": node, "nodes": [node], "strategy": "time-slicing", "sessions_per_gpu": 2, **options}

    pools = [pool("tainted"), pool("kept-apart"), pool("renamed", rename=True)]
    _, ambiguous, misspelt, chosen, remembered = ansible.tasks(
        task("nvidia_sharing", strategy="time-slicing", sessions_per_gpu=3, pools=pools),
        hub(),
        hub(pools=["defualt"]),
        hub(pools="default, tainted"),
        hub(),
    )

    ambiguous.assert_refused("several shapes", f"renamed ({GPU}.shared", "binderhub_pools")
    misspelt.assert_refused("'defualt'", "Did you mean default?")
    assert chosen["hub"]["quota"] == 5
    remembered.assert_unchanged()
    placed = sorted(pod["spec"].get("nodeName", "none") for pod in sessions.launch(lab, 6))
    assert placed == ["none", "plain", "plain", "plain", "tainted", "tainted"]

    assert ansible.tasks(hub(pools=["renamed"]))[0]["hub"]["resources"] == {f"{GPU}.shared": "1"}
    assert [pod["spec"].get("nodeName") for pod in sessions.launch(lab, 3)] == ["renamed", "renamed", None]


def test_own_values_win_in_order_and_no_secret_shows(lab, ansible, by_hand, tmp_path):
    def vault(*arguments):
        command = ["ansible-vault", *arguments, "--vault-password-file", tmp_path / "vault-password"]
        return subprocess.run(
            command, env=lab.variables(), stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True
        ).stdout

    def run(secret, **more):
        vault(
            "encrypt",
            write_yaml(tmp_path / "vaulted.yml", {"config": {"BinderHub": {"banner_message": f"{secret} banner"}}}),
        )
        inline = vault("encrypt_string", f"{secret} about").replace("\n", "\n    ")
        first = (
            f"\ufeffconfig:\n  BinderHub:\n    about_message: {inline}\n    banner_message: first\n"
            "    template_variables: {day: 2026-01-31, text: '{{ not_jinja }}'}\n"
            "jupyterhub:\n  singleuser:\n    memory: {limit: 4Gi}\n    storage:\n"
            "      extraVolumes: [{name: data, emptyDir: {}}, {name: shm, emptyDir: {sizeLimit: 3Gi}}]\n"
        )
        (tmp_path / "my values.yml").write_bytes(first.replace("\n", "\r\n").encode())
        return ansible.playbook(
            "binderhub",
            "-vvv",
            "--vault-password-file=vault-password",
            binderhub_chart=lab.chart,
            binderhub_session_memory="8Gi",
            binderhub_values_files=["my values.yml", "vaulted.yml"],
            binderhub_registry_username="robot",
            binderhub_registry_password=Unsafe(f'{secret} "{{{{ x }}}}" $y'),
            **VARIABLES | more,
        )

    (tmp_path / "vault-password").write_text("opens the test's vault")
    first = run("walrus", binderhub_extra_values={"config": {"LaunchQuota": {"total_quota": 50}}})
    first[FIT].assert_warned("override what the capacity asks for", "config.LaunchQuota.total_quota")
    second = run("narwhal", binderhub_extra_values={})

    masked = ["config.BinderHub.about_message", "config.BinderHub.banner_message"]
    masked += ["jupyterhub.imagePullSecret.password", "registry.password"]
    for side, (age, quota) in zip(second[FIT].diff.split("=>\n"), (("old", 50), ("new", 3)), strict=True):
        lines = {f"config.LaunchQuota.total_quota: {quota}", *(f"{key}: ******** ({age})" for key in masked)}
        assert set(side.splitlines()) == lines
    assert [secret for secret in ("walrus", "narwhal") if secret in first.output + second.output] == []
    values = by_hand.values("binderhub", "binderhub")
    binder, singleuser = values["config"]["BinderHub"], values["jupyterhub"]["singleuser"]
    assert (binder["about_message"], binder["banner_message"]) == ("narwhal about", "narwhal banner")
    assert binder["template_variables"] == {"day": "2026-01-31", "text": "{{ not_jinja }}"}
    assert values["registry"] == {
        "url": "https://registry.example.org",
        "username": "robot",
        "password": 'narwhal "{{ x }}" $y',
    }
    assert singleuser["memory"]["limit"] == "4G"
    assert singleuser["storage"]["extraVolumes"] == [
        {"name": "shm", "emptyDir": {"medium": "Memory", "sizeLimit": "3Gi"}},
        {"name": "data", "emptyDir": {}},
    ]

    (tmp_path / "broken.yml").write_text("password: 'walrus\n  - x: [")
    locked, broken = ansible.tasks(
        *(task("binderhub_release", values_files=[name]) for name in ("vaulted.yml", "broken.yml")), flags=["-vvv"]
    )
    locked.assert_refused("vaulted.yml", "vault password")
    broken.assert_refused("broken.yml", "YAML", "at line 2")
    assert "walrus" not in ansible.output


@pytest.mark.slow
def test_the_chart_is_pinned_and_what_would_hit_users_needs_consent(lab, ansible, by_hand, tmp_path):
    login = {"config": {"BinderHub": {"auth_enabled": True}}}
    newer = "1.0.0-0.dev.git.10000.habc"
    with repository(by_hand, tmp_path / "repo", lab.chart, PINNED, newer) as url:
        hub = partial(task, "binderhub_release", chart_repo_url=url, **HUB)
        installed, login_off = ansible.tasks(hub(extra_values=login), hub(extra_values={}))
        pods = sessions.launch(lab, 2)
        new_proxy = login | {"jupyterhub": {"proxy": {"chp": {"extraCommandLineFlags": ["--timeout=1"]}}}}
        chart, local_chart, proxy, moved, cull, harmless, allowed, kept = ansible.tasks(
            hub(chart_version=newer),
            hub(chart=lab.chart, chart_repo_url=None),
            hub(extra_values=new_proxy),
            hub(hub_host="new.example.org"),
            hub(cull_max_age=1),
            hub(cull_max_age="1h"),
            hub(chart_version=newer, allow_disruption=True),
            hub(session_cpu=2),
        )

    assert installed["release"]["chart_version"] == harmless["release"]["chart_version"] == PINNED
    login_off.assert_refused("login would be turned off", "allow_disruption")
    session = pods[0]["metadata"]["name"]
    chart.assert_refused("chart would change", "2 live sessions", session)
    local_chart.assert_refused("keeps", PINNED, "binderhub_chart_version")
    proxy.assert_refused("proxy would restart", session)
    moved.assert_refused("move from hub.example.org to new.example.org", session)
    cull.assert_refused("cull_max_age of 1 s would end", session)
    assert allowed["release"]["chart_version"] == kept["release"]["chart_version"] == newer
    assert kept.changed
