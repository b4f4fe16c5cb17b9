// One compilation, from bytecode to machine code.
//
// The parser and value numbering read classes and the heap, so they run as a mutator and poll. All other passes access
// only the graph and run in the blocked state. If any class is unloaded meanwhile, the compilation is aborted.
#pragma once

#include <memory>

#include "vm/jit/code/compiled_code.h"
#include "vm/jit/ir/graph.h"
#include "vm/threads/thread.h"

namespace tessera::vm::jit {

class Compilation {
 public:
  Compilation(Thread& compiler_thread, Method* method, int osr_bci);

  void poll_safepoint();
  // Throws Bailout if a safepoint may have freed classes that this compilation uses.
  void check_no_class_unloaded() const;

  // Each returns whether the assumption holds now; if so, the code is invalidated when it stops holding.
  bool assume_not_overridden(const Method* method);
  bool assume_no_subclass(const Class* type);
  bool assume_no_finalizable_subclass(const Class* type);
  bool assume_call_site_target(Ref call_site);
  // Unloading `type` invalidates the code.
  void add_class_dependency(const Class* type);

  // `slot` is a root with the lifetime of `owner`.
  Node* get_object_constant(const Ref* slot, Class* owner);
  Node* get_mirror_constant(Class* type);
  // The current value at `offset` in the constant `object`, which the caller knows to be immutable. Null if the heap is
  // full.
  Node* load_constant(Node* object, std::size_t offset, Type type);

  Thread& thread;
  Graph graph;
  std::unique_ptr<CompiledCode> code;

 private:
  bool add_assumption(Assumption assumption);

  const std::uint64_t start_unload_count_;
};

// In a pause that unloads classes.
void abort_compilations();

}  // namespace tessera::vm::jit
