// The compiler's -XX flags. docs/jit.md describes them.
#pragma once

#include "gc/flags/flag.h"

namespace tessera::vm::jit::flags {

extern gc::BoolFlag BackgroundCompilation, UseOnStackReplacement;
extern gc::IntFlag CompileThreshold, BackEdgeThreshold;
extern gc::SizeFlag ReservedCodeCacheSize;

extern gc::BoolFlag Inline, UseCHA, UseTypeProfile, InlineMethodHandles, InlineIntrinsics;
extern gc::IntFlag MaxInlineSize, FreqInlineSize, MaxInlineLevel, InlineSmallCode;

extern gc::BoolFlag FoldConstants, UseGlobalValueNumbering, EliminateFieldAccess, EliminateBlocks;
extern gc::IntFlag ConditionalMoveLimit;
extern gc::BoolFlag EliminateNullChecks, ImplicitNullChecks, RangeCheckElimination, UseLoopInvariantCodeMotion;
extern gc::IntFlag LoopUnrollLimit;
extern gc::BoolFlag DoEscapeAnalysis, EliminateAllocations, EliminateLocks;
extern gc::BoolFlag ReduceInitialCardMarks, OmitStackTraceInFastThrow;

extern gc::BoolFlag PrintCompilation, PrintInlining, PrintIR, DumpPerfMapAtExit, DeoptimizeRandom;
extern gc::StringFlag CompileOnly;

// Applies CompileThresholdScaling, once the options are read.
void scale_thresholds();

}  // namespace tessera::vm::jit::flags
