"""Measures one run of ansible-playbook."""

import json
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.environment import Lab
from lab.paths import ROOT
from lab.waiting import LabError

PLAYBOOKS = Path(__file__).parent / "playbooks"
PEERS = ROOT / ".cache" / "peers"
# The PyPI package that bundles kubernetes.core 6.6.
PEER_PACKAGE = "ansible==14.5.0"
ROUNDS = 3


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    reads: float
    writes: float

    @classmethod
    def median(cls, costs: Sequence["Cost"]) -> "Cost":
        return cls(
            *(statistics.median(values) for values in zip(*(vars(cost).values() for cost in costs), strict=True))
        )


@dataclass(frozen=True)
class Comparison:
    job: str
    ours: Cost
    peer_name: str
    peer: Cost
    # The target for the peer's CPU time divided by ours.
    least_ratio: float


def install_peers() -> None:
    if not (PEERS / "ansible_collections").exists():
        options = ["--quiet", "--no-deps", "--no-compile", "--ignore-requires-python", "--target", str(PEERS)]
        subprocess.run([sys.executable, "-m", "pip", "install", *options, PEER_PACKAGE], check=True)


def play(lab: Lab, playbook: str | Path, **variables: object) -> Cost:
    environment = lab.variables() | {"ANSIBLE_COLLECTIONS_PATH": f"{ROOT / '.dev'}:{PEERS}"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = ["ansible-playbook", "-i", "inventories/lab", str(playbook), "-e", json.dumps(variables)]
    recorder, cpu, wall = lab.record(), _cpu_of_children(), time.monotonic()
    run = subprocess.run(command, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    wall, cpu = time.monotonic() - wall, _cpu_of_children() - cpu
    if run.returncode:
        raise LabError(run.stdout + run.stderr)
    writes = len(recorder.writes())
    return Cost(wall, cpu, len(recorder.requests()) - writes, writes)


def typical(measure: Callable[[], Cost]) -> Cost:
    """The median of several runs, after one that warms the caches."""
    measure()
    return Cost.median([measure() for _round in range(ROUNDS)])


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
