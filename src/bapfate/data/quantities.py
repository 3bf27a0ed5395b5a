"""What a column measures. Its name is a guess, with which its unit and values must agree."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache

import numpy as np

from bapfate.data.names import known_unit, matching, plain, split_unit
from bapfate.data.samples import BEARING, Column
from bapfate.data.vocabulary import (
    CONCENTRATION,
    ELEMENTS,
    FAMILIES,
    PAHS,
    PARTICLES,
    QUANTITIES,
    WEATHER_UNITS,
    Quantity,
)

# "BaP(PM10)", "Daily Mean PM2.5 Concentration" and "CO(GT)" name the same things as the bare words.
_DECORATION = re.compile(
    r"^(daily|hourly|monthly)?(mean|conc(entration)?(of)?|stezenie|pm(10|25)(bound)?(?=b[ae]))?"
    r"|((i[nm]|[uvw])?pm(10|25)|conc(entration)?|mean|avg|tot)$"
)
_REMARK = re.compile(r"\s*[(\[（]([^()\[\]（）]*)[)\]）]$")
_QUALIFIER = re.compile(
    r"(sd|std|stdev|sigma|lag|log|ln)\d*|dev(iation)?|variance|sin|cos|sqrt|diff(erence)?|delta|change"
    r"|tendency|anomaly|range|ratio|per|percent|share|index|aqi|class|category|count|days|time"
    r"|t?eq|equivalents?|predicted|forecast|normali[sz]ed|limit|lo[dq]|flags?|status|blank|unc(ertainty)?"
    r"|soil|water|indoor|inside|internal|cabinet|room|shelter|sampler|instrument|flow|drop|bulb"
    r"|apparent|feels|potential|virtual|absolute|specific|dep(osition)?|flux|emissions?|coarse"
    r"|(di)?benzo?|cyclopenta|.*methyl|.*nitro|.*chloro|hydroxy|oh|oxo|dione|quinone|acid|d8|d1[024]"
)
"""Beside one of these words, a known name is part of the name of something else."""
_WEATHER_QUALIFIER = re.compile(
    "(max|maks|min)([iy]m[a-z]*)?|sample|filter|ground|u|v|component|rate|intensity|duration|probability|base"
    "|melt|deficit"
)
_PARTICLE_QUALIFIER = re.compile(".{3,}(ium|osan)|carbon|(non)?volatile|ion")
_SHORT_WORDS = re.compile(r"bap|no[2x]|so2|o3|nh3|pm1|tsp|rh|ws|wd|blh|pbl|pb|cd|ni|[風风]向|풍향")
"""Other words of under four letters are too common to count inside a long name."""
_SYMBOLS = {"As", "CO", "NO", "EC", "OC", *(symbol for symbol in ELEMENTS if len(symbol) > 1)}
"""These count only in this case, and beside particles or a unit of concentration."""
_COMMON_WORDS = re.compile(r"total|sum.*|razem|ukupno|direction|richtung|kierunek|prec|cape|wind")
_WITHIN_PARTICLES = re.compile(r"(?i)([\W_](in|im|w|we|u|v|en|nel|dans)[\W_].*|.[(\[])(pm|tsp)")
# Any other name that speaks of a PAH: "Summe PAK", "4-ring", "log B(a)P", "BbF+BkF". "Ba(PM10)" is barium.
_ABOUT_PAHS = re.compile(
    r"bap(?!m\d)|pah|bghi|p[yi]r[eč]e?n|fluoran?th?en|fluoren|anth?racen|per[yi]len|(ch?|k)r[yi][sz][eč]n|na(ph|f)th?al[ei]n"
    r"|acena(ph|f)t|anth?ren|picen|thiophen|coronen|retene|triphenylen|пирен|антен|антрацен|хризен|[芘蒽]|\d\W?ring"
    r"|(?<![^\W\d_])(wwa|pak|pau|ipa|hap|пау|baa|b[bjk]+f|bep|bghip|icdp|daha|chr|pyr|phe)(?![^\W\d_])"
)
_LONGEST_RUN = 7
"""Words in a known name: "indeno 1 2 3 c d pyrene"."""


def recognise(name: str, unit: str | None = None) -> Quantity | None:
    """The quantity that a name is, or holds among other words, and that comes in this unit."""
    return named(name, unit) or _held(name, unit or split_unit(name)[1])


@cache
def named(name: str, unit: str | None = None) -> Quantity | None:
    """The quantity that the whole name stands for."""
    stem, written = split_unit(name)
    unit = unit or written
    remark = _REMARK.search(stem)
    bare = stem[: remark.start()] if remark and not _QUALIFIER.fullmatch(plain(remark[1])) else stem
    # "Co" is cobalt, and "CO" carbon monoxide.
    symbol = [ELEMENTS[bare]] if bare in ELEMENTS and (len(bare) > 1 or "PM" in stem) else []
    undecorated = plain(stem) if "/" in stem else _DECORATION.sub("", plain(stem))
    words = dict.fromkeys((plain(stem), undecorated, plain(bare)))
    # EC in µS/cm is a conductivity, and P in mm/d is rain.
    if len(plain(bare)) <= 2 and re.fullmatch(r"(?i).+/(m?l|k?g|cm|d)", unit or ""):
        return None
    guesses = (*symbol, *(quantity for word in words for quantity in _spelt(word, unit)))
    return next((quantity for quantity in guesses if _comes_in(quantity, unit)), None)


def quantity_of(column: Column) -> Quantity | None:
    """All that is known of a column's quantity, which a network may have declared under any name."""
    alike = (quantity for quantity in QUANTITIES if quantity.name == column.quantity and not quantity.title)
    own = recognise(column.name, column.unit)
    return own if own and own.name == column.quantity else next(alike, None)


