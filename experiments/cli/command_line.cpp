#include "experiments/cli/command_line.h"

#include <boost/program_options.hpp>
#include <format>
#include <iostream>

#include "experiments/plan/workloads.h"
#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

namespace po = boost::program_options;

struct Command {
  std::string name;
  std::string operands;
  std::string summary;
  std::string examples;
};

const std::string kProgramOperands = "[WORKLOAD...] [OPTION...] --out DIR [-- JAVA-ARGUMENTS]";

const std::vector<Command> kCommands = {
    {"compare", kProgramOperands, "Compare collectors, VMs or named sets of flags", R"(
  tessera-lab compare Cache --collectors g1,serial,parnew --goal 10 --out results/cache
  tessera-lab compare heap --vm tessera --vm hotspot=java --baseline hotspot --out results/vms
  tessera-lab compare --config small='-Xmn64m' --out results/mine -- -Xmx1g -cp classes Main
  tessera-lab compare --vm java --start ./start.sh --ready 'curl -sf localhost:8080' --warmup 30s \
      --load 'wrk --latency -d60 http://localhost:8080' --minimize request-p99 --out results/service
  tessera-lab compare Cache --rate 50% --threads 2 --minimize request-p99.9 --out results/latency)"},
    {"sweep", kProgramOperands, "Measure a grid or a random sample of flag values", R"(
  tessera-lab sweep Cache --vary MaxGCPauseMillis=5,10,20 \
      --vary InitiatingHeapOccupancyPercent=25..65:20 --out results/grid
  tessera-lab sweep Trees --collectors g1,serial --vary heap=1.5x,2x,4x --out results/heaps
  tessera-lab sweep Graph --vary G1HeapRegionSize=1m..16m:*2 --executor slurm --out results/regions)"},
    {"tune", kProgramOperands, "Search for better flags, and confirm them on fresh runs", R"(
  tessera-lab tune Cache --minimize p99 --keep 'wall<=1.05x' --budget 10m --out results/tuned
  tessera-lab tune --vm java --minimize wall --keep 'max<=50' --out results/mine -- -Xmx2g -jar app.jar)"},
    {"run", "FILE.toml [OPTION...]", "Run an experiment file; options override its keys", R"(
  tessera-lab run experiments/examples/collectors.toml
  tessera-lab run results/cache/experiment.toml --runs 10 --out results/again)"},
    {"analyze", "LOG... [OPTION...]", "Read GC logs of Tessera, or of HotSpot 8 to 25", R"(
  tessera-lab analyze gc.log* --goal 50 --out results/production
  tessera-lab analyze before.log after.log.gz --json)"},
    {"report", "DIR [OPTION...]", "Write the report of a results directory again", R"(
  tessera-lab report results/cache --figures)"},
};

void print_overview() {
  std::cout << "Usage: tessera-lab COMMAND ...\n\nRuns pause-time experiments on Tessera or any other JVM, and reports "
               "on them.\n\n";
  for (const Command& command : kCommands) std::cout << std::format("  {:<9}{}\n", command.name, command.summary);
  std::cout
      << "\nExamples:\n  tessera-lab compare Cache --goal 10 --out results/cache\n  tessera-lab analyze gc.log\n\n"
         "tessera-lab COMMAND --help lists a command's options, with more examples.\n";
}

