"""Column lineage from SQL text.

sqlglot parses, and the tree is then read once from the tables up. sqlglot's own lineage walks a CTE again
for each use, which is exponential in a chain of them, and leaves out filters and joins.
"""

from metagate.lineage.sql.findings import SqlLineage
from metagate.lineage.sql.scripts import read_sql

__all__ = ["SqlLineage", "read_sql"]
