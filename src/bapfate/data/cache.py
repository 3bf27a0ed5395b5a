"""Where downloads are kept."""

import os
from pathlib import Path


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("BAPFATE_CACHE") or pooch.os_cache("bapfate")).expanduser()