const Command& find_command(const std::string& name) {
  StringList names;
  for (const Command& command : kCommands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw_error("unknown command `{}`.{} The commands are {}", name, suggest_name(name, names), join(names, ", "));
}

bool runs_programs(const std::string& command) { return command != "analyze" && command != "report"; }

bool accepts_option(const std::string& command, const OptionSpec& key) {
  if (!runs_programs(command)) return command == "analyze" && key.name == "goal";
  return !key.value_name.empty() &&
         (command == "run" || key.experiment_kinds.empty() || contains(key.experiment_kinds, command));
}

po::options_description describe_options(const std::string& command, CommandLine& command_line) {
  po::options_description options("Options", 110, 70);
  auto add_option = options.add_options();
  if (command != "report")
    add_option("out", po::value<std::string>()->value_name("DIR"),
               runs_programs(command) ? "the results directory; the same command resumes or extends it"
                                      : "write the report here");
  for (const OptionSpec& key : get_option_specs()) {
    const std::string help = command == "analyze" ? "the pause goal to compare pauses with" : key.help;
    if (accepts_option(command, key))
      add_option(key.name.c_str(), po::value<StringList>()->value_name(key.value_name), help.c_str());
  }
  if (runs_programs(command)) {
    add_option("dry-run", po::bool_switch(&command_line.dry_run), "check the flags and print the plan");
    add_option("retry-failed", po::bool_switch(&command_line.retry_failed), "rerun the failed runs");
  }
  if (command == "analyze")
    add_option("json", po::bool_switch(&command_line.json), "print an array with one object for each log");
  add_option("figures", po::bool_switch(&command_line.exports_charts),
             "also write each chart as SVG, with its data as CSV");
  add_option("help,h", "show this text");
  return options;
}

// Option values may be VM flags, so an option consumes the next argument even if it is empty or starts with a dash.
std::vector<po::option> consume_option_value(StringList& arguments, const po::options_description& options) {
  const auto* option = arguments[0].starts_with("--") ? options.find_nothrow(arguments[0].substr(2), false) : nullptr;
  if (option == nullptr || option->semantic()->max_tokens() == 0 || arguments.size() < 2) return {};
  po::option parsed_option(option->long_name(), {arguments[1]});
  arguments.erase(arguments.begin(), arguments.begin() + 2);
  return {parsed_option};
}

po::variables_map parse_options(const StringList& arguments, const po::options_description& options,
                                StringList& operands) {
  po::variables_map values;
  try {
    const po::parsed_options parsed =
        po::command_line_parser(arguments)
            .options(options)
            .style(po::command_line_style::unix_style ^ po::command_line_style::allow_guessing)
            .extra_style_parser([&](StringList& remaining) { return consume_option_value(remaining, options); })
            .run();
    operands = po::collect_unrecognized(parsed.options, po::include_positional);
    po::store(parsed, values);
    po::notify(values);
  } catch (const po::unknown_option& error) {
    const std::string name = error.get_option_name();
    StringList known_options;
    for (const auto& option : options.options()) known_options.push_back("--" + option->long_name());
    throw_error("this command has no option {}.{}", name,
                name.starts_with("--") ? suggest_name(name.substr(0, name.find('=')), known_options)
                                       : " VM flags go in --flags, or after --");
  } catch (const po::error& error) {
    throw_error("{}", error.what());
  }
  return values;
}

}  // namespace

CommandLine read_command_line(const StringList& arguments) {
  CommandLine command_line;
  command_line.command_text = "tessera-lab " + shell_join(arguments);
  if (arguments.empty() || is_one_of(arguments[0], {"--help", "-h", "help"})) {
    print_overview();
    return command_line;
  }
  if (arguments[0] == "--version") {
    std::cout << "tessera-lab " TESSERA_VERSION "\n";
    return command_line;
  }
  // The internal command that a Slurm task runs.
  if (arguments[0] == "task" && arguments.size() > 2)
    return {"task", command_line.command_text, {arguments.begin() + 1, arguments.end()}, {}, {}};

  const Command& command = find_command(arguments[0]);
  const auto separator =
      runs_programs(command.name) ? std::find(arguments.begin(), arguments.end(), "--") : arguments.end();
  const po::options_description options = describe_options(command.name, command_line);
  const po::variables_map values = parse_options({arguments.begin() + 1, separator}, options, command_line.operands);
  if (values.count("help") > 0) {
    std::cout << std::format("Usage: tessera-lab {} {}\n\n{}.\n\nExamples:{}\n\n", command.name, command.operands,
                             command.summary, command.examples)
              << options;
    if (command.operands == kProgramOperands) std::cout << "\n" << describe_bundled_workloads();
    return command_line;
  }
  const bool takes_one_operand = command.name == "run" || command.name == "report";
  if ((command_line.operands.empty() && command.operands != kProgramOperands) ||
      (takes_one_operand && command_line.operands.size() > 1)) {
    throw_error("usage: tessera-lab {} {}", command.name, command.operands);
  }
  command_line.command = command.name;
  if (values.count("out") > 0) command_line.output_directory = values["out"].as<std::string>();
  for (const OptionSpec& key : get_option_specs()) {
    if (values.count(key.name) > 0) command_line.experiment_options[key.name] = values[key.name].as<StringList>();
  }
  if (separator != arguments.end()) {
    if (separator + 1 == arguments.end())
      throw_error("expected java's arguments after --, such as -- -cp classes Main");
    command_line.experiment_options["program"] = {separator + 1, arguments.end()};
  }
  return command_line;
}

}  // namespace tessera::lab
