vm_sources += files(
  'assertions.cpp',
  'class_loading.cpp',
  'math.cpp',
  'method_handles.cpp',
  'module.cpp',
  'object.cpp',
  'system.cpp',
  'thread.cpp',
)
