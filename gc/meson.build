gc_sources = files(
  'clock.cpp',
)

gc_lib = static_library('gc', gc_sources,
  dependencies: [regions_dep, fmt_dep, tbb_dep, threads_dep],
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
# Linked whole, because nothing refers to a collector or a flag that registers itself.
gc_dep = declare_dependency(link_whole: gc_lib, dependencies: [regions_dep, fmt_dep, tbb_dep, threads_dep])
