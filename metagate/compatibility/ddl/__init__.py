"""What a text of SQL does to one table.

sqlglot splits the text into tokens, as each dialect quotes and comments. Its parser is not used, since it
leaves many common forms of ALTER TABLE unread, such as Hive's CHANGE and any change to a nested field.
"""

from metagate.compatibility.ddl.scripts import apply_ddl

__all__ = ["apply_ddl"]
