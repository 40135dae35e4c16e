"""The playbooks and roles as users meet them: in a checkout, installed, and under molecule."""

import json
import shutil
import subprocess
import tarfile

import pytest

from lab.api import Api
from lab.paths import ROOT
from tests.support.ansible_runs import write_yaml
from tests.support.by_hand import each_node

FOUR = {"gpu_sharing_strategy": "time-slicing", "gpu_sharing_sessions_per_gpu": 4}


def run(lab, *command, cwd=ROOT):
    process = subprocess.run(
        command, cwd=cwd, env=lab.variables(), stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def test_a_misspelt_variable_is_refused_with_the_right_name(ansible):
    sharing = ansible.playbook(
        "share_gpus", **FOUR, gpu_sharing_renmae=True, gpu_commons_kube_config="x", binderhub_hots="x"
    )
    sharing.failure.assert_refused("Did you mean gpu_sharing_rename?", "Did you mean gpu_commons_kubeconfig?")
    assert "binderhub" not in sharing.failure.error
    ansible.playbook("binderhub", binder_hub_host="x").failure.assert_refused(
        "binder_hub_host", "Did you mean binderhub_"
    )


def test_two_hosts_that_are_one_cluster_are_refused(lab, ansible, tmp_path):
    other_address = json.loads(lab.kubeconfig.read_text().replace("127.0.0.1", "localhost"))
    hosts = {"first": {"gpu_commons_kubeconfig": lab.kubeconfig}, "second": {"gpu_sharing_kubeconfig": other_address}}
    inventory = write_yaml(tmp_path / "twins.yml", {"clusters": {"hosts": hosts, "vars": FOUR}})

    refused = ansible.run("gpu_commons.binderhub.share_gpus", "-i", inventory, "-vvv")

    refused.failure.assert_refused("first and second are one cluster")
    assert lab.slots() == each_node(1)
    assert Api(lab.kubeconfig).token not in refused.output


def test_the_example_inventory_can_be_checked_on_an_untouched_cluster(lab, ansible):
    playbooks = [f"gpu_commons.binderhub.{name}" for name in ("share_gpus", "binderhub")]
    chart = json.dumps({"binderhub_chart": str(lab.chart)})

    checked = ansible.run(*playbooks, "-i", ROOT / "inventories" / "existing_cluster", "--check", "-e", chart)

    assert checked.status == 0, checked.output
    assert (checked["Share the GPUs"]["slots"], checked["Fit the hub to the GPU slots"].changed) == (12, True)
    assert [write for result in checked.results for write in result.writes] == []


@pytest.mark.parametrize("source", ["tarball", pytest.param("git", marks=pytest.mark.slow)])
def test_the_installed_collection_does_its_job_outside_the_checkout(lab, ansible, tmp_path, source):
    clone = tmp_path / "clone"
    for name in run(lab, "git", "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (ROOT / name).exists():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name, follow_symlinks=False)
    if source == "git":
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        for command in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
            run(lab, "git", *command, cwd=clone)
        address = f"git+file://{clone}"
    else:
        for stray in ("kubeconfig", ".env", "roles/.vault-password", "docs/server.key"):
            (clone / stray).write_text("a secret")
        run(lab, "ansible-galaxy", "collection", "build", "--output-path", tmp_path, cwd=clone)
        address = next(tmp_path.glob("*.tar.gz"))
        with tarfile.open(address) as tarball:
            names = tarball.getnames()
        assert {name.split("/")[0] for name in names} == {
            *("MANIFEST.json", "FILES.json", "LICENSE", "CHANGELOG.md", "README.md", "requirements.txt"),
            *("docs", "meta", "playbooks", "plugins", "roles"),
        }
        product = run(lab, "git", "ls-files", "docs", "meta", "playbooks", "plugins", "roles").splitlines()
        assert set(product) <= set(names)
        assert [name for name in names if "/." in name or name.endswith((".key", ".pyc"))] == []
    run(
        lab,
        "ansible-galaxy",
        "collection",
        "install",
        "--offline",
        "--force",
        address,
        "-p",
        tmp_path / "installed",
        cwd=tmp_path,
    )
    shutil.rmtree(clone)

    inventory = write_yaml(tmp_path / "hosts.yml", {"clusters": {"hosts": {"lab": FOUR}}})
    environment = {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "installed")}
    shared = ansible.run("gpu_commons.binderhub.share_gpus", "-i", inventory, "-vv", environment=environment)

    assert shared.status == 0, shared.output
    assert f"task path: {tmp_path / 'installed'}" in shared.output
    assert lab.slots() == each_node(4)


@pytest.mark.parametrize("role", sorted(path.name for path in (ROOT / "roles").iterdir()))
def test_molecule_scenario(lab, role):
    recorder = lab.record()
    run(lab, "molecule", "test", "--scenario-name", role)
    assert recorder.writes()
