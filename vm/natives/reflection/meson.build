vm_sources += files(
  'array.cpp',
  'class.cpp',
  'class_nesting.cpp',
  'constant_pool.cpp',
  'invocation.cpp',
  'members.cpp',
)
