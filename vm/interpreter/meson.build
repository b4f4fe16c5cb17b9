vm_sources += files(
  'inline_caches.cpp',
  'interpreter.cpp',
  'profile.cpp',
  'translation/code_builder.cpp',
  'translation/operand_stack.cpp',
  'translation/translator.cpp',
)

handler_sources = files(
  'handlers/allocation.cpp',
  'handlers/arithmetic.cpp',
  'handlers/arrays.cpp',
  'handlers/branches.cpp',
  'handlers/calls.cpp',
  'handlers/compiled_entry.cpp',
  'handlers/fields.cpp',
  'handlers/intrinsics.cpp',
  'handlers/library_intrinsics.cpp',
  'handlers/linking.cpp',
  'handlers/locking.cpp',
  'handlers/profiling.cpp',
  'handlers/tracing.cpp',
  'handlers/type_tests.cpp',
  'handlers/unwinding.cpp',
  'method_entries.cpp',
)
