import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cogspeech.features.stats import mean, moments, ratio


def test_undefined_is_none():
    assert ratio(1, 0) is ratio(None, 2) is ratio(2, None) is mean([]) is moments([]).sd is None
    assert ratio(0, 2) == 0
    assert moments([]) == (None, None, None, None)
    assert moments([1, 3]) == (2, 1, None, None)


def test_equal_values_have_no_shape_despite_rounding():
    assert moments([0.1] * 7)[1:] == (0, None, None)


@given(st.lists(st.integers(-100, 100), min_size=3).filter(lambda values: len(set(values)) > 1))
def test_moments_equal_scipys(values):
    expected = stats.tmean(values), stats.tstd(values, ddof=0), stats.skew(values), stats.kurtosis(values)
    assert moments(values) == pytest.approx(expected, abs=1e-9)
