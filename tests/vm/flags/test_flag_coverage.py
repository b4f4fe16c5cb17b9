#!/usr/bin/env python3
"""Every declared flag has an effect test, under each collector that it applies to: test_flag_coverage.py TESSERA.

A new flag needs a test here, marked with @for_each_collector or @covers_flags, or an entry in TESTED_ELSEWHERE.
"""

import functools
import json
import os
import re
import signal
import subprocess
import unittest
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from test_flags import TESSERA, FlagTest

TESTS_DIRECTORY = Path(__file__).resolve().parents[2]
UNLOCK_FLAGS = "+UnlockDiagnosticVMOptions +UnlockExperimentalVMOptions"
SELECTOR_BY_COLLECTOR = {"G1": "UseG1GC", "Serial": "UseSerialGC", "ParNew": "UseParNewGC", "Parallel": "UseParallelGC",
                         "CMS": "UseConcMarkSweepGC", "Epsilon": "UseEpsilonGC", "Semispace": "UseSemispaceGC"}
FIXED_HEAP = "-Xms64m -Xmx64m"
MEGABYTE = 1 << 20

# Flags whose effect another suite asserts. Each is read by one collector, or by code that all collectors share.
TESTED_ELSEWHERE = {
    "gc/g1_test.cpp": """G1CopyByCards G1HeapWastePercent G1MarkInPauses G1MaxNewSizePercent G1MixedGCCountTarget
        G1MixedGCLiveThresholdPercent G1NewSizePercent G1OldCSetRegionThresholdPercent G1PeriodicGCInterval G1Policy
        G1PromoteInPlace G1RSetUpdatingPauseTimePercent G1ReservePercent G1SmallEden G1TenureEarly
        G1WorstCasePausePercent InitiatingHeapOccupancyPercent""",
    "gc/options_test.cpp": """EventLogSize GCLogFileSize IgnoreUnrecognizedVMOptions NumberOfGCLogFiles
        PrintCommandLineFlags PrintGCDateStamps PrintGCTimeStamps PrintHeapAtGC ResizeTLAB UnlockDiagnosticVMOptions
        UseGCLogFileRotation UseTLAB UseTransparentHugePages""",
    "gc/reference_processing_test.cpp": "ParallelRefProcEnabled",
    "gc/fault_injection_test.cpp": "PoisonFreedRegions VerifyAfterGC VerifyBeforeGC VerifyDuringGC",
    "vm/flags/test_flags.py": """CMSClassUnloadingEnabled CMSInitiatingOccupancyFraction CMSMaxAbortablePrecleanTime
        CMSParallelInitialMarkEnabled CMSParallelRemarkEnabled CMSScavengeBeforeRemark CMSWaitDuration GCHeapFreeLimit
        GCTimeLimit InitialSurvivorRatio InitialTenuringThreshold MaxMetaspaceFreeRatio MinMetaspaceExpansion
        MinMetaspaceFreeRatio MinSurvivorRatio PrintGC PrintGCApplicationStoppedTime PrintGCDetails
        PrintTenuringDistribution UseAdaptiveSizePolicy UseCMSInitiatingOccupancyOnly UseGCOverheadLimit""",
    "vm/jit/test_jit.py": """BackEdgeThreshold CompileCommand CompileCommandFile CompileOnly CompileThreshold
        CompileThresholdScaling ConditionalMoveLimit DeoptimizeRandom DoEscapeAnalysis DumpPerfMapAtExit
        EliminateAllocations EliminateBlocks EliminateFieldAccess EliminateLocks EliminateNullChecks FoldConstants
        FreqInlineSize ImplicitNullChecks Inline InlineIntrinsics InlineMethodHandles InlineSmallCode LoopUnrollLimit
        MaxInlineLevel MaxInlineSize OmitStackTraceInFastThrow PrintCompilation PrintIR PrintInlining
        RangeCheckElimination ReduceInitialCardMarks ReservedCodeCacheSize UseCHA UseCompiler UseGlobalValueNumbering
        UseInterpreter UseLoopInvariantCodeMotion UseOnStackReplacement UseTypeProfile""",
    "vm/launcher/test_launcher.py": "TraceBytecodes",
    "vm/platform/limits_test.py": "MaxFDLimit",
    "vm/platform/process_test.py": "ErrorFile ExitOnOutOfMemoryError HeapDumpOnOutOfMemoryError HeapDumpPath",
    "vm/programs/runtime/Metaspace.java": "MaxMetaspaceSize",
    "vm/programs/runtime/OutOfMemory.java": "MaxDirectMemorySize",
    "docs/check-flag-list": "PrintFlagHelp",
}


