"""The simulator's loop."""

import sys
import time
from pathlib import Path

from lab import credentials
from lab.api import Api
from lab.simulator import operator, services
from lab.simulator.kubelet import Kubelets
from lab.simulator.mirror import Mirror

TICK = 0.04


def main(folder: Path) -> None:
    api = Api(credentials.kubeconfig(folder, "lab"))
    cluster = Mirror(api)
    kubelets = Kubelets(cluster)
    while True:
        cluster.catch_up()
        for act in (operator.reconcile, services.reconcile):
            act(cluster)
        kubelets.sync()
        time.sleep(TICK)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
