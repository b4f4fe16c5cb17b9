# Java programs with their expected output. Each script takes `tessera` first; a test of one depends on `java_home`.
run_programs = find_program('run-programs')
on_each_collector = find_program('on-each-collector')

long_test = {'depends': java_home, 'timeout': 1800, 'env': {'CONFORMANCE_TIMEOUT': '600'}}

foreach group : ['core', 'language', 'runtime', 'gc', 'jit']
  test(group + ' programs', on_each_collector, args: [tessera, group], suite: 'vm', kwargs: long_test)
endforeach
test('interpreted programs', run_programs, args: [tessera, '--', '-Xint'], suite: 'vm', kwargs: long_test)
test('verified programs', run_programs,
  args: [tessera, 'gc', 'jit', '--',
    '-XX:+UnlockDiagnosticVMOptions', '-XX:+VerifyAfterGC', '-XX:+VerifyDuringGC', '-XX:+PoisonFreedRegions',
  ],
  suite: 'vm',
  kwargs: long_test,
)

if host_machine.cpu_family() == 'x86_64'
  test('optimizations', find_program('jit/test_jit.py'), args: tessera, suite: 'jit', kwargs: long_test)
endif
test('compiled programs', run_programs, args: [tessera, '--', '-Xcomp'], suite: 'jit', kwargs: long_test)
test('deoptimized programs', run_programs,
  args: [tessera, '--', '-XX:+DeoptimizeRandom', '-XX:CompileThreshold=16', '-XX:BackEdgeThreshold=64'],
  suite: 'jit',
  kwargs: long_test,
)
test('flag effects', find_program('flags/test_flags.py'), args: tessera, depends: java_home, suite: 'vm', timeout: 900)
foreach name : ['generations', 'gc_log']
  test(name, find_program('collectors/test_@0@.py'.format(name)), args: [tessera, jdk], suite: 'vm', kwargs: long_test)
endforeach
foreach name, script : {'flag coverage': 'test_flag_coverage.py', 'HotSpot options': 'test_hotspot_options.py'}
  test(name, find_program('flags' / script), args: tessera, depends: java_home, suite: 'vm', timeout: 900)
endforeach
test('handshakes', find_program('handshakes/test_handshakes.py'), args: tessera, suite: 'vm', kwargs: long_test)
test('launcher', find_program('launcher/test_launcher.py'), args: tessera, depends: java_home, suite: 'vm', timeout: 600)

test('vm units',
  executable('vm_tests', 'unit/bytecode_test.cpp', 'unit/class_file_test.cpp', 'unit/runtime_test.cpp',
    dependencies: [vm_dep, gtest_dep],
    build_by_default: false,
  ),
  suite: 'vm',
)

subdir('barriers')
subdir('limits')
subdir('platform')
