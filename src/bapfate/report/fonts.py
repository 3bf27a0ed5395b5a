"""Which fonts a figure uses."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager

from bapfate.errors import require_choice

USUAL = "DejaVu Sans"
"""It comes with Matplotlib, and has Latin, Greek and Cyrillic."""
JAPANESE_AND_CHINESE = (
    "Noto Sans CJK JP",
    "Hiragino Sans",
    "Yu Gothic",
    "Microsoft YaHei",
    "Arial Unicode MS",
    "IPAexGothic",
)
LIGHT = "bapfate light"
# Latin, Greek, punctuation, subscripts and the signs of mathematics that labels use.
LIGHT_LETTERS = (*range(0x20, 0x180), *range(0x391, 0x3CA), *range(0x2010, 0x20A0), *map(ord, "→−≤≥√∞"))


def require_font(name: str) -> None:
    require_choice("report.font", name, sorted(font_manager.get_font_names()))


@cache
def fallbacks() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [USUAL, *(name for name in JAPANESE_AND_CHINESE if name in installed)]


@cache
def for_embedding(name: str) -> str:
    """A small copy of the usual font: to cut the whole one down for each PDF is a third of the work."""
    path = Path(matplotlib.get_cachedir()) / f"bapfate-{matplotlib.__version__}.ttf"
    if name != USUAL:
        return name
    with suppress(OSError):
        if not path.exists():
            _write_light_copy(path)
        font_manager.fontManager.ttflist.append(
            font_manager.FontEntry(fname=str(path), name=LIGHT, size="scalable")
        )
        return LIGHT
    return name


def _write_light_copy(path: Path) -> None:
    from fontTools import subset

    options = subset.Options(hinting=False, legacy_kern=True, glyph_names=True, notdef_outline=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=LIGHT_LETTERS)
    draft = path.with_suffix(f".{os.getpid()}")
    with subset.load_font(str(font_manager.findfont(USUAL)), options) as font:
        subsetter.subset(font)
        font.save(draft)
    draft.replace(path)
