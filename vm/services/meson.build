vm_sources += files(
  'crash_report.cpp',
  'heap_dump.cpp',
  'management/diagnostics.cpp',
  'management/memory.cpp',
  'management/notifications.cpp',
  'management/runtime.cpp',
  'management/threads.cpp',
  'native_symbols.cpp',
  'out_of_memory.cpp',
  'signals.cpp',
  'thread_dump.cpp',
  'thread_snapshot.cpp',
)
