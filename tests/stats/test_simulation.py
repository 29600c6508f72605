"""A quick run of the benchmark's simulation. Its bounds allow for the noise of few runs."""

import numpy as np
import pytest

from benchmarks.simulation import alarms, coverage
from benchmarks.simulation.worlds import GRID


@pytest.mark.parametrize("name", ["small", "case-control", "10 groups"])
def test_intervals_cover_and_tuning_is_corrected(name):
    held, bias = coverage.world_coverage(GRID[name], 30, population=100_000)
    assert np.mean(list(held.values())) >= 0.92
    assert min(held.values()) >= 0.75, held
    assert abs(bias["f1, expected"]) < 0.04


def test_healthy_models_seldom_get_a_caution():
    assert alarms.healthy_rates(GRID["balanced"], 30)[alarms.ANY] <= 0.2


def test_differing_event_rates_are_no_caution():
    assert alarms.differing_rates(10)[alarms.ANY] <= 0.2


@pytest.mark.parametrize("code", alarms.FAULTS)
def test_planted_faults_are_found(code):
    assert alarms.detection(code, 6000, 3) >= 0.6
