# Decisions a second for one server core. The disturbed scenarios run at half of these.
rates: {unary: 500, http: 2000, stream: 3000, batch: 10000}

# The most that each figure may be. measures.py has all the names, with their units.
limits:
  in_process.uniform: 20
  in_process.skewed: 20
  in_process.growth: 2
  in_process.rule_change_p99: 10
  cost.http_to_opa: 0.8
  cost.stream_to_opa: 0.6
  cost.batch_to_opa: 0.2
  cost.decide_to_floor: 1.2
  cost.get_asset_to_floor: 1.2
  cost.memory_to_opa: 0.5
  steady.unary_p99: 10
  steady.http_p99: 10
  steady.stream_p99: 10
  steady.batch_p99: 10
  reload.unary_p99: 10
  reload.http_p99: 10
  reload.stream_p99: 10
  reload.batch_p99: 10
  crawl.unary_p99: 10
  crawl.http_p99: 10
  crawl.stream_p99: 10
  crawl.batch_p99: 10
  hung_source.unary_p99: 10
  hung_source.http_p99: 10
  hung_source.stream_p99: 10
  hung_source.batch_p99: 10
  ramp.recovered_p99: 10
  start.first: 10
  start.again: 10
  cache.memory: 250
  cache.get_asset_p99: 10
  cache.resolve_p99: 10
  stampede.loads_per_table: 1
  trino.masks_p99: 10
  trino.filter_p99: 150
  writes.p99: 50
  replicas.write_p99: 50
  replicas.visible_p99: 100
  hive.uncached_extra: 3
  partitions.unary_p99: 10
  impact.median: 200
  impact.unary_p99: 10
  impact.http_p99: 10
  impact.stream_p99: 10
  impact.batch_p99: 10
  search.p99: 50
  search.unary_p99: 10
  search.http_p99: 10
  search.stream_p99: 10
  search.batch_p99: 10
  soak.memory_growth: 20
  soak.descriptor_growth: 5
