---
- name: Draw a single-use token
  gpu_commons.binderhub.microk8s_node:
    name: "{{ __microk8s_machine.hostname }}"
    state: invited
    control_plane_address: "{{ __microk8s_lead_address }}"
    search_path: "{{ hostvars[__microk8s_lead_host].microk8s_search_path | default(omit) }}"
    system_root: "{{ hostvars[__microk8s_lead_host].microk8s_system_root | default(omit) }}"
  delegate_to: "{{ __microk8s_lead_host }}"
  # MicroK8s keeps its tokens in one file, with no lock.
  throttle: 1
  no_log: true
  failed_when: false
  register: __microk8s_invitation

- name: Say why there is no token
  ansible.builtin.fail:
    msg: "{{ __microk8s_invitation.msg }}"
  when: __microk8s_invitation.join_urls is not defined

- name: Join the cluster
  gpu_commons.binderhub.microk8s_node:
    name: "{{ __microk8s_machine.hostname }}"
    state: joined
    role: "{{ microk8s_node_role }}"
    join_urls: "{{ __microk8s_invitation.join_urls }}"
    allow_disruption: "{{ microk8s_allow_disruption }}"
  # A join changes the control plane's own membership and certificates.
  throttle: 1
  when: __microk8s_invitation is changed  # noqa: no-handler
