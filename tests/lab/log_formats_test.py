"""The analyze command on wrapped, archived, joined and incomplete logs, and on waits outside pauses."""

import csv
import gzip
import json
import lzma
import tarfile
import unittest
from typing import Any

from lab_case import TEST_DIRECTORY, LabCase

LOGS = TEST_DIRECTORY / "irregular_logs"
YOUNG = "Pause Young (Allocation Failure) 64M->63M(82M)"

# File: JVM count, run time in seconds, allocation rate in MB/s.
EXPECTED_RATES = {
    "jdk8-shenandoah-details.log": (1, 38.49, None),
    "jdk8-shenandoah-stdout.log": (1, 33.07, None),
    "jdk8-g1-wrapper-prefix.log": (1, 1.32, 123),
    "jdk17-restarts.log": (3, 5.99, 163),
    "jdk8-restarts-stdout.log": (2, 3.20, 160),
    "jdk17-docker-json.log": (1, 3.62, 150),
    "jdk8-docker-json.log": (1, 1.81, 144),
    "jdk8-g1-rset-summary.log": (1, 1.37, 154),
    "jdk8-cms-histogram.log": (1, None, 146),
    "jdk8-g1-histogram.log": (1, None, 144),
    "openj9-gencon.xml": (1, 22.09, None),
    "jdk17-rotated.zip": (1, 3.20, 312),
    "jdk17-rotated.tar.gz": (1, 3.20, 312),
    "jdk17-clock-step.log": (1, 3.54, 176),
    "jdk8-newest-first.log": (1, 2.39, 163),
    "jdk8-dates-only.log": (1, 2.20, 130),
    "jdk8-concatenated-rotation.log": (1, 2.65, 445),
}

# File: full collection count, text that a finding must contain, text that none may contain.
EXPECTED_FINDINGS = {
    "jdk8-shenandoah-details.log": (3, "faster than the concurrent cycle", "UseG1GC"),
    "jdk8-cms-histogram.log": (2, "System.gc()", "log is missing"),
    "jdk8-g1-histogram.log": (2, "System.gc()", "log is missing"),
    "jdk8-cms-no-cause.log": (0, "", "full collection"),
    "jdk8-parallel-no-cause.log": (2, "does not explain", "fills up"),
    "openj9-gencon.xml": (2, "System.gc()", "fills up"),
    "jdk17-g1-periodic.log": (6, "Periodic full collections", "runs out of regions"),
    "jdk25-code-cache.log": (89, "code cache", "fills up"),
    "jdk17-g1-inspection.log": (27, "inspection", "Marking starts too late"),
    "jdk8-cms-free-lists.log": (1, "Concurrent mode failure", "Evacuation fails"),
    "native-image.log": (2, "", "never collected"),
    "jdk17-heap-below-maximum.log": (None, "-Xms", "too small"),
    "jdk17-slow-safepoint.log": (None, "(ThreadDump) took 1066.1 ms, of which 1065.9 ms", "log is missing"),
    "jdk17-clock-step.log": (None, "1 clock step", "several runs"),
    "jdk17-async-dropped.log": (None, "at least 26 of 49 started pauses", "several runs"),
    "jdk8-real-over-cpu.log": (None, "7412 ms of real time and 30 ms of CPU time", "log is missing"),
}


