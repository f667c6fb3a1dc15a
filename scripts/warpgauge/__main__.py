"""Entry point of `python3 -m warpgauge`."""

import sys

from warpgauge.cli import main

sys.exit(main())
