#!/usr/bin/env python3
"""Each optimization and each flag of the JIT shows its effect, and none changes a result: test_jit.py TESSERA."""

import re
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

TESSERA = str(Path(sys.argv.pop(1)).resolve())
NO_UNROLLING = "LoopUnrollLimit=0"


@dataclass
class Run:
    text: str
    result: int
    byte_count: int  # the bytes that the program reports

    def count_operations(self, pattern: str, in_loops: bool = False) -> int:
        """Counts the operations of the last compiled method that match `pattern`."""
        blocks = re.split(r"^B\d+ ", self.text.rsplit("IR of ", 1)[1], flags=re.M)
        return sum(len(re.findall(pattern, block)) for block in blocks if not (in_loops and "loop depth 0" in block))


class JitTest(unittest.TestCase):
    class_directory: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.class_directory = cls.enterClassContext(tempfile.TemporaryDirectory())
        subprocess.run(["javac", "-d", cls.class_directory, *Path(__file__).parent.glob("*.java")], check=True)

    def run_java(self, flags: str, *program: str) -> Run:
        """A word of `flags` that does not start with -X is a -XX flag."""
        options = [word if word.startswith("-X") else f"-XX:{word}" for word in flags.split()]
        text = subprocess.check_output([TESSERA, "-Xbatch", *options, "-cp", self.class_directory, *program], text=True)
        (result, byte_count), = re.findall(r"sum (-?\d+) bytes (\d+)", text)
        return Run(text, int(result), int(byte_count))

    def run_compiled(self, method: str, flags: str = "") -> Run:
        flags = f"CompileOnly=Optimized::{method} +PrintIR -UseOnStackReplacement {flags}"
        return self.run_java(flags, "Optimized", method)


class Optimizations(JitTest):
    def run_enabled_and_disabled(self, method: str, disabling_flag: str, base_flags: str = "") -> tuple[Run, Run]:
        enabled = self.run_compiled(method, base_flags)
        disabled = self.run_compiled(method, f"{base_flags} {disabling_flag}")
        interpreted = self.run_java("-Xint", "Optimized", method)
        self.assertEqual((enabled.result, disabled.result), (interpreted.result, interpreted.result))
        return enabled, disabled

    def assert_counts(self, method: str, disabling_flag: str, pattern: str, expected: tuple[int, int],
                      base_flags: str = "", in_loops: bool = False) -> None:
        runs = self.run_enabled_and_disabled(method, disabling_flag, base_flags)
        self.assertEqual(tuple(run.count_operations(pattern, in_loops) for run in runs), expected,
                         runs[0].text + runs[1].text)

    def test_inlining_and_its_limits(self) -> None:
        for disabling_flag in ("-Inline", "MaxInlineLevel=1", "MaxInlineSize=0 FreqInlineSize=0"):
            self.assert_counts("callStatic", disabling_flag, "call direct", (0, 1))

    def test_inlining_by_class_hierarchy(self) -> None:
        self.assert_counts("callVirtual", "-UseCHA", "call virtual", (0, 1), base_flags="-UseTypeProfile")

    def test_inlining_by_type_profile(self) -> None:
        self.assert_counts("callInterface", "-UseTypeProfile", "call interface", (0, 1))

    def test_inlining_through_method_handles(self) -> None:
        self.assert_counts("callHandle", "-InlineMethodHandles", "call indirect", (0, 1))

    def test_intrinsics(self) -> None:
        self.assert_counts("callIntrinsic", "-InlineIntrinsics", "bit_count", (1, 0))

    def test_constant_folding(self) -> None:
        self.assert_counts("divideByConstant", "-FoldConstants", "= div", (0, 1))

    def test_common_subexpressions(self) -> None:
        self.assert_counts("repeatSubexpression", "-UseGlobalValueNumbering", "= mul", (1, 2))

    def test_load_elimination(self) -> None:
        self.assert_counts("repeatLoad", "-EliminateFieldAccess", r"i\d+ = load", (1, 2))

    def test_null_check_elimination(self) -> None:
        enabled, disabled = self.run_enabled_and_disabled("repeatLoad", "-EliminateNullChecks")
        self.assertEqual(enabled.count_operations("guard != .* null"), 1)
        self.assertGreater(disabled.count_operations("guard != .* null"), 1)

    def test_implicit_null_checks(self) -> None:
        self.assert_counts("repeatLoad", "-ImplicitNullChecks", "implicit", (1, 0))

    def test_branch_threading(self) -> None:
        self.assert_counts("testBoolean", "-EliminateBlocks", "branch", (1, 2))

    def test_conditional_moves(self) -> None:
        self.assert_counts("selectValue", "ConditionalMoveLimit=0", "branch", (0, 1))

    def test_range_check_elimination(self) -> None:
        self.assert_counts("sumArray", "-RangeCheckElimination", "guard <u", (0, 1), NO_UNROLLING, in_loops=True)

    def test_loop_invariant_hoisting(self) -> None:
        self.assert_counts("sumArray", "-UseLoopInvariantCodeMotion", "= mul", (0, 1), NO_UNROLLING, in_loops=True)

    def test_unrolling(self) -> None:
        self.assert_counts("sumArray", NO_UNROLLING, r"i\d+ = load", (4 + 1, 1), in_loops=True)

    def test_escape_analysis(self) -> None:
        for method, byte_count in (("allocatePoint", 16), ("allocateLambda", 16), ("clonePoint", 32)):
            self.assertEqual([run.byte_count for run in self.run_enabled_and_disabled(method, "-DoEscapeAnalysis")],
                             [0, byte_count], method)
        self.assertEqual(self.run_compiled("allocatePoint", "-EliminateAllocations").byte_count, 16)

    def test_lock_elision(self) -> None:
        self.assert_counts("lockPoint", "-EliminateLocks", "monitor_enter", (0, 1))

    def test_barrier_elision(self) -> None:
        self.assert_counts("storeIntoNewObject", "-ReduceInitialCardMarks", "barrier", (1, 2))


