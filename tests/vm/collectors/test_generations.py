#!/usr/bin/env python3
"""Where objects are allocated, and what the beans report, as on HotSpot: test_generations.py TESSERA JDK."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from vm_case import TESSERA, VmTestCase

HEAP = "-Xms20m -Xmx20m -Xmn10m -XX:SurvivorRatio=8"
EDEN_OVERFLOW_STEPS = "retain 3 2048 retain 1 4096"
COPYING_COLLECTORS = ("Serial", "ParNew", "ConcMarkSweep")
COLLECTORS = (*COPYING_COLLECTORS, "Parallel")


class Generations(VmTestCase):
    def run_steps(self, collector: str, steps: str, options: str = "") -> str:
        return self.run_program(TESSERA, collector, f"{HEAP} -Xlog:gc* {options}", f"Allocate {steps}")

    def assert_exit_usage(self, log: str, eden_mb: int, old_mb: int) -> None:
        """The sizes are rounded down, which hides the objects of the VM's start."""
        summary = log[log.index("] Heap\n"):]
        totals = [(int(total), int(used)) for total, used in re.findall(r"total (\d+)K, used (\d+)K", summary)]
        spaces = re.findall(r"(eden|from|to) +space (\d+)K, +(\d+)% used", summary)
        self.assertEqual([space[:2] for space in spaces], [("eden", "8192"), ("from", "1024"), ("to", "1024")])
        self.assertEqual([total for total, _ in totals], [9216, 10240])
        self.assertEqual((int(spaces[0][2]) * 8 // 100, totals[1][1] >> 10), (eden_mb, old_mb), summary)

    def test_a_full_eden_promotes_large_arrays(self) -> None:
        for collector in COPYING_COLLECTORS:
            log = self.run_steps(collector, EDEN_OVERFLOW_STEPS, "-XX:+UseCMSInitiatingOccupancyOnly")
            self.assertEqual(re.findall(r"Pause (\w+) .*ms", log), ["Young"])
            self.assertRegex(log, r"(Tenured|CMS): 0K(\(10240K\))?->6144K\(10240K\)")
            self.assert_exit_usage(log, eden_mb=4, old_mb=6)

    def test_parallel_allocates_half_of_eden_in_the_old_generation_if_eden_is_full(self) -> None:
        log = self.run_steps("Parallel", EDEN_OVERFLOW_STEPS)
        self.assertNotIn("Pause", log)
        self.assert_exit_usage(log, eden_mb=6, old_mb=4)

    def test_pretenuring(self) -> None:
        for collector in COLLECTORS:
            log = self.run_steps(collector, "retain 1 4096 retain 1 2048", "-XX:PretenureSizeThreshold=3m")
            self.assert_exit_usage(log, *((6, 0) if collector == "Parallel" else (2, 4)))

    def test_an_array_larger_than_eden_starts_old(self) -> None:
        for collector in COLLECTORS:
            self.assert_exit_usage(self.run_steps(collector, "retain 1 9216"), eden_mb=0, old_mb=9)

    def test_young_collections_free_large_arrays(self) -> None:
        for collector in COLLECTORS:
            log = self.run_steps(collector, "discard 200 300")
            self.assertEqual(set(re.findall(r"Pause (\w+) .*ms", log)), {"Young"})

    def test_an_array_larger_than_each_generation_does_not_fit(self) -> None:
        for collector in COLLECTORS:
            self.assertIn("OutOfMemoryError", self.run_steps(collector, "retain 1 11264"))

    def test_live_data_fills_both_generations_and_each_keeps_its_limit(self) -> None:
        # Each size in KB is just above a half or a multiple of the region size, or is small.
        for count, size_kb in ((130, 129), (65, 256), (16, 1024), (2, 7168), (16500, 1)):
            for collector in COLLECTORS:
                log = self.run_steps(collector, f"retain {count} {size_kb} collect 1 0 discard 3 {min(size_kb, 256)}")
                self.assertNotIn("OutOfMemoryError", log, (collector, size_kb))
                old_sizes = re.findall(r"(?:Tenured|CMS|ParOldGen): .*->(\d+)K\((\d+)K\)", log)
                self.assertEqual(max(int(size) for sizes in old_sizes for size in sizes), 10240)

    def test_epsilon_fills_its_heap_with_large_arrays(self) -> None:
        for count, is_exhausted in ((130, False), (170, True)):
            log = self.run_steps("Epsilon", f"retain {count} 129")
            self.assertEqual("OutOfMemoryError" in log, is_exhausted)


class Beans(VmTestCase):
    # HotSpot's output; for ParNew and CMS, that of HotSpot 8.
    EXPECTED = ["end of minor GC: collection usage 0, threshold count 0, usage after 2, has threads true",
                "end of major GC: collection usage 2, threshold count 1, usage after 2, has threads true",
                "end of major GC: collection usage 2, threshold count 2, usage after 2, has threads true",
                "old collection count 2"]

    def assert_expected_output(self, collector: str, options: str = "") -> None:
        output = self.run_program(TESSERA, collector, f"-Xms256m -Xmx256m -Xmn16m {options}", "Beans")
        self.assertEqual(output.splitlines(), self.EXPECTED, collector)

    def test_only_a_collection_of_the_old_pool_updates_its_collection_usage(self) -> None:
        for collector in (*COLLECTORS, "G1"):
            self.assert_expected_output(collector)

    def test_a_cms_cycle_is_a_collection(self) -> None:
        self.assert_expected_output("ConcMarkSweep", "-XX:+ExplicitGCInvokesConcurrent")


class LessonScript(unittest.TestCase):
    def test_ignores_the_javac_on_the_path(self) -> None:
        source_directory = Path(__file__).resolve().parents[3]
        checkout = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (checkout / "scripts").mkdir()
        script = shutil.copy(source_directory / "scripts/lesson", checkout / "scripts")
        (checkout / "docs").symlink_to(source_directory / "docs")
        (checkout / "build").symlink_to(TESSERA.parent)
        (checkout / "javac").symlink_to("/bin/false")
        output = subprocess.check_output([script, "LargeArrays"], text=True, timeout=300,
                                         env=os.environ | {"PATH": f"{checkout}:{os.environ['PATH']}"})
        self.assertEqual(output, (source_directory / "docs/lessons/LargeArrays.out").read_text())


if __name__ == "__main__":
    unittest.main()
