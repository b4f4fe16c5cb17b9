native_interface = shared_module('native_interface', 'native_interface.cpp',
  dependencies: [jni_dep, threads_dep],
  link_args: static_cpp_runtime,  # the JDK has already loaded the system runtime
  build_by_default: false,
)
embedding_host = executable('embedding_host', 'embedding_host.cpp',
  dependencies: [jni_dep, threads_dep, dependency('dl')],
  link_args: static_cpp_runtime,
  build_by_default: false,
)
platform_test = {
  'depends': [java_home, native_interface, embedding_host],
  'env': {
    'EMBEDDING_HOST': embedding_host.full_path(),
    'LD_LIBRARY_PATH': meson.current_build_dir(),
    'JDK_JAVAC_OPTIONS': '--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED',
  },
  'suite': 'vm',
  'timeout': 900,
}

here = meson.current_source_dir()
test('platform library', run_programs, args: [tessera, here / 'library'], kwargs: platform_test)
test('platform verifier', run_programs, args: [tessera, here / 'verifier'], kwargs: platform_test)
test('platform linking', run_programs, args: [tessera, here / 'linking'], kwargs: platform_test)
test('platform linking, compiled', run_programs, args: [tessera, here / 'linking', '--', '-Xcomp'], kwargs: platform_test)
test('platform heap', on_each_collector, args: [tessera, here / 'heap'], kwargs: platform_test)
test('platform process', find_program('process_test.py'), args: [tessera], kwargs: platform_test)
test('platform embedding', find_program('embedding_test.py'), args: [tessera], kwargs: platform_test)
test('platform limits', find_program('limits_test.py'), args: [tessera], kwargs: platform_test)
