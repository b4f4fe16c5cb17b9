vm_sources += files('options/compile_commands.cpp', 'options/flags.cpp')

if host_machine.cpu_family() != 'x86_64'
  vm_sources += files('driver/no_compiler.cpp')
  subdir_done()
endif

# Debian's asmjit is a static library with one reference that a shared library cannot have, to `stderr`. A copy names a
# variable of ours instead.
asmjit_archive = run_command(cpp.cmd_array(), '-print-file-name=libasmjit.a', check: true).stdout().strip()
asmjit = custom_target('asmjit',
  input: asmjit_archive,
  output: 'libasmjit_shareable.a',
  command: [find_program('objcopy'), '--redefine-sym', 'stderr=tessera_asmjit_stderr', '@INPUT@', '@OUTPUT@'],
)
vm_deps += declare_dependency(link_with: asmjit)

vm_sources += files(
  'code/code_cache.cpp',
  'code/code_log.cpp',
  'code/compiled_code.cpp',
  'code/method_analysis.cpp',
  'code/method_record.cpp',
  'driver/jit.cpp',
  'driver/pipeline.cpp',
  'driver/policy.cpp',
  'frontend/array_intrinsics.cpp',
  'frontend/branches.cpp',
  'frontend/builder.cpp',
  'frontend/bytecodes.cpp',
  'frontend/calls.cpp',
  'frontend/exceptions.cpp',
  'frontend/inlining.cpp',
  'frontend/intrinsics.cpp',
  'frontend/number_intrinsics.cpp',
  'frontend/object_intrinsics.cpp',
  'frontend/objects.cpp',
  'frontend/parser.cpp',
  'frontend/unsafe_intrinsics.cpp',
  'ir/control_flow.cpp',
  'ir/graph.cpp',
  'ir/printer.cpp',
  'optimize/barrier_elision.cpp',
  'optimize/branch_threading.cpp',
  'optimize/compilation.cpp',
  'optimize/conditional_elimination.cpp',
  'optimize/constant_folding.cpp',
  'optimize/dead_code.cpp',
  'optimize/escape_analysis.cpp',
  'optimize/if_conversion.cpp',
  'optimize/load_elimination.cpp',
  'optimize/loop_invariants.cpp',
  'optimize/loops.cpp',
  'optimize/range_checks.cpp',
  'optimize/simplifier.cpp',
  'optimize/unrolling.cpp',
  'optimize/value_numbering.cpp',
  'regalloc/allocation.cpp',
  'regalloc/linear_scan.cpp',
  'regalloc/live_intervals.cpp',
  'regalloc/resolution.cpp',
  'regalloc/site_recorder.cpp',
  'runtime/deoptimization.cpp',
  'runtime/entries.cpp',
  'runtime/frames.cpp',
  'runtime/leaf_calls.cpp',
  'runtime/registry.cpp',
  'x86/arithmetic.cpp',
  'x86/assembler.cpp',
  'x86/barrier_emitter.cpp',
  'x86/calls.cpp',
  'x86/emitter.cpp',
  'x86/lowering.cpp',
  'x86/memory.cpp',
  'x86/moves.cpp',
  'x86/stubs.cpp',
)
