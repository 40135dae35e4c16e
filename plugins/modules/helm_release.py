#!/usr/bin/python
# Copyright: The gpu_commons.binderhub maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_release
short_description: Install, upgrade or uninstall a Helm release
version_added: 0.1.0
author: The gpu_commons.binderhub maintainers (!UNKNOWN)
description:
  - Compares the chart's version and the supplied values, not rendered manifests, so a chart that generates secrets
    is unchanged on a second run. An edit to a local chart needs a new version to be seen.
  - A failed upgrade is rolled back in the same run. A release that was left failed is upgraded. One that has been
    pending for longer than O(wait_timeout) is rolled back first; a younger one is waited for, in check mode too.
    Nothing is recovered by uninstalling.
  - Each run checks that the release's Deployments, StatefulSets and DaemonSets are there and ready.
  - An older chart, a chart of another name, and an uninstall each need O(allow_disruption).
extends_documentation_fragment:
  - gpu_commons.binderhub.kubernetes
  - gpu_commons.binderhub.kubernetes.helm
  - gpu_commons.binderhub.common
options:
  name:
    description: The release's name.
    type: str
    required: true
  namespace:
    description: The release's namespace.
    type: str
    required: true
  state:
    description: Whether the release is to exist.
    type: str
    choices: [present, absent]
    default: present
  chart:
    description:
      - A chart's name in O(chart_repo_url), an C(oci://) address, or the path of a chart's folder or archive.
      - Needed unless O(state=absent).
    type: str
  chart_repo_url:
    description: The URL of the chart's repository.
    type: str
  chart_version:
    description:
      - A version or a range, as a string.
      - Left out, a release keeps its version, and a new one gets the newest. A local chart has its own.
    type: raw
  values:
    description:
      - All of the release's values. Left out, it keeps those that it has.
      - They reach Helm through a pipe, and never a command line or a file.
    type: dict
  create_namespace:
    description: Whether to create the namespace for a new release.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Install a chart from a repository
  gpu_commons.binderhub.helm_release:
    name: cert-manager
    namespace: cert-manager
    chart: cert-manager
    chart_repo_url: https://charts.jetstack.io
    chart_version: v1.19.1
    values:
      crds: {enabled: true}

- name: Uninstall it
  gpu_commons.binderhub.helm_release:
    name: cert-manager
    namespace: cert-manager
    state: absent
    allow_disruption: true
"""

RETURN = r"""
release:
  description: Its C(name), C(namespace), C(chart), C(chart_version), C(revision) and C(status). Null if absent.
  returned: success
  type: dict
steps:
  description: What was done, also when the run then failed. In check mode, what would be.
  returned: when the options are valid
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._helm import release
from ..module_utils._helm.chart import CHART_OPTIONS
from ..module_utils._helm.session import SESSION_OPTIONS, Session
from ..module_utils._options import CONSENT_OPTIONS, STATE_OPTIONS, reported_errors
from ..module_utils._reconcile import reconcile

OPTIONS: dict[str, Any] = {
    "name": {"type": "str", "required": True},
    "namespace": {"type": "str", "required": True},
    "values": {"type": "dict", "no_log": True},
    "create_namespace": {"type": "bool", "default": True},
    **STATE_OPTIONS,
    **CHART_OPTIONS,
    **SESSION_OPTIONS,
    **CONSENT_OPTIONS,
}


def main() -> None:
    module = AnsibleModule(OPTIONS, supports_check_mode=True)
    with reported_errors(module, {"release": None}) as options:
        wanted = release.WantedRelease.from_options(options)
        session = Session.open(module, options)
        reconcile(module, lambda: release.plan(session, wanted))


if __name__ == "__main__":
    main()
