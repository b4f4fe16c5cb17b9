#include "vm/linking/package_access.h"

#include "vm/linking/mirrors.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<Ref> security_manager{system_class, "security"};
constinit KnownMethod loader_check_package_access{class_loader_class, "checkPackageAccess",
                                                  "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V"};

// The security manager's own code resolves classes too, which must not start another check.
thread_local bool is_checking = false;

}  // namespace

void check_package_access(Thread& thread, Loader& loader, Handle protection_domain, const Class& target) {
  if (loader.is_boot() || !protection_domain || !security_manager.get_value(system_class.get_if_loaded()->get_mirror()))
    return;
  const Class* element = target.get_element_class();
  if (is_checking || element->is_primitive() ||
      mirror_protection_domain.get_value(element->get_mirror()) == *protection_domain) {
    return;
  }
  Local loader_object(thread, loader.get_object());
  is_checking = true;
  bool is_permitted =
      try_run_action([&] { loader_check_package_access(thread, loader_object, element, protection_domain); });
  is_checking = false;
  if (!is_permitted) throw JavaThrow{};
}

void check_package_access(Thread& thread, Loader& loader, const Class* accessor, const Class& target) {
  if (accessor == nullptr || loader.is_boot()) return;
  check_package_access(thread, loader, Local(thread, mirror_protection_domain.get_value(accessor->get_mirror())),
                       target);
}

}  // namespace tessera::vm
