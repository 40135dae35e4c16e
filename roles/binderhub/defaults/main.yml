---
# meta/argument_specs.yml lists every variable. Those that are not here are unset, which leaves their subject alone.
binderhub_kubeconfig: "{{ gpu_commons_kubeconfig | default('') }}"
binderhub_context: "{{ gpu_commons_context | default('') }}"
binderhub_allow_disruption: "{{ gpu_commons_allow_disruption | default(false, true) }}"
binderhub_smoke_test: true
