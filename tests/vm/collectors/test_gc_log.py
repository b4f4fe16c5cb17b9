#!/usr/bin/env python3
"""-Xlog:gc* has HotSpot's lines, order and units: test_gc_log.py TESSERA JDK."""

import collections
import re
import unittest
from pathlib import Path

from log_grammar import EPSILON_SUMMARY, GRAMMARS, FAILED_YOUNG_PAUSE
from vm_case import HOTSPOT, TESSERA, VmTestCase

OPTIONS = "-Xms64m -Xmx64m -Xlog:gc*::tags"
# Young collections, concurrent cycles, humongous objects, a full heap and System.gc(). The last step ends any cycle.
PROGRAM = "Allocate retain 30000 1 replace 150000 1 discard 9 3000 retain 40 2000 discard 9000 1 collect 3 0"


def strip_decorators(log: str) -> list[str]:
    return [f"{tags} {message}\n" for tags, message in re.findall(r"^\[([a-z,]+) *\] (.*)$", log, re.MULTILINE)]


def group_by_id(lines: list[str]) -> dict[str, str]:
    """The lines without a GC id have the key "header" or "summary"."""
    groups: dict[str, str] = collections.defaultdict(str)
    for line in lines:
        if match := re.match(r"(\S+) GC\((\d+)\) (.*\n)", line):
            groups[match[2]] += f"{match[1]} {match[3]}"
        else:
            groups["summary" if line.startswith("gc,heap,exit") else "header"] += line
    return groups


class GcLog(VmTestCase):
    def assert_matches(self, pattern: str, text: str) -> None:
        self.assertTrue(re.fullmatch(pattern, text), f"these lines do not match the grammar:\n{text}")

    def check_grammar(self, vm: Path, collector: str, options: str = "") -> list[str]:
        """Returns the lines of each collection."""
        groups = group_by_id(strip_decorators(self.run_program(vm, collector, f"{OPTIONS} {options}", PROGRAM)))
        grammar = GRAMMARS[collector]
        self.assert_matches(grammar.header, groups.pop("header"))
        self.assert_matches(grammar.summary, groups.pop("summary"))
        # The process may exit while the concurrent thread is still logging the last cycle.
        cycle_ids = [gc_id for gc_id, text in groups.items() if re.match("gc Concurrent|.*Pause Initial Mark", text)]
        for gc_id, text in groups.items():
            if gc_id not in cycle_ids[-1:]:
                self.assert_matches(grammar.collection + (f"|{FAILED_YOUNG_PAUSE}" if vm == HOTSPOT else ""), text)
        for title in ("Pause Young", "Pause Full (System.gc())"):
            self.assertIn(title, "".join(groups.values()))
        return list(groups.values())

    def test_hotspot_satisfies_the_grammars(self) -> None:
        for collector in ("G1", "Serial", "Parallel"):
            # Tessera has no lines with these tags.
            self.check_grammar(HOTSPOT, collector, "-Xlog:gc+mmu=off,gc+ergo=off::tags")

    def test_the_generational_collectors(self) -> None:
        for collector in ("Serial", "ParNew", "Parallel", "ConcMarkSweep"):
            for text in self.check_grammar(TESSERA, collector):
                if "Pause Young" in text and collector != "ConcMarkSweep":  # CMS may sweep in a young pause
                    before_kb, after_kb = re.findall(r"(?:Tenured|ParOldGen): (\d+)K\S*->(\d+)K", text)[0]
                    self.assertGreaterEqual(int(after_kb), int(before_kb), text)

    def test_a_complete_cycle(self) -> None:
        for collector, last_line in (("G1", r"for Next Mark \S+\n.*Mark Cycle \S+\n"),
                                     ("ConcMarkSweep", r"Old: \S+\n")):
            log = self.run_program(TESSERA, collector, f"{OPTIONS} -XX:+ExplicitGCInvokesConcurrent",
                                   "Allocate collect 1 0")
            cycle = group_by_id(strip_decorators(log))["1"]
            self.assert_matches(GRAMMARS[collector].collection, cycle)
            self.assertRegex(cycle, last_line + r"\Z")

    def test_g1_regions_add_up_in_megabytes(self) -> None:
        for region_size, logged_mb in (("256k", 1), ("2m", 2)):
            for text in self.check_grammar(TESSERA, "G1", f"-XX:G1HeapRegionSize={region_size}"):
                if not (counts := re.findall(r"regions: (\d+)->(\d+)", text)):
                    continue
                used_mb = re.findall(r"(\d+)M->(\d+)M", text)[0]
                for column in (0, 1):
                    # The regions of each of the four kinds are rounded up, and some are partly filled.
                    excess_mb = sum(int(count[column]) for count in counts) * logged_mb - int(used_mb[column])
                    self.assertIn(excess_mb, range(0, 4 * logged_mb + 3), text)
                if "(Normal)" in text:
                    self.assertGreaterEqual(int(counts[2][1]), int(counts[2][0]), text)

    def test_epsilon(self) -> None:
        for vm in (HOTSPOT, TESSERA):
            log = self.run_program(vm, "Epsilon", OPTIONS, "Allocate")
            self.assert_matches(EPSILON_SUMMARY, group_by_id(strip_decorators(log))["summary"])

    def test_tessera_specific_lines_are_at_the_debug_level(self) -> None:
        for collector, details in (("G1", ["Actual region size: 512K", "    Reference Processing: "]),
                                   ("Serial", ["Using 1 workers of 1", "    Scan Cards: "]),
                                   ("ParNew", [" Eden: "])):
            log = self.run_program(TESSERA, collector, "-Xmx64m -Xmn4m -Xlog:gc*=debug", "Allocate discard 9000 1")
            for detail in details:
                self.assertRegex(log, rf"\[debug\].*{detail}")


if __name__ == "__main__":
    unittest.main()
