"""UK-AIR: the data selector's tables, and the yearly files of a site or of one of its pollutants."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from itertools import islice

from bapfate.data.networks.declaration import Network, position
from bapfate.data.reading.files import Sheet
from bapfate.data.reading.flags import Flags
from bapfate.data.reading.layout import Table, find_table
from bapfate.data.settings import DataSettings

# Above a matrix of days and hours: "Wrexham Nitrogen dioxide ug/m-3".
_SITE_AND_POLLUTANT = re.compile(
    r"(.+?) ((PM|Nitr(ic|ogen) |Ozone|Sulphur |(Black )?Carbon |(Non-v|V)olatile |Daily |Modelled |UV ).*)"
)


def _sites(sheet: Sheet, settings: DataSettings) -> Iterator[Table]:
    """Sites stand side by side, each under its name."""
    # A provisional row begins with ##.
    sheet = replace(sheet, cells=sheet.cells.copy())
    sheet.cells[0] = sheet.cells[0].str.removeprefix("##")
    rows = list(sheet.head.values())
    titles = {row[0]: row for row in reversed(rows)}
    header = next((place for place, row in enumerate(rows) if re.fullmatch("(?i)(start )?date", row[0])), 0)
    names = titles.get("Site Name") or (rows[header - 1] if header and not rows[header - 1][0] else [])
    firsts = [place for place, cell in enumerate(names) if cell and place]
    if not firsts:
        yield _one_site(sheet, settings)
    for first, after in zip(firsts, [*firsts[1:], None], strict=False):
        # Without the titles, which would be taken for the first words of each repeated "Status".
        body = sheet.cells.loc[list(sheet.head)[header] :]
        own = body.iloc[:, [*range(firsts[0]), *range(sheet.cells.shape[1])[first:after]]]
        latitude, longitude = (
            titles[label][first] if label in titles else None for label in ("Latitude", "Longitude")
        )
        site = find_table(replace(sheet, cells=own), settings)
        yield replace(site, station=names[first], coordinates=position(latitude, longitude))


def _one_site(sheet: Sheet, settings: DataSettings) -> Table:
    for number, row in islice(sheet.head.items(), 5):
        if title := _SITE_AND_POLLUTANT.fullmatch(row[0]):
            cells = sheet.cells.copy()
            cells.loc[number, 0] = title[2]
            return replace(find_table(replace(sheet, cells=cells), settings), station=title[1])
    return find_table(sheet, settings)


UK_AIR = Network(
    name="UK-AIR",
    signature=r"(?i)supplied by UK-air|^All Data GMT hour ending",
    tables=_sites,
    keys={"stamp": "end", "date_order": "dmy"},
    flags=Flags(invalid=r"S( .*)?"),
    zone=UTC,
    country="GB",
    credit=("Air quality data: Defra, UK-AIR, under the Open Government Licence.",),
)
