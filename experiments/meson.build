# A directory includes only those before it: support, logs, stats, plan, run, search, report, cli.
lab_data_dir = get_option('datadir') / 'tessera'

lab_deps = [
  dependency('boost', modules: ['program_options']),
  dependency('glib-2.0', include_type: 'system'),
  dependency('libxxhash'),
  dependency('nlohmann_json'),
  dependency('re2'),
  dependency('tbb'),
  dependency('tomlplusplus'),
  dependency('zlib'),
  threads_dep,
]

lab_lib = static_library('lab',
  'cli/command_line.cpp',
  'logs/event_log.cpp',
  'logs/gc_log.cpp',
  'logs/legacy_parser.cpp',
  'logs/log_builder.cpp',
  'logs/unified_parser.cpp',
  'plan/experiment.cpp',
  'plan/plan.cpp',
  'plan/planner.cpp',
  'plan/ranges.cpp',
  'plan/toml_files.cpp',
  'plan/vm_probe.cpp',
  'plan/workloads.cpp',
  'report/chart.cpp',
  'report/comparison_tables.cpp',
  'report/data_files.cpp',
  'report/event_sections.cpp',
  'report/experiment_report.cpp',
  'report/findings.cpp',
  'report/html.cpp',
  'report/log_report.cpp',
  'report/pause_sections.cpp',
  'report/plain_text.cpp',
  'report/results.cpp',
  'report/sweep_charts.cpp',
  'run/executor.cpp',
  'run/machine.cpp',
  'run/measurements.cpp',
  'run/results_directory.cpp',
  'run/single_run.cpp',
  'run/slurm.cpp',
  'search/minimum_heap.cpp',
  'search/tuner.cpp',
  'search/tuning_axes.cpp',
  'stats/intervals.cpp',
  'stats/metrics.cpp',
  'support/files.cpp',
  'support/output_patterns.cpp',
  'support/parallel.cpp',
  'support/process.cpp',
  'support/text.cpp',
  cpp_args: '-DTESSERA_DATA_FROM_BIN="../@0@"'.format(lab_data_dir),
  include_directories: top,
  dependencies: lab_deps,
)
lab_dep = declare_dependency(link_with: lab_lib, include_directories: top, dependencies: lab_deps)

# The lab reads these at run time: from the build directory, or from the data directory once installed.
subdir('report')
subdir('workloads')
install_subdir('examples', install_dir: lab_data_dir)
