---
- name: Enable the addons
  gpu_commons.binderhub.microk8s_addon:
    name: "{{ item.name | default(item) }}"
    state: "{{ item.state | default(omit) }}"
    arguments: "{{ item.arguments | default(omit) }}"
    driver: "{{ __microk8s_driver }}"
    operator_version: "{{ microk8s_gpu_operator_version }}"
    default_runtime: "{{ omit if microk8s_gpu_default_runtime == '' else microk8s_gpu_default_runtime }}"
    allow_disruption: "{{ microk8s_allow_disruption }}"
    wait_timeout: "{{ microk8s_wait_timeout }}"
  loop: "{{ microk8s_addons }}"
  loop_control:
    label: "{{ item.name | default(item) }}"

- name: Read the kubeconfig
  gpu_commons.binderhub.microk8s_info:
    with_kubeconfig: true
  no_log: true
  register: __microk8s_credentials

- name: Write the kubeconfig on the controller
  gpu_commons.binderhub.microk8s_kubeconfig:
    content: "{{ __microk8s_credentials.kubeconfig }}"
    address: "{{ microk8s_api_address or __microk8s_lead_address }}"
    dest: "{{ microk8s_kubeconfig_dest }}"
  delegate_to: localhost
  become: false
  vars:
    __microk8s_python: "{{ gpu_commons_python | default(ansible_playbook_python) }}"
    # Before 2.18, ansible-core does not quote a path with spaces itself.
    ansible_python_interpreter: "{{ __microk8s_python | quote if ansible_version.full is version('2.18', '<') else __microk8s_python }}"
  register: __microk8s_kubeconfig

- name: Hand the kubeconfig to the cluster's host
  ansible.builtin.set_fact:
    gpu_commons_kubeconfig: "{{ __microk8s_kubeconfig.path }}"  # noqa: var-naming[no-role-prefix]
  delegate_to: "{{ microk8s_cluster }}"
  delegate_facts: true
