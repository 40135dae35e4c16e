hub:
  image: {name: hub, tag: lab}
proxy:
  service: {type: LoadBalancer}
  chp:
    image: {name: proxy, tag: lab}
singleuser:
  uid: 1000
  memory: {guarantee: 1G}
ingress: {enabled: false}
cull: {enabled: true, timeout: 3600, maxAge: 0}
