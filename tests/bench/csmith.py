"""Checks the source pass on 1,000 of csmith's random programs, or on $CSMITH_PROGRAMS."""
import os
import subprocess
import sys

from common import TESTS

sys.exit(subprocess.call([TESTS / "csmith_check.py", "cc", "1", os.environ.get("CSMITH_PROGRAMS", "1000")]))
