// The only file that includes CLI11, which is slow to compile.

#include "src/percudac/command_line.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "src/support/number.hpp"
#include "src/support/suggest.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

constexpr const char* argument_help =
    R"(An ARG is NAME=VALUE, NAME:TYPE=VALUE, or a bare VALUE for the next parameter or element of @_.
A TYPE is one of c C s S i I l L q Q f d f16.
A VALUE is a number, JSON such as '[[1,2],[3,4]]' or '"text"', zeros:480x640, iota:8x8, random:1000,
random:1000:1..6, or a file: .npy, .npz, .csv, .tsv, .txt, .json, .png, .jpg, .tif, .webp, .bmp, .pnm.
FILE:NAME is a column of a table, or an array of an .npz.)";

constexpr const char* program_help = R"(Example:
  percudac run mandelbrot.pl out:C=zeros:900x1200x3 limit=500 --save out=mandelbrot.png

Exit status: 0; 1 for an error in a kernel or its data, or engines that disagree; 2 for a wrong command line.
`percudac COMMAND --help` lists a command's options.)";

template <class Value>
using Choices = std::vector<std::pair<std::string, Value>>;

template <class Value>
Value choose(std::string_view flag, std::string_view word, const Choices<Value>& choices) {
  std::vector<std::string> names;
  for (const auto& [name, value] : choices) {
    if (name == lower_case(trimmed(word))) return value;
    names.push_back(name);
  }
  wrong_usage(fmt::format("{} cannot be {}", flag, excerpt(trimmed(word))),
              suggest(word, names, "the choices are"));
}

Choices<Engine> engine_choices(std::initializer_list<Engine> engines) {
  Choices<Engine> choices;
  for (const Engine engine : engines) choices.emplace_back(name_of(engine), engine);
  return choices;
}

std::vector<Engine> parse_engines(std::string_view list) {
  const auto choices =
      engine_choices({Engine::Gpu, Engine::OpenCl, Engine::Cpu, Engine::Interp, Engine::Perl});
  std::vector<Engine> engines;
  for (const std::string_view word : split(list, ',')) {
    const Engine engine = choose("--engines", word, choices);
    if (std::ranges::count(engines, engine) > 0) {
      wrong_usage(fmt::format("--engines names {} twice", name_of(engine)));
    }
    engines.push_back(engine);
  }
  return engines;
}

double parse_amount(std::string_view flag, std::string_view word, bool may_be_zero) {
  const double amount = parse_number(word).value_or(Number::integer(-1)).as_double();
  if (std::isfinite(amount) && (amount > 0 || (may_be_zero && amount == 0))) return amount;
  wrong_usage(fmt::format("{} takes a number {}, not {}", flag, may_be_zero ? "of 0 or more" : "above 0",
                          excerpt(trimmed(word))));
}

std::uint64_t parse_count(std::string_view flag, std::string_view word) {
  const std::optional<Number> count = parse_number(word);
  if (count && count->is_integer() && count->as_integer() >= 0)
    return static_cast<std::uint64_t>(count->as_integer());
  wrong_usage(fmt::format("{} takes a whole number of 0 or more, not {}", flag, excerpt(trimmed(word))));
}

std::array<std::uint64_t, 3> parse_extents(std::string_view flag, std::string_view word) {
  const std::string lower = lower_case(word);
  const std::vector<std::string_view> parts =
      split(lower, word.find(',') == std::string_view::npos ? 'x' : ',');
  std::array<std::uint64_t, 3> extents{1, 1, 1};
  if (parts.size() > extents.size())
    wrong_usage(fmt::format("{} has at most three extents, not {}", flag, excerpt(word)));
  std::ranges::transform(parts, extents.begin(),
                         [&](std::string_view part) { return parse_count(flag, part); });
  return extents;
}

int parse_architecture(std::string_view word) {
  constexpr std::string_view prefix = "sm_";
  int number = 0;
  if (word.starts_with(prefix)) {
    const auto [stop, error] = std::from_chars(word.begin() + prefix.size(), word.end(), number);
    if (error == std::errc{} && stop == word.end()) return number;
  }
  wrong_usage(fmt::format("--arch takes a name such as sm_90, not {}", excerpt(word)));
}

