---
DOCUMENTATION:
  name: hub_table
  short_description: Lay out a hub as a table
  version_added: 0.1.0
  author: The gpu_commons.binderhub maintainers (!UNKNOWN)
  description:
    - The hub's release, addresses, GPU request, pools and quota.
  options:
    _input:
      description: The result of M(gpu_commons.binderhub.binderhub_release).
      type: dict
      required: true

EXAMPLES: |
  - name: Show the table
    ansible.builtin.debug:
      msg: "{{ result | gpu_commons.binderhub.hub_table }}"

RETURN:
  _value:
    description: The table's lines, which every output format of Ansible keeps aligned.
    type: list
    elements: str
