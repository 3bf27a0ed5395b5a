"""Small seeded versions of experiments/driver_trials.py."""

import numpy as np
import pandas as pd
import pytest

from bapfate.data.simulated import autocorrelated, samples_from
from bapfate.explain.attribution import Attribution
from bapfate.explain.decoys import contest, falls_with
from bapfate.explain.environments.distinct import sharp_boundaries
from bapfate.explain.environments.jumps import Record
from bapfate.explain.plain_effects import plain_effects

DAYS = 1095
WIND_POWER = -0.7


def town(seed, days=DAYS):
    """Cold and calm raise B[a]P, and PM10 with it. Winters are windy, so wind seems to raise both."""
    rng = np.random.default_rng(seed)
    winter = np.cos(2 * np.pi * np.arange(days) / 365.25)
    warmth, breeze, damp, high, stoves = autocorrelated(rng, (days, 5), 0.6).T
    temp, wind = 9 - 10 * winter + 3.5 * warmth, np.exp(1 + 0.3 * winter + 0.35 * breeze)
    smoke = np.exp(-0.08 * temp + 0.7 * winter + 0.35 * stoves) * wind**WIND_POWER
    return pd.DataFrame(
        {
            "vapour_pressure": 6 * np.exp(0.065 * temp + 0.03 * rng.normal(size=days)),
            "temp": temp,
            "wind": wind,
            "rh": 75 + 10 * winter + 5 * damp,
            "pressure": 1010 + 7 * high,
            "pm10": 40 * smoke**0.7 * rng.lognormal(0, 0.1, days),
            "bap": 8 * smoke * rng.lognormal(0, 0.25, days),
        }
    )


@pytest.fixture(scope="module")
def found(explained):
    return explained(samples_from(town(0)), drivers=3)[1]


def test_weather_drives_and_pollutants_accompany(found):
    assert town(0)[["wind", "bap"]].corr("spearman").iat[0, 1] > 0
    assert list(found.summary())[:2] == ["weather_drivers", "drivers"]
    assert found.summary()["weather_drivers"] == ["temp", "wind"]
    assert found.companions == ("pm10",)
    alone, full = (
        found.tables()[stem].set_index("predictor") for stem in ("weather_importance", "importance")
    )
    assert list(alone) == list(full)
    assert "pm10" not in alone.index
    assert alone.at["wind", "mean_abs_shap"] > 2 * full.at["wind", "mean_abs_shap"]
    assert alone["direction"][["temp", "wind", "rh", "pressure"]].tolist() == ["lowers"] * 2 + ["unclear"] * 2


def test_winds_effect_is_the_planted_one(found):
    wind = found.effects.set_index("driver").loc["wind"]
    assert [wind["from"], wind["to"]] == pytest.approx(np.exp(1 + 0.35 * 1.28 * np.array([-1, 1])), rel=0.1)
    temp = found.effects.set_index("driver").loc["temp"]
    assert temp["to"] - temp["from"] == pytest.approx(2 * 1.28 * 3.5, rel=0.25)  # not winter to summer
    assert wind["lower"] < 100 * ((wind["to"] / wind["from"]) ** WIND_POWER - 1) < wind["upper"] < 0


def test_the_intervals_of_effects_hold_the_truth():
    held = []
    for seed in range(20):
        wind = plain_effects(samples_from(town(seed, 400)), ["wind", "temp"], {}).iloc[0]
        held.append(wind["lower"] < 100 * ((wind["to"] / wind["from"]) ** WIND_POWER - 1) < wind["upper"])
    assert sum(held) >= 17


def test_types_are_kinds_of_weather_that_pollutants_describe(found):
    types, values = found.environments.types, found.samples.values
    assert found.environments.verdict == "gradual"
    assert types["name"].tolist()[::4] == ["warm", "cold and calm"]
    worst = values[found.environments.assignments["environment"] == 5]
    assert types["target_per_particles"].iloc[-1] == pytest.approx(worst["bap"].sum() / worst["pm10"].sum())
    assert found.environments.explained > 0.68


def test_one_jump_leaves_the_kinds_of_weather_and_keeps_its_limit(explained):
    days = town(0)
    calm = days["wind"] <= 2.3
    types = explained(samples_from(days.assign(bap=days["bap"] * (1 + 2 * calm))))[1].environments
    assert (types.verdict, types.boundaries["predictor"].tolist()) == ("distinct", ["wind"])
    assert types.types["name"].iloc[-1] == "cold and calm"
    assert types.types["name"].is_unique
    assert len(types.types) == 5
    sides = calm.groupby(types.assignments["environment"]).mean()
    assert np.maximum(sides, 1 - sides).min() > 0.95


