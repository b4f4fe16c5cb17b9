vm_sources += files(
  'boot.cpp',
  'flag_help.cpp',
  'jni_invocation.cpp',
  'options.cpp',
  'properties.cpp',
  'vm_host.cpp',
)
