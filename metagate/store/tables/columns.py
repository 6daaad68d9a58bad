"""What all tables share."""

from sqlalchemy import BigInteger, Integer, MetaData, Text

metadata = MetaData()

# Keys are compared byte by byte, so that both databases give the same ranges and the same order.
Key = Text().with_variant(Text(collation="C"), "postgresql")
# SQLite's integers have 64 bits too, and only under that name is a primary key the row's own address.
Id = BigInteger().with_variant(Integer(), "sqlite")
