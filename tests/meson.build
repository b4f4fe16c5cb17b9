# The compiler's C++ runtime may be newer than the system's, and outside the dynamic loader's search path.
cpp_runtime_path = run_command(cpp.cmd_array(), '-print-file-name=libstdc++.so.6', check: true).stdout().strip()
cpp_runtime_dep = declare_dependency(link_args: '-Wl,-rpath,' + fs.parent(cpp_runtime_path))

gtest_dep = [dependency('gtest', main: true), dependency('gmock'), cpp_runtime_dep]
benchmark_dep = [dependency('benchmark'), cpp_runtime_dep]
rapidcheck_dep = [cpp.find_library('rapidcheck'), cpp_runtime_dep]

subdir('regions')
subdir('gc')
subdir('vm')
subdir('lab')
subdir('fuzz')

test('layers', find_program('layers/test_layers.py'), suite: 'gc')
test('installation', find_program('install/test_install.py'),
  args: meson.project_build_root(),
  depends: [java_home, lab_exe, replay_exe],
  suite: 'install',
  timeout: 600,
)
test('generated programs', find_program('vm/differential/run'),
  args: [tessera, '1', '500'],
  depends: java_home,
  suite: 'jit',
  timeout: 900,
)

docs = meson.project_source_root() / 'docs'
test('lessons', run_programs, args: [tessera, docs / 'lessons'], depends: java_home, suite: 'docs', timeout: 600)
test('flag list', find_program('docs/check-flag-list'),
  args: [tessera, docs / 'flags.md'],
  depends: java_home,
  suite: 'docs',
  timeout: 600,
)
