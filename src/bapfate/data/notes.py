"""The routine notes: what the readers changed, and what was assumed, censored and left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bapfate.data.arranging import Tables
from bapfate.data.names import counted, shortlist
from bapfate.data.parts import Part
from bapfate.data.quantities import assumed_unit
from bapfate.data.samples import DAY


def reading_notes(parts: Sequence[Part], tables: Tables) -> list[str]:
    """Each once, with the files that it concerns unless those are all. Counts are of the stations in use."""
    used = tables.stations
    places: dict[str, dict[str, None]] = defaultdict(dict)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for part in parts:
        for note in part.notes:
            places[note][part.place] = None
        unused = set(part.stations) - used if part.named else ()
        for (change, column, station), count in part.tallies.items():
            if station not in unused:
                tallies[change][column] += count
    everywhere = len({part.place for part in parts})
    notes = [
        note if len(own) == everywhere else f"{shortlist(own, 2)}: {note}" for note, own in places.items()
    ]
    for change, counts in tallies.items():
        columns = [f"{column} {count:,}" for column, count in counts.most_common()]
        where = shortlist(counts if len(counts) == 1 else columns)
        notes.append(f"{counted(counts.total(), 'value')} {change}: {where}.")
    return notes


def target_notes(lead: Part, target: str, has_duration: bool) -> Iterator[str]:
    """On the target's own table, before the rows without it are left out."""
    present = lead.values[target].notna().to_numpy()
    if (negative := int((lead.values[target] < 0).sum())) and lead.columns[target].kind == "pollutant":
        yield f"{target} has {counted(negative, 'negative value')}; if they are codes, set data.missing."
    if present.all():
        return
    starts = {station: lead.start[rows[present[rows]]] for station, rows in lead.rows_by_station.items()}
    days = np.concatenate([np.diff(own) / DAY for own in starts.values()])
    usual = np.median(days) if len(days) else 0
    if usual in (7, 14) and lead.usual_days == 1 and not has_duration:
        yield (
            f"{target} stands on one day in {usual:.0f}, and is taken for that day's. If each filter ran "
            f"until the next, set data.duration={usual:.0f}D."
        )
    elif usual >= 1 and usual % 1 == 0 and lead.cadence < 1 and not has_duration:
        yield (
            f"{target} stands on one row of a day, and is taken for that row's time alone. If each filter "
            "ran for a day, set data.duration=1D."
        )
    bare = [station for station, own in starts.items() if not len(own)]
    stations = f", among them all those of {shortlist(bare, 3)}" * bool(bare)
    yield f"Left out {counted((~present).sum(), 'row')} without {target}{stations}."


def closed(data: Part, used: Sequence[str]) -> Part:
    """With customary units filled in, and the last of the notes."""
    # Simulated samples that were written to a file stay simulated.
    is_simulated = data.simulated or all(name.lower().startswith("simulated") for name in data.stations)
    columns, notes = dict(data.columns), []
    assumed: dict[str, list[str]] = defaultdict(list)
    left_out = defaultdict(list)
    for name in () if is_simulated else columns:
        if unit := assumed_unit(columns[name], data.values[name].to_numpy()):
            columns[name] = replace(columns[name], unit=unit, unit_assumed=True)
            assumed[unit] += [name] * (name in used)
    if units := "; ".join(f"{unit} for {shortlist(names)}" for unit, names in assumed.items() if names):
        notes.append(f"No unit is stated, so the customary one is assumed: {units}. data.units sets others.")
    censored = data.censored.loc[:, data.censored.any()]
    if shares := [f"{n} {censored[n].sum() / data.values[n].count():.1%}" for n in used if n in censored]:
        notes.append(f"Below the detection limit, and kept with a flag: {shortlist(shares, 40)}.")
    if floors := [text for name in used if (text := _floor_text(data, name))]:
        notes.append(f"On a detection floor without a flag, and kept as written: {'; '.join(floors)}.")
    for name, reason in data.left_out.items():
        left_out[reason].append(name)
    notes += [f"Left out ({reason}): {shortlist(names, 40)}." for reason, names in left_out.items()]
    years = dict.fromkeys(f"{time!s:.4}" for time in (data.start.min(), data.start.max()))
    return replace(
        data,
        station=data.station.set_categories(data.stations),
        censored=censored,
        columns=columns,
        simulated=is_simulated,
        credit=tuple(line.format(years="-".join(years)) for line in data.credit),
        notes=tuple(dict.fromkeys((*data.notes, *notes))),
    )


def _floor_text(data: Part, name: str) -> str | None:
    if not (count := data.on_floor(name).sum()):
        return None
    levels = [floor.value for floor in data.columns[name].floors]
    span = " to ".join(dict.fromkeys(f"{level:.2g}" for level in (min(levels), max(levels))))
    return f"{count / data.values[name].count():.1%} of {name}, at {span}"
