vm_sources += files(
  'runtime_state.cpp',
  'vm_flags.cpp',
)
