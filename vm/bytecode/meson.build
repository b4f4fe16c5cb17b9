vm_sources += files(
  'bytecode.cpp',
  'control_flow.cpp',
  'disassembler.cpp',
  'opcodes.cpp',
  'type_flow.cpp',
)
