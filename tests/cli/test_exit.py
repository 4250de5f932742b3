"""How a process ends while some of Riata's work is still winding up."""

import subprocess
import sys

PRELUDE = """
import atexit, os, sys, threading, time
from riata.core.stack import DeepCall

class Witness:
    def __del__(self, write=os.write):
        write(1, b"torn down ")

sys.witness = Witness()
"""
COMMAND = """
import riata.cli, riata.cli.group

def run(arguments):
    DeepCall(lambda: time.sleep(3) or print("waited for"))
    atexit.register(print, "cleaned up")
    print("verdict")
    return 12

riata.cli.group.run = run
riata.cli.main()
"""
PROGRAM = """
DeepCall(lambda: time.sleep(0.2) or os.write(1, b"wound up "))
"""


def ending(script):
    ended = subprocess.run([sys.executable, "-c", PRELUDE + script], capture_output=True, text=True)
    return ended.returncode, ended.stdout


def test_the_command_neither_waits_nor_tears_python_down():
    assert ending(COMMAND) == (12, "verdict\ncleaned up\n")


def test_a_program_that_uses_the_api_waits_before_python_is_torn_down():
    assert ending(PROGRAM) == (0, "wound up torn down ")
