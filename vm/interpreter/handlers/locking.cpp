// monitorenter and monitorexit, which synchronized methods use too.
#include "vm/concurrency/monitors.h"
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"

namespace tessera::vm::handlers {
namespace {

const Instruction* enter_monitor_slow_path(const Instruction* pc, Frame& frame, Thread& thread) {
  enter_monitor_or_throw_async(thread, Handle(frame[pc->b].get_ref_slot()));
  return pc + 1;
}

const Instruction* exit_monitor_slow_path(const Instruction* pc, Frame& frame, Thread& thread) {
  exit_monitor(thread, frame[pc->b].get_ref());
  return pc + 1;
}

}  // namespace

void execute_monitorenter(const Instruction* pc, Frame& frame, Thread& thread) {
  Ref object = frame[pc->b].get_ref();
  if (!object) [[gnu::musttail]]
    return throw_null_pointer(pc, frame, thread);
  if (!try_enter_monitor(thread, object)) [[gnu::musttail]]
    return enter_slow_path<enter_monitor_slow_path>(pc, frame, thread);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

void execute_monitorexit(const Instruction* pc, Frame& frame, Thread& thread) {
  Ref object = frame[pc->b].get_ref();
  if (!object) [[gnu::musttail]]
    return throw_null_pointer(pc, frame, thread);
  if (!try_exit_monitor(thread, object)) [[gnu::musttail]]
    return enter_slow_path<exit_monitor_slow_path>(pc, frame, thread);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

}  // namespace tessera::vm::handlers
