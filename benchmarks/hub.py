"""The whole binderhub playbook beside the least that any playbook costs."""

from collections.abc import Iterator

from benchmarks.measuring import PLAYBOOKS, Comparison, play, typical
from lab.environment import Lab

MOST_PINGS = 8


def compare(lab: Lab) -> Iterator[Comparison]:
    lab.reset()
    ours = typical(lambda: play(lab, "gpu_commons.binderhub.binderhub"))
    floor = typical(lambda: play(lab, PLAYBOOKS / "ping.yml"))
    yield Comparison("binderhub playbook, no change", ours, "one `ping` task", floor, least_ratio=1 / MOST_PINGS)