@pytest.mark.parametrize("leaders", [["temp", "wind"], ["wind", "temp"]])
def test_a_large_jump_passes_neither_for_an_onset_nor_for_a_corner(leaders):
    days = town(0)
    samples = samples_from(days.assign(bap=days["bap"] * (1 + 2 * (days["wind"] <= 2.3))))
    found = sharp_boundaries(Record.of(samples, samples.values[leaders], ["pm10"]))
    assert [(one.split.column, one.split.cut) for one in found] == [("wind", 2.3)]


def test_cold_and_calm_are_tested_together_within_the_season():
    def leans(weather, target):
        samples = samples_from(town(weather, 365).assign(bap=town(target, 365)["bap"])[::7])
        return falls_with(samples, ["temp", "wind"], 0) < 0.1

    assert all(leans(seed, seed) for seed in range(5))
    assert sum(leans(seed, seed + 100) for seed in range(40)) <= 8


def test_a_dependence_is_coloured_by_what_multiplies_it(found):
    assert [(one.driver, one.model) for one in found.dependences] == [
        ("temp", "weather"),
        ("wind", "weather"),
        ("pm10", "full"),
    ]
    assert found.dependences[1].partner == "temp"


def test_with_every_link_broken_nothing_is_claimed(explained):
    _, broken = explained(samples_from(town(1).assign(bap=town(2)["bap"])))
    assert broken.summary()["weather_drivers"] == broken.summary()["drivers"] == []
    assert broken.environments.verdict == "none"
    assert {*broken.weather.importance["direction"], *broken.drivers.importance["direction"]} == {"unclear"}


@pytest.mark.parametrize("columns", [5, 60])
def test_seasonal_noise_seldom_beats_the_decoys_however_many_columns_it_has(columns):
    def any_wins(seed):
        rng = np.random.default_rng(seed)
        winter = np.cos(2 * np.pi * np.arange(500) / 365.25)[:, None]
        values = pd.DataFrame(winter + autocorrelated(rng, (500, columns + 1), 0.7)).add_prefix("x")
        samples = samples_from(
            values.assign(bap=np.exp(values.pop("x0"))).drop(columns="x0", errors="ignore")
        )
        roles = dict.fromkeys(values, "predictor")
        attribution = Attribution(
            np.arange(500), samples, roles, values, values, values, np.ones(500), values[[]]
        )
        return contest(attribution, [(name,) for name in values], beats_season=True, seed=seed).groups.any()

    assert sum(map(any_wins, range(10))) <= 1


def test_in_a_network_altitude_is_no_driver_and_no_weather_means_no_type(explained):
    towns = [town(seed, 500) for seed in range(5)]
    for number, (one, metres) in enumerate(zip(towns, [0, 150, 400, 900, 50], strict=True)):
        one["pressure"] -= metres / 8
        one["bap"] *= 1 + metres / 150
        if number == 4:
            one.loc[:, "vapour_pressure":"pressure"] = np.nan
    _, network = explained(samples_from(pd.concat(towns).sort_index(kind="stable"), stations=5))
    assert network.weather_drivers == ("temp", "wind")
    assert "pressure" not in network.summary()["drivers"]
    importance = network.weather.importance.set_index("predictor")["mean_abs_shap"]
    assert importance["pressure"] < 0.2 * importance["wind"]
    untyped = network.environments.assignments["environment"].isna().groupby(network.samples.station.codes)
    assert untyped.mean().tolist() == [0, 0, 0, 0, 1]
    winds = network.station_effects.query("driver == 'wind'")
    assert winds["station"].tolist() == network.samples.stations[:4]
    assert (winds["upper"] < 0).all()


def test_without_weather_the_pollutants_define_the_types(explained):
    _, alone = explained(samples_from(town(0, 500)[["pm10", "bap"]]))
    assert alone.summary()["weather_drivers"] == []
    assert "weather_importance" not in alone.tables()
    assert alone.companions == ("pm10",)
    assert alone.environments.types["name"].tolist() == ["low pm10", "medium pm10", "high pm10"]
