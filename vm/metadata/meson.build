vm_sources += files(
  'arena.cpp',
  'class.cpp',
  'constant_pool.cpp',
  'descriptors.cpp',
  'member_lookup.cpp',
  'symbol.cpp',
)
