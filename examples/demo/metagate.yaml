# The demo sets the variables, because it picks its ports when it starts.
server:
  grpc: "${env:DEMO_GRPC_ADDRESS}"
  http: "${env:DEMO_HTTP_ADDRESS}"
policy: policy.yaml
teams: {file: teams.yaml, registries: [services]}
mounts:
  shop:
    adapter: sql
    url: sqlite:///shop.db
  aws:
    adapter: glue
    region: eu-west-1
    endpoint_url: "${env:DEMO_GLUE_URL}"  # moto, a stand-in. Leave this out for the real Glue.
    lake_formation_tags: false
  gcp:
    adapter: dataplex
    project: "${env:DEMO_GOOGLE_PROJECT}"
    locations: [us, eu]
    endpoint: "${env:DEMO_GOOGLE_ADDRESS}"  # A stand-in. Leave these two out for Google's own.
    plaintext: true
  services:
    adapter: eureka
    url: "${env:DEMO_EUREKA_URL}"  # A stand-in.
