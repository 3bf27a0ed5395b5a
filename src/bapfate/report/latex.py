"""A page's table as LaTeX, for the booktabs and graphicx packages."""

from collections.abc import Sequence

import pandas as pd

from bapfate.report.blocks import Table
from bapfate.report.wording import MISSING

ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row these two would be read as arguments of the line break before it.
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
        "\r": " ",
        "−": "$-$",
        "–": "--",
        "²": r"\textsuperscript{2}",
        "√": r"$\surd$",
        "∞": r"$\infty$",
    }
)


def latex(table: Table) -> str:
    """Cells are written with the table's formats, as on the page."""
    frame = table.frame
    columns = [
        [str(name), *(MISSING if pd.isna(cell) else table.formats.get(name, str)(cell) for cell in cells)]
        for name, cells in frame.items()
    ]
    header, *rows = (
        " & ".join(cell.translate(ESCAPES) for cell in row) + r" \\" for row in zip(*columns, strict=True)
    )
    alignment = "".join("r" if pd.api.types.is_numeric_dtype(dtype) else "l" for dtype in frame.dtypes)
    lines = [
        r"\begin{table}",
        r"\centering\footnotesize",
        rf"\caption{{{table.caption.translate(ESCAPES)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def document(stems: Sequence[str]) -> str:
    """A whole document that sets the tables in these files."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
        r"\begin{document}",
        # LaTeX holds only so many tables in waiting.
        *(rf"\input{{{stem}}}" + r"\clearpage" * (place % 4 == 0) for place, stem in enumerate(stems, 1)),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
