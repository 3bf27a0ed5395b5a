"""Hydra on the packaged configs, with its errors put in a user's terms."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, cast

from hydra import version

# hydra.main would own the arguments, the exit status and the results of a sweep, so we stand one level
# below it. These two names are private, hence the upper bound on hydra-core.
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

import bapfate
from bapfate.errors import InputError, require, require_choice

PACKAGE = Path(bapfate.__file__).resolve().parent
# A wheel carries conf/ inside the package; a checkout keeps it at the top.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"


@contextmanager
def hydra_session(config_dir: Path | None = None) -> Iterator[Hydra]:
    """The files in `config_dir` come before the packaged ones."""
    version.setbase("1.3")
    search_path = create_config_search_path(str(CONF))
    if config_dir is not None:
        require(config_dir.is_dir(), f"--config-dir: there is no folder {config_dir}.")
        search_path.prepend("user", f"file://{config_dir.resolve()}", SearchPathQuery(provider="main"))
    hydra = Hydra.create_main_hydra2("bapfate", search_path)
    try:
        yield hydra
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise _as_input_error(error, hydra) from error
    except ValueError as error:
        require(not str(error).startswith("Config group"), "A group takes a name, as in split=random.")
        raise
    finally:
        GlobalHydra.instance().clear()


def compose(overrides: Sequence[str]) -> dict[str, Any]:
    """The config that a run with these overrides would get."""
    with hydra_session() as hydra:
        return _compose(hydra, overrides)


def resolved(config: DictConfig) -> dict[str, Any]:
    try:
        return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
    except OmegaConfBaseException as error:
        raise InputError(f"{error.full_key}: {str(error).splitlines()[0]}") from error


def flatten(config: Mapping[str, Any]) -> dict[str, Any]:
    """By GROUP.KEY. Mappings below that stay whole: their keys may be column names, which MLflow refuses."""
    flat: dict[str, Any] = {}
    for name, group in config.items():
        is_group = isinstance(group, Mapping)
        flat |= {f"{name}.{key}": value for key, value in group.items()} if is_group else {name: group}
    return flat


def unknown_key(key: str, known: Sequence[str]) -> InputError:
    last_part = key.rpartition(".")[2]
    nearest = [one for one in known if one.endswith(f".{last_part}")] or get_close_matches(key, known, n=1)
    hint = f"Did you mean {nearest[0]}?" if nearest else "`bapfate --cfg job` lists them."
    return InputError(f"There is no setting {key}. {hint}")


def _compose(hydra: Hydra, overrides: Sequence[str]) -> dict[str, Any]:
    config = hydra.compose_config("config", list(overrides), RunMode.RUN)
    return resolved(OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"]))


def _as_input_error(error: Exception, hydra: Hydra) -> InputError:
    message = str(error).strip()
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, option = error.missing_cfg_file.rpartition("/")
        if option.startswith("submitit") and "submitit_slurm" not in error.options:
            return InputError('This launcher needs the slurm extra: pip install ".[slurm]" in the checkout.')
        require(group != "data" or "." not in option, "For a file, write data.path=FILE, not data=FILE.")
        require_choice(group, option, error.options)
    if misspelt := re.match(r"Could not override '([^']+)'", message):
        if misspelt[1].count(".") > 1:
            return InputError(
                f"{misspelt[1]} is not set yet. If it is spelt right, add it with +{misspelt[1]}="
            )
        groups = [group for group in hydra.list_all_config_groups() if not group.endswith("/")]
        return unknown_key(misspelt[1], [*groups, *flatten(_compose(hydra, []))])
    if ambiguous := re.match(r"Ambiguous value for argument '([^=]+)=(.*)'", message):
        key, value = ambiguous.groups()
        return InputError(
            f"{key}={value} is several values. Add -m to run each, or write a list: {key}=[a,b]."
        )
    cause = f" {str(error.__cause__).splitlines()[0]}" if error.__cause__ else ""
    return InputError(re.split(r"\n+(?:Config search path|See https|    full_key)", message)[0] + cause)
