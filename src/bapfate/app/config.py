"""Hydra behind a few plain calls, with its errors in a user's terms. No other file knows its insides."""

import io
import math
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from hydra import version

# hydra.main would own the arguments, the exit status and a sweep's results, and hydra.compose cannot be
# called inside another Hydra program. These three names are private, hence the upper bound on hydra-core.
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigAttributeError, ConfigKeyError, OmegaConfBaseException
from yaml import YAMLError

from bapfate.app.quoting import quote_override, readable, with_typed_keys
from bapfate.errors import InputError, require, require_choice

Result = TypeVar("Result")

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries conf/ inside the package; a checkout keeps it at the top.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
MAIN = "config"

# A job makes its own folder and messages, so Hydra is left only the record of each sweep. These are not in
# conf/config.yaml, because they must also hold for a user's own main config.
HYDRA_OVERRIDES = (
    "hydra/hydra_logging=none",
    "hydra/job_logging=none",
    "hydra.output_subdir=null",
    "hydra.run.dir=.",
    "hydra.sweep.dir=mlruns/sweeps/${now:%Y-%m-%d_%H-%M-%S}",
    "hydra.sweep.subdir=.",
)


@dataclass(frozen=True)
class Assignment:
    """What one job is to do."""

    config: dict[str, Any]
    command: str
    """Repeats this job alone."""
    number: int | None
    """Its place in a sweep, from 1."""
    launcher: Mapping[str, Any]
    """The hydra.launcher.* settings of a sweep."""


class _Loader(ConfigLoaderImpl):
    """Hydra composes a sweep's job to check it, and again to launch it. Each takes as long as a small job."""

    def __init__(self, search_path: ConfigSearchPath) -> None:
        super().__init__(search_path)
        self._checked: dict[tuple[str, ...], DictConfig] = {}

    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        if (job := tuple(sweep_overrides)) in self._checked:
            return self._checked.pop(job)
        return self._checked.setdefault(job, super().load_sweep_config(master_config, sweep_overrides))

    def __getstate__(self) -> dict[str, Any]:
        """A job in another process is not sent the configs of all the others."""
        return vars(self) | {"_checked": {}}


class Launch:
    """One command line. The files in `folder` come before the packaged ones."""

    def __init__(self, overrides: Sequence[str], folder: Path | None, name: str, *, sweep: bool) -> None:
        version.setbase("1.3")
        self._hydra = Hydra("bapfate", _loader(folder))
        self._loader = self._hydra.config_loader
        self._flags = (["-cd", str(folder)] if folder else []) + (["-cn", name] if name != MAIN else [])
        self._overrides = [*HYDRA_OVERRIDES, *(quote_override(one, sweep=sweep) for one in overrides)]
        self._overrides += ["hydra.mode=MULTIRUN"] if sweep else []
        with _in_users_terms(self._overrides):
            keys = [one.key_or_group for one in _parsed(self._overrides, self._loader, sweep=sweep)]
            self._name = _main_config(folder, name, keys)

    def show(self, part: str, *, resolve: bool) -> str:
        with _in_users_terms(self._overrides), redirect_stdout(io.StringIO()) as text:
            self._hydra.show_cfg(self._name, self._overrides, part, None, resolve)
        return readable(text.getvalue())

    def run(self, task: Callable[[Assignment], Result]) -> Result:
        with _in_users_terms(self._overrides):
            ended = self._hydra.run(self._name, partial(_assign, task, self._flags), self._overrides)
        return _unless_refused(ended.return_value)

    def preview(self) -> tuple[int, str, bool]:
        """A sweep's number of jobs, the class of its launcher, and whether it is tracked."""
        with _in_users_terms(self._overrides):
            config = self._loader.load_configuration(self._name, self._overrides, RunMode.MULTIRUN)
            preset = [f"{key}={values}" for key, values in (config.hydra.sweeper.get("params") or {}).items()]
            # The command line wins over what an experiment sweeps by itself.
            parsed = _parsed([*preset, *config.hydra.overrides.task], self._loader, sweep=True)
            last = {one.get_key_element(): one for one in parsed}.values()
            jobs = math.prod(
                len(list(one.sweep_string_iterator())) for one in last if one.is_discrete_sweep()
            )
            return jobs, config.hydra.launcher["_target_"], OmegaConf.select(config, "tracking.enabled")

    def sweep(self, task: Callable[[Assignment], Result]) -> list[Result]:
        with _in_users_terms(self._overrides):
            batches = self._hydra.multirun(self._name, partial(_assign, task, self._flags), self._overrides)
        return [_unless_refused(job.return_value) for batch in batches for job in batch]


