report_data_dir = lab_data_dir / 'report'
configure_file(input: 'report.css', output: 'report.css', copy: true, install_dir: report_data_dir)

# scripts/install-node provides the first of these if PATH has no Node.js 26.
node = find_program(meson.project_source_root() / '.cache/node/bin/node', 'node', version: '>=26')
# --figures runs this Node.js if PATH has none.
configure_file(output: 'node_path.txt', command: ['echo', node.full_path()], capture: true, install_dir: report_data_dir)

report_scripts = custom_target('report-scripts',
  output: ['report.js', 'export_charts.cjs'],
  command: [find_program('bundle-scripts'), node.full_path(), '@OUTDIR@'],
  depend_files: [
    'package-lock.json',
    'page/chart_library.js',
    'page/chart_options.js',
    'page/dom.js',
    'page/event_details.js',
    'page/export_charts.js',
    'page/format.js',
    'page/main.js',
    'page/region_map.js',
    'page/run_data.js',
    'page/timeline.js',
    'page/timeline_options.js',
  ],
  install: true,
  install_dir: report_data_dir,
)
