"""The blocks that are neither run nor read by the product, each by its page and its start, and why."""

# Each command of these blocks is still parsed, by the program's own parser where that is ours.
_NOT_RUN = {
    ("README.md", "make demo"): "tests/examples runs the demo, and CI the tests",
    ("docs/api.md", "grpcurl"): "needs grpcurl",
    ("docs/client.md", "Client(["): "needs replicas with TLS",
    ("docs/definitions.md", "$ metagate definition history dbt"): "needs two builds of a dbt project",
    ("docs/deployment.md", "docker build"): "needs Docker",
    ("docs/deployment.md", "cd deploy/compose"): "needs Docker",
    ("docs/deployment.md", "# metagate.env"): "a file of variables for Kubernetes",
    ("docs/deployment.md", "kubectl"): "needs Kubernetes",
    ("docs/engines/spark.md", "from pyspark"): "needs Spark and a Hive Metastore",
    ("docs/engines/spark.md", "from pyiceberg"): "needs a Hive Metastore",
    ("docs/getting-started.md", "pip install"): "tests/end_to_end/test_installed.py installs the package",
    ("docs/getting-started.md", "metagate mounts check"): "needs Hive, Glue and PostgreSQL",
    ("docs/getting-started.md", "metagate crawl"): "needs the same sources",
    ("docs/lineage/sql-and-dbt.md", "$ dbt build"): "needs dbt",
    ("docs/load-tests.md", "make load"): "takes minutes",
    ("docs/load-tests.md", "make install"): "needs a deployment",
    ("docs/registry.md", "METAGATE_SOURCE_PASSWORD"): "needs another registry",
    ("docs/writing-an-adapter.md", "metagate adapter new"): "installs a package",
    ("docs/writing-an-adapter.md", "metagate mounts check"): "needs the reader's adapter",
    ("docs/writing-an-adapter.md", "def list_children"): "signatures only",
    ("docs/writing-an-adapter.md", "connection.settimeout"): "needs the reader's source",
}

# These must still be YAML.
_NOT_OURS = {
    ("docs/deployment.md", "- job_name"): "Prometheus reads it",
    ("docs/lineage/events.md", "# openlineage.yml"): "OpenLineage's clients read it",
    ("docs/writing-an-adapter.md", "mounts:"): "needs the reader's adapter",
}

_ONLY_SHOWN = {
    ("docs/architecture.md", "each worker"): "a diagram",
    ("docs/architecture.md", "crawls"): "a diagram",
    ("docs/audit.md", '{"time"'): "sample records",
    ("docs/client.md", "read_table("): "a signature",
    ("docs/configuration.md", "metagate.yaml:"): "a sample error",
    ("docs/engines/spark.md", "spark.sql."): "Spark reads it",
    ("docs/engines/spark.md", "SELECT"): "Spark runs it",
    ("docs/engines/trino.md", "access-control.name"): "Trino reads it",
    ("docs/engines/your-own.md", "SELECT"): "the outline of a query",
    ("docs/events.md", "webhook-id"): "a sample request",
    ("docs/guards.md", "Metagate rejected"): "a sample error",
    ("docs/lineage/events.md", "# etc/event-listener"): "Trino reads it",
    ("docs/lineage/sql-and-dbt.md", "raw_orders.email"): "a diagram",
    ("docs/monitoring.md", "histogram_quantile"): "Prometheus runs it",
    ("docs/monitoring.md", "2026-"): "sample lines of the log",
    ("docs/sources/hive.md", "day >="): "a sample filter",
    ("docs/sources/metastore-tables.md", "the exact schema"): "a sample warning",
    ("docs/sources/service-registries.md", "service_prefix"): "Consul reads it",
}

EXEMPTIONS = _NOT_RUN | _NOT_OURS | _ONLY_SHOWN


def exemption(block):
    """The key that lists this block, or None."""
    starts = block.text.lstrip().startswith
    return next((key for key in EXEMPTIONS if key[0] == block.page and starts(key[1])), None)
