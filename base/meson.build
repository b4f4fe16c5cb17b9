base_lib = static_library('base',
  'clock.cpp',
  'mutex.cpp',
  'native_resources.cpp',
  'system_limits.cpp',
  'text.cpp',
  include_directories: top,
  dependencies: threads_dep,
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
base_dep = declare_dependency(link_with: base_lib, include_directories: top, dependencies: threads_dep)
