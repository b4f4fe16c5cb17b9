configure_file(input: 'OpenLoop.java', output: 'OpenLoop.java', copy: true,
  install_dir: lab_data_dir / 'workloads/open_loop')