@dataclass
class DeclaredFlag:
    valid_setting: str
    collectors: list[str]
    is_read_by_each_collector: bool  # as opposed to a shared mechanism


@dataclass
class Run:
    text: str
    records: list[dict[str, Any]]

    def get_pauses(self, kind: str = "") -> list[dict[str, Any]]:
        return [record for record in self.records if record["type"] == "pause" and kind in ("", record["kind"])]

    def get_number(self, name: str) -> int:
        return int(re.findall(rf"\b{name} (\d+)", self.text)[-1])

    def get_peak_mb(self, state: str, space: str) -> float:
        return float(max(pause[state][space] for pause in self.get_pauses("young")) / MEGABYTE)


@functools.cache
def read_help_tables() -> list[list[list[str]]]:
    """The rows of each table of -XX:+PrintFlagHelp: implemented, without effect, aliases and refused."""
    page = subprocess.check_output([TESSERA, "-XX:+PrintFlagHelp"], text=True)
    return [[[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in section.splitlines()
             if line.startswith("| `")] for section in page.split("\n## ")]


@functools.cache
def read_declared_flags() -> dict[str, DeclaredFlag]:
    flags = {}
    for name, value_type, default, value_range, notes, _ in read_help_tables()[0]:
        listed_collectors = [collector for collector in SELECTOR_BY_COLLECTOR if collector in re.findall(r"\w+", notes)]
        is_shared = not listed_collectors or notes.startswith("all but")
        collectors = [collector for collector in SELECTOR_BY_COLLECTOR if (collector in listed_collectors) != is_shared]
        if value_type == "intx" and value_range:
            default = str(max(int(default), int(value_range.split()[1])))
        setting = f"{'+' if default == 'true' else '-'}{name}" if value_type == "bool" else f"{name}={default}"
        flags[name] = DeclaredFlag(setting, collectors, not is_shared and len(listed_collectors) > 1)
    return flags


covered_flags: set[str] = set()
flags_covered_per_collector: set[str] = set()
TestMethod = Callable[[Any], None]


def covers_flags(*flag_names: str) -> Callable[[TestMethod], TestMethod]:
    covered_flags.update(flag_names)
    return lambda test: test


def for_each_collector(*flag_names: str) -> Callable[[TestMethod], TestMethod]:
    """Runs the test under each collector for which the VM documents the flags."""
    covered_flags.update(flag_names)
    flags_covered_per_collector.update(flag_names)

    def decorate(test: TestMethod) -> TestMethod:
        def run_for_each_collector(self: "EffectTest") -> None:
            for collector in sorted({collector for name in flag_names
                                     for collector in read_declared_flags()[name].collectors}):
                with self.subTest(collector=collector):
                    self.collector = collector
                    test(self)
        return run_for_each_collector
    return decorate


class EffectTest(FlagTest):
    collector = "G1"

    def run_vm(self, flags: str, steps: str = "", log_option: str = "") -> Run:
        selector = SELECTOR_BY_COLLECTOR[self.collector]
        text = self.run_exercise(f"{UNLOCK_FLAGS} +{selector} EventLog=events.jsonl {flags}", steps, log_option)
        return Run(text, [json.loads(line) for line in Path(self.directory, "events.jsonl").read_text().splitlines()])

    def run_probe(self, flags: str, steps: str) -> str:
        """Returns what the last step, a Probe, prints."""
        return self.run_vm(flags, steps).text.splitlines()[-1].split(" ", 1)[1]


class Coverage(EffectTest):
    def test_every_flag_has_an_effect_test(self) -> None:
        flags = read_declared_flags()
        tested_elsewhere = {name for names in TESTED_ELSEWHERE.values() for name in names.split()}
        aliases = {row[0] for row in read_help_tables()[2]}
        self.assertEqual(set(flags) | aliases, covered_flags | tested_elsewhere)
        self.assertLessEqual({name for name, flag in flags.items() if flag.is_read_by_each_collector},
                             flags_covered_per_collector)

    def test_other_suites_name_their_flags(self) -> None:
        for path, names in TESTED_ELSEWHERE.items():
            words = set(re.findall(r"\w+", (TESTS_DIRECTORY / path).read_text()))
            self.assertEqual(set(names.split()) - words, set(), path)

    @for_each_collector("EventLog", *SELECTOR_BY_COLLECTOR.values())
    def test_exactly_the_flags_of_other_collectors_get_a_warning(self) -> None:
        flags = {name: flag for name, flag in read_declared_flags().items()
                 if len(flag.collectors) < len(SELECTOR_BY_COLLECTOR)}
        run = self.run_vm(" ".join(flag.valid_setting for flag in flags.values()))
        expected = {name for name, flag in flags.items() if self.collector not in flag.collectors}
        if self.collector == "Parallel":
            expected.add("TargetSurvivorRatio")  # under UseAdaptiveSizePolicy
        self.assertEqual(set(re.findall(r"(\w+) has no effect", run.text)), expected)
        self.assertEqual(run.records[0]["collector"], self.collector)

    def test_flags_that_a_collector_mode_does_not_read_get_a_warning(self) -> None:
        self.assertIn("G1SmallEden has no effect", self.run_vm("G1Policy=classic -G1SmallEden").text)
        self.collector = "Parallel"
        self.assertEqual(re.findall(r"(\w+) has no effect", self.run_vm(
            "-UseAdaptiveSizePolicy MaxGCPauseMillis=5 TargetSurvivorRatio=9").text), ["MaxGCPauseMillis"])


class HeapSize(EffectTest):
    @for_each_collector("MaxHeapSize", "InitialHeapSize", "G1HeapRegionSize", "ActiveProcessorCount", "AlwaysPreTouch")
    def test_explicit_sizes(self) -> None:
        run = self.run_vm("MaxHeapSize=400m InitialHeapSize=200m G1HeapRegionSize=2m ActiveProcessorCount=13 "
                          "+AlwaysPreTouch", "memory processors")
        self.assertEqual((run.records[0]["regions"], run.records[0]["region_bytes"]), (200, 2 * MEGABYTE))
        self.assertAlmostEqual(run.get_number("committed"), 195, delta=10)
        self.assertGreater(run.get_number("resident"), 190)
        self.assertEqual(run.get_number("processors"), 13)

    @for_each_collector("MaxRAM", "MaxRAMPercentage", "InitialRAMPercentage")
    def test_percentages_of_memory(self) -> None:
        run = self.run_vm("MaxRAM=1000m MaxRAMPercentage=40 InitialRAMPercentage=20", "memory")
        self.assertEqual(run.records[0]["regions"] * run.records[0]["region_bytes"], 400 * MEGABYTE)
        self.assertAlmostEqual(run.get_number("committed"), 195, delta=10)
        self.assertLess(run.get_number("resident"), 150)

    @covers_flags("MaxRAMFraction", "DefaultMaxRAMFraction", "InitialRAMFraction")
    def test_fractions_of_memory(self) -> None:
        for name in ("MaxRAMFraction", "DefaultMaxRAMFraction"):
            run = self.run_vm(f"MaxRAM=1000m {name}=2 InitialRAMFraction=10", "memory")
            self.assertEqual((run.get_number("max"), run.get_number("committed")), (500, 100))

    @for_each_collector("MinHeapSize")
    def test_minimum_size(self) -> None:
        run = self.run_vm("MaxRAM=1g MinHeapSize=100m", "gc gc memory")
        self.assertGreater(run.get_number("committed"), 90)

    @for_each_collector("MinHeapFreeRatio", "MaxHeapFreeRatio")
    def test_free_ratios(self) -> None:
        def get_committed_mb(flags: str) -> list[int]:
            text = self.run_vm(f"-Xms8m -Xmx600m -Xmn4m {flags}", "retain=20 gc memory release gc gc memory").text
            return [int(size) for size in re.findall(r"committed (\d+)", text)]
        grown_mb, retained_mb = get_committed_mb("MinHeapFreeRatio=90 MaxHeapFreeRatio=100")
        minimal_mb, shrunk_mb = get_committed_mb("-Xminf0.05 -Xmaxf0.1")
        self.assertGreater(min(grown_mb, retained_mb), 200)
        self.assertLess(minimal_mb, 60)
        self.assertLess(shrunk_mb, minimal_mb)

    @for_each_collector("GCTimeRatio")
    def test_time_goal(self) -> None:
        low_ratio_run, high_ratio_run = (self.run_vm(f"-Xms8m -Xmx600m GCTimeRatio={ratio}", "churn=200")
                                         for ratio in (0, 1000000))
        self.assertGreater(high_ratio_run.get_peak_mb("before", "eden"),
                           1.5 * low_ratio_run.get_peak_mb("before", "eden"))

    @for_each_collector("MaxGCPauseMillis")
    def test_pause_goal(self) -> None:
        short_goal_run, long_goal_run = (self.run_vm(f"-Xms300m -Xmx300m MaxGCPauseMillis={goal}",
                                                     "retain=20 replace=400")
                                         for goal in (1, 100000))
        self.assertGreater(len(short_goal_run.get_pauses()), len(long_goal_run.get_pauses()))

    @covers_flags("SemispacePercent")
    def test_semispace_size(self) -> None:
        self.collector = "Semispace"
        run = self.run_vm(f"{FIXED_HEAP} SemispacePercent=10", "churn=40")
        self.assertAlmostEqual(run.get_peak_mb("before", "eden"), 6.4, delta=1)

    @for_each_collector("TouchAhead")
    def test_touch_ahead(self) -> None:
        self.assertEqual([self.run_probe(f"-Xms256m -Xmx256m {sign}TouchAhead", "retain=30 pagerThreads")
                          for sign in "+-"],
                         ["1", "0"])


class Generations(EffectTest):
    def get_peak_eden_mb(self, flags: str) -> float:
        return self.run_vm(f"{FIXED_HEAP} {flags}", "churn=80").get_peak_mb("before", "eden")

    def get_tenuring_thresholds(self, flags: str) -> list[int]:
        fixed_sizes = "-UseAdaptiveSizePolicy -G1TenureEarly -Xmn16m"
        text = self.run_vm(f"{FIXED_HEAP} {fixed_sizes} {flags}", "churn=40", "-Xlog:gc+age=debug").text
        return [int(age) for age in re.findall(r"new threshold (\d+)", text)]

    @for_each_collector("NewSize", "MaxNewSize", "NewRatio")
    def test_young_size(self) -> None:
        self.assertGreater(self.get_peak_eden_mb("NewSize=36m"), 25)
        self.assertLessEqual(self.get_peak_eden_mb("MaxNewSize=4m"), 4)
        self.assertAlmostEqual(self.get_peak_eden_mb("NewRatio=7"), 7, delta=1.5)

    @for_each_collector("SurvivorRatio")
    def test_survivor_size(self) -> None:
        def get_survivor_mb(ratio: int) -> float:
            run = self.run_vm(f"{FIXED_HEAP} -Xmn16m SurvivorRatio={ratio}", "retain=6 churn=16")
            return float(run.get_pauses("young")[0]["after"]["survivor"] / MEGABYTE)
        self.assertGreater(get_survivor_mb(2), 3)
        self.assertLess(get_survivor_mb(30), 1.6)

    @for_each_collector("MaxTenuringThreshold", "TargetSurvivorRatio")
    def test_tenuring_threshold(self) -> None:
        high_target, low_target = (
            self.get_tenuring_thresholds(f"MaxTenuringThreshold=3 TargetSurvivorRatio={percent}")
            for percent in (100, 1))
        self.assertEqual(set(high_target), {3})
        self.assertIn(1, low_target)

    @covers_flags("AlwaysTenure", "NeverTenure")
    def test_tenuring_aliases(self) -> None:
        self.collector = "Serial"
        self.assertEqual(set(self.get_tenuring_thresholds("+AlwaysTenure")), {0})
        self.assertEqual(self.get_tenuring_thresholds("+NeverTenure TargetSurvivorRatio=100")[-1], 16)

    @for_each_collector("PretenureSizeThreshold")
    def test_pretenuring(self) -> None:
        self.assertIn("old grew false", self.run_vm(FIXED_HEAP, "large=64").text)
        self.assertIn("old grew true", self.run_vm(f"{FIXED_HEAP} PretenureSizeThreshold=32k", "large=64").text)

    @covers_flags("G1EagerReclaimHumongousObjects")
    @for_each_collector("EagerReclaimHumongous")
    def test_eager_reclaim(self) -> None:
        runs = [self.run_vm(f"{FIXED_HEAP} -Xmn4m {flag}", "large=8000 churn=8")
                for flag in ("", "-EagerReclaimHumongous", "-G1EagerReclaimHumongousObjects")]
        self.assertEqual([run.get_pauses()[-1]["after"]["humongous"] > 0 for run in runs], [False, True, True])

    @covers_flags("G1UseAdaptiveIHOP")
    def test_adaptive_marking_threshold(self) -> None:
        def count_thresholds(sign: str) -> int:
            flags = f"{FIXED_HEAP} +ExplicitGCInvokesConcurrent {sign}G1UseAdaptiveIHOP"
            run = self.run_vm(flags, "gc gc gc gc churn=40")
            return len(set(re.findall(r"marking_threshold_bytes': (\d+)", str(run.records))))
        self.assertEqual(count_thresholds("-"), 1)
        self.assertGreater(count_thresholds("+"), 1)


class Collections(EffectTest):
    @for_each_collector("ParallelGCThreads", "UseDynamicNumberOfGCThreads")
    def test_worker_count(self) -> None:
        def get_worker_count(flags: str) -> int:
            run = self.run_vm(f"-Xmx16m -Xmn1m SemispacePercent=10 ParallelGCThreads=9 {flags}", "churn=2")
            return int(run.get_pauses("young")[0]["workers"])
        self.assertEqual(get_worker_count("-UseDynamicNumberOfGCThreads"), 9)
        self.assertLess(get_worker_count(""), 9)

    @for_each_collector("ConcGCThreads")
    def test_marking_thread_count(self) -> None:
        base_flags = f"{FIXED_HEAP} +ExplicitGCInvokesConcurrent"
        self.assertEqual(self.run_probe(f"{base_flags} ConcGCThreads=3", "retain=8 markingHelper=100000"), "true")
        self.assertEqual(self.run_probe(f"{base_flags} ConcGCThreads=1", "retain=8 markingHelper=10"), "false")

    @for_each_collector("DisableExplicitGC", "SoftRefLRUPolicyMSPerMB")
    def test_explicit_collections_and_soft_references(self) -> None:
        self.assertEqual(self.run_vm(f"{FIXED_HEAP} +DisableExplicitGC", "gc").get_pauses(), [])
        self.assertIn("soft cleared false", self.run_vm(FIXED_HEAP, "soft").text)
        self.assertIn("soft cleared true", self.run_vm(f"{FIXED_HEAP} SoftRefLRUPolicyMSPerMB=0", "soft").text)

    @covers_flags("ExplicitGCInvokesConcurrentAndUnloadsClasses")
    @for_each_collector("ExplicitGCInvokesConcurrent")
    def test_concurrent_explicit_collections(self) -> None:
        for flag in ("+ExplicitGCInvokesConcurrent", "+ExplicitGCInvokesConcurrentAndUnloadsClasses"):
            run = self.run_vm(f"{FIXED_HEAP} {flag}", "gc")
            self.assertEqual((len(run.get_pauses("full")), len(run.get_pauses("remark"))), (0, 1))

    @covers_flags("G1PeriodicGCSystemLoadThreshold")
    def test_periodic_load_threshold(self) -> None:
        def count_pauses(threshold: str) -> int:
            flags = f"{FIXED_HEAP} G1PeriodicGCInterval=10 G1PeriodicGCSystemLoadThreshold={threshold}"
            return len(self.run_vm(flags, "sleep=500").get_pauses())
        self.assertGreater(count_pauses("1000000"), 0)
        if os.getloadavg()[0] < 0.05:
            self.skipTest("the load average is too low to exceed a threshold")
        self.assertEqual(count_pauses("0.001"), 0)

    @covers_flags("UseParallelOldGC")
    def test_parallel_old_selects_parallel(self) -> None:
        self.assertIn("Using Parallel", self.run_exercise("+UseParallelOldGC", ""))

    def count_metaspace_collections(self, flags: str) -> int:
        pauses = self.run_vm(f"{FIXED_HEAP} {flags}", "classes=300").get_pauses()
        return sum(pause["cause"] == "Metadata GC Threshold" for pause in pauses)

    @for_each_collector("MetaspaceSize")
    def test_metaspace_trigger(self) -> None:
        self.assertEqual(self.count_metaspace_collections("MetaspaceSize=100m"), 0)
        self.assertGreater(self.count_metaspace_collections("MetaspaceSize=1m"), 0)

    @covers_flags("MaxMetaspaceExpansion")
    def test_metaspace_expansion(self) -> None:
        self.collector = "Serial"
        base_flags = "MetaspaceSize=1m MinMetaspaceFreeRatio=0 MinMetaspaceExpansion=1"
        self.assertGreater(self.count_metaspace_collections(f"{base_flags} MaxMetaspaceExpansion=128k"),
                           2 * self.count_metaspace_collections(f"{base_flags} MaxMetaspaceExpansion=32m"))


class Stress(EffectTest):
    @for_each_collector("GCStressInterval", "GCStressEvacuationFailure")
    def test_interval_and_evacuation_failure(self) -> None:
        flags = f"{FIXED_HEAP} GCStressInterval=2000 GCStressEvacuationFailure=100"
        pauses = self.run_vm(flags, "churn=8").get_pauses()
        self.assertGreater(len(pauses), 4)
        self.assertTrue(any(pause["evacuation_failed"] for pause in pauses))

    @for_each_collector("GCStressCycleInterruption")
    def test_cycle_interruption(self) -> None:
        run = self.run_vm(f"{FIXED_HEAP} +ExplicitGCInvokesConcurrent GCStressCycleInterruption=100", "gc")
        self.assertNotEqual(run.get_pauses("full"), [])

    @covers_flags("GCStressSeed")
    def test_seed(self) -> None:
        self.collector = "Serial"

        def list_pause_kinds(seed: int) -> list[str]:
            run = self.run_vm(f"{FIXED_HEAP} -Xint GCStressInterval=500 GCStressSeed={seed}", "churn=16")
            return [pause["kind"] for pause in run.get_pauses()[:20]]
        self.assertEqual(list_pause_kinds(1), list_pause_kinds(1))
        self.assertNotEqual(list_pause_kinds(1), list_pause_kinds(2))

    @covers_flags("GCStressDelays")
    def test_delays(self) -> None:
        self.collector = "Serial"
        # With evacuation failures enabled, each copied object passes a delay point.
        base_flags = "-Xms128m -Xmx128m -Xint -TouchAhead GCStressEvacuationFailure=100"
        baseline_count, delayed_count = (int(self.run_probe(f"{base_flags} {sign}GCStressDelays",
                                                            "retain=30 churn=10 contextSwitches"))
                                         for sign in "-+")
        self.assertGreater(delayed_count, baseline_count + 30)


class Runtime(EffectTest):
    @covers_flags("AutoBoxCacheMax")
    def test_box_cache(self) -> None:
        text = self.run_vm("AutoBoxCacheMax=20000", "boxed=20000 boxed=20001").text
        self.assertEqual(re.findall(r"boxed (\w+)", text), ["true", "false"])

    @covers_flags("MaxJavaStackTraceDepth", "StackTraceInThrowable")
    def test_stack_traces(self) -> None:
        self.assertEqual([self.run_probe(flags, "frames=2000") for flags in
                          ("", "MaxJavaStackTraceDepth=7", "-StackTraceInThrowable")], ["1024", "7", "0"])
        self.assertEqual(self.run_probe("-StackTraceInThrowable", "nullMessage"), "null")

    @covers_flags("ShowCodeDetailsInExceptionMessages")
    def test_null_pointer_message(self) -> None:
        self.assertIn("String.length()", self.run_probe("", "nullMessage"))
        self.assertEqual(self.run_probe("-ShowCodeDetailsInExceptionMessages", "nullMessage"), "null")

    @covers_flags("ThreadStackSize")
    def test_stack_size(self) -> None:
        small_depth, large_depth = (int(self.run_probe(f"-Xint ThreadStackSize={size}", "recursionDepth"))
                                    for size in (256, 2048))
        self.assertGreater(large_depth, 4 * small_depth)

    @covers_flags("BackgroundCompilation")
    def test_compiler_thread(self) -> None:
        if "interpreted" in subprocess.check_output([TESSERA, "--version"], text=True):
            self.skipTest("this build has no JIT compiler")
        self.assertEqual([self.run_probe(f"{sign}BackgroundCompilation", "churn=20 compilerThreads") for sign in "+-"],
                         ["1", "0"])

    @covers_flags("ReduceSignalUsage")
    def test_signal_usage(self) -> None:
        self.assertEqual([self.run_probe(f"{sign}ReduceSignalUsage", "handlesSigterm") for sign in "-+"],
                         ["true", "false"])

    @covers_flags("BytecodeVerificationRemote", "BytecodeVerificationLocal")
    def test_verification(self) -> None:
        class_file = Path(self.directory, "Probe$Unverifiable.class")
        class_file.write_bytes(class_file.read_bytes().replace(b";)Ljava/lang/Object;", b";)Ljava/lang/String;"))
        boot_option = f"-Xbootclasspath/a:{self.directory}"
        self.assertEqual([self.run_probe(flags, "verified") for flags in (
            "", "-BytecodeVerificationRemote", boot_option, f"{boot_option} +BytecodeVerificationLocal")],
            ["true", "false", "false", "true"])

    @covers_flags("CrashOnOutOfMemoryError", "OnOutOfMemoryError", "OnError")
    def test_repeated_error_commands_all_run(self) -> None:
        commands = [f"-XX:{name}=echo {name}{index} >>commands.txt"
                    for name in ("OnOutOfMemoryError", "OnError") for index in (1, 2)]
        result = subprocess.run([TESSERA, "-Xmx16m", "-XX:+CrashOnOutOfMemoryError", *commands, "-cp", self.directory,
                                 "Exercise", "exhaust"], cwd=self.directory, capture_output=True)
        self.assertEqual(result.returncode, -signal.SIGABRT)
        self.assertEqual(Path(self.directory, "commands.txt").read_text().split(),
                         ["OnOutOfMemoryError1", "OnOutOfMemoryError2", "OnError1", "OnError2"])


class Output(EffectTest):
    @covers_flags("TraceClassLoading", "TraceClassUnloading")
    def test_class_tracing(self) -> None:
        for flag, tags in (("TraceClassLoading", "class,load"), ("TraceClassUnloading", "class,unload")):
            self.assertEqual(set(re.findall(r"\[(class,\w+)", self.run_vm(f"+{flag}", "classes=2 gc").text)), {tags})

    @covers_flags("PrintFlagsFinal", "PrintFlagsInitial")
    def test_flag_listings(self) -> None:
        self.assertRegex(self.run_exercise("+PrintFlagsFinal NewRatio=5", "", ""), r"intx NewRatio += 5 ")
        self.assertRegex(self.run_exercise("+PrintFlagsInitial NewRatio=5", "", ""), r"intx NewRatio += 2 ")

    @covers_flags("PrintWarnings", "UnlockExperimentalVMOptions")
    def test_warnings(self) -> None:
        flags = "+UnlockExperimentalVMOptions G1LastPLABAverageOccupancy=40"
        self.assertIn("G1LastPLABAverageOccupancy has no effect", self.run_exercise(flags, "", ""))
        self.assertEqual(self.run_exercise(f"{flags} -PrintWarnings", "", ""), "")


if __name__ == "__main__":
    unittest.main()
