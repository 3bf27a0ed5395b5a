"""The keys under `report`. They stand apart so that a process that only draws loads none of the science."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from bapfate.settings import Settings


@dataclass(frozen=True)
class ReportSettings(Settings):
    group = "report"

    labels: Mapping[str, str] | None = None
    """What prose and figures call a column, over the built-in names."""
    columns: Literal[1, 2] = 2
    """A figure's width, in a journal's columns."""
    width_mm: Annotated[float, Field(ge=60, le=400)] | None = None
    """Any other width."""
    font: str = "DejaVu Sans"
    font_size: Annotated[float, Field(ge=4, le=24)] | None = None
    """In points; by default it suits the width."""
    dpi: Annotated[int, Field(ge=72, le=1200)] = 300
    formats: Annotated[tuple[Literal["png", "svg", "pdf", "tiff", "eps"], ...], Field(min_length=1)] = (
        "png",
        "svg",
        "pdf",
    )
