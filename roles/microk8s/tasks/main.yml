---
- name: Read the inventory and the cluster
  ansible.builtin.import_tasks: survey.yml

- name: Bring the machines to the intent
  become: true
  any_errors_fatal: true
  module_defaults:
    group/gpu_commons.binderhub.microk8s:
      search_path: "{{ microk8s_search_path | default(omit) }}"
      system_root: "{{ microk8s_system_root | default(omit) }}"
  block:
    - name: Prepare the machines
      ansible.builtin.import_tasks: machine.yml
      when: microk8s_node_state == 'present'

    - name: Join the cluster
      ansible.builtin.import_tasks: join.yml
      when: microk8s_node_state == 'present' and not __microk8s_leads

    - name: Set the cluster up
      ansible.builtin.import_tasks: leader.yml
      when: __microk8s_leads

    - name: Verify the nodes
      ansible.builtin.import_tasks: verify.yml
      when: microk8s_node_state == 'present' and not (ansible_check_mode and __microk8s_invitation is changed)

    - name: Take nodes out
      ansible.builtin.import_tasks: remove.yml
      when: microk8s_node_state == 'absent'
