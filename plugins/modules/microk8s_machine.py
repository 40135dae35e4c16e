#!/usr/bin/python
# Copyright: The gpu_commons.binderhub maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: microk8s_machine
short_description: Prepare a machine and install MicroK8s on it
version_added: 0.1.0
author: The gpu_commons.binderhub maintainers (!UNKNOWN)
description:
  - Checks the machine first. Then it installs the NVIDIA driver if asked to, opens ufw if that is active, installs the
    snap and holds its refreshes.
  - A change of channel, the reboot that a new driver needs, and removing MicroK8s each need O(allow_disruption).
extends_documentation_fragment:
  - gpu_commons.binderhub.machine
  - gpu_commons.binderhub.common
options:
  state:
    description: V(absent) removes MicroK8s and all its data, if this module installed it. The driver stays.
    type: str
    choices: [present, absent]
    default: present
  role:
    description: V(control-plane) or V(worker), the default. It decides which ports are opened.
    type: str
  channel:
    description:
      - A pinned channel, like V(1.35/stable). It can move up by one minor version at a time.
      - Left out, an installed MicroK8s keeps its own.
    type: str
  install_channel:
    description: The channel for a machine with no MicroK8s yet. Left out, O(channel), or else V(1.35/stable).
    type: str
  gpu:
    description: Whether the machine must have an NVIDIA card.
    type: bool
    default: true
  driver:
    description: V(host), the default, if the machine brings its own driver, or V(operator) if NVIDIA's operator does.
    type: str
  driver_package:
    description: The package to install where the driver does not work, like V(nvidia-driver-570).
    type: str
  firewall_sources:
    description: The networks that may reach the cluster's own ports through ufw. Left out, any.
    type: list
    elements: str
  insecure_registries:
    description: Registries to add as served over plain HTTP, each as C(host:port).
    type: list
    elements: str
  ignore_checks:
    description: Checks to pass over, of V(docker) and V(version-pair).
    type: list
    elements: str
  working_nodes:
    description: Nodes whose GPUs work already. On those, Docker and a known-bad pair of versions do not stop the run.
    type: list
    elements: str
  restart:
    description:
      - Whether to change the channel and to reboot now. With V(false), RV(restart_required) says that one is owed, so
        that machines can be prepared together and restarted one by one.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Install MicroK8s on a machine whose driver works
  gpu_commons.binderhub.microk8s_machine:
    channel: 1.35/stable
    role: control-plane
  become: true
"""

RETURN = r"""
hostname: {description: The name that the machine has as a node., returned: when present, type: str}
driver_version: {description: The working NVIDIA driver's version., returned: when present, type: str}
restart_required: {description: Whether a change of channel or a reboot is owed., returned: when present, type: bool}
rebooting: {description: Whether a reboot was started and not yet seen to end., returned: when present, type: bool}
boot_id: {description: The id of the present boot., returned: when present, type: str}
installed: {description: Whether MicroK8s was there before the run., returned: when absent, type: bool}
steps:
  description: What was done, also when the run then failed. In check mode, what would be.
  returned: when the options are valid
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._clients.machine import MACHINE_OPTIONS, Machine
from ..module_utils._clients.microk8s import MicroK8s
from ..module_utils._microk8s import machine
from ..module_utils._options import CONSENT_OPTIONS, STATE_OPTIONS, reported_errors
from ..module_utils._reconcile import reconcile
from ..module_utils._waiting import WAIT_OPTIONS, Waiting

_NAMES = {"type": "list", "elements": "str"}
OPTIONS: dict[str, Any] = {
    **{name: {"type": "str"} for name in ("role", "channel", "install_channel", "driver", "driver_package")},
    **dict.fromkeys(("firewall_sources", "insecure_registries", "ignore_checks", "working_nodes"), _NAMES),
    "gpu": {"type": "bool", "default": True},
    "restart": {"type": "bool", "default": True},
    **STATE_OPTIONS,
    **MACHINE_OPTIONS,
    **CONSENT_OPTIONS,
    **WAIT_OPTIONS,
}


def main() -> None:
    module = AnsibleModule(OPTIONS, supports_check_mode=True)
    with reported_errors(module, {"restart_required": False, "hostname": "unknown"}) as options:
        wanted, waiting = machine.WantedMachine.from_options(options), Waiting.from_options(options)
        client = MicroK8s(Machine(module.run_command, options))
        is_present = options["state"] == "present"
        reconcile(module, lambda: machine.plan(client, wanted, waiting) if is_present else machine.removal_plan(client))


if __name__ == "__main__":
    main()
