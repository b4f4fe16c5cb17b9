# ./run links these to libFuzzer, which needs Clang. Here they only get their compiler arguments.
static_library('fuzzers', 'class_files.cpp', 'event_logs.cpp', 'flags.cpp', 'gc_logs.cpp',
  dependencies: [lab_deps, vm_headers_dep],
  include_directories: top,
  cpp_args: vm_warnings,
  build_by_default: false,
)
