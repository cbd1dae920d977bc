"""Sums are found from their values alone, and reconciling gives the known answers."""

import numpy as np
import pandas as pd
import pytest

from lib.hierarchy import (
    find_sums,
    levels_of,
    reconcile,
    shrunk_correlation,
    summing_matrix,
)

CROSSED = {"All": "abcd", "North": "ab", "South": "cd", "Tea": "ac"}
BASE = np.array([105.0, 28, 75, 37, 10, 20, 30, 40])


def shops(count, rows=48, noise=0.05):
    draw = np.random.default_rng(count)
    season = 1 + 0.3 * np.sin(np.arange(rows) * np.pi / 6)
    sizes = np.outer(season, draw.lognormal(6, 0.8, count))
    return pd.DataFrame(sizes * draw.normal(1, noise, sizes.shape))


def with_sums(table, sums):
    return table.assign(
        **{n: table[list(parts)].sum(axis=1) for n, parts in sums.items()}
    )


def found(table, groups=()):
    return {name: sorted(parts) for name, parts in find_sums(table, groups).items()}


@pytest.mark.parametrize("places", [8, 1, 0])
@pytest.mark.parametrize("gaps", [0, 0.01])
def test_nested_and_crossed_sums_in_any_order(places, gaps):
    sums = {"a": [0, 1, 2], "b": [3, 4], "ab": [0, 1, 2, 3, 4], "crossed": [0, 3, 9]}
    sums["all"] = list(range(20))
    table = (
        with_sums(shops(20), sums).round(places).sample(frac=1, axis=1, random_state=0)
    )
    assert (
        found(table.mask(np.random.default_rng(0).random(table.shape) < gaps)) == sums
    )


@pytest.mark.parametrize("in_the_sum", [True, False])
def test_a_part_may_start_late(in_the_sum):
    table = shops(8)
    whole = with_sums(table, {"sum": [1, 4, 6]})
    table.loc[:20, 4] = whole.loc[:20, 4] = np.nan
    table = whole if in_the_sum else with_sums(table, {"sum": [1, 4, 6]})
    assert found(table) == {"sum": [1, 4, 6]}


def test_a_part_may_be_negative_or_sparse():
    assert found(with_sums(shops(3) * [9, -1, 1], {"net": [0, 1]})) == {"net": [0, 1]}
    slow = pd.DataFrame(np.random.default_rng(0).poisson(0.3, (100, 9)))
    assert found(with_sums(slow, {"sum": [2, 5, 7]})) == {"sum": [2, 5, 7]}


def test_more_parts_than_rows_are_found_beside_their_sum_or_in_its_group():
    parts = list(range(0, 300, 2))
    table = with_sums(shops(300, 24), {"sum": parts})
    assert found(table) == {}
    assert found(table, [[*parts, "sum"]]) == {"sum": parts}
    assert found(table[[*range(1, 300, 2), "sum", *parts]]) == {"sum": parts}


@pytest.mark.parametrize("rows", [3, 8, 12, 24, 100])
def test_no_sum_is_found_where_there_is_none(rows):
    draw = np.random.default_rng(0)
    tables = {
        "unrelated": shops(300, rows).round(),
        "in proportion": shops(200, rows, noise=0).round(),
        "multiples": np.outer(shops(1, rows), [1, 1, 2, 3, 0, 0]),
        "constant": np.ones((rows, 1)) * np.arange(30),
        "small counts": draw.poisson(2, (rows, 300)),
        "sparse": draw.poisson(0.1, (rows, 300)),
        "empty": np.full((rows, 3), np.nan),
    }
    assert not [name for name, own in tables.items() if find_sums(pd.DataFrame(own))]


def test_nested_labels_give_each_level_once():
    labels = {"State": [*"NNNNSS"], "Town": [*"aabbcc"], "Item": [*"xyxyxy"]}
    levels = levels_of(pd.DataFrame(labels).assign(Country="AU"))
    assert list(levels) == [("State",), ("Item",), ("Town",), ("State", "Item")]
    assert levels["State", "Item"]["(State: N, Item: y)"] == (1, 3)


def errors():
    draw, S = np.random.default_rng(0), summing_matrix(CROSSED, "abcd")
    found = draw.normal(size=(30, 4)) @ S.T + draw.normal(size=(30, 8))
    return S, found - found.mean(axis=0)


def test_mint_is_the_textbooks_formula():
    S, past = errors()
    W = np.cov(past.T)
    weighted = S.T @ np.linalg.inv(W)
    expected = S @ np.linalg.inv(weighted @ S) @ weighted @ BASE
    assert np.allclose(
        reconcile(np.array([BASE, 2 * BASE]), S, W), [expected, 2 * expected]
    )


def test_the_answers_of_hierarchicalforecast():
    """Those of version 1.5.3's MinTrace, with wls_var and with mint_shrink."""
    S, past = errors()
    sizes = past.std(axis=0)
    wls = reconcile(BASE, S, sizes**2)
    assert wls[4:] == pytest.approx([9.0031, 20.2012, 31.0552, 42.4837], abs=1e-3)
    mint = reconcile(BASE, S, np.outer(sizes, sizes) * shrunk_correlation(past))
    assert mint[4:] == pytest.approx([9.2705, 19.5121, 32.0926, 43.1698], abs=1e-2)


def test_a_series_with_no_variance_does_not_move():
    S = summing_matrix({"Both": "ab", "Again": "ab"}, "ab")
    base = np.array([36, 36, 10, 20])
    assert np.allclose(reconcile(base, S, np.array([0, 0, 0, 1])), [36, 36, 10, 26])
    assert np.allclose(reconcile(base, S, np.zeros(4)), [30, 30, 10, 20])
