// Writes the policy's inputs and decisions to the event log.
#pragma once

#include "gc/config/heap_flags.h"
#include "gc/events/events.h"
#include "gc/events/json_writer.h"

namespace tessera::gc {

template <class Input, class Decision>
void write_decision(JsonWriter& json, const char* decision_name, const Input& input, const Decision& decision) {
  json.member(decision_name, [&] {
    json.member("input", input);
    json.member("decision", decision);
  });
}

template <class Input, class Decision>
void log_decision(PauseEvent& event, const char* decision_name, Input input, Decision decision) {
  if (event_log_file->empty()) return;
  event.details = [previous_details = std::move(event.details), decision_name, input = std::move(input),
                   decision = std::move(decision)](JsonWriter& json) {
    if (previous_details) previous_details(json);
    write_decision(json, decision_name, input, decision);
  };
}

}  // namespace tessera::gc
