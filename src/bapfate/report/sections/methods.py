"""A draft of the methods, its references, and how to repeat the run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version

import pandas as pd

from bapfate.report.blocks import Block, Bullets, Code, Details, Heading, Paragraph, Section, Table
from bapfate.study import Study

MODEL_PAPER = (
    "Jovanović, G. et al. (2023). Potential of coupling metaheuristics-optimized-XGBoost and SHAP in "
    "revealing PAHs environmental fate. Toxics 11(4), 394. doi:10.3390/toxics11040394"
)
RULES_PAPER = (
    "Association analysis of benzo[a]pyrene concentration using an association rule algorithm (2025). "
    "Air 3(2), 15. mdpi.com/2813-4168/3/2/15"
)


@dataclass(frozen=True)
class Provenance:
    """What a reader needs to repeat the run. Whatever is left empty is left out of the page."""

    command: str = ""
    config: str = ""
    """As YAML."""
    versions: Mapping[str, str] = field(default_factory=dict)


def methods_section(study: Study, sections: Sequence[Section], provenance: Provenance) -> Section:
    """Gathers what each section says of its own methods; `sections` are in the order of a paper's."""
    references = [reference for section in sections for reference in section.references]
    closing = [f"The analysis was made with bapfate {version('bapfate')} and seed {study.settings.seed}."]
    if study.validation:
        closing.append("The modelling builds on Jovanović et al. (2023).")
        references.append(MODEL_PAPER)
    if study.rules:
        closing.append("The rule mining builds on the association analysis of Kyoto's data in Air (2025).")
        references.append(RULES_PAPER)
    paragraphs = [*(section.methods for section in sections), closing]
    draft: list[Block] = [Paragraph(" ".join(sentences)) for sentences in paragraphs if sentences]
    if references:
        draft += [Heading("References"), Bullets(sorted(set(references)))]
    versions = pd.DataFrame(provenance.versions.items(), columns=["Software", "Version"])
    record: list[Block] = [Paragraph(f"Digest of the samples: {study.samples.digest()}")]
    record += [Code(provenance.config)] if provenance.config else []
    record += [Table(versions)] if len(versions) else []
    repeat: list[Block] = [Paragraph("To repeat this run:"), Code(provenance.command)]
    return Section(
        "Methods",
        [
            Details("A draft of your methods section, with references", draft),
            Details("Settings and versions", record),
            *(repeat if provenance.command else []),
        ],
    )
