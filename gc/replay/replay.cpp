#include "gc/replay/replay.h"

#include <algorithm>
#include <format>
#include <istream>
#include <nlohmann/json.hpp>
#include <ostream>

#include "gc/events/json_writer.h"
#include "gc/g1/policy.h"

namespace tessera::gc {
namespace {

using Json = nlohmann::json;

// Two years in nanoseconds. Policies add such numbers without checking.
constexpr std::int64_t kMaxNumber = std::int64_t{1} << 56;

struct CorruptLogError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A member that the log lacks, because an earlier release wrote it, keeps its default.
template <class T>
void read_value(const Json& json, T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    if (json.is_number() && (json < -1 || json > kMaxNumber)) throw CorruptLogError(json.dump() + " is out of range");
    json.get_to(value);
  } else if constexpr (requires { value.begin(); }) {
    for (const Json& element : json) read_value(element, value.emplace_back());
  } else {
    T::for_each_member(value, [&](const char* name, auto& field) {
      if (const auto found = json.find(name); found != json.end()) read_value(*found, field);
    });
  }
}

template <class T>
T read_member(const Json& json, const char* name) {
  T value;
  read_value(json.at(name), value);
  return value;
}

template <class T>
std::string to_json_text(const T& record) {
  JsonWriter json;
  json.write_value(record);
  return json.get_text();
}

std::string format_summary(const PausePlan& plan) {
  return std::format("{}{} old ({}), {:.2f} ms{}",
                     plan.promote_in_place ? "in place, " : std::format("age {}, ", plan.tenuring_threshold),
                     plan.old_regions.size(), plan.old_bound, plan.predicted_ns / 1e6,
                     plan.start_marking ? ", mark" : "");
}

std::string format_summary(const NextPlan& next) {
  return std::format("eden {}K ({}), mark at {}M", next.eden_bytes >> 10, next.eden_bound,
                     next.marking_threshold_bytes >> 20);
}

std::string format_summary(const CandidateChoice& choice) {
  std::string text = std::format("{} regions ({}):", choice.regions.size(), choice.bound);
  for (std::size_t rank = 0; rank < std::min<std::size_t>(choice.regions.size(), 4); ++rank) {
    text += std::format(" {}", choice.regions[rank].index);
  }
  return text;
}

class Replayer {
 public:
  Replayer(const Json& start_record, std::string name, std::ostream& out) : out_(out) {
    if (!start_record.contains("format")) throw std::runtime_error("this is not a file that -XX:EventLog wrote");
    if (start_record.at("format") != 1) throw std::runtime_error("a later release of Tessera wrote this log");
    if (!start_record.contains("policy"))
      throw std::runtime_error("only G1 has a policy, and this log is from " + start_record.at("collector").dump());
    if (name.empty()) name = start_record.at("policy");
    const auto settings = read_member<PolicySettings>(start_record, "settings");
    if (std::min({settings.region_bytes, settings.max_heap_bytes, settings.workers, settings.goal_ns,
                  settings.survivor_ratio, settings.new_ratio + 1, settings.mixed_count_target + 1}) < 1) {
      throw CorruptLogError("a setting that policies divide by is missing or zero");
    }
    policy_ = make_policy(name, settings);
    out_ << std::format("{:<9} {:<10} {:<48}   {}\n", "pause", "question",
                        "recorded: " + start_record.at("policy").get<std::string>(), "replayed: " + name);
  }

  // In the order in which G1 calls the policy.
  void replay_record(const Json& record) {
    replay_decision(record, "plan", &G1Policy::plan_pause);
    replay_decision(record, "candidates", &G1Policy::choose_candidates);
    replay_decision(record, "next", &G1Policy::plan_next_pause);
  }

  ReplaySummary counts;

 private:
  template <class Input, class Decision>
  void replay_decision(const Json& record, const char* decision_name, Decision (G1Policy::*decide)(const Input&)) {
    const auto found = record.find(decision_name);
    if (found == record.end()) return;
    const auto recorded = read_member<Decision>(*found, "decision");
    const Decision replayed = (*policy_.*decide)(read_member<Input>(*found, "input"));
    const bool is_match = to_json_text(recorded) == to_json_text(replayed);
    ++counts.decision_count;
    counts.mismatch_count += is_match ? 0 : 1;
    const std::string pause = record.contains("id") ? std::format("GC({})", record.at("id").get<int>()) : "start";
    out_ << std::format("{:<9} {:<10} {:<48} {} {}\n", pause, decision_name, format_summary(recorded),
                        is_match ? '=' : '*', format_summary(replayed));
  }

  std::ostream& out_;
  std::unique_ptr<G1Policy> policy_;
};

}  // namespace

ReplaySummary replay_event_log(std::istream& log, std::string policy_name, std::ostream& out) {
  std::string line;
  std::size_t line_number = 1;
  const auto make_line_error = [&](const std::exception& error) {
    return std::runtime_error(std::format("line {} is damaged: {}", line_number, error.what()));
  };
  try {
    std::getline(log, line);
    const Json start_record = Json::parse(line, nullptr, false);
    Replayer replayer(start_record, std::move(policy_name), out);
    replayer.replay_record(start_record);
    // A last line without its newline was truncated by a crash.
    for (++line_number; std::getline(log, line) && (!log.eof() || Json::accept(line)); ++line_number) {
      if (line.find_first_not_of(" \r") != std::string::npos) replayer.replay_record(Json::parse(line));
    }
    out << std::format("{} decisions, {} different\n", replayer.counts.decision_count, replayer.counts.mismatch_count);
    return replayer.counts;
  } catch (const Json::exception& error) {
    throw make_line_error(error);
  } catch (const CorruptLogError& error) {
    throw make_line_error(error);
  }
}

}  // namespace tessera::gc
