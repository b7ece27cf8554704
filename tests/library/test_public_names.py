import inspect

import pytest

import limner
from limner.feature_table import FeatureTable
from limner.pixels import measure


@pytest.mark.parametrize(
    ("function", "parameter"),
    [
        (limner.cluster, "features"),
        (limner.classify, "features"),
        (limner.write_results, "features"),
        (FeatureTable.from_dataframe, "frame"),
        (measure, "image"),
    ],
)
def test_a_notebooks_tools_can_read_a_signature(function, parameter):
    assert parameter in inspect.signature(function).parameters
