#!/usr/bin/env python3
"""The `voxflow` that pip puts on the PATH. It becomes the program, which lies in the package beside its libraries."""

import os
import signal
import sys
from importlib.util import find_spec

# Python ignores these two, and the program would inherit that.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)

# Importing the package would load NumPy for nothing.
package = find_spec("voxflow")
for folder in package and package.submodule_search_locations or []:
    if os.path.isfile(program := os.path.join(folder, "bin", "voxflow")):
        os.execv(program, sys.argv)
sys.exit(f"voxflow: error: {sys.executable} does not find the program in its package; install voxflow again")
