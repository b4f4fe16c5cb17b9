vm_sources += files(
  'instruction_rules.cpp',
  'static_checks.cpp',
  'type_checking.cpp',
  'type_inference.cpp',
  'verification_type.cpp',
  'verifier.cpp',
)
