// Reads -Xlog:SELECTION[:OUTPUT[:DECORATORS[:OPTIONS]]] and sends each line to the outputs that select it.
#include "gc/log/log.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <format>
#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "base/print.h"
#include "base/text.h"
#include "gc/flags/options.h"
#include "gc/log/configuration.h"
#include "gc/log/output.h"

namespace tessera::gc {
namespace {

// Every tag of HotSpot 17 and 25. Selecting one that Tessera never writes gets a warning, not an error.
constexpr std::string_view kHotSpotTags =
    "add age alloc annotation aot arguments array attach barrier biasedlocking blocks bot breakpoint bytecode cause "
    "cds census class classhisto cleanup codecache compaction compilation condy constantpool constraints container "
    "continuations coops cpu cset data datacreation dcmd decoder defaultmethods deoptimization dependencies director "
    "dump dynamic ergo event exceptions exit fastlock finalizer fingerprint free freelist gc handshake hashtables "
    "heap heapdump humongous ihop iklass indy init inlinecache inlining install interpreter itables jfr jit jmethod "
    "jni jvmci jvmti lambda library link liveness load loader logging malloc map mark marking membername memops "
    "metadata metaspace methodcomparator methodhandles methodtrace mirror mmu module monitorinflation monitormismatch "
    "monitortable native nestmates nmethod nmt normalize numa objecttagging obsolete oldobject oom oopmap oops "
    "oopstorage os owner page pagesize parser patch path perf periodic phases plab placeholders preempt preorder "
    "preview promotion protectiondomain ptrqueue purge record redefine ref refine region reloc remset resolve "
    "safepoint sampling scavenge sealed setting smr stackbarrier stackmap stacktrace stackwalk start startup "
    "startuptime state stats streaming stringdedup stringtable stubs subclass survivor suspend sweep symboltable "
    "system table task thread throttle time timer tlab tracking training trimnative unload unmap unshareable update "
    "valuebasedclasses verification verify vmmutex vmoperation vmthread vtables vtablestubs workgang";

constexpr std::string_view kUsage = R"(Usage: -Xlog[:SELECTION[:OUTPUT[:DECORATORS[:OPTIONS]]]], or -Xlog:disable

SELECTION   A comma-separated list of TAG[+TAG...][*][=LEVEL]; a later item overrides an earlier one. Without *, an
            item selects exactly that tag set; with *, every tag set that contains it. "all" selects every tag set.
LEVEL       off, trace, debug, info (the default), warning or error.
OUTPUT      stdout (the default), stderr or [file=]NAME. In NAME, %p is the process id and %t the start time.
DECORATORS  none, or a comma-separated list of time (t), utctime (utc), uptime (u), timemillis (tm),
            uptimemillis (um), timenanos (tn), uptimenanos (un), hostname (hn), pid (p), tid (ti), level (l) and
            tags (tg). The default is uptime,level,tags.
OPTIONS     For a file: filecount=N and filesize=SIZE, by default 5 and 20m. filecount=0 disables rotation.

Tags, levels and decorators are case-insensitive. Example: -Xlog:gc*,safepoint:file=gc.log:time,uptime
)";

// Splits at the colons that are outside double quotes, and drops the quotes.
std::vector<std::string> split_fields(std::string_view specification) {
  std::vector<std::string> fields(1);
  bool is_quoted = false;
  for (const char character : specification) {
    if (character == '"') {
      is_quoted = !is_quoted;
    } else if (character == ':' && !is_quoted) {
      fields.emplace_back();
    } else {
      fields.back() += character;
    }
  }
  if (is_quoted || fields.size() > 4) {
    throw FlagError(std::format("Invalid -Xlog:{}: the form is SELECTION:OUTPUT:DECORATORS:OPTIONS", specification));
  }
  fields.resize(4);
  return fields;
}

LogLevel parse_level(std::string_view name) {
  const auto* const found = std::ranges::find(kLevelNames, name);
  if (found != kLevelNames.end()) return static_cast<LogLevel>(found - kLevelNames.begin());
  throw FlagError(std::format("Invalid level '{}' in log selection.{}", name,
                              base::format_suggestion(name, {kLevelNames.begin(), kLevelNames.end()})));
}

}  // namespace

class LogConfiguration {
 public:
  // Never destroyed: threads may log while the process exits.
  static LogConfiguration& get_instance() {
    static auto* const configuration = new LogConfiguration;
    return *configuration;
  }

  void add_tag_set(LogTags& tags) { tag_sets_.push_back(&tags); }

  void apply_specification(std::string_view specification) {
    const std::lock_guard guard(lock_);
    if (specification == "disable") {
      reset_routes(LogLevel::kOff);
    } else if (specification == "help") {
      print_help();
      std::fflush(stdout);
      std::_Exit(0);
    } else if (specification == "async" || specification == "async:drop" || specification == "async:stall") {
      print_warning("-Xlog:async has no effect: the log is always written outside pauses");
    } else {
      const std::vector<std::string> fields = split_fields(specification);
      Route& route = get_or_create_route(fields[1]);
      const std::string selection = fields[0].empty() ? "all" : base::to_lower_case(fields[0]);
      for (const std::string_view item : base::split_string(selection, ',')) apply_selection(route, item);
      if (!fields[2].empty()) route.output.set_decorators(base::to_lower_case(fields[2]));
      if (!fields[3].empty()) route.output.set_options(fields[3]);
      update_min_levels();
    }
  }

