"""One file's held-out predictions, from whichever bapfate is on the path. against_release.py runs it.

python held_out.py FILE KEYS_AS_JSON OUT.csv
"""

import json
import sys

from bapfate.data import read
from bapfate.model import validate

if __name__ == "__main__":
    path, keys, out = sys.argv[1:]
    validate(read(path, **json.loads(keys)), workers=1).predictions.to_csv(out, index=False)
