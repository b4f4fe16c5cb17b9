regions_lib = static_library('regions',
  'address_states.cpp',
  'region_table.cpp',
  'remembered_set.cpp',
  'reservation.cpp',
  'side_table.cpp',
  dependencies: base_dep,
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
regions_dep = declare_dependency(link_with: regions_lib, dependencies: base_dep)
