"""Quick studies, and the words of their pages."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bapfate.data.simulated import samples_from
from bapfate.explain import ExplainSettings
from bapfate.model import ModelSettings
from bapfate.report import Provenance
from bapfate.report.blocks import Bullets, Chart, Code, Details, Paragraph, Table
from bapfate.report.document import report_page
from bapfate.report.page import first_screen
from bapfate.search import SearchSettings
from bapfate.stats.splits import SplitSettings
from bapfate.study import StudySettings, run_study


def study_of(samples, *steps, algorithm="sca", **keys):
    keys = {
        "split": SplitSettings(folds=2),
        "explain": ExplainSettings(refits=3, interaction_rows=10),
        **keys,
    }
    model = ModelSettings(SearchSettings(algorithm, population=3, budget=6))
    return run_study(samples, StudySettings(steps or StudySettings().steps, workers=1, model=model, **keys))


def page_of(study):
    return report_page(study, Provenance())


def answers(study):
    return {question: answer for question, _, answer in first_screen(page_of(study))}


def words(blocks):
    for block in blocks:
        match block:
            case Details():
                yield from words(block.blocks)
            case Paragraph() | Code():
                yield block.text
            case Bullets():
                yield from block.items
            case Chart() | Table():
                yield block.caption


def prose(page):
    said = [
        [
            *words([*one.blocks, *one.appendix]),
            *one.methods,
            *one.limits,
            *(each.answer for each in one.findings),
        ]
        for one in page.sections
    ]
    return "\n".join(text for texts in said for text in texts)


def days_of(bap, count=730):
    return samples_from(pd.DataFrame({"bap": bap, "temp": np.random.default_rng(1).normal(size=count)}))


def non_detects(samples, flags):
    return replace(samples, censored=pd.DataFrame({"bap": flags}, index=range(len(samples))))


def section_of(study, title):
    return next(section for section in page_of(study).sections if section.title == title)
