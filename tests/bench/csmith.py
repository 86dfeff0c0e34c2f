"""Checks each pass, or those of the modes named, on csmith's random programs; $CSMITH_PROGRAMS says how many."""
import os
import subprocess
import sys

from common import TESTS

PROGRAMS = {"cc": "1000", "instructions": "500"}
sys.exit(max(subprocess.call([TESTS / "csmith_check.py", mode, "1", os.environ.get("CSMITH_PROGRAMS", PROGRAMS[mode])])
             != 0 for mode in sys.argv[1:] or PROGRAMS))
