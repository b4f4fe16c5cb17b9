"""Runs the Java programs of this directory. A test's arguments are TESSERA and the JDK directory."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESSERA = Path(sys.argv.pop(1)).resolve()
JDK = Path(sys.argv.pop(1))
HOTSPOT = JDK / "bin/java"


class VmTestCase(unittest.TestCase):
    class_directory: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.class_directory = cls.enterClassContext(tempfile.TemporaryDirectory())
        sources = sorted(Path(__file__).parent.glob("*.java"))
        subprocess.run([JDK / "bin/javac", "-d", cls.class_directory, *sources], check=True)

    def run_program(self, vm: Path, collector: str, options: str, program: str) -> str:
        """Returns the standard output. `program` is the main class and its arguments."""
        command = [str(vm), "-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{collector}GC", *options.split(),
                   "-cp", self.class_directory, *program.split()]
        result = subprocess.run(command, text=True, capture_output=True, timeout=300)
        self.assertEqual(result.returncode, 0, result.stdout[-2000:] + result.stderr)
        return result.stdout
