"""What a job's runs say, unpacked."""

from metagate.lineage.runs import packed_statement_of, unpack


def statement_of(runs):
    return unpack(packed_statement_of(runs))
