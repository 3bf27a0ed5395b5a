"""Column names: the unit in them, and finding the one that a user means."""

import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from functools import cache

from bapfate.errors import InputError

_PREFIXES = {"p": "pg", "n": "ng", "u": "µg", "μ": "µg", "m": "mg"}
# "ng/mł" is "ng/m³" as a Central European code page shows it.
_CONCENTRATION = re.compile(r"([pnuμm])g[\s_.·*-]*(?:/|per)?[\s_.]*n?m\^?[-−–.]?[3ł](?: ?(?:lc|stp))?")
_SPELLINGS = {
    "°C": "°c|degc|deg c|deg. c|oc|ºc|degrees celsius|celsius|degree c|degrees c|degrees centigrade|deg_c",
    "°F": "°f|degf|deg f|degrees fahrenheit",
    "K": "k|kelvin",
    "°": "°|deg|degree|degrees|degrees compass|degrees true|grad|stopnie",
    "%": "%|percent|pct|percent relative humidity",
    "m/s": "m/s|m s-1|ms-1|m s−1|m/sec|mps|m_s|meters/second",
    "km/h": "km/h|kmh|kph|km h-1",
    "kn": "kn|kt|knots",
    "hPa": "hpa|mbar|mb|millibars",
    "W/m²": "w/m2|w m-2|wm-2|w/mt2",
    "MJ/m²": "mj/m2",
    "J/cm²": "j/cm2",
    "N/m²": "n/m2",
    "days": "days",
    "inHg": "inhg",
    "m³": "m3",
    "mm": "mm|l/m2",
    "h": "h|hours|時間",
    "oktas": "okta|oktas|octas",
    "tenths": "tenths|10分比",
    "ppb": "ppb|ppbv|nmol/mol|parts per billion",
    "ppm": "ppm|ppmv|umol/mol|parts per million",
    **{
        unit: unit.lower()
        for unit in ("ppmC", "ppbC", "ppt", "Pa", "kPa", "mmHg", "mph", "cm", "m", "km", "inch", "min")
    },
    **{
        unit: unit.lower()
        for unit in ("s", "ng", "pg", "J/kg", "g/m3", "g/kg", "mm/h", "mm/day", "m/day", "inch/day")
    },
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split("|")}
# A ratio, a mass in a volume, or signs that a wrong code page has left.
_UNIT_LIKE = re.compile(r"[^/]+/[^/]+|\D[^/]*/.+|\S{0,3}g ?m\S*[^a-z]\S*|\S{0,4}[°?\ufffd]\S{0,4}")
_CYRILLIC = {"мкг/м3": "ug/m3", "нг/м3": "ng/m3", "мг/м3": "mg/m3", "м/с": "m/s", "мм": "mm", "гпа": "hpa"}
_BRACKETED = re.compile(r"(.+?)\s*[(\[（]([^()\[\]（）]+)[)\]）]")


@cache
def plain(name: str) -> str:
    """Only the letters and digits, in lower case and without accents: "B[a]P" gives "bap"."""
    letters = unicodedata.normalize("NFKD", re.sub("</?su[bp]>", "", name.casefold()).replace("ł", "l"))
    return "".join(letter for letter in letters if letter.isalnum())


@cache
def known_unit(text: str) -> str | None:
    """The one spelling that the rest of the program sees, if the text is a unit: "ugm-3" gives "µg/m³"."""
    text = (
        unicodedata.normalize("NFKC", text).strip(" ()[].").lower().replace("micro", "u").replace("nano", "n")
    )
    text = re.sub(
        r"gram(s|mi)?( ?/ ?| per )(cubic met(er|re)|metro cubo).*", "g/m3", _CYRILLIC.get(text, text)
    )
    concentration = _CONCENTRATION.fullmatch(text)
    return f"{_PREFIXES[concentration[1]]}/m³" if concentration else _UNITS.get(text)


def written_unit(text: str) -> str | None:
    """Also a unit that is unknown or garbled, as it stands, so that no other is assumed in its place."""
    text = text.strip(" ()[]")
    return known_unit(text) or (text if _UNIT_LIKE.fullmatch(text) or multiple(text) else None)


def multiple(unit: str | None) -> tuple[float, str] | None:
    """ "0.1 mm" gives (0.1, "mm"), and "10s deg" (10, "°")."""
    found = re.fullmatch(r"(?i)(?:in )?(?:(0[.,]1|1/10|tenths)|10'?s|tens)(?: of)? ?(\D.*)", unit or "")
    return (0.1 if found[1] else 10, base) if found and (base := known_unit(found[2])) else None


@cache
def split_unit(name: str) -> tuple[str, str | None]:
    """ "PM10 [ug/m3]", "PM10, ug/m3" and "PM10_ugm3" all give ("PM10", "µg/m³")."""
    name = name.strip()
    if degrees := re.fullmatch(r"(?i)(t|.*temp.*?)(?:[ _]+|\s*[(\[])([cf])[)\]]?", name):
        return degrees[1], f"°{degrees[2].upper()}"
    if bracketed := _BRACKETED.fullmatch(name):
        stem, inside = bracketed.groups()
        if unit := written_unit(inside):
            return stem, unit
    for gap in re.finditer(r"[\s,_.]+(in )?", name):
        rest = name[gap.end() :]
        unit = written_unit(rest) if re.fullmatch(r"\S{1,3}g/\S+|\S?°[A-Z]", rest) else known_unit(rest)
        # Without brackets, a letter or "min" is more often part of the name: "temp_min", "fog_hours".
        if unit and unit not in ("K", "m", "s", "h", "min", "days") and gap.start():
            return name[: gap.start()], unit
    return name, None


def conversion(unit: str | None, wanted: str | None) -> float | None:
    """The factor between two units of mass concentration, or None."""
    powers = {"pg/m³": -12, "ng/m³": -9, "µg/m³": -6, "mg/m³": -3}
    return 10.0 ** (powers[unit] - powers[wanted]) if unit in powers and wanted in powers else None


def matching(wanted: str, names: Collection[str]) -> list[str]:
    """The names that fit best: as typed, or else ignoring case and punctuation, or else units too."""
    for spelling in (str, str.casefold, plain, lambda name: plain(split_unit(name)[0])):
        if found := [name for name in names if spelling(name) == spelling(wanted) != ""]:
            return found
    return []


def find_name(key: str, wanted: str, names: Collection[str], place: str, noun: str = "column") -> str:
    """The one name that a setting means."""
    found = matching(wanted, names)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{key}: {wanted!r} could be {shortlist(found)} in {place}. Give the full name.")
    nearest = get_close_matches(wanted, names, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"It has {shortlist(names)}."
    raise InputError(f"{key}: {place} has no {noun} {wanted!r}. {hint}")


def shortlist(names: Collection[str], most: int = 12) -> str:
    shown = ", ".join(list(names)[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """1 sample, 1,218 samples."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
