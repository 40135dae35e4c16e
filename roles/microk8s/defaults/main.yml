---
# meta/argument_specs.yml lists every variable.
microk8s_node_role: worker
microk8s_node_state: present
microk8s_gpu: true

# What holds for a whole cluster can be set on the host that stands for it.
microk8s_channel: "{{ hostvars[__microk8s_home].microk8s_channel | default('') }}"
microk8s_addons: "{{ hostvars[__microk8s_home].microk8s_addons | default(['dns', 'hostpath-storage', 'ingress', 'nvidia']) }}"
microk8s_gpu_driver: "{{ hostvars[__microk8s_home].microk8s_gpu_driver | default('') }}"
microk8s_gpu_operator_version: "{{ hostvars[__microk8s_home].microk8s_gpu_operator_version | default('') }}"
microk8s_gpu_default_runtime: "{{ hostvars[__microk8s_home].microk8s_gpu_default_runtime | default('') }}"
microk8s_driver_package: "{{ hostvars[__microk8s_home].microk8s_driver_package | default('') }}"
microk8s_firewall_sources: "{{ hostvars[__microk8s_home].microk8s_firewall_sources | default([]) }}"
microk8s_insecure_registries: "{{ hostvars[__microk8s_home].microk8s_insecure_registries | default([]) }}"
microk8s_ignore_checks: "{{ hostvars[__microk8s_home].microk8s_ignore_checks | default([]) }}"
microk8s_api_address: "{{ hostvars[__microk8s_home].microk8s_api_address | default('') }}"
microk8s_wait_timeout: "{{ hostvars[__microk8s_home].microk8s_wait_timeout | default('') }}"
microk8s_kubeconfig_dest: >-
  {{ hostvars[__microk8s_home].microk8s_kubeconfig_dest | default(hostvars[__microk8s_home].gpu_commons_kubeconfig)
     | default('~/.kube/gpu-commons/' ~ __microk8s_home ~ '.yml', true) }}
microk8s_allow_disruption: >-
  {{ hostvars[__microk8s_home].microk8s_allow_disruption | default(gpu_commons_allow_disruption)
     | default(hostvars[__microk8s_home].gpu_commons_allow_disruption) | default(false, true) | bool }}
