"""The `bapfate` command. Each subcommand imports its own code, so that --help answers at once."""

import argparse
import io
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib.metadata import version
from pathlib import Path

from bapfate.app.terminal import BAD_INPUT, FAILED, announce_stop, prepare_process, stopping_promptly
from bapfate.errors import InputError, require

USAGE = """\
bapfate [KEY=VALUE ...] [-m]
       bapfate inspect FILE... [data.KEY=VALUE ...] [--to clean.csv]
       bapfate predict RUN_FOLDER FILE... [data.KEY=VALUE ...] --to predictions.csv
       bapfate redraw RUN_FOLDER [report.KEY=VALUE ...]
       bapfate compare [--experiment NAME] --to FOLDER
       bapfate track FOLDER... [--experiment NAME]
       bapfate ui [--port PORT]"""

EXAMPLES = """\
examples:
  bapfate                                       the whole study, on a simulated station
  bapfate data.path=station.csv out=results     on your own data; open results/report.html
  bapfate "data.path=[lab.xlsx,weather.csv]"    join several files
  bapfate data.path=station.csv data.target=pm10 "steps=[describe,rules,report]"
  bapfate algo=hsa_sca,pso -m "seed=range(20)"  a sweep; run it again to resume it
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
    if arguments and arguments[0] in SUBCOMMANDS:
        return SUBCOMMANDS[arguments[0]]().parse_intermixed_args(arguments[1:])
    return _study_parser().parse_intermixed_args(arguments)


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


def _inspect_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bapfate inspect", description="Print what is understood of the data.")
    parser.add_argument("sources", nargs="+", metavar="FILE", help="files, and data.KEY=VALUE settings")
    parser.add_argument("--to", type=Path, metavar="CSV", help="also write the samples as one clean table")
    parser.set_defaults(command=_inspect)
    return parser


def _predict_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bapfate predict", description="Apply a run's model to new data.")
    parser.add_argument("run", type=Path, metavar="RUN_FOLDER", help="the folder of a run with a model")
    parser.add_argument("sources", nargs="+", metavar="FILE", help="files, and data.KEY=VALUE settings")
    parser.add_argument("--to", type=Path, metavar="CSV", required=True, help="where the predictions go")
    parser.set_defaults(command=_predict)
    return parser


def _redraw_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bapfate redraw", description="Write a finished run's report again.")
    parser.add_argument("run", type=Path, metavar="RUN_FOLDER", help="the folder of a run")
    parser.add_argument("overrides", nargs="*", metavar="report.KEY=VALUE", help="settings to change")
    parser.set_defaults(command=_redraw)
    return parser


def _compare_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bapfate compare", description="Compare the optimisers of tracked runs.")
    parser.add_argument("--experiment", metavar="NAME", help="an MLflow experiment; all by default")
    parser.add_argument("--to", type=Path, metavar="FOLDER", required=True, help="where the comparison goes")
    parser.set_defaults(command=_compare)
    return parser


def _track_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bapfate track", description="Log runs that MLflow does not have yet.")
    parser.add_argument("runs", nargs="+", type=Path, metavar="FOLDER", help="of a run, or of a sweep")
    parser.add_argument("--experiment", metavar="NAME", help="by default, each run's tracking.experiment")
    parser.set_defaults(command=_track)
    return parser


def _ui_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bapfate ui", description="Serve the MLflow UI to this machine only.")
    parser.add_argument("-p", "--port", type=int, default=5000, help="5000 by default")
    parser.set_defaults(command=_ui)
    return parser


SUBCOMMANDS = {
    "inspect": _inspect_parser,
    "predict": _predict_parser,
    "redraw": _redraw_parser,
    "compare": _compare_parser,
    "track": _track_parser,
    "ui": _ui_parser,
}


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
    from bapfate.app.data_files import inspect_files

    print(inspect_files(options.sources, options.to))


def _predict(options: argparse.Namespace) -> None:
    from bapfate.app.predict import predict_files

    print(predict_files(options.run, options.sources, options.to))


def _redraw(options: argparse.Namespace) -> None:
    from bapfate.app.redraw import redraw

    print(redraw(options.run, options.overrides))


def _compare(options: argparse.Namespace) -> None:
    from bapfate.app.mlflow.compare import compare

    print(compare(options.experiment, options.to))


def _track(options: argparse.Namespace) -> None:
    from bapfate.app.mlflow.runs import log_run
    from bapfate.app.provenance import run_folders
    from bapfate.app.staging import claimed

    for folder in run_folders(options.runs):
        with claimed(folder, wait=True):
            added = log_run(folder, options.experiment, once=True)
        print(f"{folder}: {'logged' if added else 'already in MLflow'}")


def _ui(options: argparse.Namespace) -> int:
    from bapfate.app.mlflow.ui import serve

    return serve(options.port)
