vm_sources += files(
  'array_functions.cpp',
  'environment.cpp',
  'jvm_exports.cpp',
  'member_functions.cpp',
  'native_calls.cpp',
  'object_functions.cpp',
)
vm_deps += dependency('libffi')
