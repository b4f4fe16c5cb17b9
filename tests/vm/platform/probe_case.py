"""The base of the tests that run ProcessProbe.java. The first command-line argument is the `tessera` command."""
import pathlib
import resource
import subprocess
import sys
import tempfile
import unittest
from typing import Any

TESSERA = pathlib.Path(sys.argv.pop(1)).absolute()
TIMEOUT_SECONDS = 300
SOURCES = ['HeapContents.java', 'ProcessProbe.java', 'heap/NativeInterface.java', 'library/ThreadBeans.java']


class ProbeCase(unittest.TestCase):
    class_path: str

    @classmethod
    def setUpClass(cls) -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        cls.class_path = cls.enterClassContext(tempfile.TemporaryDirectory())
        subprocess.run(['javac', '-XDignore.symbol.file', '-d', cls.class_path, *SOURCES],
                       cwd=pathlib.Path(__file__).parent, check=True)

    def setUp(self) -> None:
        self.directory = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_command(self, *command: str | pathlib.Path, **options: Any) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=self.directory, capture_output=True, text=True, timeout=TIMEOUT_SECONDS,
                              **options)

    def run_java(self, *arguments: str, **options: Any) -> subprocess.CompletedProcess[str]:
        return self.run_command(TESSERA, '-cp', self.class_path, *arguments, **options)

    def start_java(self, *arguments: str, **options: Any) -> subprocess.Popen[str]:
        process = self.enterContext(subprocess.Popen([TESSERA, '-cp', self.class_path, *arguments], text=True,
                                                     stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options))
        self.addCleanup(process.kill)
        return process


def read_until(process: subprocess.Popen[str], prefix: str) -> str:
    """Returns the output up to and including the first line that starts with `prefix`."""
    assert process.stdout
    text = ''
    while line := process.stdout.readline():
        text += line
        if line.startswith(prefix):
            break
    return text
