"""Helpers for the tests of the tessera-lab command. TESSERA_LAB names the executable."""

import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

TEST_DIRECTORY = Path(__file__).resolve().parent
LAB = os.path.abspath(os.environ["TESSERA_LAB"])
TIMEOUT_SECONDS = 240
# Markup, a formula, quotes, spaces, and what a shell, -Xlog or Slurm would expand.
SPECIAL_CHARACTERS = """=1+1 <img src=x onerror="alert('x')"> $(touch gotcha) %j:,é"""


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"the condition was still false after {TIMEOUT_SECONDS} s")
        time.sleep(0.05)


def find_processes(text: str) -> list[str]:
    command_lines = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            command_lines.append(path.read_bytes().decode(errors="replace"))
        except OSError:
            continue  # the process has exited
    return [command for command in command_lines if text in command]


def write_log(path: Path, pause_count: int, max_pause_index: int, max_pause_ms: float) -> None:
    with path.open("w") as log:
        log.write("[0.001s][info][gc] Using G1\n")
        log.writelines(
            f"[{n / 100 + 1:.3f}s][info][gc] GC({n}) Pause Young (Normal) (G1 Evacuation Pause) "
            f"90M->{n * 7 % 60}M(128M) {max_pause_ms if n == max_pause_index else 1 + n * 7919 % 997 / 500:.3f}ms\n"
            for n in range(pause_count)
        )


class LabCase(unittest.TestCase):
    """Each test has a temporary working directory, with a copy of the fake VM and a program for it."""

    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="tessera-lab-test-")))
        self.output_directory = self.directory / "out"
        shutil.copy(TEST_DIRECTORY / "fake_vm.py", self.directory)
        (self.directory / "Main.class").write_text("first build")

    def make_vm_option(self, name: str = "fake", *options: str) -> list[str]:
        command = [sys.executable, "-S", f"{self.directory}/fake_vm.py", "--journal=journal", "--gate=gate", *options]
        return ["--vm", f"{name}={shlex.join(command)}"]

    def make_arguments(self, command: str, *options: str) -> list[str]:
        return [command, *self.make_vm_option(), *options, "--out", str(self.output_directory), "--", "Main"]

    def run_lab(self, *arguments: str, status: int = 0) -> str:
        result = subprocess.run(
            [LAB, *arguments], cwd=self.directory, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def read_rows(self, name: str = "runs.csv") -> list[dict[str, str]]:
        with open(self.output_directory / name, newline="") as file:
            return list(csv.DictReader(file))

    def read_summary(self) -> Any:
        return json.loads((self.output_directory / "summary.json").read_text())

    def read_journal(self) -> list[list[str]]:
        """The process id, the number of CPUs and the directory of each run that the fake VM started."""
        path = self.directory / "journal"
        return [line.split(" ", 2) for line in path.read_text().splitlines()] if path.exists() else []

    def check_resumption(self, arguments: list[str], signal: int, runs: int, finished_run_count: int) -> None:
        """Signals the lab while a run hangs, and checks that the same command then completes each run once."""
        (self.directory / "gate").write_text(str(finished_run_count))
        with subprocess.Popen([LAB, *arguments], cwd=self.directory, stderr=subprocess.DEVNULL) as process:
            self.addCleanup(process.kill)
            wait_until(lambda: len(self.read_journal()) > finished_run_count or process.poll() is not None)
            self.assertIsNone(process.poll())
            process.send_signal(signal)
        wait_until(lambda: not find_processes(f"{self.directory}/fake_vm.py"))
        saved_results = {path: path.read_bytes() for path in self.output_directory.glob("runs/*/*/result.json")}
        self.assertGreaterEqual(len(saved_results), finished_run_count)
        interrupted_run = self.read_journal()[finished_run_count][2]

        (self.directory / "gate").unlink()
        self.run_lab(*arguments)
        self.assertEqual({path: path.read_bytes() for path in saved_results}, saved_results)
        rows = self.read_rows()
        self.assertEqual([row["status"] for row in rows], ["ok"] * runs)
        self.assertEqual(len({(row["setting"], row["run"]) for row in rows}), runs)
        starts = Counter(directory for _, _, directory in self.read_journal())
        self.assertEqual({directory: count for directory, count in starts.items() if count != 1}, {interrupted_run: 2})
