#!/usr/bin/env python3
"""Operations on threads and on compiled code use handshakes, and no safepoint: test_handshakes.py TESSERA."""

import platform
import re
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

TESSERA = str(Path(sys.argv.pop(1)).resolve())
requires_jit = unittest.skipUnless(platform.machine() == "x86_64", "the JIT supports only x86-64")


@dataclass
class RunResult:
    output: str
    handshakes: set[str]
    safepoints: set[str]


class HandshakeTest(unittest.TestCase):
    directory: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.directory = cls.enterClassContext(tempfile.TemporaryDirectory())
        subprocess.run(["javac", "-d", cls.directory, Path(__file__).parent / "HandshakeOperations.java"], check=True)

    def run_operation(self, operation: str, *flags: str) -> RunResult:
        """The young generation is large enough that no collection runs."""
        log_path = Path(self.directory) / f"{self.id()}.log"
        command = [TESSERA, "-Xbatch", "-XX:+UseSerialGC", "-Xms256m", "-Xmn128m", *flags, "-cp", self.directory,
                   f"-Xlog:safepoint,handshake:file={log_path}", "HandshakeOperations", operation]
        output = subprocess.check_output(command, text=True, timeout=300)
        log = log_path.read_text()
        return RunResult(output.strip(), set(re.findall(r'Handshake "(\w+)"', log)),
                         set(re.findall(r'Safepoint "(\w+)"', log)))

    def assert_handshakes_only(self, result: RunResult, expected_output: str, *expected_handshakes: str) -> None:
        self.assertEqual((result.output, result.safepoints), (expected_output, set()))
        self.assertLessEqual(set(expected_handshakes), result.handshakes)

    def test_stack_trace(self) -> None:
        self.assert_handshakes_only(self.run_operation("stack-trace"), "true true", "GetStackTrace")

    def test_thread_info(self) -> None:
        self.assert_handshakes_only(self.run_operation("thread-info"), "true main", "GetThreadInfo")

    def test_monitor_owner_needs_a_safepoint(self) -> None:
        result = self.run_operation("monitor-owner")
        self.assertEqual((result.output, result.safepoints), ("main", {"ThreadDump"}))

    def test_suspend_and_resume(self) -> None:
        self.assert_handshakes_only(self.run_operation("suspend"), "true", "SuspendThread", "ResumeThread")

    def test_suspended_waiter_does_not_delay_the_next_waiter(self) -> None:
        self.assert_handshakes_only(self.run_operation("suspend-waiter"), "true", "SuspendThread")

    def test_stop(self) -> None:
        self.assert_handshakes_only(self.run_operation("stop"), "java.lang.ThreadDeath", "StopThread")

    @requires_jit
    def test_deoptimization(self) -> None:
        self.assert_handshakes_only(self.run_operation("deoptimize"), "TERMINATED", "Deoptimize")

    @requires_jit
    def test_code_sweeping(self) -> None:
        result = self.run_operation("deoptimize", "-XX:CompileThreshold=16", "-XX:ReservedCodeCacheSize=64k")
        self.assert_handshakes_only(result, "TERMINATED", "SweepCodeCache")


if __name__ == "__main__":
    unittest.main()
