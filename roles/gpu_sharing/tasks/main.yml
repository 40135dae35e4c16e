---
- name: Check the variables' names
  gpu_commons.binderhub.role_variables:
    role: gpu_sharing

- name: Share the GPUs
  gpu_commons.binderhub.nvidia_sharing:
    kubeconfig: "{{ gpu_sharing_kubeconfig | default(omit, true) }}"
    context: "{{ gpu_sharing_context | default(omit, true) }}"
    strategy: "{{ gpu_sharing_strategy | default(omit) }}"
    sessions_per_gpu: "{{ gpu_sharing_sessions_per_gpu | default(omit) }}"
    rename: "{{ gpu_sharing_rename | default(omit) }}"
    refuse_multi_slot_requests: "{{ gpu_sharing_refuse_multi_slot_requests | default(omit) }}"
    pools: "{{ gpu_sharing_pools | default(omit) }}"
    allow_disruption: "{{ gpu_sharing_allow_disruption }}"
    wait: "{{ gpu_sharing_wait | default(omit) }}"
    wait_timeout: "{{ gpu_sharing_wait_timeout | default(omit) }}"
  register: gpu_sharing_result

- name: Check that installed hubs still fit
  gpu_commons.binderhub.binderhub_info:
    kubeconfig: "{{ gpu_sharing_kubeconfig | default(omit, true) }}"
    context: "{{ gpu_sharing_context | default(omit, true) }}"
    capacity: "{{ gpu_sharing_result.capacity }}"

- name: Show the slots
  ansible.builtin.debug:
    msg: "{{ gpu_sharing_result.nodes | gpu_commons.binderhub.slot_table }}"
