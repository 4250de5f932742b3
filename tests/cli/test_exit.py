"""How the command's process ends."""

import subprocess
import sys

SCRIPT = """
import atexit, os, threading
import riata.cli, riata.cli.group

class Witness:
    def __del__(self, write=os.write):
        write(1, b"torn down ")

def run(arguments):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    atexit.register(print, "cleaned up")
    print("verdict")
    return 12

import sys
sys.witness = Witness()
riata.cli.group.run = run
riata.cli.main()
"""


def test_python_is_not_torn_down_under_work_that_is_still_winding_up():
    ended = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (12, "verdict\ncleaned up\n")
