"""The `bapfate` command. Each subcommand imports its own code, so that --help answers at once."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from importlib.metadata import version
from pathlib import Path
from typing import Any

from bapfate.app.terminal import BAD_INPUT, FAILED, announce_stop, prepare_process, stopping_promptly
from bapfate.errors import InputError, require

Argument = Callable[[argparse.ArgumentParser], object]

USAGE = """\
bapfate [KEY=VALUE ...] [-m]
       bapfate inspect FILE... [data.KEY=VALUE ...] [--to clean.csv]
       bapfate predict RUN_FOLDER FILE... [data.KEY=VALUE ...] --to predictions.csv
       bapfate redraw RUN_FOLDER [report.KEY=VALUE ...]
       bapfate compare [--experiment NAME] --to FOLDER
       bapfate track FOLDER... [--experiment NAME]
       bapfate ui [--port PORT]
       bapfate example FOLDER"""

EXAMPLES = """\
examples:
  bapfate                                       the whole study, on a simulated station
  bapfate data.path=station.csv out=results     on your own data; open results/report.html
  bapfate "data.path=[lab.xlsx,weather.csv]"    join several files
  bapfate data.path=station.csv data.target=pm10 "steps=[describe,rules,report]"
  bapfate algo=hsa_sca,pso -m "seed=range(20)"  a sweep; run it again to resume it
  bapfate example tutorial                      simulated files to learn on
  bapfate inspect station.csv                   what was understood of a file
  bapfate predict results new.csv --to predictions.csv
  bapfate redraw results                        the report again, with other report.* settings
  bapfate compare --to comparison               the optimisers of a sweep, side by side
  bapfate ui                                    the MLflow UI on this folder's runs

main keys (--cfg job prints them all):
  data.path, data.target, data.predictors       the files, and which columns to use
  steps        any of describe, model, explain, rules, assess, report
  algo         hsa_sca sca ga pso abc fa woa hho choa; controls: random tpe cmaes untuned
  split        blocked chronological random station paper
  experiment   lazarevac kyoto (the protocols of the two papers)
  search.budget, search.population, space, rules, seed, workers, out"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    options = parse(sys.argv[1:] if arguments is None else arguments)
    prepare_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has µ and ≤
    try:
        with stopping_promptly():
            return options.command(options) or 0
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except KeyboardInterrupt:
        return announce_stop()


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """Flags may stand anywhere among the overrides, which Hydra's own parser does not allow."""
    if not arguments or arguments[0] not in SUBCOMMANDS:
        return _study_parser().parse_intermixed_args(arguments)
    command, takes = SUBCOMMANDS[arguments[0]]
    parser = argparse.ArgumentParser(f"bapfate {arguments[0]}", description=command.__doc__)
    parser.set_defaults(command=command)
    for add_argument in takes:
        add_argument(parser)
    return parser.parse_intermixed_args(arguments[1:])


def _study_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bapfate",
        usage=USAGE,
        description="What drives benzo[a]pyrene at an air-quality station, and when it is high.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="settings, in Hydra's syntax")
    parser.add_argument("-m", "--multirun", action="store_true", help="run every combination of a,b,c values")
    parser.add_argument("-c", "--cfg", choices=["job", "hydra", "all"], help="print the settings and stop")
    parser.add_argument("--resolve", action="store_true", help="with --cfg: fill in interpolations")
    parser.add_argument("-cd", "--config-dir", type=Path, metavar="DIR", help="a folder of your own configs")
    parser.add_argument("-cn", "--config-name", default="config", metavar="NAME", help="the main config")
    parser.add_argument("--version", action="version", version=f"bapfate {version('bapfate')}")
    parser.set_defaults(command=_study)
    return parser


def _study(options: argparse.Namespace) -> int:
    from bapfate.app.sweep import start

    for word in options.overrides:
        nearest = get_close_matches(word, SUBCOMMANDS, n=1)
        hint = f"Did you mean `bapfate {nearest[0]}`?" if nearest else f"For a file, write data.path={word}"
        require(
            "=" in word[1:] or word.startswith("~"), f"{word!r} is neither a command nor KEY=VALUE. {hint}"
        )
    return start(options)


def _inspect(options: argparse.Namespace) -> None:
    """Print what is understood of the data."""
    from bapfate.app.data_files import inspect_files

    print(inspect_files(options.sources, options.to))


def _predict(options: argparse.Namespace) -> None:
    """Apply a run's model to new data."""
    from bapfate.app.predict import predict_files

    print(predict_files(options.run, options.sources, options.to))


def _redraw(options: argparse.Namespace) -> None:
    """Write a finished run's report again."""
    from bapfate.app.redraw import redraw

    print(redraw(options.run, options.overrides))


def _compare(options: argparse.Namespace) -> None:
    """Compare the optimisers of tracked runs."""
    from bapfate.app.mlflow.compare import compare

    print(compare(options.experiment, options.to))


def _track(options: argparse.Namespace) -> None:
    """Log runs that MLflow does not have yet."""
    from bapfate.app.mlflow.runs import log_run
    from bapfate.app.provenance import run_folders
    from bapfate.app.staging import claimed

    for folder in run_folders(options.runs):
        with claimed(folder, wait=True):
            added = log_run(folder, options.experiment, once=True)
        print(f"{folder}: {'logged' if added else 'already in MLflow'}")


def _ui(options: argparse.Namespace) -> int:
    """Serve the MLflow UI to this machine only."""
    from bapfate.app.mlflow.ui import serve

    return serve(options.port)


def _example(options: argparse.Namespace) -> None:
    """Write the tutorial's simulated files."""
    from bapfate.data.examples import write_examples

    for path in write_examples(options.folder):
        print(f"Wrote {path} (simulated)")


def _argument(names: str, metavar: str, meaning: str, **keywords: Any) -> Argument:
    return lambda parser: parser.add_argument(*names.split(), metavar=metavar, help=meaning, **keywords)


RUN = _argument("run", "RUN_FOLDER", "the folder of a run", type=Path)
SOURCES = _argument("sources", "FILE", "files, and data.KEY=VALUE settings", nargs="+")
SUBCOMMANDS: dict[str, tuple[Callable[[argparse.Namespace], int | None], list[Argument]]] = {
    "inspect": (_inspect, [SOURCES, _argument("--to", "CSV", "also write one clean table", type=Path)]),
    "predict": (_predict, [RUN, SOURCES, _argument("--to", "CSV", "a new file", type=Path, required=True)]),
    "redraw": (_redraw, [RUN, _argument("overrides", "report.KEY=VALUE", "settings to change", nargs="*")]),
    "compare": (
        _compare,
        [
            _argument("--experiment", "NAME", "an MLflow experiment; all by default"),
            _argument("--to", "FOLDER", "where the comparison goes", type=Path, required=True),
        ],
    ),
    "track": (
        _track,
        [
            _argument("runs", "FOLDER", "of a run, or of a sweep", nargs="+", type=Path),
            _argument("--experiment", "NAME", "by default, each run's tracking.experiment"),
        ],
    ),
    "ui": (_ui, [_argument("-p --port", "PORT", "5000 by default", type=int, default=5000)]),
    "example": (_example, [_argument("folder", "FOLDER", "where they go", type=Path)]),
}
