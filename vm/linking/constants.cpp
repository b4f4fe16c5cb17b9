#include "vm/linking/constants.h"

#include "vm/linking/call_sites.h"
#include "vm/linking/pool_entries.h"
#include "vm/linking/resolution.h"
#include "vm/runtime/metaspace.h"
#include "vm/runtime/string_table.h"
#include "vm/threads/thread.h"

namespace tessera::vm {
namespace {

Ref create_constant(Thread& thread, Class* referrer, unsigned index) {
  switch (referrer->pool.get_tag(index)) {
    case Tag::kString: return intern_java_string(thread, referrer->pool.get_text(index));
    case Tag::kMethodType: return create_method_type(thread, referrer, referrer->pool.get_text(index));
    case Tag::kMethodHandle: return create_handle_constant(thread, referrer, index);
    default: return create_dynamic_constant(thread, referrer, index);
  }
}

}  // namespace

const Ref* resolve_object_constant(Thread& thread, Class* referrer, unsigned index) {
  if (referrer->pool.get_tag(index) == Tag::kClass) return resolve_class(thread, referrer, index)->mirror_slot;
  return static_cast<Ref*>(resolve_entry(thread, referrer, index, [&] {
    Local constant(thread, create_constant(thread, referrer, index));
    return referrer->metaspace->retain_object(thread, constant);
  }));
}

}  // namespace tessera::vm
