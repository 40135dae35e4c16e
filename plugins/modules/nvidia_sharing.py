#!/usr/bin/python
# Copyright: The gpu_commons.binderhub maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: nvidia_sharing
short_description: Share a cluster's GPUs through NVIDIA's GPU operator
version_added: 0.1.0
author: The gpu_commons.binderhub maintainers (!UNKNOWN)
description:
  - Configures the operator's device plugin for the whole cluster and for pools of nodes, and waits until the nodes'
    allocatable slots and labels agree.
  - A cluster that was set up by hand and already means what is asked is left untouched. When it must change, the
    config in use is copied to a key of this module's own with only its sharing changed. Hand-made keys are never
    edited or removed.
  - Fewer slots on a node than are in use there, a rename under running pods, and a restart of MPS under running pods
    each need O(allow_disruption).
extends_documentation_fragment:
  - gpu_commons.binderhub.kubernetes
  - gpu_commons.binderhub.common
options:
  state:
    description:
      - V(absent) removes all that this module made, and returns each node to the hand-made config that it had, or to
        unshared GPUs. It ignores the sharing options.
    type: str
    choices: [present, absent]
    default: present
  strategy:
    description:
      - V(time-slicing) or V(none), for every GPU node that is in no pool. Left out, those nodes stay as they are.
      - V(time-sharing), V(TIME_SHARING) and V(timeSlicing) are understood too.
    type: raw
  sessions_per_gpu:
    description:
      - How many slots each GPU offers, from 1 to 1000. One means unshared. It has no effect under V(none).
      - Left out, a time-sliced node keeps its count.
    type: raw
  rename:
    description: Offer shared slots as C(nvidia.com/gpu.shared), so that no pod gets one by mistake. Left out, it stays.
    type: bool
  refuse_multi_slot_requests:
    description:
      - Have the node refuse a container that asks for several slots, which would not get more of the GPU for it.
      - Left out, it is on where this module turns time-slicing on, and otherwise stays.
    type: bool
  pools:
    description:
      - Groups of nodes with sharing of their own. They inherit none of the top-level sharing options.
      - Left out, a node that is labelled to another config keeps it and is reported. V([]) returns it to the default.
    type: list
    elements: dict
    suboptions:
      name:
        description: The pool's name, which is also its id in RV(capacity). It cannot be V(default).
        type: str
        required: true
      nodes:
        description: The names of the pool's nodes.
        type: list
        elements: str
      selector:
        description:
          - The labels of the pool's nodes, as a dict or in kubectl's string form.
          - A value of C(nvidia.com/gpu.product) matches with and without the C(-SHARED) that sharing adds.
        type: raw
      strategy:
        description: As O(strategy). Each pool needs one.
        type: raw
      sessions_per_gpu:
        description: As O(sessions_per_gpu).
        type: raw
      rename:
        description: As O(rename).
        type: bool
      refuse_multi_slot_requests:
        description: As O(refuse_multi_slot_requests).
        type: bool
seealso:
  - module: gpu_commons.binderhub.gpu_info
"""

EXAMPLES = r"""
- name: Give every GPU four slots
  gpu_commons.binderhub.nvidia_sharing:
    strategy: time-slicing
    sessions_per_gpu: 4

- name: Keep the A100s whole, and share the rest
  gpu_commons.binderhub.nvidia_sharing:
    strategy: time-slicing
    sessions_per_gpu: 4
    pools:
      - name: training
        selector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB}
        strategy: none
"""

RETURN = r"""
slots:
  description: The slots of all GPU nodes. In check mode, as they would be.
  returned: success
  type: int
  sample: 12
ready_slots:
  description: The slots that are allocatable now, on nodes that are ready and not cordoned.
  returned: success
  type: int
used:
  description: The slots that pods hold.
  returned: success
  type: int
capacity:
  description: One entry for each pool and resource, as M(gpu_commons.binderhub.gpu_info) returns it.
  returned: success
  type: list
  elements: dict
nodes:
  description: Each GPU node as M(gpu_commons.binderhub.gpu_info) returns it, and its C(slots_before) this run.
  returned: success
  type: list
  elements: dict
steps:
  description: What was written, also when the run then failed. In check mode, what would be.
  returned: when the options are valid
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._clients.kubeconfig import CONNECTION_OPTIONS, Connection
from ..module_utils._clients.kubernetes import Kubernetes
from ..module_utils._domain.capacity import EMPTY_REPORT
from ..module_utils._domain.sharing import Intent
from ..module_utils._nvidia import sharing
from ..module_utils._options import CONSENT_OPTIONS, STATE_OPTIONS, reported_errors
from ..module_utils._reconcile import reconcile
from ..module_utils._waiting import WAIT_OPTIONS, Waiting

SHARING_OPTIONS: dict[str, Any] = {
    "strategy": {"type": "raw"},
    "sessions_per_gpu": {"type": "raw"},
    "rename": {"type": "bool"},
    "refuse_multi_slot_requests": {"type": "bool"},
}
POOL_OPTIONS: dict[str, Any] = {
    "name": {"type": "str", "required": True},
    "nodes": {"type": "list", "elements": "str"},
    "selector": {"type": "raw"},
    **SHARING_OPTIONS,
}
OPTIONS: dict[str, Any] = {
    **STATE_OPTIONS,
    **SHARING_OPTIONS,
    "pools": {"type": "list", "elements": "dict", "options": POOL_OPTIONS},
    **CONNECTION_OPTIONS,
    **CONSENT_OPTIONS,
    **WAIT_OPTIONS,
}


def main() -> None:
    module = AnsibleModule(OPTIONS, supports_check_mode=True)
    with reported_errors(module, EMPTY_REPORT) as options:
        intent = Intent.from_options(options) if options["state"] == "present" else None
        waiting = Waiting.from_options(options)
        kube = Kubernetes(Connection.from_options(options))
        reconcile(
            module, lambda: sharing.plan(kube, intent, waiting) if intent else sharing.removal_plan(kube, waiting)
        )


if __name__ == "__main__":
    main()
