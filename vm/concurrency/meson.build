vm_sources += files(
  'blocking.cpp',
  'monitors.cpp',
  'thread_list.cpp',
)
