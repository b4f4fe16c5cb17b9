vm_sources += files(
  'access_control.cpp',
  'null_pointer_message.cpp',
  'stack_walker.cpp',
  'unsafe.cpp',
  'vm_support.cpp',
)
