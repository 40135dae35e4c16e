---
- name: Check the variables' names
  gpu_commons.binderhub.role_variables:
    role: microk8s
  any_errors_fatal: true

- name: Check that the machine names its cluster
  ansible.builtin.assert:
    that: inventory_hostname in (hostvars | gpu_commons.binderhub.microk8s_clusters).get(__microk8s_home, {}).get('nodes', [])
    fail_msg: "{{ inventory_hostname }} has no microk8s_cluster. Set it to the host of the group clusters that it belongs to."
    quiet: true
  any_errors_fatal: true

- name: Check the addons' keys
  ansible.builtin.validate_argument_spec:
    argument_spec:
      microk8s_addons:
        type: list
        elements: dict
        options:
          name: {type: str, required: true}
          state: {type: str, choices: [enabled, disabled]}
          arguments: {type: list}
    provided_arguments:
      microk8s_addons: "{{ microk8s_addons | select('mapping') | list }}"
  any_errors_fatal: true

# Also under --limit, which is how a new node finds its cluster.
- name: Read the control-plane nodes
  gpu_commons.binderhub.microk8s_info:
    search_path: "{{ hostvars[item].microk8s_search_path | default(omit) }}"
    system_root: "{{ hostvars[item].microk8s_system_root | default(omit) }}"
  loop: "{{ (hostvars | gpu_commons.binderhub.microk8s_clusters)[microk8s_cluster].control_planes }}"
  delegate_to: "{{ item }}"
  become: true
  ignore_unreachable: true
  register: __microk8s_reports

- name: Choose the node that the others join
  ansible.builtin.set_fact:
    __microk8s_leader: "{{ __microk8s_reports.results | gpu_commons.binderhub.microk8s_leader }}"
  any_errors_fatal: true
