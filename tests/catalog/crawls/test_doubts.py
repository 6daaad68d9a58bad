import pytest

from metagate.catalog.crawls.doubts import PATIENCE_SECONDS, Loss, judge

OLD = PATIENCE_SECONDS + 1


@pytest.mark.parametrize(
    ("losses", "left", "ages", "doubted"),
    [
        ([Loss("m.a", 3, False)], 1, {}, []),
        ([Loss("m.a", 1, True)], 0, {}, []),
        ([Loss("m", 10, False)], 10, {}, []),
        ([Loss("m", 1, True)], 0, {}, ["m"]),
        ([Loss("m.a", 1, True), Loss("m.b", 1, True)], 0, {}, ["m"]),
        ([Loss("m.a", 6, False), Loss("m.b", 4, False)], 9, {}, ["m"]),
        ([Loss("m.a", 2, True), Loss("m.b", 1, False)], 50, {}, ["m.a"]),
        ([Loss("m.a", 2, True)], 50, {"m.a": OLD}, []),
        ([Loss("m.a", 90, False)], 9, {"m": OLD}, []),
        ([Loss("m.a", 2, True)], 0, {"m": OLD}, ["m"]),
    ],
)
def test_sudden_losses_are_doubted_for_a_day_and_the_loss_of_everything_for_good(losses, left, ages, doubted):
    believed, reasons = judge("m", losses, left, ages)
    assert list(reasons) == doubted
    assert believed == ([] if doubted == ["m"] else [loss for loss in losses if loss.parent not in doubted])
