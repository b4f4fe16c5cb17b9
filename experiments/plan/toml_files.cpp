#include "experiments/plan/toml_files.h"

#include <toml++/toml.h>

#include <format>
#include <sstream>

#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

constexpr int kExperimentVersion = 1;
const StringList kTopLevelKeys = {"runs", "goal", "workloads", "collectors", "timeout", "scale", "kind"};

using Entries = std::vector<std::pair<std::string, const toml::node*>>;

Entries get_entries_in_file_order(const toml::table& table) {
  Entries entries;
  for (const auto& [key, node] : table) entries.emplace_back(key.str(), &node);
  std::sort(entries.begin(), entries.end(),
            [](const auto& a, const auto& b) { return a.second->source().begin < b.second->source().begin; });
  return entries;
}

// Visits the file's top-level entries, and prefixes errors with the path and line number.
void read_entries(const fs::path& path, const std::function<void(const std::string&, const toml::node&)>& visit) {
  const std::string text = read_file(path);
  if (text.starts_with("\xFF\xFE")) throw_error("{} is UTF-16. Save it as UTF-8 text", path.string());
  toml::table table;
  try {
    table = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw_error("{}:{}: {}. In TOML, a string such as \"10ms\" must be quoted", path.string(),
                error.source().begin.line, error.description());
  }
  for (const auto& [name, node] : get_entries_in_file_order(table)) {
    try {
      visit(name, *node);
    } catch (const Error& error) {
      throw_error("{}:{}: {}", path.string(), node->source().begin.line, error.what());
    }
  }
}

std::string read_scalar(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* number = node.as_floating_point()) return std::format("{}", number->get());
  if (const auto* boolean = node.as_boolean()) return boolean->get() ? "true" : "false";
  throw_error("expected a quoted string or a number");
}

StringList read_scalars(const toml::node& node) {
  if (!node.is_array()) return {read_scalar(node)};
  StringList values;
  for (const toml::node& item : *node.as_array()) values.push_back(read_scalar(item));
  return values;
}

// A table is equivalent to a list of NAME=VALUE.
StringList read_option_values(const OptionSpec& key, const toml::node& node) {
  if (key.name == "program" && node.is_string()) return shell_split(read_scalar(node));
  if (!node.is_table()) return read_scalars(node);
  if (!contains(key.value_name, "=")) throw_error("`{}` takes no table", key.name);
  StringList values;
  for (const auto& [name, item] : get_entries_in_file_order(*node.as_table())) {
    if (is_one_of(name, kTopLevelKeys)) {
      throw_error("`{}` follows [{}], which makes it part of that table: move it above", name, key.name);
    }
    values.push_back(name + "=" + join(read_scalars(*item), key.name == "vary" ? "," : " "));
  }
  return values;
}

std::string quote_toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace

ExperimentOptions read_experiment_file(const fs::path& path) {
  ExperimentOptions options;
  Experiment parsed_experiment;
  read_entries(path, [&](const std::string& name, const toml::node& node) {
    if (to_lower(name) == "version") {
      if (parse_number(read_scalar(node)) == kExperimentVersion) return;
      throw_error("this tessera-lab reads version {} of the format, not {}", kExperimentVersion, read_scalar(node));
    }
    const OptionSpec& key = find_option_spec(name);
    const StringList values = read_option_values(key, node);
    if (!options.emplace(key.name, values).second) throw_error("`{}` is specified twice", key.name);
    if (!key.is_repeatable && values.size() != 1) throw_error("`{}` takes one value", key.name);
    for (const auto& value : values) key.apply(parsed_experiment, value);
  });
  if (options.empty()) throw_error("{} describes no experiment: it has no keys", path.string());
  if (!options.contains("kind")) {
    const bool is_tuning = options.contains("budget") || options.contains("keep");
    options["kind"] = {is_tuning ? "tune" : options.contains("vary") ? "sweep" : "compare"};
  }
  options["directory"] = {
      fs::weakly_canonical(fs::absolute(path).parent_path() / parsed_experiment.directory).string()};
  return options;
}

std::string format_experiment_file(const ExperimentOptions& options) {
  std::string text =
      std::format("# Repeat with: tessera-lab run experiment.toml --out DIR\nversion = {}\n", kExperimentVersion);
  for (const OptionSpec& key : get_option_specs()) {
    const auto specified = options.find(key.name);
    if (specified == options.end()) continue;
    StringList values;
    for (const auto& value : specified->second) values.push_back(quote_toml_string(value));
    text += key.name + " = " + (key.is_repeatable ? "[" + join(values, ", ") + "]" : values.front()) + "\n";
  }
  return text;
}

std::vector<SuiteEntry> read_suite_file(const fs::path& path) {
  std::vector<SuiteEntry> suite;
  read_entries(path, [&](const std::string& name, const toml::node& node) {
    if (!node.is_table()) throw_error("`{}` must be a table such as {{ heap = \"512m\" }}", name);
    SuiteEntry& entry = suite.emplace_back();
    entry.name = name;
    for (const auto& [key, item] : get_entries_in_file_order(*node.as_table())) {
      if (key == "group") {
        entry.group = read_scalar(*item);
      } else if (key == "heap") {
        entry.heap = read_scalar(*item);
      } else if (key == "release" && item->is_integer()) {
        entry.release = item->as_integer()->get();
      } else if (key == "jars" && item->is_table()) {
        for (const auto& [package, jar] : get_entries_in_file_order(*item->as_table()))
          entry.jars.push_back({package, read_scalar(*jar)});
      } else {
        throw_error("`{}` is not group = \"NAME\", heap = \"SIZE\", release = N or jars = {{ PACKAGE = \"JAR\" }}",
                    key);
      }
    }
  });
  return suite;
}

}  // namespace tessera::lab
