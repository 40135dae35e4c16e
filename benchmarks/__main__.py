"""`make bench`: prints one table, and fails if a target is missed."""

import sys
import tempfile
from pathlib import Path

from benchmarks import hub, sharing
from benchmarks.measuring import Comparison, Cost, install_peers
from lab.environment import Lab

SUITES = [sharing.compare, hub.compare]


def cells(cost: Cost) -> str:
    return f"{cost.wall:.1f} s | {cost.cpu:.1f} s | {cost.reads:.0f} + {cost.writes:.0f}"


def report(comparison: Comparison) -> bool:
    """Prints a row, and says whether it meets its target."""
    ours, peer = comparison.ours, comparison.peer
    ratios = (peer.wall / ours.wall, peer.cpu / ours.cpu)
    # Wall time also holds the cluster's own rollout, which neither side can shorten.
    is_met = ratios[1] >= comparison.least_ratio
    target = f"{comparison.least_ratio:.3g} or more{'' if is_met else ', MISSED'}"
    row = (
        f"{comparison.job} | {cells(ours)} | {comparison.peer_name} | {cells(peer)} | {ratios[0]:.2f}, {ratios[1]:.2f}"
    )
    print(f"| {row} | {target} |", flush=True)
    return is_met


def main() -> int:
    install_peers()
    costs = "Wall | CPU | Reads + writes"
    print(f"| Job | {costs} | Peer | {costs} | Peer / ours: wall, CPU | CPU target |")
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory(prefix="gpu-commons-bench-") as folder:
        lab = Lab(Path(folder) / "lab")
        try:
            lab.up()
            verdicts = [report(comparison) for suite in SUITES for comparison in suite(lab)]
        finally:
            lab.down()
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