def compose(overrides: Sequence[str]) -> dict[str, Any]:
    """The config that a run would get from these overrides, which `quote_override` has quoted."""
    loader = _loader(None)
    with _in_users_terms(overrides):
        _parsed(overrides, loader, sweep=False)
        config = loader.load_configuration(MAIN, list(overrides), RunMode.RUN)
    return _resolved(OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"]))


def saved_config(file: Path) -> dict[str, Any]:
    """A run's config.yaml. Keys that did not exist when it was saved have their defaults."""
    return _over_defaults(_read(file))


def to_yaml(config: Mapping[str, Any]) -> str:
    return OmegaConf.to_yaml(dict(config))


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


def _loader(folder: Path | None) -> ConfigLoader:
    search_path = create_config_search_path(str(CONF))
    if folder is not None:
        require(folder.is_dir(), f"--config-dir: there is no folder {folder}.")
        search_path.prepend("user", f"file://{folder.resolve()}", SearchPathQuery(provider="main"))
    return _Loader(search_path)


def _parsed(overrides: Sequence[str], loader: ConfigLoader, *, sweep: bool) -> list[Override]:
    parsed, groups = OverridesParser.create(loader).parse_overrides(list(overrides)), loader.list_groups("")
    for one in parsed:
        key, is_several = one.key_or_group, one.is_sweep_override()
        require(
            sweep or not is_several,
            f"{one.input_line} is several values. Add -m to run each, or write a list: {key}=[a,b].",
        )
        require(
            key not in groups or is_several or one.is_delete() or isinstance(one.value(), str | list | dict),
            f"{one.input_line}: a group takes a name, as in split=random.",
        )
    return parsed


def _main_config(folder: Path | None, name: str, overridden: Sequence[str]) -> str:
    """A run's config.yaml has no list of groups, so it is given one, in which none is chosen yet."""
    file = (folder or CONF) / f"{name.removesuffix('.yaml')}.yaml"
    if folder is None or not file.is_file() or "defaults" in (saved := _read(file)):
        return name
    entries = _read(CONF / f"{MAIN}.yaml")["defaults"]
    groups = [group for entry in entries if isinstance(entry, dict) for group in entry]
    kept = {
        key: one for key, one in _over_defaults(saved).items() if key not in groups or key not in overridden
    }
    ConfigStore.instance().store(
        "saved_run", {"defaults": ["_self_", *({one: None} for one in groups)], **kept}
    )
    return "saved_run"


def _read(file: Path) -> dict[str, Any]:
    try:
        saved = OmegaConf.to_container(OmegaConf.load(file))
    except (OSError, ValueError, YAMLError, OmegaConfBaseException) as error:
        raise InputError(f"{file} cannot be read as settings: {' '.join(str(error).split())}") from error
    require(
        saved and isinstance(saved, dict), f"{file} holds no settings. Restore it, or run the study again."
    )
    return cast(dict[str, Any], saved)


def _over_defaults(saved: Mapping[str, Any]) -> dict[str, Any]:
    config = compose([])
    for key, value in saved.items():
        are_groups = isinstance(value, dict) and isinstance(config.get(key), dict)
        config[key] = config[key] | value if are_groups else value
    return config


def _assign(
    task: Callable[[Assignment], Result], flags: Sequence[str], config: DictConfig
) -> Result | InputError:
    try:
        settings, hydra = _resolved(config), HydraConfig.get()
    except InputError as error:  # if it were raised, Hydra would add a message of its own
        return error
    in_sweep = hydra.mode == RunMode.MULTIRUN
    # Repeated alone, a sweep's job could not take the whole sweep's folder.
    overrides = [readable(one) for one in hydra.overrides.task if not (in_sweep and one.startswith("out="))]
    command = shlex.join(["bapfate", *flags, *overrides])
    number, launcher = (hydra.job.num + 1, hydra.launcher) if in_sweep else (None, {})
    return task(Assignment(settings, command, number, launcher))


def _unless_refused(result: Result | InputError) -> Result:
    if isinstance(result, InputError):
        raise result
    return result


def _resolved(config: DictConfig) -> dict[str, Any]:
    try:
        return with_typed_keys(OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
    except OmegaConfBaseException as error:
        raise InputError(f"{error.full_key}: {_first_line(error)}") from error


@contextmanager
def _in_users_terms(overrides: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise _as_input_error(error, overrides) from error


def _as_input_error(error: Exception, overrides: Sequence[str]) -> InputError:
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, option = error.missing_cfg_file.rpartition("/")
        if option.startswith("submitit") and "submitit_slurm" not in error.options:
            return InputError('This launcher needs the slurm extra: pip install ".[slurm]" in the checkout.')
        require(group != "data" or "." not in option, "For a file, write data.path=FILE, not data=FILE.")
        require_choice(group, option, error.options)
    if isinstance(cause := error.__cause__, ConfigAttributeError | ConfigKeyError):
        # The error names a key only as far as its first unknown part.
        keys = [one.partition("=")[0] for one in overrides]
        key = next((key for key in keys if key.startswith(f"{cause.full_key}.")), str(cause.full_key))
        known = [*_loader(None).list_groups(""), *flatten(compose([]))]
        if key in known or key.count(".") > 1:
            return InputError(f"{key} is not set yet. If it is spelt right, add it with +{key}=")
        return unknown_key(key, known)
    if isinstance(error, YAMLError):  # its later lines name the file and the place
        return InputError(" ".join(str(error).split()))
    return InputError(readable(" ".join(_first_line(one) for one in (error, cause) if one)))


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]