def candidates(wanted: str | None, names: Collection[str]) -> list[str]:
    """The columns that a setting could mean: by spelling, or else by what they measure. None means B[a]P."""
    quantity = named("bap" if wanted is None else str(wanted))
    spelt = [] if wanted is None else matching(str(wanted), names)
    if spelt or quantity is None or quantity.name in FAMILIES:
        return spelt
    found = [name for name in names if (other := recognise(name)) and other.name == quantity.name]
    return list(filter(named, found)) or found


def describe_column(name: str, unit: str | None = None, values: np.ndarray | None = None) -> Column:
    quantity = recognise(name, unit)
    if unit == BEARING:
        is_plain = quantity is not None and quantity.name == "wind_direction"
        return Column(name, "°" if is_plain else unit, "weather", "wind_direction")
    is_sure = bool(quantity and (unit in quantity.units or len(plain(name)) > 3))
    if quantity and (
        values is None or not _contradict(values, impossible(values, quantity, unit), name, is_sure)
    ):
        return Column(name, unit, quantity.kind, quantity.name)
    if _ABOUT_PAHS.search(re.sub(r"[()\[\]]", "", re.sub("[èé]", "e", name.casefold()))) or any(
        guess.name in PAHS for guess in _spelt(plain(split_unit(name)[0]), None) if unit not in WEATHER_UNITS
    ):
        return Column(name, unit, "pollutant", "other_pah")
    if unit in CONCENTRATION:
        return Column(name, unit, "pollutant")
    return Column(name, unit, "weather" if is_sure or unit in WEATHER_UNITS else "other")


def impossible(values: np.ndarray, quantity: Quantity, unit: str | None) -> np.ndarray:
    """Marks the values that the quantity cannot take. Without a unit, any that suits most of them will do."""
    least, most = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if quantity.kind == "pollutant":
        # Noise and blank corrections go below zero, but not further than the record goes above it.
        ranges = [(-2 * most, np.inf)] if 0 < most < -least / 2 and np.nanmedian(values) > 0 else []
    elif unit and unit in quantity.units:
        ranges = [quantity.units[unit]]
    else:
        ranges = list(quantity.units.values())
    if not ranges or any(low <= least and most <= high for low, high in ranges):
        return np.zeros(len(values), bool)
    return min(((values < low) | (values > high) for low, high in ranges), key=np.count_nonzero)


