---
- name: Check what is to be torn down
  hosts: clusters:microk8s_nodes
  gather_facts: false
  any_errors_fatal: true
  vars_files:
    - vars/teardown.yml
  tasks:
    - name: Check the confirmation
      ansible.builtin.validate_argument_spec:
        argument_spec:
          teardown_confirm: {type: str, required: true, choices: "{{ groups.clusters }}"}
          teardown_also: {type: list, elements: str, choices: [operator, microk8s]}
        provided_arguments:
          teardown_confirm: "{{ teardown_confirm | default('') }}"
          teardown_also: "{{ __teardown_also }}"

    - name: Rehearse removing MicroK8s
      ansible.builtin.import_role:
        name: gpu_commons.binderhub.microk8s
        tasks_from: teardown
      check_mode: true
      when: __teardown_machine

- name: Remove what the collection put into the cluster
  hosts: clusters
  connection: local
  gather_facts: false
  any_errors_fatal: true
  vars_files:
    - vars/controller.yml
    - vars/teardown.yml
  tasks:
    - name: Leave every other cluster alone, and one whose control plane is gone already
      ansible.builtin.meta: end_host
      when: inventory_hostname != teardown_confirm or __teardown_cluster_is_gone

    - name: Find the kubeconfig of a MicroK8s cluster
      ansible.builtin.import_tasks: tasks/microk8s_cluster.yml

    - name: Rehearse it all, so that a refusal comes before the first change
      ansible.builtin.import_tasks: tasks/teardown_cluster.yml
      check_mode: true
      diff: false

    - name: Remove it
      ansible.builtin.import_tasks: tasks/teardown_cluster.yml

- name: Remove MicroK8s
  hosts: microk8s_nodes
  gather_facts: false
  vars_files:
    - vars/teardown.yml
  tasks:
    - name: Remove MicroK8s
      ansible.builtin.import_role:
        name: gpu_commons.binderhub.microk8s
        tasks_from: teardown
      when: __teardown_machine
