"""The `gfxasm` command."""

import signal
import sys

from gfxasm import _native


def main() -> int:
    """Runs the command line and returns its exit status."""
    # Python's own handler would not run until the command was done.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