  void open_outputs() {
    for (Route& route : routes_) route.output.open_file();
  }

  void reset_routes(LogLevel level) {
    routes_.clear();
    get_or_create_route("stdout").default_level = level;
    update_min_levels();
  }

  void write_line(const LogTags& tags, base::Nanos time_ns, std::string_view line, LogLevel level) {
    const std::lock_guard guard(lock_);
    for (Route& route : routes_) {
      if (level >= route.get_level(tags)) route.output.write_line(time_ns, level, tags.get_tags(), line);
    }
  }

  bool is_logged_to_stdout(const LogTags& tags) {
    const std::lock_guard guard(lock_);
    return get_or_create_route("stdout").get_level(tags) <= LogLevel::kInfo;
  }

 private:
  struct Route {
    explicit Route(std::string name) : output(std::move(name)) {}
    LogLevel get_level(const LogTags& tags) const {
      const auto found = levels.find(&tags);
      return found != levels.end() ? found->second : default_level;
    }

    LogOutput output;
    std::map<const LogTags*, LogLevel> levels;
    LogLevel default_level = LogLevel::kOff;
  };

  LogConfiguration() { reset_routes(LogLevel::kWarning); }

  Route& get_or_create_route(std::string name) {
    if (name.empty() || name == "#0") name = "stdout";
    if (name == "#1") name = "stderr";
    if (name != "stdout" && name != "stderr" && !name.starts_with("file=")) name.insert(0, "file=");
    if (name == "file=") throw FlagError("Invalid output in -Xlog: file= needs a name");
    const auto found =
        std::ranges::find_if(routes_, [&](const Route& route) { return route.output.get_name() == name; });
    return found != routes_.end() ? *found : routes_.emplace_back(name);
  }

  // `item` is tag[+tag...][*][=level].
  void apply_selection(Route& route, std::string_view item) {
    std::string_view pattern = item.substr(0, item.find('='));
    const LogLevel level = pattern == item ? LogLevel::kInfo : parse_level(item.substr(pattern.size() + 1));
    const bool has_wildcard = pattern.ends_with('*') || pattern == "all";
    if (pattern.ends_with('*')) pattern.remove_suffix(1);
    const std::vector<std::string_view> selected_tags =
        pattern == "all" ? std::vector<std::string_view>() : base::split_string(pattern, '+');
    check_tags(selected_tags);

    bool has_match = false;
    for (const LogTags* tag_set : tag_sets_) {
      const std::vector<std::string_view> tags = base::split_string(tag_set->get_tags(), ',');
      const auto is_in_set = [&](std::string_view tag) { return std::ranges::count(tags, tag) != 0; };
      if (!std::ranges::all_of(selected_tags, is_in_set) || (!has_wildcard && tags.size() != selected_tags.size()))
        continue;
      route.levels[tag_set] = level;
      has_match = true;
    }
    if (!has_match && level != LogLevel::kOff) print_warning(std::format("No tag set matches selection: {}", item));
  }

  void check_tags(const std::vector<std::string_view>& selected_tags) const {
    std::vector<std::string_view> known_tags = base::split_string(kHotSpotTags, ' ');
    for (const LogTags* tag_set : tag_sets_)
      std::ranges::copy(base::split_string(tag_set->get_tags(), ','), std::back_inserter(known_tags));
    for (const std::string_view tag : selected_tags) {
      if (std::ranges::count(known_tags, tag) != 0) continue;
      throw FlagError(
          std::format("Invalid tag '{}' in log selection.{}", tag, base::format_suggestion(tag, known_tags)));
    }
  }

  void print_help() const {
    std::set<std::string> names;
    for (const LogTags* tag_set : tag_sets_) {
      std::string name = tag_set->get_tags();
      std::ranges::replace(name, ',', '+');
      names.insert(std::move(name));
    }
    base::print_to_stream(stdout, "{}\nTag sets that Tessera writes:\n", kUsage);
    for (const std::string& name : names) base::print_to_stream(stdout, "  {}\n", name);
    base::print_to_stream(
        stdout,
        "\nHotSpot's tags, which are all accepted (a selection that matches no tag set gets a warning):\n  {}\n",
        kHotSpotTags);
  }

  void update_min_levels() {
    for (LogTags* tag_set : tag_sets_) {
      tag_set->min_level_ = LogLevel::kOff;
      for (const Route& route : routes_) tag_set->min_level_ = std::min(tag_set->min_level_, route.get_level(*tag_set));
    }
  }

  base::Mutex<base::LockRank::kLog> lock_;
  std::vector<LogTags*> tag_sets_;
  std::list<Route> routes_;
};

LogTags::LogTags(const char* tags) : tags_(tags) { LogConfiguration::get_instance().add_tag_set(*this); }

void LogTags::write_line_at(base::Nanos time_ns, std::string_view line, LogLevel level) const {
  if (is_enabled(level)) LogConfiguration::get_instance().write_line(*this, time_ns, line, level);
}

void configure_log(std::string_view specification) {
  LogConfiguration::get_instance().apply_specification(specification);
}
bool is_logged_to_stdout(const LogTags& tags) { return LogConfiguration::get_instance().is_logged_to_stdout(tags); }
void open_logs() { LogConfiguration::get_instance().open_outputs(); }
void reset_logs() { LogConfiguration::get_instance().reset_routes(LogLevel::kWarning); }

}  // namespace tessera::gc
