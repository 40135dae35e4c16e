"""Our reading and writing of configs, and the lab's own reading, against the verdicts of NVIDIA's parser."""

import json

import pytest
import yaml

from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain import node_offers
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.plugin_config import PluginConfig
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.sharing import Sharing
from lab.paths import ROOT
from lab.simulator import nvidia_parser

CASES = json.loads((ROOT / "tests" / "data" / "config_verdicts.json").read_text())["cases"]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
WANTED = [Sharing(), Sharing("time-slicing", 2, False, True), Sharing("time-slicing", 1000, True, False)]


@each_case
def test_the_lab_reads_a_config_as_nvidia_does(case):
    for version, verdict in case["by_version"].items():
        if verdict == "reject":
            with pytest.raises(nvidia_parser.RefusedConfigError):
                nvidia_parser.parse(case["config"], knows_mps=version != "v0.14.3")
        else:
            effect = nvidia_parser.parse(case["config"], knows_mps=version != "v0.14.3")
            assert effect.strategy in (verdict.removeprefix("accept:"), "none")
    if case.get("mock_node") == "two-gpus" and "advertised" in case:
        assert {effect.resource: 2 * effect.advertised_replicas} == case["advertised"]
        assert str(effect.labelled_replicas) == case["gfd_labels"]["nvidia.com/gpu.replicas"]


@each_case
def test_we_read_a_config_as_nvidia_does(case):
    config = PluginConfig.read(yaml.safe_load(case["config"]))
    # With a resource listed twice the plugin and GFD disagree, so no intent is met by it.
    assert (config.sharing is None) == (case["verdict"] == "reject" or case["id"] == "duplicate-resource")
    if config.sharing and case.get("mock_node") == "two-gpus" and "advertised" in case:
        assert {config.sharing.resource: 2 * config.sharing.sessions_per_gpu} == case["advertised"]
        assert node_offers.labels_agree({"metadata": {"labels": case["gfd_labels"]}}, config.sharing)


@each_case
def test_what_we_write_over_any_config_takes_effect_and_holds_nothing_that_is_ignored(case):
    for sharing in WANTED:
        document = PluginConfig.read(yaml.safe_load(case["config"])).with_sharing(sharing).document
        count = sharing.sessions_per_gpu
        expected = nvidia_parser.Effect(
            sharing.strategy, count, count, sharing.rename, sharing.refuse_multi_slot_requests
        )
        assert [nvidia_parser.parse(yaml.safe_dump(document), knows_mps) for knows_mps in (True, False)] == [
            expected
        ] * 2
        assert "sharing" not in document.get("flags", {})
        assert set(document.get("sharing", {})) <= {"timeSlicing"}
        block = document.get("sharing", {}).get("timeSlicing", {})
        assert set(block) <= {"renameByDefault", "failRequestsGreaterThanOne", "resources"}
        for entry in block.get("resources", []):
            assert set(entry) == {"name", "replicas"}
            assert entry["name"] in ("nvidia.com/gpu", "nvidia.com/mig-1g.10gb")


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if "advertised" in case and case["id"] != "duplicate-resource"],
    ids=lambda case: case["id"],
)
def test_a_node_is_read_as_offering_what_the_plugin_advertises_also_while_that_is_down(case):
    amounts = {name: str(count) for name, count in case["advertised"].items()}
    for allocatable in (amounts, dict.fromkeys(amounts, "0")):
        node = {"metadata": {"labels": case["gfd_labels"]}, "status": {"capacity": amounts, "allocatable": allocatable}}
        assert {offer.resource: offer.slots for offer in node_offers.observed(node)} == case["advertised"]
