"""What each column is for: a measurement, something said about one, or bookkeeping."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from bapfate.data.names import find_name, matching, plain, split_unit
from bapfate.data.quantities import named, recognise
from bapfate.data.reading.dates import DATE
from bapfate.data.reading.flags import BELOW_WORD, REJECTION, VALID_WORD
from bapfate.data.reading.layout import LIMIT_WORD, NUMBER, Table, is_number
from bapfate.data.reading.time_columns import calendar_part
from bapfate.data.settings import DataSettings, listed

_CODE = "(code?|codice|codigo|codi|kod|id|no|nr|num(ber|mer|ero)?)"
_NAME = "(name|nome?|nombre|nazwa|naziv|nazev|naam|denominazione|descr(izione)?)"
_OF = "(de|del|della|dela|di|du|der)?"
STATION_WORD = (
    "(stations?|stn|site|stacj[ai]|(merna)?stanic[ae]|postaja|estacion?|estacao|staz(ione)?|centralina|statie|istasyon"
    "|mernomesto|standort|mess(stellen?|stations?|ort)|meetpunt|lokalita|станица|станция|地点|測定局|站点|測站|측정소)"
)
_PLACE = f"({STATION_WORD}|location)"
_MEASURAND = (
    "((air)?pollutant|param(eter|etro?|etre|etar)?|variable|analyte?|compound|componente?|substance|species?"
    "|wskaznik|komponente|(schad)?stoff|messgrosse|zanieczyszczenie|substancja|polutant|polluant|inquinante"
    "|contaminante?|poluente|magnitud|latka|velicina|stof|вещество|項目|測項)"
)
# In order of preference.
_STATION = (
    "station|site",
    f"{_PLACE}{_CODE}|{_CODE}{_OF}{_PLACE}",
    f"{_PLACE}{_NAME}?|{_NAME}{_OF}{_PLACE}|(monitoring|sampling)(site|station|point)",
    "city|town|miasto|stadt|ort",
)
_VARIABLE = (
    f"{_MEASURAND}{_NAME}?|{_NAME}{_OF}{_MEASURAND}",
    f"{_MEASURAND}{_CODE}|{_CODE}{_OF}{_MEASURAND}",
)
VALUE = (
    "(measured|result)?value|conc(entra[tcz]ione?)?|results?|(sample)?measurement|wartosc|wynik|stezenie"
    "|(mess)?wert|konzentration|vrij?ednost|vrednost|koncentracija|hodnota|valor|valore|valeur|(meet)?waarde|значение",
    "(arithmetic|daily)?(mean|average|avg)|mittelwert|srednia|media|moyenne",
    "median",
)
_SKY = re.compile("(?i)rain|snow|fog|mist|cloud|sun|wind$")
_COMPANIONS = {
    "flags": "(quality|qa|qc|data|lab)?(flags?|status|qualifiers?)|sign|qa|qc|qaqc|quality|qualite|stato"
    f"|(is|in|un)?({VALID_WORD})|{BELOW_WORD}",
    "units": "units?(ofmeasure(ment)?)?|jednostka|jednotka|einheit|eenheid|jedinica|unite(demesure)?"
    "|unita(dimisura)?|unidad(es)?|unitats|(?<!\\w)um$|descrunmisura",
    "limits": LIMIT_WORD,
}
_OF_ANY_VALUE = f"{VALUE[0]}|sample|filter|record|row|data|name|code|validation|{_COMPANIONS['flags']}"
_INDEX_CLASS = re.compile("(?i)moderate|fair|(very )?poor|unhealthy.*")
"""Where these stand, a "bad" quality is the air's, and not the measurement's."""
_BOOKKEEPING = {
    "identifier": r"(.* )?(id|code|nr|uuid)|(id|code|nr|numer|kod|broj|oznaka) .*|.*nummer|barcode|r ?br|"
    r"(sample|filter|lab|row|record|obs|serial|batch)( ?(id|no|num|number))?"
    r"|number|index|idx|l ?p|unnamed \d+|s ?no|poc",
    "part of the date": "hour|week|kw|woche|tydzien|weekday|dow|day of week",
    "position": "(site |station )?(lat|latitude|lon|long|lng|longitude|elevation|altitude)",
    "sampling detail": "((air|sampled?|sampling) )*(vol|volume|flow|flow rate)( .*)?"
    "|.*volumen|(objetosc|zapremina).*"
    "|(sampling |exposure )?duration( days| h| hours)?|(sampling|exposure) time|filter (mass|weight)( .*)?",
    "quality control": r"(.* )?(recovery|blank|obs count)( .*)?|data (capture|coverage)|n|qn( \d+)?",
    "laboratory detail": "(.* )?(peak area|retention time|extract|dilution|ng filter|(on|per) filter)( .*)?",
    "uncertainty": r"(.* )?(unc|uncertainty|sd|stdev|err|error|niepewnosc|\w*unsicherheit)( .*)?",
}


@dataclass
class Roles:
    station: str | None = None
    variables: list[str] = field(default_factory=list)
    """In a long table, the columns that say what each row measures."""
    value: str | None = None
    latitude: str | None = None
    longitude: str | None = None
    measured: list[str] = field(default_factory=list)
    asked_for: set[str] = field(default_factory=set)
    companions: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """By measured column and kind: the columns with its "flags", "units" or "limits"."""
    row_flags: list[str] = field(default_factory=list)
    """Flags of no one column. They can rule out a row, but cannot say which value is below its limit."""
    remarks: list[str] = field(default_factory=list)
    """Columns of text under other names, in which some rows are called invalid."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason, by column."""


