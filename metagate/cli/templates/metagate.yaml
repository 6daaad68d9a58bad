# Check this file and its sources:  metagate mounts check
# Serve it:                         metagate serve
# Paths are relative to this file. Mounts may be edited while the server runs.

# Without an auth section, only loopback addresses are accepted. See: metagate token new --help
server: {grpc: "127.0.0.1:7470", http: "127.0.0.1:7471"}

policy: policy.yaml  # a file or a folder
teams: {file: teams.yaml}  # who may own assets; `registries: [mesh]` adds the owners that a mount names
store: sqlite:///metagate.db  # tags, owners and rules written through the API; postgresql://... for replicas

# To serve the Hive and Glue mounts to engines as one metastore. See: metagate connect --help
# thrift: {listeners: {address: "127.0.0.1:9083"}}

# A mount's name is the first part of its assets' names, as in lake.sales.orders.
# Remove the # from those you need.
mounts:
  # lake:
  #   adapter: hive
  #   uri: thrift://metastore.example.com:9083
  #   # Every mount also takes these.
  #   ttl: 30s                 # how long an answer is served from the cache
  #   max_stale: 1h            # how much longer, if the source fails
  #   timeout: 10s             # for one read of the source
  #   crawl: 1h                # the pause between crawls for search and history, or off
  #   include: [sales, "web.click*"]
  #   exclude: ["*.tmp_*"]

  # aws:
  #   adapter: glue            # credentials come from the standard AWS chain
  #   region: eu-west-1

  # gcp:
  #   adapter: dataplex        # BigQuery, with Application Default Credentials
  #   project: example-project
  #   locations: [us]

  # shop:
  #   adapter: sql             # PostgreSQL needs the extra `postgres`, and MySQL `mysql`
  #   url: "postgresql://metagate:${env:SHOP_PASSWORD}@db.example.com/shop"

  # ice:
  #   adapter: iceberg         # needs the extra `iceberg`
  #   type: rest               # or sql, hive, glue
  #   uri: https://catalog.example.com

  # gold:
  #   adapter: delta           # needs the extra `delta`
  #   root: ./tables           # or a bucket, such as s3://example-lake/gold

  # kafka:
  #   adapter: schema-registry
  #   url: https://registry.example.com

  # mesh:
  #   adapter: consul
  #   url: https://consul.example.com:8501
  #   token: "${env:CONSUL_HTTP_TOKEN}"

  # naming:
  #   adapter: nacos
  #   url: https://nacos.example.com:8848/nacos

  # spring:
  #   adapter: eureka
  #   url: https://eureka.example.com:8761/eureka
