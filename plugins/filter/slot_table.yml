---
DOCUMENTATION:
  name: slot_table
  short_description: Lay out GPU nodes as a table
  version_added: 0.1.0
  author: The gpu_commons.binderhub maintainers (!UNKNOWN)
  description:
    - A line for each node, with its GPUs, its slots before and after, the memory per session and the isolation.
  options:
    _input:
      description: The C(nodes) that M(gpu_commons.binderhub.gpu_info) or a sharing module returns.
      type: list
      elements: dict
      required: true

EXAMPLES: |
  - name: Show the table
    ansible.builtin.debug:
      msg: "{{ sharing.nodes | gpu_commons.binderhub.slot_table }}"

RETURN:
  _value:
    description: The table's lines, which every output format of Ansible keeps aligned.
    type: list
    elements: str
