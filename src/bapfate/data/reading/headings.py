"""What the name of a sheet, or of a block of rows, says about its contents."""

import re

from bapfate.data.names import plain

_CHECKS = re.compile(
    r"(blanks?|(feld)?blind(wert|probe)\w*|slep[ae]|blancs?|blancos?|bianc(o|hi)|qa|qc|qaqc|calibrations?"
    r"|kalibr\w+|recover(y|ies)|standards|spikes?|lo[dq]s?|mdls?|limits|uncertaint(y|ies)|unc|flags)"
)
_KINDS = re.compile(
    r"(gas(eous|phase|owa)?|vapou?r|puf|parti[ck](les?|ulates?|el\w*)|aerosols?|filters?|phase|faza|fraction"
    r"|fine|coarse|total|sum|dissolved|deposition|raw|roh\w*|(un)?corrected|clean(ed)?|original|final|copy|kopi[ae]"
    r"|min|max|mean|median|sd)"
)


def holds_checks(heading: str) -> bool:
    """Blanks, calibrations and the like. Not so "Blank corrected", or Mont Blanc."""
    words = _words(heading)
    is_result = {"corrected", "subtracted", "minus", "after", "passed", "mont"} & words
    return any(map(_CHECKS.fullmatch, words)) and not is_result


def differ_in_kind(one: str, other: str) -> bool:
    """Whether the words that tell two headings apart speak of what was measured, and not of where."""
    return any(map(_KINDS.fullmatch, _words(one) ^ _words(other)))


def _words(heading: str) -> set[str]:
    return set(map(plain, re.split(r"[\W_]+", heading)))