class Compiling(JitTest):
    def has_compilation_output(self, flags: str, pattern: str) -> bool:
        text = self.run_java(f"+PrintCompilation {flags}", "Optimized", "callStatic").text
        return re.search(pattern, text) is not None

    def test_modes_and_thresholds(self) -> None:
        hot_method, initializer, osr_loop = "Optimized::callStatic", "Optimized::<clinit>", r"% Optimized::main @"
        for flags, expected in (("", [True, False, True]), ("-Xint", [False, False, False]), ("-Xcomp", [True] * 3),
                                ("-UseCompiler", [False] * 3), ("-UseInterpreter", [True] * 3),
                                ("CompileThresholdScaling=1000", [False] * 3),
                                ("CompileThresholdScaling=0", [False] * 3),
                                ("-UseOnStackReplacement", [True, False, False]),
                                ("CompileThreshold=1000000", [False, False, True]),
                                ("BackEdgeThreshold=1000000", [True, False, False])):
            actual = [self.has_compilation_output(f"CompileOnly=Optimized:: {flags}", name)
                      for name in (hot_method, initializer, osr_loop)]
            self.assertEqual(actual, expected, flags)

    def test_print_inlining_gives_reasons(self) -> None:
        self.assertTrue(self.has_compilation_output("+PrintInlining", r"Optimized::triple \(4 bytes\) +inline"))
        self.assertTrue(self.has_compilation_output("+PrintInlining MaxInlineLevel=1",
                                                    r"Optimized::triple \(4 bytes\) +too deep"))

    def test_large_compiled_callees_are_not_inlined(self) -> None:
        self.assertTrue(self.has_compilation_output("+PrintInlining InlineSmallCode=0", "compiled already, and large"))
        self.assertFalse(self.has_compilation_output("+PrintInlining InlineSmallCode=1g",
                                                     "compiled already, and large"))

    def test_random_deoptimization(self) -> None:
        baseline, deoptimized = (self.run_java(f"+PrintCompilation {flags}", "Optimized", "sumArray")
                                 for flags in ("", "+DeoptimizeRandom"))
        self.assertEqual(baseline.result, deoptimized.result)
        self.assertEqual(["at random" in run.text for run in (baseline, deoptimized)], [False, True])

    def test_fast_throws(self) -> None:
        self.assertLess(self.run_compiled("hasTrace").result, 30_000)
        self.assertEqual(self.run_compiled("hasTrace", "-OmitStackTraceInFastThrow").result, 60_000)

    def test_perf_map(self) -> None:
        command = [TESSERA, "-Xbatch", "-XX:+DumpPerfMapAtExit", "-cp", self.class_directory, "Optimized",
                   "allocatePoint"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            perf_map = Path(f"/tmp/perf-{process.pid}.map")
        self.addCleanup(perf_map.unlink)
        self.assertRegex(perf_map.read_text(), r"(?m)^[0-9a-f]+ [0-9a-f]+ Optimized::allocatePoint$")


class CompileCommands(JitTest):
    def list_compiled_methods(self, flags: str) -> set[str]:
        text = self.run_java(f"+PrintCompilation {flags}", "Optimized", "callStatic").text
        return set(re.findall(r"(?m)^[\d %]+ ([\w.$]+::\w+)", text))

    def get_inlining_decisions(self, flags: str) -> set[str]:
        text = self.run_java(f"+PrintInlining CompileOnly=Optimized:: {flags}", "Optimized", "callStatic").text
        return set(re.findall(r"Optimized::triple \(4 bytes\) +(.*)", text))

    def test_exclude_with_each_pattern_syntax(self) -> None:
        for pattern in ("Optimized.callStatic", "Optimized::call*", "*mized,callStatic", "*.*llSta*(I)"):
            methods = self.list_compiled_methods(f"CompileCommand=exclude,{pattern}")
            self.assertEqual({"Optimized::callStatic", "Optimized::main"} & methods, {"Optimized::main"}, pattern)
        for pattern in ("Optimized.call", "Optimized.callStatic(J)", "Optimized.callStatic,false"):
            self.assertIn("Optimized::callStatic", self.list_compiled_methods(f"CompileCommand=exclude,{pattern}"))

    def test_repeated_compile_only(self) -> None:
        flags = "CompileCommand=compileonly,java.lang.String::length CompileCommand=CompileOnly,java/lang/Math.min"
        self.assertEqual(self.list_compiled_methods(f"-Xcomp {flags}"),
                         {"java.lang.String::length", "java.lang.Math::min"})

    def test_inlining_directives(self) -> None:
        for command in ("dontinline", "exclude"):
            self.assertEqual(self.get_inlining_decisions(f"CompileCommand={command},Optimized::triple"),
                             {"disallowed by CompileCommand"})
        self.assertEqual(self.get_inlining_decisions("MaxInlineLevel=0"), {"too deep"})
        self.assertEqual(self.get_inlining_decisions("MaxInlineLevel=0 CompileCommand=inline,Optimized::triple"),
                         {"inline"})

    def test_command_file_and_quiet(self) -> None:
        path = Path(self.class_directory, "commands")
        path.write_text("# A comment\ndontinline Optimized::triple (I)I\n\nquiet\nexclude Optimized main\r\n")
        text = self.run_java(f"+PrintCompilation +PrintInlining CompileCommandFile={path}", "Optimized",
                             "callStatic").text
        self.assertEqual(re.findall(r"CompileCommand: .*", text),
                         ["CompileCommand: dontinline Optimized.triple(I)I bool dontinline = true"])
        self.assertIn("disallowed by CompileCommand", text)
        self.assertNotIn("Optimized::main", text)


class CodeCache(JitTest):
    def test_execution_continues_when_the_cache_is_full(self) -> None:
        run = self.run_java("CompileThreshold=64 ReservedCodeCacheSize=64k +PrintCompilation", "Churn", "300")
        self.assertIn("the code cache is full", run.text)
        self.assertLessEqual(run.byte_count, 64 << 10)
        self.assertEqual(run.result, self.run_java("-Xint", "Churn", "300").result)

    def test_the_code_of_unloaded_classes_is_freed(self) -> None:
        run = self.run_java("CompileThreshold=64 +PrintCompilation", "Churn", "12000")
        compiled_bytes = sum(map(int, re.findall(r"(\d+) bytes of code", run.text)))
        self.assertIn("class unloaded", run.text)
        self.assertLess(run.byte_count, compiled_bytes / 2)


if __name__ == "__main__":
    unittest.main()
