vm_sources += files(
  'lock_stack.cpp',
  'parker.cpp',
  'thread.cpp',
)