def assign_roles(table: Table, time_columns: Collection[str], settings: DataSettings) -> Roles:
    names = [name for name in table.cells if name not in time_columns]
    open_names = [name for name in names if name not in table.declared]
    roles = Roles(
        station=station_column(table, open_names, settings),
        latitude=_headed(open_names, ("(site)?lat(itud(e|ey|ine)?)?",)),
        longitude=_headed(open_names, ("(site)?(lng|long?|longitud(e|ex|ine)?)",)),
        left_out=dict(table.left_out),
    )
    wanted = [*listed(settings.target), *listed(settings.predictors), *listed(settings.value_column)]
    roles.asked_for = {name for word in wanted for name in matching(word, list(table.cells))}
    if not (roles.latitude and roles.longitude) or {roles.latitude, roles.longitude} & roles.asked_for:
        roles.latitude = roles.longitude = None
    roles.variables, roles.value = _long_form(table, [n for n in open_names if n != roles.station], settings)
    excluded = {name for word in listed(settings.exclude) for name in matching(word, names)}
    companions = {}
    # A part of the date may be asked for as a predictor.
    for name in (name for name in table.cells if name in names or name in roles.asked_for):
        is_padding = table.headers.get(name) == "" and (table.cells[name] == "").all()
        if name in (roles.station, *roles.variables, roles.latitude, roles.longitude):
            continue
        if name in excluded:
            roles.left_out[name] = "excluded"
        elif name in roles.asked_for or name in table.declared or name in (roles.value, table.value):
            roles.measured.append(name)
        elif companion := _companion(table, name, names):
            companions[name] = companion
        elif _rejects_rows(table, name):
            roles.remarks.append(name)
            roles.left_out[name] = "flags of whole rows"
        elif reason := _bookkeeping(table, name):
            roles.left_out |= {} if is_padding else {name: reason}
        else:
            roles.measured.append(name)
    _attach(companions, roles, table)
    return roles


def station_column(table: Table, names: Sequence[str], settings: DataSettings) -> str | None:
    if chosen := _chosen(table, names, settings, "station_column"):
        return chosen[0]
    # A measurement can happen to be called "station".
    fraction = re.compile(r"-?\d+[.,]\d*[1-9]\d*")
    return _headed([n for n in names if table.glimpse[n] and not table.mostly(n, fraction)], _STATION)


def is_row_number(name: str, values: np.ndarray) -> bool:
    """Told by the values, since "NO" is nitric oxide in one file and "No" a row number in the next."""
    quantity = recognise(name)
    if (quantity and quantity.name != "no") or split_unit(name)[1] or len(values) < 3 or (values % 1).any():
        return False
    counts_up = (np.abs(np.diff(values)) == 1).mean() > 0.9 and np.ptp(values) > min(len(values) - 2, 30)
    is_shuffled = len(values) >= 20 and np.ptp(values) + 1 == len(values) == len(np.unique(values))
    return bool(counts_up or is_shuffled or (name in ("No", "No.") and (np.diff(values) >= 0).mean() > 0.9))


def _chosen(table: Table, names: Sequence[str], settings: DataSettings, key: str) -> list[str]:
    """The columns that a key names. Among several files, the weather's need not have them."""
    words = listed(getattr(settings, key))
    if words and (any(matching(word, names) for word in words) or len(settings.paths) < 2):
        return [find_name(f"data.{key}", word, names, table.place) for word in words]
    return []


def _headed(names: Sequence[str], patterns: Sequence[str]) -> str | None:
    found = (
        name for pattern in patterns for name in names if re.fullmatch(pattern, plain(split_unit(name)[0]))
    )
    return next(found, None)


def _long_form(table: Table, names: Sequence[str], settings: DataSettings) -> tuple[list[str], str | None]:
    """The columns that say what a row measures, and the one with its value."""
    chosen = _chosen(table, names, settings, "parameter_column")
    others = [name for name in names if name not in chosen]
    value = next(
        iter(_chosen(table, others, settings, "value_column")), table.value or _headed(others, VALUE)
    )
    texts = [name for name in others if name != value and not table.mostly(name, NUMBER)]
    listing = [name for name in texts if _names_quantities(table.glimpse[name])]
    # Names say more than a network's numbers for them.
    variable = _headed(listing, _VARIABLE) or _headed([*texts, *others], _VARIABLE[:1])
    variable = variable or next(iter(listing), None) or _headed(others, _VARIABLE)
    if value is None and (chosen or variable):
        numeric = [
            name for name in others if name not in (*texts, variable) and _is_plain(table, name, names)
        ]
        value = numeric[0] if len(numeric) == 1 and not recognise(numeric[0]) else None
    if chosen:
        return chosen, value
    return ([variable], value) if variable and value else ([], None)


