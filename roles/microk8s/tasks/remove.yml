---
- name: Read the node's name
  gpu_commons.binderhub.microk8s_info:
  register: __microk8s_leaver

- name: Drain the node
  gpu_commons.binderhub.microk8s_node:
    name: "{{ __microk8s_leaver.hostname }}"
    state: drained
    allow_disruption: "{{ microk8s_allow_disruption }}"
    wait_timeout: "{{ microk8s_wait_timeout }}"
    search_path: "{{ hostvars[__microk8s_lead_host].microk8s_search_path | default(omit) }}"
    system_root: "{{ hostvars[__microk8s_lead_host].microk8s_system_root | default(omit) }}"
  delegate_to: "{{ __microk8s_lead_host }}"
  throttle: 1

- name: Leave the cluster
  gpu_commons.binderhub.microk8s_node:
    name: "{{ __microk8s_leaver.hostname }}"
    state: left
    allow_disruption: "{{ microk8s_allow_disruption }}"
  throttle: 1
  # A machine that this cluster does not list may belong to another.
  when: __microk8s_leaver.hostname in __microk8s_leader.nodes

- name: Take the node off the cluster's list
  gpu_commons.binderhub.microk8s_node:
    name: "{{ __microk8s_leaver.hostname }}"
    state: absent
    allow_disruption: "{{ microk8s_allow_disruption }}"
    search_path: "{{ hostvars[__microk8s_lead_host].microk8s_search_path | default(omit) }}"
    system_root: "{{ hostvars[__microk8s_lead_host].microk8s_system_root | default(omit) }}"
  delegate_to: "{{ __microk8s_lead_host }}"
  throttle: 1
