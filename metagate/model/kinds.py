"""The kinds of asset that Metagate itself gives a meaning to. Adapters may use others."""

CATALOG = "catalog"
NAMESPACE = "namespace"
TABLE = "table"
VIEW = "view"
TOPIC = "topic"
SERVICE = "service"
JOB = "job"
DASHBOARD = "dashboard"
ALERT = "alert"
METRIC = "metric"

CONTAINERS = frozenset({CATALOG, NAMESPACE})