class LogFormatTest(LabCase):
    def analyze_file(self, path: object) -> Any:
        (log,) = json.loads(self.run_lab("analyze", "--json", str(path)))
        return log

    def analyze_lines(self, *lines: str) -> Any:
        (self.directory / "gc.log").write_text("".join(line + "\n" for line in lines))
        return self.analyze_file("gc.log")

    def assert_within_5_percent(self, actual: float, expected: float) -> None:
        self.assertAlmostEqual(actual, expected, delta=0.05 * expected)

    def test_counts_pauses(self) -> None:
        for row in csv.DictReader((LOGS / "expected.csv").read_text().splitlines()):
            with self.subTest(row["file"]):
                log = self.analyze_file(LOGS / row["file"])
                self.assertEqual((log["collector"], log["pauses"]), (row["collector"], int(row["pauses"])))
                self.assertEqual(log["unread_lines"], 0)
                for key in ("total_ms", "max_ms"):
                    self.assertAlmostEqual(log[key], float(row[key]), delta=0.001)

    def test_computes_run_time_and_allocation_rate(self) -> None:
        for name, (jvm_count, run_time_s, allocation_mb_s) in EXPECTED_RATES.items():
            with self.subTest(name):
                log = self.analyze_file(LOGS / name)
                self.assertEqual(len(log["jvms"]), jvm_count)
                if run_time_s:
                    self.assert_within_5_percent(log["run_time_ms"] / 1e3, run_time_s)
                if allocation_mb_s:
                    self.assert_within_5_percent(log["allocation_mb_s"], allocation_mb_s)

    def test_separates_jvms(self) -> None:
        for name, expected_jvms in [
            ("jdk8-then-jdk17.log", [(30, 1470, 195), (23, 1420, 175)]),
            ("jdk17-interleaved-pid.log", [(27, 3230, 167), (30, 2830, 239)]),
        ]:
            jvms = self.analyze_file(LOGS / name)["jvms"]
            for jvm, (pause_count, run_time_ms, allocation_mb_s) in zip(jvms, expected_jvms, strict=True):
                self.assertEqual(jvm["pauses"], pause_count)
                self.assert_within_5_percent(jvm["run_time_ms"], run_time_ms)
                self.assert_within_5_percent(jvm["allocation_mb_s"], allocation_mb_s)

    def test_detects_restart_without_header(self) -> None:
        lines = [f"[{n + 1}.000s][info][gc] GC({n}) {YOUNG} 1.000ms" for n in range(3)]
        self.assertEqual([jvm["pauses"] for jvm in self.analyze_lines(*lines, *lines)["jvms"]], [3, 3])

    def test_reports_only_findings_with_evidence(self) -> None:
        for name, (full_count, required, forbidden) in EXPECTED_FINDINGS.items():
            with self.subTest(name):
                log = self.analyze_file(LOGS / name)
                if full_count is not None:
                    self.assertEqual(log["full_collections"], full_count)
                if required:
                    self.assertIn(required, json.dumps(log["findings"]))
                self.assertNotIn(forbidden, json.dumps([[f["title"], f["advice"]] for f in log["findings"]]))

    def test_classifies_cms_pauses_without_causes(self) -> None:
        by_cause = self.analyze_file(LOGS / "jdk8-cms-no-cause.log")["by_cause"]
        self.assertEqual((by_cause["Initial Mark"]["pauses"], by_cause["Remark"]["pauses"]), (4, 4))

    def test_reports_unlogged_pauses_as_unknown(self) -> None:
        path = LOGS / "jdk17-pauses-not-logged.log"
        self.assertIsNone(self.analyze_file(path)["pauses"])
        self.assertIn("The pauses are not logged", self.run_lab("analyze", str(path)))

    def test_transformations_preserve_results(self) -> None:
        for name in ("jdk8-g1-details.log", "jdk8-cms-failures.log", "jdk17-g1-details.log"):
            lines = (TEST_DIRECTORY / "gclogs" / name).read_text().splitlines()
            expected = self.analyze_lines(*lines)
            self.assertEqual(self.analyze_lines(*reversed(lines)), expected, name)
            for prefix in [
                "Jan  6 21:54:02 host java[123]: ",
                "2027-01-06T21:54:02.123456+00:00 host java: ",
                "2027-01-06T21:54:02.123456789Z stdout F ",
                "2027-01-06T21:54:02.123456789Z ",
                "web-1  | ",
            ]:
                self.assertEqual(self.analyze_lines(*(prefix + line for line in lines)), expected, (name, prefix))
            halves = [part for line in lines for part in (line[:30], line[30:] + "\n")]
            self.assertEqual(self.analyze_lines(*(json.dumps({"log": part}) for part in halves)), expected, name)

    def test_reads_compressed_files_and_members(self) -> None:
        content = (TEST_DIRECTORY / "gclogs/jdk17-g1-details.log").read_bytes()
        (self.directory / "gc.log.xz").write_bytes(lzma.compress(content))
        (self.directory / "gc.log.gz").write_bytes(gzip.compress(content))
        for name, members in [("logs.tar.bz2", ["Main.class", "gc.log.gz"]), ("other.tar.bz2", ["Main.class"])]:
            with tarfile.open(self.directory / name, "w:bz2") as archive:
                for member in members:
                    archive.add(self.directory / member, member)
        self.assertEqual([self.analyze_file(name)["pauses"] for name in ("gc.log.xz", "logs.tar.bz2")], [41, 41])
        self.assertIn("contains no GC log", self.run_lab("analyze", "other.tar.bz2", status=2))

    def test_reads_truncated_and_appended_openj9_logs(self) -> None:
        lines = (LOGS / "openj9-gencon.xml").read_text().splitlines()
        log = self.analyze_lines(*lines[:45], "program output & more", *lines)
        self.assertEqual(([jvm["pauses"] for jvm in log["jvms"]], log["unread_lines"]), ([1, 22], 1))

    def test_merges_pauses_of_one_safepoint(self) -> None:
        log = self.analyze_lines(
            f"[0.670s][info][gc] GC(0) {YOUNG} 124.544ms",
            "[0.725s][info][gc] GC(1) Pause Full (Allocation Failure) 63M->30M(73M) 54.381ms",
            '[0.725s][info][safepoint] Safepoint "GenCollectForAllocation", Time since last: 28171465 ns, '
            "Reaching safepoint: 6873 ns, Cleanup: 8426 ns, At safepoint: 179099495 ns, Total: 179114794 ns",
        )
        self.assertEqual((log["pauses"], log["full_collections"], log["max_ms"]), (1, 1, 178.925))

    def test_ignores_zgc_subphases_and_statistics(self) -> None:
        log = self.analyze_lines(
            "[0.020s][info ][gc] Using The Z Garbage Collector",
            "[0.915s][debug][gc,phases] GC(0) Pause Retire TLABS (VM Thread) 0.132ms",
            "[0.919s][debug][gc,phases] GC(0) Pause Roots (ZWorker#1) 0.304ms",
            "[0.919s][info ][gc,phases] GC(0) Pause Mark Start 4.223ms",
            "[1.448s][info ][gc,stats ]       Phase: Pause Mark End     0.023 / 0.027     0.023 / 0.027   ms",
        )
        self.assertEqual((log["pauses"], log["total_ms"], log["unread_lines"]), (1, 4.223, 0))

    def test_net_metrics_count_overlapping_stalls_once(self) -> None:
        log = self.analyze_lines(
            "[0.000s][info][gc] Using The Z Garbage Collector",
            "[0.110s][info][gc,phases] GC(0) Pause Mark Start 10.000ms",
            "[0.500s][info][gc] Allocation Stall (first) 250.000ms",
            "[0.550s][info][gc] Allocation Stall (second) 250.000ms",
            "[1.000s][info][gc] Relocation Stall (first) 90.000ms",
        )
        expected = {
            "throughput_percent": 99,
            "net_throughput_percent": 60,
            "mmu_100ms_percent": 90,
            "net_mmu_100ms_percent": 0,
            "allocation_stalls_ms": 500,
            "relocation_stalls_ms": 90,
        }
        self.assertEqual({key: log[key] for key in expected}, expected)

    def test_counts_shenandoah_pacing(self) -> None:
        log = self.analyze_lines(
            "[0.000s][info][gc] Using Shenandoah",
            "[0.500s][info][gc] GC(0) Pause Init Mark (unload classes) 10.000ms",
            "[1.000s][info][gc,stats]     430 of   690 ms ( 62.3%): main",
            "[1.000s][info][gc,stats]     430 of   690 ms ( 62.3%): <total>",
        )
        self.assertEqual((log["pacing_stalls_ms"], log["net_throughput_percent"]), (430, 56))
        self.assertNotIn("net_mmu_100ms_percent", log)
        self.assertIn("wait for memory", log["findings"][0]["title"])


if __name__ == "__main__":
    unittest.main()
