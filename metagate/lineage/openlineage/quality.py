"""The facets about a dataset's contents. Producers put them in `facets`, `inputFacets` or `outputFacets`."""

from msgspec.structs import replace

from metagate.lineage.openlineage import facets
from metagate.lineage.openlineage.facets import Facets
from metagate.lineage.signals import MOST_CHECKS, Assertion, Dataset, Verdict, count_of
from metagate.model import limits

_NO_WRITES = ("DROP", "RENAME", "ALTER")
_WARNINGS = ("warn", "warning", "info")


def with_statistics(dataset: Dataset, own: Facets) -> Dataset:
    if statistics := own.get("outputStatistics", facets.OutputStatistics):
        dataset = replace(dataset, rows=count_of(statistics.row_count), size=count_of(statistics.size))
    change = own.get("lifecycleStateChange", facets.LifecycleStateChange)
    if change and change.lifecycle_state_change.upper() in _NO_WRITES:
        dataset = replace(dataset, is_written=False)
    return dataset


def assertions_in(own: Facets) -> tuple[Assertion, ...]:
    found = own.get("dataQualityAssertions", facets.Assertions)
    # The name under which Great Expectations' first integration sent them.
    found = found or own.get("greatExpectations_assertions", facets.Assertions)
    # The failed ones are the last to be cut.
    some = sorted(found.assertions, key=lambda one: one.success is not False)[:MOST_CHECKS] if found else []
    return tuple(
        Assertion(name[: limits.FACT_LENGTH], (one.column or "")[: limits.NAME_LENGTH], _verdict(one))
        for one in some
        if (name := one.name or one.assertion or one.expectation_type)
    )


def _verdict(one: facets.Assertion) -> Verdict:
    if one.success is None:
        return ""
    return "passed" if one.success else "warned" if (one.severity or "").lower() in _WARNINGS else "failed"
