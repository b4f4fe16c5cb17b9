#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include "gc/g1/policy.h"
#include "gc/replay/replay.h"

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3 || argv[1][0] == '-') {
    std::cerr << "usage: tessera-replay EVENT_LOG [POLICY]\n"
                 "Runs a G1 policy over a run that -XX:EventLog recorded. The policies are:";
    for (const auto& [name, factory] : tessera::gc::get_policy_registry()) std::cerr << ' ' << name;
    std::cerr << '\n';
    return 2;
  }
  try {
    std::ifstream log(argv[1]);
    if (!log) throw std::runtime_error(std::strerror(errno));
    tessera::gc::replay_event_log(log, argc == 3 ? argv[2] : "", std::cout);
    return 0;
  } catch (const std::runtime_error& error) {
    std::cerr << "tessera-replay: " << argv[1] << ": " << error.what() << '\n';
    return 1;
  }
}
