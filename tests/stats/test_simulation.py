"""A quick run of the benchmark's simulation. Its bounds allow for the noise of few runs."""

import numpy as np
import pytest

from benchmarks import simulation
from benchmarks.simulation import FAULT_CODES, FAULTS, GRID, World


@pytest.mark.parametrize("name", ["small", "rare", "tied", "case-control"])
def test_intervals_cover_and_tuning_is_corrected(name, monkeypatch):
    monkeypatch.setattr(simulation, "POPULATION", 400_000)
    held, bias = simulation.coverage(GRID[name], 100)
    assert np.mean(list(held.values())) >= 0.93
    assert min(held.values()) >= 0.85, held
    assert abs(bias["informedness, expected"]) < 0.025


@pytest.mark.parametrize("name", ["small", "tied"])
def test_healthy_models_raise_few_alarms(name):
    rates = simulation.finding_rates(GRID[name], 100)
    assert max((rate for code, rate in rates.items() if code in FAULT_CODES), default=0) <= 0.0601, rates


def test_differing_event_rates_are_not_a_weak_segment():
    assert simulation.finding_rates(World(1000, 0.3, 1.5), 30, "rates").get("weak-segment", 0) <= 0.05


@pytest.mark.parametrize("code", FAULTS)
def test_planted_faults_are_found(code):
    assert simulation.finding_rates(World(3000, 0.3, 1.5), 10, code).get(code, 0) >= 0.79
