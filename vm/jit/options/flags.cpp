#include "vm/jit/options/flags.h"

#include <algorithm>
#include <cstdint>

#include "vm/config/vm_flags.h"

namespace tessera::vm::jit::flags {

using gc::BoolFlag;
using gc::IntFlag;

constexpr std::size_t kMegabyte = 1 << 20;
constexpr std::int64_t kMaxThreshold = 1 << 30;

BoolFlag BackgroundCompilation("BackgroundCompilation", true, "Compile on a thread of its own, while the program runs");
BoolFlag UseOnStackReplacement("UseOnStackReplacement", true, "Move a running loop into compiled code");
IntFlag CompileThreshold("CompileThreshold", 1024, {1, kMaxThreshold}, "Calls of a method before it is compiled");
IntFlag BackEdgeThreshold("BackEdgeThreshold", 8192, {1, kMaxThreshold}, "Iterations of a loop before it is compiled");
gc::SizeFlag ReservedCodeCacheSize("ReservedCodeCacheSize", 240 * kMegabyte, {kMegabyte / 16, 2047 * kMegabyte},
                                   "The most memory that compiled code may take");

BoolFlag Inline("Inline", true, "Inline calls");
BoolFlag UseCHA("UseCHA", true, "Bind calls and type tests by the classes loaded so far");
BoolFlag UseTypeProfile("UseTypeProfile", true, "Bind calls and type tests by the classes that they have seen");
BoolFlag InlineMethodHandles("InlineMethodHandles", true, "Inline through constant method handles");
BoolFlag InlineIntrinsics("InlineIntrinsics", true, "Replace well-known library methods by machine operations");
IntFlag MaxInlineSize("MaxInlineSize", 35, {0, 65535}, "The most bytecode to inline at any call that has run");
IntFlag FreqInlineSize("FreqInlineSize", 325, {0, 65535}, "The most bytecode to inline at a frequent call");
IntFlag MaxInlineLevel("MaxInlineLevel", 15, {0, 40}, "The deepest nesting of inlined calls");
IntFlag InlineSmallCode("InlineSmallCode", 1500, {0, 1 << 30},
                        "Do not inline a large method that is compiled already to more bytes than this");

BoolFlag FoldConstants("FoldConstants", true, "Evaluate constant expressions and constant fields while compiling");
BoolFlag UseGlobalValueNumbering("UseGlobalValueNumbering", true, "Compute common subexpressions once");
BoolFlag EliminateFieldAccess("EliminateFieldAccess", true, "Reuse the value last loaded from or stored to an address");
BoolFlag EliminateBlocks("EliminateBlocks", true, "Bypass branches whose outcome the path decides");
IntFlag ConditionalMoveLimit("ConditionalMoveLimit", 4, {0, 100},
                             "The most operations to run on both sides of a branch, in order to remove it");
BoolFlag EliminateNullChecks("EliminateNullChecks", true, "Leave out null checks that cannot fail");
BoolFlag ImplicitNullChecks("ImplicitNullChecks", true, "Let the memory access itself find a null reference");
BoolFlag RangeCheckElimination("RangeCheckElimination", true, "Check the indices of a counted loop once, before it");
BoolFlag UseLoopInvariantCodeMotion("UseLoopInvariantCodeMotion", true, "Move invariant work out of loops");
IntFlag LoopUnrollLimit("LoopUnrollLimit", 60, {0, 1000}, "The most operations in an unrolled loop body");
BoolFlag DoEscapeAnalysis("DoEscapeAnalysis", true, "Keep objects that do not escape off the heap");
BoolFlag EliminateAllocations("EliminateAllocations", true,
                              "Replace objects that do not escape by scalars; needs DoEscapeAnalysis");
BoolFlag EliminateLocks("EliminateLocks", true, "Do not lock objects that do not escape");
BoolFlag ReduceInitialCardMarks("ReduceInitialCardMarks", true,
                                "Omit the barriers of stores into newly allocated objects");
BoolFlag OmitStackTraceInFastThrow("OmitStackTraceInFastThrow", true,
                                   "Give no message or stack trace to a failed check that keeps failing in hot code");

BoolFlag PrintCompilation("PrintCompilation", false, "Print a line for each compilation and each discarded code");
BoolFlag PrintInlining("PrintInlining", false, "Print whether each call is inlined, and if not, why");
BoolFlag PrintIR("PrintIR", false, "Print each method's optimized SSA form");
BoolFlag DumpPerfMapAtExit("DumpPerfMapAtExit", false, "Name compiled code for perf, in /tmp/perf-PID.map");
BoolFlag DeoptimizeRandom("DeoptimizeRandom", false, "Leave compiled code at random checks, for testing");
gc::StringFlag CompileOnly("CompileOnly", "", "Compile only methods whose Class::method name contains this text");

namespace {

gc::DoubleFlag CompileThresholdScaling("CompileThresholdScaling", 1, {0, 1e9},
                                       "Multiplies CompileThreshold and BackEdgeThreshold; 0 is the same as -Xint");

// Common in start scripts, so they must not stop a launch.
constexpr gc::FlagTraits kSingleTierTraits{.unsupported = "there is one compiler; use -Xint to turn it off"};

BoolFlag TieredCompilation("TieredCompilation", false, "HotSpot's two compilers", kSingleTierTraits);
IntFlag TieredStopAtLevel("TieredStopAtLevel", 4, {0, 4}, "HotSpot's last tier", kSingleTierTraits);
IntFlag CICompilerCount("CICompilerCount", 1, {1, 1024}, "Compiler threads", {.unsupported = "there is always one"});
BoolFlag UseSuperWord("UseSuperWord", false, "Vectorize loops", {.unsupported = "no loop is vectorized"});
gc::SizeFlag InitialCodeCacheSize("InitialCodeCacheSize", 0, "HotSpot's first commitment for code",
                                  {.unsupported = "the code cache takes memory as it fills"});

}  // namespace

void scale_thresholds() {
  if (*CompileThresholdScaling == 0) {
    vm::flags::UseCompiler.set_ergonomic_value(false);
    vm::flags::UseInterpreter.set_ergonomic_value(true);
  }
  for (IntFlag* threshold : {&CompileThreshold, &BackEdgeThreshold}) {
    const double scaled_threshold = static_cast<double>(**threshold) * *CompileThresholdScaling;
    threshold->set_ergonomic_value(static_cast<std::int64_t>(std::clamp<double>(scaled_threshold, 1, kMaxThreshold)));
  }
}

}  // namespace tessera::vm::jit::flags
