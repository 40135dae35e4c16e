"""Registries, login, repository patterns and graphics. Each snippet that we generate is run."""

import asyncio
import hashlib
import io
import os
import re
import subprocess
import sys
import tarfile
from urllib.parse import quote

import pytest
from ansible.errors import AnsibleFilterError

from ansible_collections.gpu_commons.binderhub.plugins.filter.binderhub_values import binderhub_values
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.hub.repositories import Pattern, allow_list
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.values import at, get
from lab import sessions
from tests.support.charts import web_folder

GPU = "nvidia.com/gpu"
CAPACITY = [{"id": "default", "strategy": "time-slicing", "resources": {GPU: 1}, "slots": 4, "isolation": "none"}]
NAMES = {"host": "binder.example.org", "hub_host": "hub.example.org"}
GITHUB = {"login": "github", "login_client_id": "id", "login_client_secret": "s", "login_users": "a, b", **NAMES}
KEY_FILE = '{"type": "service_account"}'
ARTIFACTS = "europe-west4-docker.pkg.dev"


def values_for(**settings):
    return binderhub_values(CAPACITY, settings)


def pods(values, *urls):
    """One spawner of the real KubeSpawner, started for each repository in turn."""

    async def start():
        spawner = sessions.new_spawner(sessions.spawner_config(values["jupyterhub"], "hub"), "user")
        return [(await sessions.manifest(spawner, url))["spec"] for url in urls or ["https://github.com/lab/notebooks"]]

    return asyncio.run(start())


def environment(spec):
    return {item["name"]: item.get("value") for item in spec["containers"][0]["env"]}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (
            {"image_prefix": "mylab/r2d-", "registry_username": "mylab", "registry_password": "p"},
            {"registry.url": None, "jupyterhub.imagePullSecret.registry": "https://index.docker.io/v1/"},
        ),
        (
            {"image_prefix": f"{ARTIFACTS}/project/binder/r2d-", "registry_password": KEY_FILE},
            {
                "registry.username": "_json_key",
                "config.DockerRegistry.token_url": f"https://{ARTIFACTS}/v2/token?service={ARTIFACTS}",
                "jupyterhub.imagePullSecret.password": KEY_FILE,
            },
        ),
        (
            {"image_prefix": f"{ARTIFACTS}/project/binder/r2d-"},
            {
                "config.BinderHub.registry_class": "binderhub.registry.GoogleArtifactRegistry",
                "jupyterhub.imagePullSecret": None,
            },
        ),
        (
            {"image_prefix": "192.0.2.1:32000/r2d-", "builder_mtu": "1450"},
            {
                "registry.url": "http://192.0.2.1:32000",
                "dind.daemonset.extraArgs": ["--mtu=1450", "--insecure-registry=192.0.2.1:32000"],
            },
        ),
        (
            {
                "image_prefix": "quay.io/lab/r2d-",
                "registry_username": "u",
                "registry_password": "p",
                "registry_private": "no",
            },
            {
                "registry.url": "https://quay.io",
                "jupyterhub.imagePullSecret": None,
                "dind.daemonset.extraArgs": ["--mtu=1400"],
            },
        ),
        (
            GITHUB | {"tls": "proxy"},
            {
                "config.BinderHub.auth_enabled": True,
                "jupyterhub.hub.config.BinderSpawner.auth_enabled": True,
                "jupyterhub.cull.users": False,
                "jupyterhub.hub.config.GitHubOAuthenticator.allowed_users": ["a", "b"],
                "jupyterhub.hub.config.GitHubOAuthenticator.oauth_callback_url": "https://hub.example.org/hub/oauth_callback",
                "jupyterhub.hub.services.binder.oauth_redirect_uri": "https://binder.example.org/oauth_callback",
            },
        ),
        (
            {"start_timeout": "15m", "max_sessions": 3},
            {
                "jupyterhub.singleuser.startTimeout": 900,
                "config.Launcher.launch_timeout": 960,
                "config.LaunchQuota.total_quota": 3,
            },
        ),
        ({"extra_values": at("jupyterhub.singleuser.startTimeout", 2000)}, {"config.Launcher.launch_timeout": 2060}),
    ],
)
def test_settings_give_their_values(settings, expected):
    values = values_for(**settings)
    assert {path: get(values, path) for path in expected} == expected


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"image_prefix": "my-lab/r2d-"}, "does not suit the registry docker-hub"),
        ({"image_prefix": "mylab/binder/r2d-"}, "does not suit the registry docker-hub"),
        ({"image_prefix": "localhost:32000/r2d-"}, "does not suit the registry microk8s"),
        ({"image_prefix": "quay.io/lab/r2d-", "registry": "Docker Hub"}, "does not suit the registry docker-hub"),
        ({"image_prefix": "quay.io/lab/r2d-", "registry_url": "ghcr.io"}, "is not in the registry at https://ghcr.io"),
        (NAMES | {"hub_host": "192.0.2.1"}, "an ingress routes by name"),
        (NAMES | {"hub_host": "binder.example.org"}, "are both 'binder.example.org'"),
        (NAMES | {"hub_host": "http://hub.example.org", "tls": "proxy"}, "contradicts tls"),
        (NAMES | {"tls": "cert-manager"}, "has no issuer"),
        (NAMES | {"tls": "certificate", "exposure": "node-port"}, "needs an ingress"),
        (GITHUB | {"login_users": []}, "would let nobody in"),
        (GITHUB | {"login": "oauth"}, "needs login_authorize_url, login_token_url, login_userdata_url"),
        ({"gpu_repositories": ["^lab/.*"]}, "is not a pattern"),
        ({"gpu_repositories": [{"pattern": "lab", "pol": "x"}]}, "Did you mean pool?"),
        ({"session_egress": ["nfs.example.org"]}, "is not an address or a network"),
        ({"session_env": {"NVIDIA_VISIBLE_DEVICES": "all"}}, "other GPUs"),
        ({"graphics": ["opengl"]}, "virtualgl_3.1.4_amd64.deb | sha256sum"),
        ({"graphics": ["directx"]}, "graphics: 'directx'"),
    ],
)
def test_bad_settings(settings, words):
    with pytest.raises(AnsibleFilterError, match=re.escape(words)):
        values_for(**settings)


