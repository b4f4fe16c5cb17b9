// The JDK's JMX agent, which any -Dcom.sun.management option requests.
#include <algorithm>
#include <format>

#include "vm/config/runtime_state.h"
#include "vm/runtime/well_known.h"
#include "vm/services/services.h"

namespace tessera::vm {
namespace {

constinit KnownClass agent_class{"jdk/internal/agent/Agent"};
constinit KnownMethod start_agent{agent_class, "startAgent", "()V"};

auto count_properties(const Settings& settings, std::string_view prefix) {
  return std::ranges::count_if(settings.properties,
                               [&](const auto& property) { return property.first.starts_with(prefix); });
}

bool is_agent_requested(const Settings& settings) { return count_properties(settings, "com.sun.management") != 0; }

}  // namespace

void add_management_agent_module(Settings& settings) {
  if (!is_agent_requested(settings)) return;
  constexpr std::string_view kPrefix = "jdk.module.addmods.";
  settings.properties.emplace_back(std::format("{}{}", kPrefix, count_properties(settings, kPrefix)),
                                   "jdk.management.agent");
}

void start_management_agent(Thread& thread) {
  if (is_agent_requested(runtime.settings)) start_agent(thread);
}

}  // namespace tessera::vm
