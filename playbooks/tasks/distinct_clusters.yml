---
# Two hosts with two intents would undo each other's work on every run.
- name: Compare the clusters
  when: ansible_play_hosts_all | length > 1
  block:
    - name: Identify the cluster
      gpu_commons.binderhub.gpu_info:
        kubeconfig: "{{ __gpu_commons_kubeconfig | default(omit, true) }}"
        context: "{{ __gpu_commons_context | default(omit, true) }}"
      register: __gpu_commons_identity

    - name: Refuse two hosts for one cluster
      ansible.builtin.fail:
        msg: >-
          The hosts {{ __gpu_commons_twins | join(' and ') }} are one cluster, at {{ __gpu_commons_identity.cluster.server }}.
          Give each its own gpu_commons_kubeconfig or gpu_commons_context, or keep only one of them.
      vars:
        __gpu_commons_twins: >-
          {{ ansible_play_hosts | map('extract', hostvars)
             | selectattr('__gpu_commons_identity.cluster', 'mapping')
             | selectattr('__gpu_commons_identity.cluster.id', 'eq', __gpu_commons_identity.cluster.id)
             | map(attribute='inventory_hostname') | list }}
      when:
        - __gpu_commons_identity.cluster is mapping
        - __gpu_commons_twins | length > 1