def assumed_unit(column: Column, values: np.ndarray) -> str | None:
    """The customary unit of a column that states none, if its values fit that unit."""
    quantity = quantity_of(column)
    if column.unit is not None or quantity is None or not quantity.usual:
        return None
    present = values[~np.isnan(values)]
    median = np.median(present[:: len(present) // 10_000 + 1]) if len(present) else np.nan
    return next((unit for unit, (low, high) in quantity.usual.items() if low <= median <= high), None)


def _contradict(values: np.ndarray, wrong: np.ndarray, name: str, is_sure: bool) -> bool:
    """Whether the name is at fault, and not some values. A logger repeats its few codes for a failure."""
    # A dead sensor gives zeros all year, but so does rain under the name P in a dry week.
    if not wrong.any() or (len(plain(name)) > 1 and not values[wrong].any()):
        return False
    counts, present = np.unique(values[wrong], return_counts=True)[1], np.count_nonzero(~np.isnan(values))
    # KNMI's RH is rain in 0.1 mm, and passes 110 on about one day in twenty.
    share = 0.2 if is_sure else 0.01
    return counts.sum() == present or (len(counts) > 2 and counts.sum() - counts.max() > share * present)


def _comes_in(quantity: Quantity, unit: str | None) -> bool:
    """A unit that we do not know contradicts nothing."""
    return not quantity.units or unit is None or unit in quantity.units or known_unit(unit) is None


@cache
def _patterns() -> list[tuple[Quantity, re.Pattern[str]]]:
    return [(quantity, re.compile(quantity.spellings)) for quantity in QUANTITIES]


@cache
def _spelt(word: str, unit: str | None) -> tuple[Quantity, ...]:
    coded = (one for one in QUANTITIES if word and unit in one.units and word in one.codes.split("|"))
    return (*(quantity for quantity, pattern in _patterns() if pattern.fullmatch(word)), *coded)


@cache
def _held(name: str, unit: str | None) -> Quantity | None:
    """The one quantity in a long name such as "Arsenic PM10 STP", where particles are only what holds it."""
    stem = split_unit(name)[0]
    words = [word for word in re.split(r"[\W_]+", re.sub("</?su[bp]>", "", stem)) if word]
    if not 1 < len(words) <= 20 or re.search(r"(?i)\w ?[/+] ?\w|pm ?[\d.,]+ ?- ?(pm|\d)", stem):
        return None
    runs = list(_runs(words))
    others = [word for word, quantity in runs if quantity is None]
    found = list({quantity.name: quantity for _, quantity in runs if quantity}.values())
    held = [quantity for quantity in found if quantity.name not in PARTICLES]
    if not held and (found or unit in CONCENTRATION):
        held = [quantity for word in others if word in _SYMBOLS and (quantity := named(word))]
    if not held and not _WITHIN_PARTICLES.search(stem):
        held = found
    if len(held) != 1 or not _comes_in(held[0], unit):
        return None
    qualifiers = [_QUALIFIER, *[_WEATHER_QUALIFIER] * (held[0].kind == "weather")]
    qualifiers += [_PARTICLE_QUALIFIER] * (held[0].name in PARTICLES)
    return None if any(one.fullmatch(plain(word)) for word in others for one in qualifiers) else held[0]


def _runs(words: Sequence[str]) -> Iterator[tuple[str, Quantity | None]]:
    """The longest runs of words that spell a quantity, and the single words between them."""
    first = 0
    while first < len(words):
        for last in range(min(first + _LONGEST_RUN, len(words)), first, -1):
            run = plain("".join(words[first:last]))
            is_telling = _SHORT_WORDS.fullmatch(run) or (len(run) > 3 and not _COMMON_WORDS.fullmatch(run))
            if quantity := next(iter(_spelt(run, None) if is_telling else ()), None):
                break
        yield " ".join(words[first:last]), quantity
        first = last
