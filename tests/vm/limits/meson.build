lock_memory = shared_module('lock_memory', 'lock_memory.cpp', dependencies: jni_dep, build_by_default: false)
test('resource limits', find_program('test_limits.py'), args: [tessera, lock_memory], suite: 'vm', kwargs: long_test)
test('programs at limits', run_programs, args: [tessera, meson.current_source_dir() / 'programs'], suite: 'vm', kwargs: long_test)
