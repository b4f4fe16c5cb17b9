project('tessera', 'cpp',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['cpp_std=none', 'optimization=2', 'debug=false', 'warning_level=2', 'b_ndebug=true', 'b_pie=true'],
)

cpp = meson.get_compiler('cpp')
if cpp.get_id() != 'gcc' or cpp.version().version_compare('<16')
  error('Tessera requires GCC 16 or later, but the C++ compiler is @0@ @1@. Set CXX, or see docs/installing.md.'.format(
    cpp.get_id(), cpp.version()))
endif
# Meson 1.0 rejects cpp_std=c++23.
add_project_arguments('-std=c++23', language: 'cpp')
add_project_arguments('-DTESSERA_CHECKED=@0@'.format(get_option('checked').to_int()), language: 'cpp')
add_project_arguments('-DTESSERA_VERSION="@0@"'.format(meson.project_version()), language: 'cpp')

assert(get_option('bindir') == 'bin', 'The commands find their files from PREFIX/bin, so bindir must stay bin')

# Every include is spelt from the top of the tree, so that it shows the layer it reaches into.
top = include_directories('.')
threads_dep = dependency('threads')

# The VM carries its C++ runtime, which may be newer than that of the system or of a JNI host.
static_cpp_runtime = ['-static-libstdc++', '-static-libgcc']

subdir('base')
subdir('regions')
subdir('gc')
subdir('vm')
subdir('experiments')

# The commands are declared here so that they are built in the root of the build directory.

# tessera
tessera = executable('tessera', launcher_sources,
  cpp_args: [jdk_define, '-DTESSERA_INSTALLED_HOME="../lib/tessera/java-home"'],
  dependencies: dependency('dl'),
  link_args: static_cpp_runtime,
  install: true,
)
make_java_home = find_program('scripts/make-java-home')
java_home = custom_target('java-home',
  output: 'java-home',
  command: [make_java_home, '@OUTPUT@', jdk, tessera, libjvm],
  build_by_default: true,
)

meson.add_install_script('sh', '-c',
  'p=$MESON_INSTALL_DESTDIR_PREFIX; "$0" "$p/lib/tessera/java-home" "$1" "$p/bin/tessera" "$p/lib/tessera/libjvm.so"',
  files('scripts/make-java-home'), jdk,
)

# tessera-lab and tessera-replay share one C++ runtime with the system's C++ libraries, so they cannot link it
# statically. They load a private copy of the compiler's, which may be newer than the system's.
foreach library : ['libstdc++.so.6', 'libgcc_s.so.1']
  configure_file(
    input: run_command(cpp.cmd_array(), '-print-file-name=' + library, check: true).stdout().strip(),
    output: library,
    command: [find_program('strip'), '--strip-unneeded', '-o', '@OUTPUT@', '@INPUT@'],
    install_dir: 'lib/tessera',
  )
endforeach
private_cpp_runtime = {'build_rpath': '$ORIGIN', 'install_rpath': '$ORIGIN/../lib/tessera'}

# tessera-lab
lab_exe = executable('tessera-lab', 'experiments/cli/main.cpp',
  dependencies: lab_dep,
  link_depends: report_scripts,
  install: true,
  kwargs: private_cpp_runtime,
)

# tessera-replay
replay_exe = executable('tessera-replay', 'gc/replay/main.cpp',
  dependencies: replay_dep,
  install: true,
  kwargs: private_cpp_runtime,
)

install_man('docs/man/tessera.1', 'docs/man/tessera-lab.1')
install_data('scripts/completion/tessera', 'scripts/completion/tessera-lab',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
install_data('README.md', install_dir: get_option('datadir') / 'doc/tessera')
install_subdir('docs', exclude_directories: 'man', install_dir: get_option('datadir') / 'doc/tessera')

subdir('tests')
