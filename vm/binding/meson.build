vm_sources += files('native.cpp')
