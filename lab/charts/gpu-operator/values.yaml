driver: {enabled: true}
toolkit: {enabled: true, env: []}
mig: {strategy: single}
devicePlugin:
  config: {name: "", default: ""}
