// Instance and static fields.
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/interpreter/handlers/heap_access.h"

namespace tessera::vm::handlers {
namespace {

struct ReferentAccess {
  static Value load_from_heap(Thread& thread, std::byte* address) {
    return gc::load_weak(thread, gc::Slot(reinterpret_cast<Ref*>(address)));
  }
};

template <class Access>
void get_field(const Instruction* pc, Frame& frame, Thread& thread) {
  Ref object = frame[pc->b].get_ref();
  if (!object) [[gnu::musttail]]
    return throw_null_pointer(pc, frame, thread);
  frame[pc->a] = Access::load_from_heap(thread, object.get_address() + pc->c);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

template <class Access>
void put_field(const Instruction* pc, Frame& frame, Thread& thread) {
  Ref object = frame[pc->b].get_ref();
  if (!object) [[gnu::musttail]]
    return throw_null_pointer(pc, frame, thread);
  Access::store_to_heap(thread, object.get_address() + pc->c, frame[pc->a]);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

template <class Access>
void get_static(const Instruction* pc, Frame& frame, Thread& thread) {
  frame[pc->a] = Access::load_from_heap(thread, pc->cast_to<WideInstruction>().root->get_address() + pc->c);
  [[gnu::musttail]] return dispatch_instruction(pc->get_next<WideInstruction>(), frame, thread);
}

template <class Access>
void put_static(const Instruction* pc, Frame& frame, Thread& thread) {
  Access::store_to_heap(thread, pc->cast_to<WideInstruction>().root->get_address() + pc->c, frame[pc->a]);
  [[gnu::musttail]] return dispatch_instruction(pc->get_next<WideInstruction>(), frame, thread);
}

}  // namespace

Handler select_field_handler(const Field& field, bool is_put) {
  if (!is_put && is_referent(field)) return get_field<ReferentAccess>;
  auto select_handler = [&]<class Access>(Access) -> Handler {
    if (field.flags.is_static()) return is_put ? put_static<Access> : get_static<Access>;
    return is_put ? put_field<Access> : get_field<Access>;
  };
  return field.flags.is_volatile() ? dispatch_on_access<true>(field.type, select_handler)
                                   : dispatch_on_access<false>(field.type, select_handler);
}

}  // namespace tessera::vm::handlers
