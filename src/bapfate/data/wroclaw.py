"""The real example: Wrocław, 2003-2010, from the originals of GIOŚ (air) and IMGW (weather)."""

import hashlib
import logging
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from tqdm import tqdm

from bapfate.data.cache import cache_folder
from bapfate.data.networks import read_sheets
from bapfate.data.parts import Part
from bapfate.data.reading.files import open_sheets
from bapfate.data.settings import DataSettings
from bapfate.errors import InputError, require

STATION = "DsWrocWie"
COORDINATES = (51.10549, 17.036471)
# Public copies of the publishers' archives, pinned to a commit, by the suffix of their files.
ADDRESSES = {
    ".xlsx": "https://raw.githubusercontent.com/QuantumDamage/AQIP/cab2ffb63e8512d9f4977c42687eefdbfa06afeb"
    "/input/{name}",
    ".zip": "https://raw.githubusercontent.com/Transgredi/airquality/0a29dc32aab89c291db237ed1ad8d311a90036be"
    "/data/meteo/dobowe/synop/{name:.4}/{name}",
}
HASHES = Path(__file__).with_name("wroclaw.sha256")


def read_originals(settings: DataSettings) -> list[Part]:
    hashes = {
        name: digest for digest, name in map(str.split, HASHES.read_text(encoding="utf-8").splitlines())
    }
    paths = (
        _download(hashes) if settings.folder is None else _find(hashes, Path(settings.folder).expanduser())
    )
    own = DataSettings(station=STATION, limits=settings.limits)
    parts = []
    for path in tqdm(paths, "Reading the originals", disable=None, leave=False):
        # IMGW's daily means come before its extremes and sums.
        for part in read_sheets(open_sheets(path, own)[::-1], own, alone=False):
            if path.suffix == ".xlsx":
                part = part.renamed({name: str(column.quantity) for name, column in part.columns.items()})
            place = f"the originals of {part.provider}"
            part = replace(part.at_station(STATION), name="wroclaw", place=place, notes=())
            parts.append(replace(part, coordinates={STATION: COORDINATES}))
    return [
        part.noting("The weather is from the town's synoptic station, not the sampling site.")
        for part in parts
    ]


def _find(hashes: dict[str, str], folder: Path) -> list[Path]:
    require(folder.is_dir(), f"data.folder: {folder} is not a folder.")
    found = {path.name: path for path in folder.rglob("*") if path.name in hashes}
    for name, digest in hashes.items():
        require(
            name in found, f"data.folder: {folder} lacks {name}. Leave the key out to download the originals."
        )
        require(
            hashlib.sha256(found[name].read_bytes()).hexdigest() == digest,
            f"{found[name]}: differs from the original (wrong SHA-256). Replace it.",
        )
    return [found[name] for name in hashes]


def _download(hashes: dict[str, str]) -> list[Path]:
    import pooch

    addresses = {name: ADDRESSES[Path(name).suffix].format(name=quote(name)) for name in hashes}
    cache = pooch.create(cache_folder(), "", registry=hashes, urls=addresses)
    pooch.get_logger().setLevel(logging.WARNING)
    paths = []
    for name in tqdm(hashes, f"Fetching the originals to {cache.path}", disable=None, leave=False, delay=1):
        try:
            paths.append(Path(cache.fetch(name)))
        except (OSError, ValueError) as error:
            problem = "it has the wrong SHA-256" if "SHA256" in str(error) else type(error).__name__
            raise InputError(
                f"data=wroclaw: could not fetch {addresses[name]} ({problem}). Try again, or name a "
                "folder that holds the originals with data.folder."
            ) from error
    return paths