def _is_plain(table: Table, name: str, names: Sequence[str]) -> bool:
    return not (_companion(table, name, names) or _bookkeeping(table, name))


def _names_quantities(cells: Sequence[str]) -> bool:
    """A town may be called Iron Mountain, and a column of remarks may say "rain" and "fog"."""
    words = [cell for cell in cells if cell[0].isalpha() and recognise(cell)]
    if len(words) <= len(cells) / 2 or all(map(_SKY.search, words)):
        return False
    return len(set(words)) > 1 or named(words[0]) is not None


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=ID|Id\b)", " ", name)
    return " ".join(filter(None, map(plain, re.split(r"[\W_]+", spaced))))


def _companion(table: Table, name: str, names: Sequence[str]) -> tuple[str, list[str] | None] | None:
    """The kind of column that this is, and the measurements that its name points to, as in "BaP flag"."""
    header = split_unit(table.headers.get(name, name))[0]
    if named(header) or any(map(_INDEX_CLASS.fullmatch, table.glimpse[name])):
        return None
    for kind, pattern in _COMPANIONS.items():
        found = re.fullmatch(f"(?P<before>.*?)(?:{pattern})|(?:{pattern})(?P<after>.*)", plain(header))
        if found is None:
            continue
        kind = "flags" if "<" in header else kind
        if not (rest := found["before"] or found["after"]):
            return kind, None
        owners = [other for other in names if rest in (plain(other), plain(split_unit(other)[0]))]
        # Names that differ only in punctuation are told apart as written.
        if owners := sorted(owners, key=lambda other: not header.startswith(f"{other} ")):
            return kind, owners[:1]
        if any(re.fullmatch(pattern, word) for word in _words(header).split()):
            meant = _loosely_named(rest, [other for other in names if other != name])
            return None if meant == [] and not named(rest) and _rejects_rows(table, name) else (kind, meant)
    return None


def _loosely_named(rest: str, names: Sequence[str]) -> list[str] | None:
    """ "BaP flag" beside "Benzo[a]pyrene", or "Conc. unit" beside "Raw conc.". "QC name" points to none."""
    if quantity := named(rest):
        return [name for name in names if (other := recognise(name)) and other.name == quantity.name]
    sharing = [name for name in names if rest in _words(name).split()]
    if re.fullmatch(_OF_ANY_VALUE, rest):
        return (sharing if re.fullmatch(VALUE[0], rest) else None) or None
    return sharing


def _rejects_rows(table: Table, name: str) -> bool:
    if any(map(is_number, table.glimpse[name])) or named(name) or split_unit(name)[1] or name in table.units:
        return False
    if table.mostly(name, DATE):
        return False
    cells = [cell.strip() for cell in table.cells[name].unique().tolist()]
    rejections = sum(re.fullmatch(REJECTION, cell, re.IGNORECASE) is not None for cell in cells)
    return 0 < rejections < len(cells) and not any(map(is_number, cells))


def _bookkeeping(table: Table, name: str) -> str | None:
    if calendar_part(table, name):
        return "part of the date"
    if named(name, table.units.get(name)):
        return None
    if table.headers.get(name) == "":
        return "no name"
    if table.mostly(name, DATE):
        return "another date"
    words = "id" if name in ("#", "№") else _words(split_unit(name)[0])
    return next((reason for reason, pattern in _BOOKKEEPING.items() if re.fullmatch(pattern, words)), None)


def _attach(companions: dict[str, tuple[str, list[str] | None]], roles: Roles, table: Table) -> None:
    """A bare "flag" or "unit" belongs to the measurement before it, unless such only end a row of several."""
    order = list(table.cells)
    numeric = [name for name in roles.measured if recognise(name) or table.mostly(name, NUMBER)]
    for name, (kind, owners) in companions.items():
        before = [other for other in numeric if order.index(other) < order.index(name)]
        first_bare = next((other for other, said in companions.items() if said == (kind, None)), name)
        if owners is None and (roles.value or len(numeric) == 1):
            owners = [roles.value or numeric[0]]
        elif owners is None and before and order.index(first_bare) < order.index(numeric[-1]):
            owners = before[-1:]
        if measured := [owner for owner in owners or () if owner in roles.measured]:
            for owner in measured:
                roles.companions.setdefault((owner, kind), []).append(name)
        elif owners is None and kind == "flags":
            roles.row_flags.append(name)
            roles.left_out[name] = "flags of whole rows"
        else:
            roles.left_out[name] = f"{kind} of no one column"
