mock_runtime_dep = declare_dependency(
  link_with: static_library('mock_runtime', 'mock_runtime.cpp', include_directories: top, build_by_default: false),
  dependencies: gc_dep,
)

gc_tests = executable('gc_tests',
  'checked_build_test.cpp', 'collectors_test.cpp', 'g1_test.cpp', 'machine_test.cpp', 'options_test.cpp',
  'generational_test.cpp', 'handshake_test.cpp', 'reference_processing_test.cpp', 'fault_injection_test.cpp',
  dependencies: [mock_runtime_dep, replay_dep, gtest_dep],
  override_options: ['optimization=1'],
  build_by_default: false,
)
test('collectors', gc_tests, suite: 'gc', timeout: 900)

property_tests = executable('property_tests', 'property_test.cpp',
  dependencies: [mock_runtime_dep, rapidcheck_dep],
  build_by_default: false,
)
test('random programs', property_tests, suite: 'gc', timeout: 900)

benchmark('gc',
  executable('gc_benchmarks', 'benchmarks/gc_benchmarks.cpp',
    dependencies: [mock_runtime_dep, benchmark_dep],
    build_by_default: false,
  ),
  suite: 'gc',
  timeout: 900,
)
