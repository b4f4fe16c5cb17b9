#!/usr/bin/env python3
"""Each heap, generation, Parallel, CMS, log and metaspace flag shows its effect: test_flags.py TESSERA."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESSERA = str(Path(sys.argv.pop(1)).resolve())
SERIAL = "-XX:+UseSerialGC -Xms60m -Xmx60m"
PARALLEL = "-XX:+UseParallelGC -Xms60m -Xmx60m"
CMS = "-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m"


class FlagTest(unittest.TestCase):
    directory: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.directory = cls.enterClassContext(tempfile.TemporaryDirectory())
        subprocess.run(["javac", "-d", cls.directory, *Path(__file__).parent.glob("*.java")], check=True)

    def run_exercise(self, flags: str, steps: str, log_option: str = "-Xlog:gc*,gc+age=trace") -> str:
        """Returns stdout and stderr of Exercise. Items of `flags` other than -X and -verbose get a -XX: prefix."""
        options = [word if word.startswith(("-X", "-verbose")) else f"-XX:{word}" for word in flags.split()]
        command = [TESSERA, *log_option.split(), *options, "-cp", self.directory, "Exercise", *steps.split()]
        result = subprocess.run(command, cwd=self.directory, text=True, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, timeout=300)
        self.assertEqual(result.returncode, 0, result.stdout[-2000:])
        return result.stdout

    def extract_numbers(self, pattern: str, flags: str, steps: str) -> list[int]:
        return [int(number) for number in re.findall(pattern, self.run_exercise(flags, steps))]

    def assert_flag_adds(self, text: str, base_flags: str, flag: str, steps: str) -> None:
        """Asserts that the output contains `text` with `flag` and not without it."""
        self.assertNotIn(text, self.run_exercise(base_flags, steps))
        self.assertIn(text, self.run_exercise(f"{base_flags} {flag}", steps))

    def assert_flag_removes(self, text: str, base_flags: str, flag: str, steps: str) -> None:
        self.assertIn(text, self.run_exercise(base_flags, steps))
        self.assertNotIn(text, self.run_exercise(f"{base_flags} {flag}", steps))

    def get_eden_sizes_mb(self, flags: str, steps: str = "churn=60") -> list[int]:
        return [round(size / 1024) for size in self.extract_numbers(r"Eden: \d+K\((\d+)K\)", flags, steps)]


class Generations(FlagTest):
    def test_ratios_and_sizes(self) -> None:
        for flags, expected_eden_mb in (("", 16), ("NewRatio=5", 8), ("SurvivorRatio=2", 10),
                                        ("-Xmn30m NewRatio=5", 24), ("MaxNewSize=5m", 4), ("NewSize=40m", 32)):
            self.assertEqual(self.get_eden_sizes_mb(f"{SERIAL} {flags}")[0], expected_eden_mb, flags)

    def test_tenuring(self) -> None:
        age_pattern = r"- age +(\d+):"
        self.assertEqual(max(self.extract_numbers(age_pattern, SERIAL, "churn=400")), 15)
        self.assertEqual(max(self.extract_numbers(age_pattern, f"{SERIAL} MaxTenuringThreshold=3", "churn=400")), 3)
        self.assert_flag_adds("new threshold 1 ", f"{SERIAL} TargetSurvivorRatio=100", "TargetSurvivorRatio=1",
                              "churn=40")

    def test_pretenuring(self) -> None:
        for base_flags in (SERIAL, CMS):
            self.assert_flag_adds("old grew true", base_flags, "PretenureSizeThreshold=32k", "large=64")

    def test_a_young_collection_that_could_not_promote_is_a_full_one(self) -> None:
        pauses = re.findall(r"Pause (\w+) .*ms", self.run_exercise(SERIAL, "retain=45 replace=100"))
        self.assertEqual((pauses[0], pauses[-2:]), ("Young", ["Full", "Full"]))

    def test_explicit_collections(self) -> None:
        self.assert_flag_removes("Pause Full (System.gc())", SERIAL, "+DisableExplicitGC", "gc")
        for base_flags in (CMS, "+UseG1GC"):
            self.assert_flag_removes("Pause Full", base_flags, "+ExplicitGCInvokesConcurrent", "gc")
            self.assertIn("Pause Remark", self.run_exercise(f"{base_flags} +ExplicitGCInvokesConcurrent", "gc"))

    def test_soft_references_expire(self) -> None:
        self.assert_flag_adds("soft cleared true", SERIAL, "SoftRefLRUPolicyMSPerMB=0", "soft")

    def test_serial_uses_one_worker(self) -> None:
        events = self.run_exercise(f"{SERIAL} ActiveProcessorCount=8 EventLog=/dev/stdout", "retain=8 churn=40 gc", "")
        self.assertEqual(set(re.findall(r'"type":"pause".*"workers":(\d+)', events)), {"1"})

    def test_worker_count(self) -> None:
        base_flags = "+UseParNewGC -Xmx60m ParallelGCThreads=5"
        self.assert_flag_adds("Using 5 workers of 5", f"{base_flags} -Xmn256k", "-UseDynamicNumberOfGCThreads",
                              "churn=4")
        self.assertIn("Parallel Workers: 11", self.run_exercise("+UseParNewGC ActiveProcessorCount=13", ""))


class HeapSize(FlagTest):
    def test_percentages_of_memory(self) -> None:
        log = self.run_exercise("MaxRAM=1g MaxRAMPercentage=50 InitialRAMPercentage=12.5", "")
        self.assertRegex(log, r"Heap Initial Capacity: 128M\n.*Heap Max Capacity: 512M")

    def test_heap_expands_shrinks_and_uncommits(self) -> None:
        for collector in ("G1", "Serial", "ParNew", "ConcMarkSweep"):
            log = self.run_exercise(f"+Use{collector}GC -Xms16m -Xmx512m",
                                    "retain=200 memory release gc gc memory=1000")
            rows = re.findall(r"committed (\d+).* (\d+)\n", log)
            (grown_mb, peak_resident_mb), (shrunk_mb, final_resident_mb) = [map(int, row) for row in rows]
            self.assertTrue(grown_mb > 200 and shrunk_mb < 40 and final_resident_mb < peak_resident_mb / 2,
                            (collector, grown_mb, peak_resident_mb, shrunk_mb, final_resident_mb))

    def test_free_ratios(self) -> None:
        def get_committed_mb(flags: str) -> int:
            return self.extract_numbers(r"committed (\d+)", f"+UseSerialGC -Xms8m -Xmx512m {flags}",
                                        "retain=40 gc memory")[0]
        self.assertGreater(get_committed_mb("MinHeapFreeRatio=80 MaxHeapFreeRatio=90"), 250)
        self.assertLess(get_committed_mb("MinHeapFreeRatio=5 MaxHeapFreeRatio=10"), 80)

    def test_pre_touch(self) -> None:
        self.assertLess(self.extract_numbers(r"resident (\d+)", "-Xms256m", "memory")[0], 128)
        self.assertGreater(self.extract_numbers(r"resident (\d+)", "-Xms256m +AlwaysPreTouch", "memory")[0], 256)


class Parallel(FlagTest):
    def test_initial_sizes(self) -> None:
        self.assertEqual(self.get_eden_sizes_mb(PARALLEL)[0], 15)
        self.assertEqual(self.get_eden_sizes_mb(f"{PARALLEL} InitialSurvivorRatio=4")[0], 10)
        self.assert_flag_adds("new threshold 2 ", PARALLEL, "InitialTenuringThreshold=3", "churn=20")

    def test_adaptive_size_policy_resizes_eden(self) -> None:
        self.assertGreater(len(set(self.get_eden_sizes_mb(PARALLEL, "churn=200"))), 1)
        self.assertEqual(set(self.get_eden_sizes_mb(f"{PARALLEL} -UseAdaptiveSizePolicy", "churn=200")), {15})

    def test_eden_follows_the_time_goal(self) -> None:
        base_flags = "+UseParallelGC -Xms8m -Xmx600m"
        self.assertGreater(self.get_eden_sizes_mb(f"{base_flags} GCTimeRatio=1000000", "churn=900")[-1], 100)
        self.assertLess(self.get_eden_sizes_mb(f"{base_flags} GCTimeRatio=0", "churn=100")[-1], 8)

    def test_survivors_are_bounded(self) -> None:
        def get_max_survivor_kb(ratio: int) -> int:
            return max(self.extract_numbers(r"From: .*->\d+K\((\d+)K\)", f"{PARALLEL} MinSurvivorRatio={ratio}",
                                            "retain=10 replace=100"))
        self.assertEqual((get_max_survivor_kb(4), get_max_survivor_kb(5)), (5120, 4096))

    def test_overhead_limit(self) -> None:
        base_flags = "+UseParallelGC -Xmx16m GCTimeLimit=0 GCHeapFreeLimit=100"
        self.assert_flag_removes("GC overhead limit exceeded", base_flags, "-UseGCOverheadLimit", "exhaust")
        self.assert_flag_removes("GC overhead limit exceeded", base_flags, "GCTimeLimit=100 GCHeapFreeLimit=0",
                                 "exhaust")


class Cms(FlagTest):
    OCCUPANCY_ONLY = f"{CMS} +UseCMSInitiatingOccupancyOnly"

    def test_cycle_triggers(self) -> None:
        steps = "retain=24 churn=100"
        self.assert_flag_adds("Pause Initial Mark", self.OCCUPANCY_ONLY, "CMSInitiatingOccupancyFraction=30", steps)
        self.assert_flag_removes("Pause Initial Mark", CMS, "+UseCMSInitiatingOccupancyOnly", steps)
        self.assert_flag_adds("Pause Initial Mark",
                              f"{self.OCCUPANCY_ONLY} CMSInitiatingOccupancyFraction=10 CMSWaitDuration=600000",
                              "CMSWaitDuration=5", "retain=8 gc sleep=1000")

    def test_a_cycle_frees_old_garbage_without_a_full_collection(self) -> None:
        log = self.run_exercise(f"{CMS} +ExplicitGCInvokesConcurrent", "retain=20 churn=60 release gc churn=20")
        self.assertNotIn("Pause Full", log)
        self.assertLess(int(re.findall(r"CMS: (\d+)K", log)[-1]), 4096)

    def test_concurrent_mode_failure(self) -> None:
        flags = f"{CMS} CMSInitiatingOccupancyFraction=0 CMSMaxAbortablePrecleanTime=600000"
        self.assertIn("Concurrent mode failure", self.run_exercise(flags, "retain=38 replace=400", "-Xlog:gc=debug"))

    def test_abortable_preclean_and_scavenge_before_remark(self) -> None:
        base_flags = f"{self.OCCUPANCY_ONLY} CMSInitiatingOccupancyFraction=10 CMSWaitDuration=300"
        steps = "retain=8 gc churn=8 sleep=2000"
        self.assert_flag_adds("Pause Remark", f"{base_flags} CMSMaxAbortablePrecleanTime=600000",
                              "CMSMaxAbortablePrecleanTime=1", steps)
        self.assert_flag_adds("Pause Young (CMS Final Remark)", f"{CMS} +ExplicitGCInvokesConcurrent",
                              "+CMSScavengeBeforeRemark", "gc")

    def test_parallel_pauses(self) -> None:
        base_flags = f"{CMS} +ExplicitGCInvokesConcurrent ParallelGCThreads=3 EventLog=/dev/stdout"
        for kind, flag in (("initial_mark", "CMSParallelInitialMarkEnabled"), ("remark", "CMSParallelRemarkEnabled")):
            for sign, worker_count in (("+", 3), ("-", 1)):
                self.assertRegex(self.run_exercise(f"{base_flags} {sign}{flag}", "gc", ""),
                                 f'"kind":"{kind}".*"workers":{worker_count}')

    def test_class_unloading(self) -> None:
        self.assert_flag_removes("unloaded true", f"{CMS} +ExplicitGCInvokesConcurrent", "-CMSClassUnloadingEnabled",
                                 "classes=5 churn=300 gc unloaded")


class Metaspace(FlagTest):
    CAUSE = "Pause Full (Metadata GC Threshold)"

    def test_metaspace_size_triggers_a_collection(self) -> None:
        self.assert_flag_adds(self.CAUSE, f"{SERIAL} MetaspaceSize=200m", "MetaspaceSize=12m", "classes=2000")

    def test_larger_expansion_reduces_the_collection_count(self) -> None:
        def count_collections(flags: str) -> int:
            return self.run_exercise(f"{SERIAL} MetaspaceSize=1m {flags}", "classes=4000").count(self.CAUSE)
        low_ratios = "MinMetaspaceFreeRatio=0 MaxMetaspaceFreeRatio=1"
        self.assertGreater(count_collections(low_ratios), 4 * count_collections("MinMetaspaceFreeRatio=70"))
        self.assertGreater(count_collections(low_ratios),
                           4 * count_collections(f"{low_ratios} MinMetaspaceExpansion=8m"))


class Logs(FlagTest):
    def test_legacy_log_flags(self) -> None:
        for flags, expected in (("-verbose:gc", "Pause Full"), ("+PrintGC", "Pause Full"),
                                ("+PrintGCDetails", "gc,heap"), ("+PrintGCApplicationStoppedTime", "Safepoint"),
                                ("+PrintTenuringDistribution", "Desired survivor size")):
            self.assertIn(expected, self.run_exercise(f"{SERIAL} {flags}", "churn=20 gc", ""), flags)
        self.run_exercise(f"{SERIAL} -Xloggc:old.log", "gc", "")
        self.assertIn("Pause Full", Path(self.directory, "old.log").read_text())

    def test_selections_are_case_insensitive(self) -> None:
        self.assertRegex(self.run_exercise(SERIAL, "gc", "-Xlog:GC=INFO::UPTIME"), r"\[[\d.]+s\] GC\(0\) Pause Full")

    def test_tags_without_output_get_a_warning(self) -> None:
        log = self.run_exercise(SERIAL, "", "-Xlog:os+container=trace,continuations*")
        self.assertEqual(log.count("No tag set matches selection"), 2)

    def test_help_lists_tag_sets_and_exits(self) -> None:
        log = self.run_exercise(SERIAL, "memory", "-Xlog:help")
        self.assertIn("\n  class+load\n", log)
        self.assertNotIn("resident", log)

    def test_a_flag_of_another_collector_is_reported(self) -> None:
        self.assertIn("has no effect under the Serial collector", self.run_exercise(f"{SERIAL} CMSWaitDuration=5", ""))
        self.assertIn("use MaxMetaspaceSize", self.run_exercise("MaxPermSize=64m", ""))


if __name__ == "__main__":
    unittest.main()