def test_graphics_are_refused_where_capacity_has_none():
    with pytest.raises(AnsibleFilterError, match="'vulkan' cannot work on default"):
        binderhub_values([CAPACITY[0] | {"graphics": []}], {"graphics": ["vulkan"]})


@pytest.mark.parametrize(
    ("pattern", "url", "matches"),
    [
        ("lab", "https://github.com/lab/anything", True),
        ("lab", "https://github.com/lab-evil/anything", False),
        ("https://github.com/Lab/course-*.git", "https://github.com/lab/course-1", True),
        ("*/course", "https://github.com/evil/x", False),
        ("lab/a.b", "https://github.com/lab/aXb", False),
        ("git.example.org/group", "https://git.example.org/group/sub/project.git", True),
        ("git.example.org/group", "https://git.example.org/group/../evil/project", False),
        ("git.example.org", "https://git.example.org.evil.example/x", False),
        ("gitlab.com/group/project", "https://gitlab.com/group/project.git", True),
    ],
)
def test_a_pattern_means_the_same_to_the_hook_and_to_every_provider(pattern, url, matches):
    read = Pattern.read("pattern", pattern)
    host, _slash, path = url.removeprefix("https://").partition("/")
    # A branch can be called anything, so this one is named after what a pattern might look for.
    specs = {"GitRepoProvider": quote(url, safe="")}
    specs |= {
        "github.com": {"GitHubRepoProvider": path},
        "gitlab.com": {"GitLabRepoProvider": quote(path, safe="")},
    }.get(host, {})
    config = allow_list([read])

    assert bool(re.match(read.url_regex(), url, re.IGNORECASE)) is matches
    for provider, spec in specs.items():
        assert (
            any(re.match(regex, f"{spec}/course/x", re.IGNORECASE) for regex in config[provider]["allowed_specs"])
            is matches
        )
    assert not re.match(config["GistRepoProvider"]["allowed_specs"][0], f"{path}/HEAD")


