---
# The host that stands for the cluster.
__microk8s_home: "{{ microk8s_cluster | default(inventory_hostname) }}"
# The control-plane node that the others join, and through which the cluster is managed.
__microk8s_lead_host: "{{ __microk8s_leader.item }}"
__microk8s_leads: "{{ __microk8s_lead_host == inventory_hostname }}"
__microk8s_lead_address: "{{ hostvars[__microk8s_lead_host].ansible_host | default(__microk8s_lead_host) }}"
__microk8s_driver: "{{ microk8s_gpu_driver or __microk8s_leader.gpu_driver or 'host' }}"
# A new node takes the cluster's version, unless this run is about to change that.
__microk8s_install_channel: >-
  {{ (__microk8s_lead_host in ansible_play_hosts and microk8s_channel) or __microk8s_leader.channel or '' }}
