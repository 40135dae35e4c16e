---
- name: Check the variables' names
  gpu_commons.binderhub.role_variables:
    role: binderhub

- name: Fit the hub to the GPU slots
  gpu_commons.binderhub.binderhub_release:
    kubeconfig: "{{ binderhub_kubeconfig | default(omit, true) }}"
    context: "{{ binderhub_context | default(omit, true) }}"
    allow_disruption: "{{ binderhub_allow_disruption }}"
    name: "{{ binderhub_name | default(omit) }}"
    namespace: "{{ binderhub_namespace | default(omit) }}"
    adopt: "{{ binderhub_adopt | default(omit) }}"
    chart: "{{ binderhub_chart | default(omit) }}"
    chart_repo_url: "{{ binderhub_chart_repo_url | default(omit) }}"
    chart_version: "{{ binderhub_chart_version | default(omit) }}"
    capacity: "{{ binderhub_capacity | default(omit) }}"
    pools: "{{ binderhub_pools | default(omit) }}"
    binder_host: "{{ binderhub_host | default(omit) }}"
    hub_host: "{{ binderhub_hub_host | default(omit) }}"
    ingress_class: "{{ binderhub_ingress_class | default(omit) }}"
    image_prefix: "{{ binderhub_image_prefix | default(omit) }}"
    registry_url: "{{ binderhub_registry_url | default(omit) }}"
    registry_username: "{{ binderhub_registry_username | default(omit) }}"
    registry_password: "{{ binderhub_registry_password | default(omit) }}"
    builder: "{{ binderhub_builder | default(omit) }}"
    session_cpu: "{{ binderhub_session_cpu | default(omit) }}"
    session_cpu_guarantee: "{{ binderhub_session_cpu_guarantee | default(omit) }}"
    session_memory: "{{ binderhub_session_memory | default(omit) }}"
    session_memory_guarantee: "{{ binderhub_session_memory_guarantee | default(omit) }}"
    session_shm: "{{ binderhub_session_shm | default(omit) }}"
    session_env: "{{ binderhub_session_env | default(omit) }}"
    cull_max_age: "{{ binderhub_cull_max_age | default(omit) }}"
    cull_timeout: "{{ binderhub_cull_timeout | default(omit) }}"
    values_files: "{{ binderhub_values_files | default(omit) }}"
    extra_values: "{{ binderhub_extra_values | default(omit) }}"
    helm_binary: "{{ binderhub_helm_binary | default(omit) }}"
    wait: "{{ binderhub_wait | default(omit) }}"
    wait_timeout: "{{ binderhub_wait_timeout | default(omit) }}"
  register: binderhub_result

- name: Show the hub
  ansible.builtin.debug:
    msg: "{{ binderhub_result | gpu_commons.binderhub.hub_table }}"
  when: binderhub_result.hub is mapping
