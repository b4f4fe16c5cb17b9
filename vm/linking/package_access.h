// The security manager's restriction of packages (the security property package.access).
#pragma once

#include "vm/runtime/loader.h"

namespace tessera::vm {

// For code in `protection_domain` that has resolved `target` through `loader`. Throws SecurityException if a security
// manager is installed and denies the package. The check is needed although ClassLoader.loadClass may make its own: a
// loader is called only once for each name, and need not delegate through a loader that checks.
void check_package_access(Thread& thread, Loader& loader, Handle protection_domain, const Class& target);

// The same for the protection domain of `accessor`, which may be null.
void check_package_access(Thread& thread, Loader& loader, const Class* accessor, const Class& target);

}  // namespace tessera::vm
