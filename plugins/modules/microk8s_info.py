#!/usr/bin/python
# Copyright: The gpu_commons.binderhub maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: microk8s_info
short_description: Read a machine's MicroK8s and the cluster that it runs
version_added: 0.1.0
author: The gpu_commons.binderhub maintainers (!UNKNOWN)
description:
  - A machine with no MicroK8s, a stopped one and a worker each get a plain answer.
extends_documentation_fragment:
  - gpu_commons.binderhub.machine
  - gpu_commons.binderhub.common.read_only
options:
  with_kubeconfig:
    description: Also return the administrator's kubeconfig. Set C(no_log) on the task then.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Read MicroK8s
  gpu_commons.binderhub.microk8s_info:
  become: true
  register: microk8s
"""

RETURN = r"""
hostname: {description: The name that the machine has as a node., returned: success, type: str}
state: {description: "V(running), V(starting), V(stopped), V(worker) or V(absent).", returned: success, type: str}
version: {description: MicroK8s's version., returned: success, type: str}
channel: {description: The pinned channel that gives a new node this version., returned: success, type: str}
addons: {description: "Whether each addon is enabled, by C(repository/name).", returned: success, type: dict}
nodes: {description: The names of the cluster's nodes., returned: success, type: list, elements: str}
working_nodes: {description: Those that have allocatable GPUs., returned: success, type: list, elements: str}
gpu_driver: {description: "V(host) or V(operator), where the GPU operator runs.", returned: success, type: str}
kubeconfig: {description: The kubeconfig's text., returned: with O(with_kubeconfig), type: str}
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._clients.machine import MACHINE_OPTIONS, Machine
from ..module_utils._clients.microk8s import MicroK8s
from ..module_utils._microk8s.report import report
from ..module_utils._options import reported_errors
from ..module_utils._reconcile import Plan, reconcile

OPTIONS: dict[str, Any] = {"with_kubeconfig": {"type": "bool", "default": False}, **MACHINE_OPTIONS}


def main() -> None:
    module = AnsibleModule(OPTIONS, supports_check_mode=True)
    with reported_errors(module, {"changed": False}) as options:
        client = MicroK8s(Machine(module.run_command, options))
        reconcile(module, lambda: Plan(result=report(client, options["with_kubeconfig"])))


if __name__ == "__main__":
    main()
