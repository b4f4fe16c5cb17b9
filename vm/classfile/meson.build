vm_sources += files(
  'attribute_checks.cpp',
  'attribute_rules.cpp',
  'class_parser.cpp',
  'code_attribute_checks.cpp',
  'declaration_checks.cpp',
  'name_checks.cpp',
  'pool_checks.cpp',
  'pool_parser.cpp',
  'retained_data.cpp',
)
