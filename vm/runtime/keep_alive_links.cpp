#include "vm/runtime/keep_alive_links.h"

#include "gc/barrier/access.h"
#include "vm/runtime/objects.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<Ref> loader_keep_alive_list{class_loader_class, "vmKeepAliveList"};
constinit KnownField<Ref> mirror_keep_alive_list{class_class, "vmKeepAliveList"};

}  // namespace

Ref allocate_keep_alive_link(Thread& thread) { return new_object_array(thread, 2); }

void link_to_anchor(Thread& thread, const Metaspace& metaspace, Ref link, Ref object) {
  const gc::NoSafepointScope no_safepoint;
  const Ref anchor = metaspace.get_anchor();
  const KnownField<Ref>& head = class_class.has_instance(anchor) ? mirror_keep_alive_list : loader_keep_alive_list;
  gc::store_ref(thread, link.get_element_slot(0), object);
  gc::store_ref(thread, link.get_element_slot(1), gc::exchange_ref(thread, anchor.get_slot(head.get_offset()), link));
}

}  // namespace tessera::vm
