// Translates the bytecode of one activation, the compiled method's or an inlined one's, into SSA form.
//
// Blocks are parsed in reverse postorder, so all predecessors of a block have been parsed before it, except on loop
// back edges. Code that has never run or is not linked becomes a trap, and so does a check until it has failed once.
//
// A bytecode's operands stay in their slots until it pushes its result, so deoptimization can reexecute it.
#pragma once

#include "vm/jit/code/method_record.h"
#include "vm/jit/frontend/builder.h"
#include "vm/jit/runtime/entries.h"

namespace tessera::vm::jit {

using Arguments = std::span<Node* const>;

// Builds the compilation's graph.
void build_graph(Compilation& compilation);

class Parser {
 public:
  Parser(Builder& builder, Method* method, Parser* caller);

  void parse_method();
  void parse_osr_entry(int bci);

  // For intrinsics.
  Builder& get_builder() { return builder_; }
  const Method& get_method() const { return *method_; }
  const Parser* get_caller() const { return caller_; }
  bool has_trapped(DeoptReason reason) const { return record_.has_trapped(bytecode_.bci, reason); }
  DeoptState* get_state_before();
  void add_guard(Test test, DeoptReason reason);
  Node* add_safepoint(Node* node);
  Node* add_new_instance(Class* type, gc::SiteId site);
  Node* add_new_array(Node* length, Node* header, Type element, RefType type);
  Node* add_new_array(Node* length, Class* array_class, gc::SiteId site);
  Node* add_method_call(Method* target, Arguments arguments, Dispatch dispatch = Dispatch::kDirect);  // not inlined
  Node* inline_or_call_method(Method* target, Arguments arguments);

 private:
  using Slots = std::span<Node*>;
  using Step = ParsePlan::Step;

  // The edges into a step that have been parsed.
  struct IncomingEdges {
    std::vector<Block*> blocks;
    std::vector<Slots> slots;
    Block* loop_header = nullptr;
    Slots loop_slots;
  };

  // parser.cpp: frames, blocks and states.
  Node* parse_inlined_method(Arguments arguments);
  void parse_body(Arguments arguments);
  void parse_steps(const ParsePlan& plan);
  void enter_step(IncomingEdges& incoming);
  void begin_loop(IncomingEdges& incoming);
  void jump_to_step(int step);
  void begin_bytecode(const Bytecode& bytecode);
  void add_return(Node* result);
  void unlock_method();
  unsigned get_stack_start() const { return method_->max_locals + 1U; }
  Node*& get_monitor_slot() { return slots_[method_->max_locals]; }
  bool is_live(unsigned slot) const { return slot >= method_->max_locals || analysis_.is_live(bytecode_.bci, slot); }
  void push_operand(Node* value);
  Node* pop_operand(Kind kind);
  DeoptState* capture_state(unsigned stack_top);
  DeoptState* get_state_in_call();
  std::uint32_t get_step_count(int step) const;

  // branches.cpp
  void parse_conditional(Test test);
  void fold_boolean_in_state(Test test, bool outcome);
  void parse_comparison();
  void parse_switch();
  void add_case_search(Node* key, std::span<const int> cases, PendingMerge& default_edges);
  void add_jump_table(Node* key, PendingMerge& default_edges);
  void jump_to_case(int successor);

  // bytecodes.cpp
  void parse_bytecode();
  void parse_arithmetic();
  void parse_stack_operation();
  void parse_constant();

  // objects.cpp
  Class* get_resolved_class_or_trap();
  void check_initialized(Class* type);
  RefType get_declared_type(const Class& context, std::string_view descriptor) const;
  void parse_field_access();
  Node* load_field(Node* base, const Field& field);
  Node* fold_constant_field(Node* base, const Field& field);
  Address pop_checked_element_address(Type type);
  void parse_element_load();
  void parse_element_store();
  void check_storable(Node* array, Node* value);
  void parse_allocation();
  void parse_type_test();
  Node* get_type_test_operand(Class* type);

  // exceptions.cpp
  void add_trap(DeoptReason reason);
  void add_check(Test test, CheckError error, std::initializer_list<Node*> error_arguments = {});
  void check_non_null(Node* object);
  bool has_handler_or_monitor() const;
  bool is_exception_expected() const;
  Node* add_call_node(Node* call_node, DeoptState* state);
  Node* call_runtime(RuntimeEntry entry, std::int64_t operand, Arguments arguments);
  void throw_exception(Node* exception);
  void add_exception_trap(Node* exception);

  // calls.cpp
  void parse_call();
  Node* invoke_method(Method* target, Arguments arguments);
  Node* invoke_virtual_method(Method* resolved_method, Arguments arguments, Class* referenced_class);
  Node* invoke_by_profile(Method* resolved_method, Arguments arguments);
  Node* add_dispatched_call(Method* resolved_method, Arguments arguments);
  Node* invoke_method_handle(Method* intrinsic, Arguments arguments);
  bool needs_finalizer_check(Node* object);

  // inlining.cpp
  const char* find_inlining_failure(Method* target) const;  // null if `target` can be inlined

  Builder& builder_;
  Graph& graph_;
  Method* const method_;
  Parser* const caller_;
  const unsigned depth_;
  const unsigned inline_level_;  // the depth without the methods that are always inlined
  MethodRecord& record_;
  const MethodAnalysis& analysis_;

  const ParsePlan* plan_ = nullptr;
  std::vector<IncomingEdges> incoming_edges_;
  const Step* step_ = nullptr;
  float frequency_per_count_ = 0;
  PendingMerge returns_;

  Slots slots_;  // as in DeoptState; the second slot of a long or double is null
  unsigned stack_top_;
  Bytecode bytecode_{};
  unsigned stack_top_before_ = 0;
  DeoptState* state_before_ = nullptr;
  DeoptState* state_in_call_ = nullptr;
};

}  // namespace tessera::vm::jit
