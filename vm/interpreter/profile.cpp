#include "vm/interpreter/profile.h"

#include "vm/bytecode/bytecode.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/linking/dispatch.h"
#include "vm/translated_code/code.h"

namespace tessera::vm {
namespace {

const Instruction* find_instruction(const Method& method, int bci, Site::Kind kind) {
  const Code* code = method.code.load(std::memory_order_acquire);
  const Site* site = code != nullptr ? code->find_site(bci, kind) : nullptr;
  return site != nullptr ? code->get_instruction(site->offset) : nullptr;
}

const Instruction* find_linked_instruction(const Method& method, int bci, Site::Kind kind) {
  const Instruction* pc = find_instruction(method, bci, kind);
  return pc != nullptr && __atomic_load_n(&pc->handler, __ATOMIC_ACQUIRE) != handlers::link_instruction ? pc : nullptr;
}

}  // namespace

std::uint32_t get_block_execution_count(const Method& method, int bci) {
  const Instruction* pc = find_instruction(method, bci, Site::kCount);
  return pc != nullptr ? pc->c : 0;
}

// The invocation counter is the method's first instruction.
std::uint32_t get_invocation_count(const Method& method) {
  const Code* code = method.code.load(std::memory_order_acquire);
  return code != nullptr && code->get_instruction(0)->handler == handlers::count_entry ? code->get_instruction(0)->c
                                                                                       : 0;
}

const TypeProfile* find_type_profile(const Method& method, int bci) {
  const Instruction* pc = find_instruction(method, bci, Site::kTypeProfile);
  return pc != nullptr ? &pc->cast_to<TypeProfileInstruction>().profile : nullptr;
}

bool is_linked(const Method& method, int bci) {
  for (Site::Kind kind : {Site::kLinked, Site::kCall, Site::kTypeTest}) {
    if (find_linked_instruction(method, bci, kind) != nullptr) return true;
  }
  return false;
}

LinkedCall get_linked_call(const Method& method, int bci) {
  const Instruction* pc = find_linked_instruction(method, bci, Site::kCall);
  if (pc == nullptr) return {};
  const auto& call = pc->cast_to<CallInstruction>();
  if (call.method == nullptr) return {call.adapter->method, false, call.adapter->appendix};
  bool is_special = decode_bytecode(method.bytecode, bci).op == Op::kInvokespecial;
  return {call.method, !is_special && !is_statically_bound(*call.method), nullptr};
}

gc::SiteId get_allocation_site(const Method& method, int bci) {
  const Instruction* pc = find_linked_instruction(method, bci, Site::kLinked);
  return pc != nullptr ? pc->cast_to<WideInstruction>().header.get_allocation_site() : gc::SiteId{};
}

}  // namespace tessera::vm
