---
- name: Put two of the lab's machines into the inventory
  hosts: clusters
  gather_facts: false
  vars_files:
    - ../../../playbooks/vars/controller.yml
  tasks:
    - name: Add the machines
      ansible.builtin.add_host:
        name: "{{ item.key }}"
        groups: microk8s_nodes
        ansible_host: 127.0.0.1
        ansible_connection: local
        ansible_become: false
        ansible_python_interpreter: "{{ ansible_python_interpreter }}"
        microk8s_cluster: "{{ inventory_hostname }}"
        microk8s_node_role: "{{ item.value }}"
        microk8s_addons: [nvidia]
        microk8s_kubeconfig_dest: "{{ lab_folder }}/machines/kubeconfig"
        microk8s_search_path: "{{ lab_folder }}/machines/{{ item.key }}/bin"
        microk8s_system_root: "{{ lab_folder }}/machines/{{ item.key }}/root"
      loop: "{{ {'gpu-1': 'control-plane', 'gpu-2': 'worker'} | dict2items }}"
      changed_when: false
