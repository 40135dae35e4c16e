image: {name: binderhub, tag: lab}
imageBuilderType: host
config:
  BinderHub: {use_registry: true}
registry: {}
service: {type: LoadBalancer}
ingress: {enabled: false}
jupyterhub:
  singleuser:
    memory: {guarantee: null}
