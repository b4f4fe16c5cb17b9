vm_sources += files('code.cpp')
