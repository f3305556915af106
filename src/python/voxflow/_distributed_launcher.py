"""What pip installs as voxflow-distributed, with the extra or without."""

import sys


def main() -> None:
    try:
        from .distributed import _command
    except ModuleNotFoundError as error:
        sys.exit(f"voxflow-distributed: error: {error}")
    _command.main()
