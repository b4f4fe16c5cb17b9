vm_sources += files(
  'array_copy.cpp',
  'array_loops.cpp',
  'backtrace.cpp',
  'boxing.cpp',
  'calls.cpp',
  'exceptions.cpp',
  'known.cpp',
  'objects.cpp',
  'runtime.cpp',
  'stack_walk.cpp',
  'strings.cpp',
  'vm_host.cpp',
)