def test_the_hook_takes_a_gpu_back_from_a_reused_spawner_and_keeps_an_earlier_hook():
    earlier = "c.KubeSpawner.pre_spawn_hook = lambda spawner: spawner.extra_labels.update(earlier='ran')"
    values = values_for(
        gpu_repositories=["lab"], graphics=["vulkan"], extra_values=at("jupyterhub.hub.extraConfig.mine", earlier)
    )

    async def labels():
        spawner = sessions.new_spawner(sessions.spawner_config(values["jupyterhub"], "hub"), "user")
        return (await sessions.manifest(spawner, "https://github.com/lab/x"))["metadata"]["labels"]

    with_gpu, without = pods(values, "https://github.com/lab/x", "https://github.com/other/x")
    assert with_gpu["containers"][0]["resources"]["limits"] == {GPU: "1"}
    assert "graphics" in environment(with_gpu)["NVIDIA_DRIVER_CAPABILITIES"]
    assert GPU not in str(without["containers"][0]["resources"])
    assert {name: value for name, value in environment(without).items() if "NVIDIA" in name} == {
        "NVIDIA_VISIBLE_DEVICES": "void"
    }
    assert asyncio.run(labels())["earlier"] == "ran"
    assert get(values, "config.GitHubRepoProvider.spec_config")[0]["config"] == {"quota": 4}


def make_deb(path):
    """Laid out as VirtualGL's own."""

    def archive(files):
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:xz") as tar:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
        return buffer.getvalue()

    data = {
        "./opt/VirtualGL/bin/vglrun": b'#!/bin/sh\necho "vglrun $*"\n',
        "./usr/lib/libvglfaker.so": b"not a real library",
        "./usr/share/doc/virtualgl/README.txt": b"left out",
    }
    members = {
        "debian-binary": b"2.0\n",
        "control.tar.xz": archive({"./control": b"Package: virtualgl\n"}),
        "data.tar.xz": archive(data),
    }
    package = b"!<arch>\n" + b"".join(
        f"{name:<16}{0:<12}{0:<6}{0:<6}{100644:<8}{len(content):<10}`\n".encode() + content + b"\n" * (len(content) % 2)
        for name, content in members.items()
    )
    path.write_bytes(package)
    return hashlib.sha256(package).hexdigest()


@pytest.mark.parametrize("preload", [False, True])
def test_virtualgl_is_unpacked_without_root_and_the_start_wrapper_survives_login(tmp_path, preload):
    checksum, folder = make_deb(tmp_path / "virtualgl.deb"), tmp_path / "mounted"

    def unpack(checksum):
        settings = {
            "graphics": ["opengl"],
            "virtualgl_url": f"{url}/virtualgl.deb",
            "virtualgl_sha256": checksum.upper(),
        }
        spec = pods(values_for(**settings, **GITHUB, virtualgl_preload=preload))[0]
        installer = spec["initContainers"][0]
        assert installer["securityContext"]["runAsNonRoot"]
        return spec, subprocess.run(
            [sys.executable, *installer["command"][1:-1], folder], env={}, capture_output=True, text=True
        )

    with web_folder(tmp_path) as url:
        tampered = unpack("0" * 64)[1]
        assert (tampered.returncode, checksum in tampered.stderr, folder.exists()) == (1, True, False)
        spec, unpacked = unpack(checksum)
    assert unpacked.returncode == 0, unpacked.stderr
    assert sorted(str(path.relative_to(folder)) for path in folder.glob("*/*")) == ["bin/vglrun", "lib/libvglfaker.so"]

    server = tmp_path / "jupyterhub-singleuser"
    server.write_text('#!/bin/sh\nvglrun "$@"\necho "$LD_LIBRARY_PATH|$LD_PRELOAD|$VGL_DISPLAY"\n')
    server.chmod(0o755)
    image = {"PATH": f"{tmp_path}{os.pathsep}/bin", "LD_LIBRARY_PATH": "/of/the/image"}
    variables = environment(spec) | image | {"GPU_COMMONS_VIRTUALGL": str(folder)}
    started = subprocess.run(
        [*spec["containers"][0]["args"], "--port=1", "a b"], env=variables, capture_output=True, text=True
    )
    assert started.stdout.splitlines() == [
        "vglrun --port=1 a b",
        f"/of/the/image:{folder}/lib|{'libdlfaker.so:libvglfaker.so' * preload}|egl",
    ]
