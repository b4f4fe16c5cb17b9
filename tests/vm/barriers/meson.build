# A VM that also has two test collectors, with no change to vm/.
audit_libjvm = shared_library('jvm', 'audit_collector.cpp', 'counting_collector.cpp',
  dependencies: vm_dep,
  gnu_symbol_visibility: 'hidden',
  link_args: libjvm_link_args,
  build_by_default: false,
)
audit_home = custom_target('audit-home',
  output: 'audit-home',
  command: [make_java_home, '@OUTPUT@', jdk, tessera, audit_libjvm],
)
jni_routes = shared_module('jni_routes', 'jni_routes.cpp',
  dependencies: jni_dep,
  link_args: static_cpp_runtime,
  build_by_default: false,
)
audit_java = audit_home.full_path() / 'bin/java'
barrier_test = {
  'depends': [audit_home, jni_routes],
  'env': {
    'CONFORMANCE_TIMEOUT': '600',
    'LD_LIBRARY_PATH': meson.current_build_dir(),
    'JDK_JAVAC_OPTIONS': '--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED',
  },
  'suite': 'vm',
  'timeout': 1800,
}

foreach mode, flags : {'interpreted': ['-Xint'], 'compiled': ['-Xbatch', '-XX:CompileThreshold=100']}
  test('barrier routes, ' + mode, run_programs,
    args: [audit_java, meson.current_source_dir() / 'routes', '--', flags],
    kwargs: barrier_test,
  )
  foreach variant : ['0', '1', '2']
    test('barrier defaults @0@, @1@'.format(variant, mode), run_programs,
      args: [audit_java, meson.current_source_dir() / 'defaults', '--', '-XX:CountingVariant=' + variant, flags],
      kwargs: barrier_test,
    )
  endforeach
endforeach
test('audited programs', run_programs, args: [audit_java, '--', '-XX:+UseAuditGC'], kwargs: barrier_test)
