---
- name: Prepare the machines
  module_defaults:
    gpu_commons.binderhub.microk8s_machine:
      role: "{{ microk8s_node_role }}"
      channel: "{{ microk8s_channel }}"
      install_channel: "{{ __microk8s_install_channel }}"
      gpu: "{{ microk8s_gpu }}"
      driver: "{{ __microk8s_driver }}"
      driver_package: "{{ microk8s_driver_package }}"
      firewall_sources: "{{ microk8s_firewall_sources }}"
      insecure_registries: "{{ microk8s_insecure_registries }}"
      ignore_checks: "{{ microk8s_ignore_checks }}"
      working_nodes: "{{ __microk8s_leader.working_nodes }}"
      allow_disruption: "{{ microk8s_allow_disruption }}"
      wait_timeout: "{{ microk8s_wait_timeout }}"
  block:
    - name: Check every machine before any is changed
      gpu_commons.binderhub.microk8s_machine:
        wait: false
      check_mode: true
      diff: false
      changed_when: false

    - name: Install the driver and MicroK8s
      gpu_commons.binderhub.microk8s_machine:
        restart: false
      register: __microk8s_machine

    # An include with an item of its own runs for one host after another.
    - name: Restart the control-plane nodes, one at a time
      ansible.builtin.include_tasks: restart.yml
      loop: ["{{ inventory_hostname }}"]
      when: __microk8s_machine.restart_required and inventory_hostname in __microk8s_reports.results | map(attribute='item')

    - name: Restart the workers, one at a time
      ansible.builtin.include_tasks: restart.yml
      loop: ["{{ inventory_hostname }}"]
      when: __microk8s_machine.restart_required and inventory_hostname not in __microk8s_reports.results | map(attribute='item')
