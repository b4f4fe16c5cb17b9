foreach source : [
  'Buffers.java', 'Bursts.java', 'Cache.java', 'Crowd.java', 'Graph.java', 'H2.java', 'Javac.java', 'Listeners.java',
  'Lucene.java', 'Rankings.java', 'Rhino.java', 'Service.java', 'SlowRequestLog.java', 'Trees.java', 'Versions.java',
  'Window.java', 'Workload.java', 'Xslt.java', 'suite.toml',
]
  configure_file(input: source, output: source, copy: true, install_dir: lab_data_dir / 'workloads')
endforeach
subdir('open_loop')
