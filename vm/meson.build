fs = import('fs')

jdk = get_option('jdk')
if jdk == ''
  found = run_command('sh', '-c', 'ls -d /usr/lib/jvm/java-17-openjdk-*/include', check: false).stdout().split()
  assert(found.length() > 0, 'OpenJDK 17 is missing: install openjdk-17-jdk-headless, or pass -Djdk=DIRECTORY')
  jdk = fs.parent(found[0])
endif
jni_dep = declare_dependency(compile_args: ['-isystem' + jdk / 'include', '-isystem' + jdk / 'include/linux'])
jdk_define = '-DTESSERA_JDK="@0@"'.format(jdk)

# Each directory lists its own sources.
vm_sources = []
vm_deps = [gc_dep, jni_dep, dependency('dl')]

subdir('config')
subdir('metadata')
subdir('bytecode')
subdir('threads')
subdir('translated_code')
subdir('runtime')
subdir('concurrency')
subdir('classfile')
subdir('verifier')
subdir('binding')
subdir('linking')
subdir('jni')
subdir('interpreter')
subdir('jit')
subdir('services')
subdir('natives')
subdir('boot')

# GCC takes each Local for a dangling pointer, as it cannot see the destructor unlink it.
vm_warnings = cpp.get_supported_arguments('-Wno-dangling-pointer')
vm_args = [vm_warnings, '-fopenmp-simd', jdk_define, '-DTESSERA_MULTIARCH="@0@-linux-gnu"'.format(host_machine.cpu_family())]
vm_headers_dep = []
foreach dep : vm_deps
  vm_headers_dep += dep.partial_dependency(compile_args: true, includes: true)
endforeach

# Handlers are short and jump to one another, so they are aligned and have no prologue checks.
handlers_lib = static_library('handlers', handler_sources,
  cpp_args: [vm_warnings, '-fno-stack-protector', '-falign-functions=32'] + cpp.get_supported_arguments('-fcf-protection=none'),
  include_directories: top,
  dependencies: vm_headers_dep,
  gnu_symbol_visibility: 'hidden',
)
vm_lib = static_library('vm', vm_sources,
  cpp_args: vm_args,
  include_directories: top,
  dependencies: vm_headers_dep,
  gnu_symbol_visibility: 'hidden',
)
# Linked whole, because nothing refers to the natives that register themselves.
vm_dep = declare_dependency(compile_args: vm_warnings, link_whole: [vm_lib, handlers_lib], dependencies: vm_deps, include_directories: top)

# Its threads outlive DestroyJavaVM and run during exit, so it is never unloaded and has no static destructors.
libjvm_link_args = [static_cpp_runtime, '-Wl,-z,nodelete', '-Wl,--wrap=__cxa_atexit',
  '-Wl,--version-script=' + meson.current_source_dir() / 'libjvm.map',
]
libjvm = shared_library('jvm',
  dependencies: vm_dep,
  link_args: libjvm_link_args,
  link_depends: 'libjvm.map',
  install: true,
  install_dir: 'lib/tessera',
)

launcher_sources = files('launcher/arguments.cpp', 'launcher/jdk_locator.cpp', 'launcher/java_home.cpp', 'launcher/main.cpp')
