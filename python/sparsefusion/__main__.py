"""The gr-sparsefusion command."""

import sys

from .command.console import reserve_standard_output
from .command.main import main

if __name__ == "__main__":
    reserve_standard_output()
    sys.exit(main())
