"""scikit-learn's own checks of an estimator."""

import numpy as np
from sklearn.utils.estimator_checks import parametrize_with_checks

from echoshift import TransferESN

NOT_FOR_SERIES = {
    "check_methods_sample_order_invariance": "an answer depends on the rows before it",
    "check_methods_subset_invariance": "an answer depends on the rows before it",
    "check_fit1d": "a series of one input may have one axis",
}


@parametrize_with_checks(
    [TransferESN(members=1, size=10, predict_warm_up=True)],
    expected_failed_checks=lambda _: NOT_FOR_SERIES,
)
def test_the_checks_that_apply_to_ordered_rows(estimator, check):
    check(estimator)


def test_parameters_that_are_set_after_a_fit_are_not_saved_as_its_own(tmp_path):
    u = np.random.default_rng(0).normal(size=300)
    TransferESN(members=1).fit(u, 2 * u).set_params(members=5, seed=9).save(tmp_path / "m.nc")
    loaded = TransferESN.load(tmp_path / "m.nc")
    assert (loaded.members, loaded.seed) == (1, 0)
