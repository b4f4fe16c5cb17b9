lab_unit_tests = executable('lab_unit_tests',
  'experiment_test.cpp',
  'logs_test.cpp',
  'report_test.cpp',
  'requests_test.cpp',
  'stats_test.cpp',
  dependencies: [lab_dep, gtest_dep],
  build_by_default: false,
)
# The tests find their samples through __FILE__, which is relative to the build directory.
test('unit', lab_unit_tests, suite: 'lab', workdir: meson.project_build_root(), timeout: 300)

# Debian's own Python is the one that has Selenium.
foreach name : ['analyze', 'browser', 'engine', 'java', 'latency', 'log_formats', 'slurm']
  test(name, find_program('/usr/bin/python3'),
    args: ['-B', files(name + '_test.py')],
    env: {'TESSERA_LAB': lab_exe.full_path()},
    depends: [lab_exe, replay_exe, java_home],
    suite: 'lab',
    timeout: 900,
  )
endforeach

benchmark('log_reading',
  executable('log_reading_benchmark', 'log_reading_benchmark.cpp',
    dependencies: [lab_dep, benchmark_dep],
    build_by_default: false,
  ),
  suite: 'lab',
  workdir: meson.project_build_root(),
  timeout: 300,
)
