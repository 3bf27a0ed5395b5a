"""Weather in words: "cold and calm"."""

import math
from collections.abc import Callable, Sequence

from bapfate.data.samples import Column, Measurements
from bapfate.rules import Condition
from bapfate.rules.conditions import COMPASS

LOW, MIDDLE, HIGH = range(3)
WARMTH = ("cold", "mild", "warm")
SUN = ("dull", "bright", "sunny")
WORDS = {
    "temperature": WARMTH,
    "minimum_temperature": WARMTH,
    "maximum_temperature": WARMTH,
    "heating_degrees": WARMTH[::-1],
    "wind_speed": ("calm", "breezy", "windy"),
    "mixing_height": ("poorly mixed", "moderately mixed", "well mixed"),
    "ventilation": ("stagnant", "moderately ventilated", "well ventilated"),
    "lifted_index": ("unstable", "neutral", "stable"),
    "humidity": ("dry", "moderately humid", "humid"),
    "precipitation": ("rainless", "showery", "wet"),
    "cloud": ("clear", "partly cloudy", "overcast"),
    "sunshine": SUN,
    "radiation": SUN,
}
"""For the low, middle and high values of the record at hand, in the order in which a name says them."""


def word_for(column: Column, level: int) -> str | None:
    return WORDS[column.quantity][level] if column.quantity in WORDS else None


def has_words(rule: Sequence[Condition], data: Measurements) -> bool:
    """Whether its name begins with an adjective."""
    return any(data.columns[condition.column].quantity in WORDS for condition in rule)


def compass_point(bearing: float) -> str:
    return COMPASS[round(bearing / 360 * len(COMPASS)) % len(COMPASS)]


def type_name(rule: Sequence[Condition], data: Measurements, named: Callable[[str], str] = str) -> str:
    """A quantity that has no words of its own goes by what `named` calls its column: "high PM10"."""
    adjectives, nouns = [], []
    places: dict[str | None, int] = {quantity: place for place, quantity in enumerate(WORDS)}
    for condition in sorted(rule, key=lambda one: places.get(data.columns[one.column].quantity, len(places))):
        column = data.columns[condition.column]
        level = LOW if math.isinf(condition.lower) else HIGH if math.isinf(condition.upper) else MIDDLE
        if column.is_direction:
            middle = condition.lower + (condition.upper - condition.lower) % 360 / 2
            nouns.append(f"wind from {compass_point(middle)}")
        elif word := word_for(column, level):
            adjectives.append(word)
        else:
            nouns.append(f"{('low', 'medium', 'high')[level]} {named(column.name)}")
    return " with ".join(_joined(words) for words in (list(dict.fromkeys(adjectives)), nouns) if words)


def _joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
