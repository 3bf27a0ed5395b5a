"""Both papers together: SHAP beside the rules and PCA."""

from typing import Any

from bapfate.data.names import counted
from bapfate.report.blocks import Block, Bullets, Paragraph, Section, Table
from bapfate.report.names import Names, names_of, opening
from bapfate.report.wording import fixed, listing
from bapfate.study import Study

TITLE = "SHAP beside the rules"
DIRECTIONS = "A direction says whether higher values raise or lower what a method expects; it is no cause."
MOST_DISAGREEMENTS = 6
MOST_ROWS = 30
VIEWS = {"shap_direction": "SHAP", "rule_direction": "the rules", "pca_direction": "PCA"}
HEADERS = {
    "predictor": "Variable",
    "shap_rank": "SHAP rank",
    "shap_direction": "SHAP direction",
    "sensitivity_rank": "Rule sensitivity rank",
    "rule_direction": "Rule direction",
    "pca_loading": "PCA loading",
}


def sections(study: Study) -> list[Section]:
    agreement, names = study.agreement, names_of(study)
    if agreement is None or study.explanation is None or study.rules is None:
        return []
    if not study.explanation.signal or study.rules.leading.empty:
        return []  # a view that found nothing can neither back nor contradict another
    parting = agreement[agreement["disagreement"] != ""]
    blocks: list[Block] = [Paragraph("SHAP, the rules and PCA contradict each other on no variable.")]
    if len(parting):
        blocks = [
            Paragraph(
                f"The three views disagree on {counted(len(parting), 'variable')}. SHAP gives what a "
                "variable adds to all the others, while the rules allow for at most a few others and PCA "
                "for none. One that only travels with a driver can therefore change sign or rank."
            ),
            Bullets([_sentence(row, names) for row in parting.head(MOST_DISAGREEMENTS).to_dict("records")]),
        ]
    table = agreement.assign(predictor=[opening(names(name)) for name in agreement["predictor"]])
    table = table[list(HEADERS)].rename(columns=HEADERS)
    blocks.append(
        Table(
            table, DIRECTIONS, {"PCA loading": fixed}, sortable=True, file="agreement.csv", max_rows=MOST_ROWS
        )
    )
    return [Section(TITLE, [], appendix=blocks)]


def _sentence(row: dict[Any, Any], names: Names) -> str:
    name = opening(names(row["predictor"]))
    if row["leads_only_in"] == "rules":
        return f"{name} leads in the rules, but adds nothing once the stronger variables are known."
    if row["leads_only_in"] == "shap":
        return f"{name} leads in SHAP, but is in the lower half of the rules' ranking."
    rising, falling = (
        listing(view for column, view in VIEWS.items() if row[column] == side)
        for side in ("raises", "lowers")
    )
    return (
        f"{name} rises with {names.target} according to {rising}, but falls with it according to {falling}."
    )