// CLI11 takes -.5 for a flag, and splits [1,2] at its commas. It leaves a word alone that starts with a
// blank, which means nothing before a number or JSON.
void shield_values(std::vector<std::string>& words) {
  for (std::string& word : words) {
    if ((word.starts_with('[') && word.ends_with(']')) || (word.starts_with('-') && parse_number(word))) {
      word.insert(0, " ");
    }
  }
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "percudac " PERCUDA_VERSION, "Print the version and exit");
    app_.footer(program_help);
    app_.require_subcommand(1);
    app_.get_formatter()->label("SUBCOMMAND", "COMMAND");
    add_compile();
    add_run();
    add_compare();
    add_explain();
    add_bench();
    add_tune();
    add_command(Command::Devices, "devices", "Show the engines that can run here, and how to get the others");
  }

  std::variant<Invocation, std::string> parse(std::vector<std::string> words) {
    check_command(words);
    shield_values(words);
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::CallForHelp&) {
      return app_.help();
    } catch (const CLI::CallForVersion& version) {
      return fmt::format("{}\n", version.what());
    } catch (const CLI::ParseError& error) {
      refuse(error);
    }
    return invocation_;
  }

 private:
  using Take = std::function<void(const std::string&)>;

  static CLI::Option* add_option(CLI::App& command, const std::string& flag, const std::string& placeholder,
                                 const std::string& help, const Take& take) {
    const auto take_all = [take](const CLI::results_t& words) {
      for (const std::string& word : words) take(word);
      return true;
    };
    return command.add_option(flag, take_all, help)->type_name(placeholder);
  }

  static void add_amount(CLI::App& command, const std::string& flag, const std::string& help,
                         double& amount) {
    add_option(command, flag, "AMOUNT", help,
               [flag, &amount](const std::string& word) { amount = parse_amount(flag, word, true); });
  }

  static void add_path(CLI::App& command, const std::string& flag, const std::string& help,
                       std::optional<std::string>& path) {
    add_option(command, flag, "FILE", help, [&path](const std::string& word) { path = word; });
  }

  CLI::App& add_command(Command command, const std::string& name, const std::string& help) {
    command_names_.push_back(name);
    return *app_.add_subcommand(name, help)->group("Commands")->callback([this, command] {
      invocation_.command = command;
    });
  }

  CLI::App& add_kernel_command(Command id, const std::string& name, const std::string& help) {
    CLI::App& command = *add_command(id, name, help).footer(argument_help);
    add_option(command, "FILE", "", "A Perl file with a :Kernel sub", [this](const std::string& word) {
      invocation_.file = word;
    })->required();
    add_option(command, "ARG", "", "The kernel's arguments",
               [this](const std::string& word) { invocation_.arguments.push_back(word); })
        ->expected(0, -1)
        ->allow_extra_args()
        ->take_all();
    add_option(command, "--kernel", "NAME", "Which kernel, if the file has several; it may be any sub",
               [this](const std::string& word) { invocation_.kernel = word; });
    add_option(command, "-I", "FOLDER", "Look for modules there too; may be repeated",
               [this](const std::string& word) { invocation_.folders.push_back(word); })
        ->take_all();
    add_option(command, "--set", "NAME=VALUE",
               "The value of an outer variable or a constant; may be repeated",
               [this](const std::string& word) { invocation_.outer_values.push_back(word); })
        ->take_all();
    add_option(command, "--precision", "double|single", "Compute fractions in 64 or in 32 bits",
               [this](const std::string& word) {
                 invocation_.settings.precision = choose<Precision>(
                     "--precision", word, {{"double", Precision::Double}, {"single", Precision::Single}});
               });
    command.add_flag_callback(
        "--fast", [this] { invocation_.settings.fast = true; },
        "Allow fused multiply-add and reordering; drop arithmetic checks");
    return command;
  }

  // For the commands that run a kernel.
  void add_call_options(CLI::App& command, const std::string& timeout_help) {
    add_option(command, "--seed", "N", "The seed of `rand` (default: a fresh one)",
               [this](const std::string& word) { invocation_.seed = parse_count("--seed", word); });
    add_option(command, "--timeout", "SECONDS", timeout_help, [this](const std::string& word) {
      invocation_.settings.timeout_seconds = parse_amount("--timeout", word, false);
    });
  }

  void add_engines(CLI::App& command) {
    add_option(command, "--engines", "LIST", "Some of gpu,opencl,cpu,interp,perl (default: all that can run)",
               [this](const std::string& word) { invocation_.engines = parse_engines(word); });
  }

  void add_launch_options(CLI::App& command) {
    add_option(command, "--grid", "X[xY[xZ]]", "The blocks of a hand-written kernel",
               [this](const std::string& word) { invocation_.grid = parse_extents("--grid", word); });
    add_option(command, "--block", "X[xY[xZ]]", "The threads of each block",
               [this](const std::string& word) { invocation_.block = parse_extents("--block", word); });
    add_option(command, "--shared", "BYTES", "The dynamic shared memory of each block (default: 0)",
               [this](const std::string& word) { invocation_.shared_bytes = parse_count("--shared", word); });
  }

  void add_compile() {
    CLI::App& command =
        add_kernel_command(Command::Compile, "compile", "Print a kernel as CUDA; needs no GPU");
    command.footer(fmt::format(
        "Give no arguments, NAME:TYPE for some of them, or all of them as for `run`.\n{}", argument_help));
    add_option(command, "--emit", "FORM",
               "cuda, opencl, ptx, cubin, fatbin, ir, core or ast (default: by -o, or cuda)",
               [this](const std::string& word) {
                 invocation_.emit = choose<Emit>("--emit", word,
                                                 {{"cuda", Emit::Cuda},
                                                  {"opencl", Emit::OpenCl},
                                                  {"ptx", Emit::Ptx},
                                                  {"cubin", Emit::Cubin},
                                                  {"fatbin", Emit::Fatbin},
                                                  {"ir", Emit::Ir},
                                                  {"core", Emit::Core},
                                                  {"ast", Emit::Ast}});
               });
    add_option(command, "--arch", "sm_NN", "The GPU to compile for (default: sm_90); several make a fatbin",
               [this](const std::string& word) {
                 for (const std::string_view item : split(word, ',')) {
                   invocation_.architectures.push_back(parse_architecture(item));
                 }
               })
        ->take_all();
    add_option(command, "--name", "NAME", "Start the symbols with this, and not with the sub's name",
               [this](const std::string& word) { invocation_.name = word; });
    command.add_flag_callback(
        "--standalone", [this] { invocation_.standalone = true; },
        "Add a launcher, for nvcc alone; with -o, write its header too");
    add_option(command, "-o,--output", "FILE", "Write to this file, not to standard output",
               [this](const std::string& word) { invocation_.output = word; });
  }

  void add_run() {
    CLI::App& command = add_kernel_command(Command::Run, "run", "Run a kernel and print its results as JSON");
    add_option(command, "--engine", "ENGINE", "auto, gpu, opencl, cpu, interp or perl",
               [this](const std::string& word) {
                 invocation_.engine = choose("--engine", word,
                                             engine_choices({Engine::Auto, Engine::Gpu, Engine::OpenCl,
                                                             Engine::Cpu, Engine::Interp, Engine::Perl}));
               });
    add_option(command, "--save", "NAME=FILE", "Write an array, or `return`, to a file; may be repeated",
               [this](const std::string& word) { invocation_.saves.push_back(word); })
        ->take_all();
    add_call_options(command, "Stop the kernel after this time");
    command.get_option("FILE")->description("A Perl file with a :Kernel sub, or a .cu, .ptx or .cubin file");
    add_launch_options(command);
    command.add_flag_callback(
        "--verbose", [this] { invocation_.verbose = true; },
        "Print the engine and the times to standard error");
  }

  void add_compare() {
    CLI::App& command = add_kernel_command(Command::Compare, "compare",
                                           "Run a kernel on each engine and compare the results");
    add_engines(command);
    Tolerance& tolerance = invocation_.tolerance;
    add_amount(command, "--rtol", "The difference allowed, as a share of the reference's value",
               tolerance.relative);
    add_amount(command, "--atol", "The difference allowed besides that", tolerance.absolute);
    add_amount(command, "--ulps", "The difference allowed, in units of the last place", tolerance.ulps);
    add_amount(command, "--tolerance", "The difference allowed: absolute up to 1, and relative above",
               tolerance.mixed);
    add_path(command, "--picture", "Draw the cells that differ", invocation_.picture);
    add_path(command, "--record", "Keep the results of the first engine, which is gpu if it runs",
             invocation_.record);
    add_path(command, "--expect", "Take the results that were kept as the reference", invocation_.expect);
    command.add_flag_callback(
        "--json", [this] { invocation_.json = true; }, "Print JSON, not a table");
    add_call_options(command, "Stop each engine after this time");
    add_option(command, "--against", "FILE", "Run the hand-written kernel of a .cu, .ptx or .cubin file too",
               [this](const std::string& word) { invocation_.against = word; });
    add_option(command, "--against-kernel", "NAME", "Which of its kernels (default: the Perl kernel's name)",
               [this](const std::string& word) { invocation_.against_kernel = word; });
    add_launch_options(command);
  }

  void add_explain() {
    CLI::App& command = add_kernel_command(Command::Explain, "explain",
                                           "Say of each loop whether it may run in parallel, and why");
    command.add_flag_callback(
        "--json", [this] { invocation_.json = true; }, "Print JSON, not the source");
    command.add_option("--card", invocation_.card, "The GPU to estimate times for, such as H100 or RTX4090")
        ->type_name("NAME");
  }

  void add_tune() {
    CLI::App& command = add_kernel_command(Command::Tune, "tune",
                                           "Find the quickest GPU schedule, and keep it for later runs");
    add_option(command, "--engine", "ENGINE", "gpu, which is the default, or opencl",
               [this](const std::string& word) {
                 invocation_.engine = choose("--engine", word, engine_choices({Engine::Gpu, Engine::OpenCl}));
               });
    add_call_options(command, "Stop the kernel after this time");
  }

  void add_bench() {
    CLI::App& command = add_kernel_command(Command::Bench, "bench", "Time a kernel on each engine");
    add_engines(command);
    command.add_flag_callback(
        "--json", [this] { invocation_.json = true; }, "Print JSON, not a table");
    add_call_options(command, "Leave out an engine whose call takes longer (default: 10, none on a device)");
  }

  void check_command(const std::vector<std::string>& words) const {
    if (words.empty()) {
      wrong_usage("no command was given",
                  fmt::format("the commands are {}; see `percudac --help`", joined(command_names_, ", ")));
    }
    const std::string& first = words.front();
    if (first == "-h" || first == "--help" || first == "--version") return;
    if (std::ranges::count(command_names_, first) > 0) return;
    wrong_usage(fmt::format("{} is not a command", excerpt(first)),
                suggest(first, command_names_, "start with one of"));
  }

  [[noreturn]] void refuse(const CLI::ParseError& error) const {
    const std::vector<CLI::App*> chosen = app_.get_subcommands();
    if (chosen.empty()) wrong_usage(error.what(), "see `percudac --help`");
    const CLI::App& command = *chosen.front();

    std::vector<std::string> flags;
    for (const CLI::Option* option : command.get_options()) {
      if (option->nonpositional()) flags.push_back(option->get_name());
    }
    for (const std::string& word : command.remaining()) {
      if (!word.starts_with('-') || word == "--") continue;
      const std::string flag = word.substr(0, word.find('='));
      wrong_usage(fmt::format("`percudac {}` has no option {}", command.get_name(), excerpt(flag)),
                  suggest(flag, flags, "its options are"));
    }
    wrong_usage(error.what(), fmt::format("see `percudac {} --help`", command.get_name()));
  }

  CLI::App app_{"Compiles numeric Perl to CUDA, and runs it.", "percudac"};
  std::vector<std::string> command_names_;
  Invocation invocation_;
};

}  // namespace

std::variant<Invocation, std::string> parse_command_line(std::vector<std::string> words) {
  return CommandLine().parse(std::move(words));
}

}  // namespace percuda::cli
