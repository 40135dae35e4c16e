---
# meta/argument_specs.yml lists every variable. Those that are not here are unset, which leaves their subject alone.
gpu_operator_kubeconfig: "{{ gpu_commons_kubeconfig | default('') }}"
gpu_operator_context: "{{ gpu_commons_context | default('') }}"
gpu_operator_allow_disruption: "{{ gpu_commons_allow_disruption | default(false, true) }}"
