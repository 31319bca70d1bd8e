#include "runtime/runner/runner.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "runtime/runner/bound_call.hpp"
#include "runtime/runner/explain.hpp"
#include "runtime/runner/listing.hpp"
#include "runtime/runner/replay.hpp"
#include "src/support/deadline.hpp"
#include "src/support/text.hpp"

namespace percuda::runtime {
namespace {

Engine default_engine(const Settings& settings) {
  const char* const variable = std::getenv("PERCUDA_ENGINE");
  if (!variable || *variable == '\0') return settings.engine.value_or(Engine::Auto);
  const std::optional<Engine> engine = engine_from_name(variable);
  if (!engine) {
    fail(Code::Option, fmt::format("PERCUDA_ENGINE is {}, which is no engine", excerpt(variable)),
         "use auto, gpu, cpu, interp or perl");
  }
  return *engine;
}

// Turns a passed deadline into the error that a running kernel would give.
template <class Body>
auto reporting_deadline(const std::atomic<bool>* cancelled, const Settings& settings, Span kernel,
                        const Body& body) {
  try {
    return body();
  } catch (const DeadlinePassed&) {
    Interruption(cancelled, settings.timeout_seconds).raise(kernel);
  }
}

template <class Body>
auto within_deadline(const std::atomic<bool>* cancelled, const Settings& settings, Span kernel,
                     const Body& body) {
  const Deadline deadline(cancelled, settings.timeout_seconds);
  return reporting_deadline(cancelled, settings, kernel, body);
}

// Nothing if a guard has failed, and the call is to run again in the wider form that it will now get.
template <class Bound>
std::optional<CallReport> run_once(Bound& call, std::span<Argument> arguments, const CallOptions& options,
                                   const Settings& settings, Replay& replay, CallReport report) {
  Interruption interruption(options.cancelled, settings.timeout_seconds, options.should_stop);
  interruption.charge(Deadline::seconds_used());
  interruption.check(call.kernel().span);
  if (options.progress) options.progress->is_compiled = true;
  std::optional<Diagnostic> failure;
  try {
    call.prepare_for(replay);
    reporting_deadline(options.cancelled, settings, call.kernel().span,
                       [&] { call.run(arguments, interruption, report); });
  } catch (const Error& error) {
    failure = error.diagnostic();
  }
  if (replay.failed_guard()) failure = replay.failed_guard();
  const bool is_rewound = failure && replay.rewind(call.kernel(), *failure);
  if (failure && call.widen_after(*failure) && is_rewound) return std::nullopt;
  call.advance_generator();
  if (!failure) return report;
  if (options.is_repeatable && !is_rewound) *options.is_repeatable = false;
  throw Error(std::move(*failure));
}

}  // namespace

struct Runner::State {
  template <class... Arguments>
  explicit State(Arguments&&... arguments) : program(std::forward<Arguments>(arguments)...) {
    if (program.with_aliases()) with_aliases.emplace(*program.with_aliases());
  }

  // Compiles what the call needs, and gives `use` its Binding and its GridCall or PlainCall.
  template <class Use>
  auto with_call(std::span<const Argument> arguments, std::span<const Argument> host_values,
                 const CallOptions& options, Engine engine, const Use& use) {
    const bool has_aliases = needs_aliases;
    const CallRequest request{has_aliases ? *program.with_aliases() : program,
                              has_aliases ? *with_aliases : specialisations, options, engine, needs_aliases};
    Binding binding(request.program, arguments, host_values, options.wants_list);
    return program.core().is_plain() ? use(binding, PlainCall(request, binding))
                                     : use(binding, GridCall(request, binding));
  }

  template <class Body>
  auto in_time(const std::atomic<bool>* cancelled, const Body& body) const {
    return within_deadline(cancelled, program.options().settings, program.core().span, body);
  }

  Program program;
  Specialisations specialisations{program};
  std::optional<Specialisations> with_aliases;
  std::atomic<bool> needs_aliases = false;
};

Runner::Runner(std::string file_name, std::string text, std::string_view kernel_name,
               const Settings& overrides, const ProjectOptions& around)
    : state_(within_deadline(nullptr, overrides, {}, [&] {
        return std::make_unique<State>(std::move(file_name), std::move(text), kernel_name, overrides, around);
      })) {}

Runner::Runner(const HostSub& kernel, Host& host, const Settings& overrides)
    : state_(within_deadline(nullptr, overrides, {},
                             [&] { return std::make_unique<State>(kernel, host, overrides); })) {}

Runner::~Runner() = default;

const std::string& Runner::name() const { return state_->program.core().name; }
const KernelOptions& Runner::options() const { return state_->program.options(); }
const std::vector<Parameter>& Runner::parameters() const { return state_->program.parameters(); }
bool Runner::takes_more_arguments() const { return state_->program.core().takes_rest; }
bool Runner::reads_strings() const {
  return state_->program.text_use() != core::TextUse::None || state_->program.with_aliases();
}
bool Runner::uses_rand() const { return state_->program.core().seed.has_value(); }
bool Runner::draws_from_philox() const { return uses_rand() && !state_->program.core().generator; }
const std::vector<std::size_t>& Runner::host_variables() const { return state_->program.core().host_ids; }
const std::vector<std::size_t>& Runner::returned_parameters() const { return state_->program.returned(); }

core::DataUses Runner::data_uses() const {
  core::DataUses uses;
  for (const Program* form = &state_->program; form; form = form->with_aliases())
    core::add_data_uses(form->core(), uses);
  return uses;
}

std::size_t Runner::statement_count() const {
  const core::Kernel& kernel = state_->program.core();
  std::size_t count = 0;
  const auto add = [&](const core::Stmt&) { ++count; };
  core::for_each_stmt(kernel.body, add);
  for (const core::Sub& sub : kernel.subs) core::for_each_stmt(sub.body, add);
  return count;
}

std::optional<Diagnostic> Runner::why_not_perl() const {
  const Span use = state_->program.core().beyond_perl;
  if (!use.source) return std::nullopt;
  return Diagnostic{Code::Unavailable, locate(use),
                    "the perl engine cannot run block-level functions, shared memory or textures",
                    "use the interp engine, which checks such kernels and needs no GPU"};
}

std::string Runner::reference_text() const { return state_->program.reference_text(); }

Engine Runner::requested_engine(const CallOptions& options) const {
  const Engine engine = options.engine ? *options.engine : default_engine(this->options().settings);
  if (const auto obstacle = engine == Engine::Perl ? why_not_perl() : std::nullopt) throw Error(*obstacle);
  return engine;
}

CallReport Runner::run(std::span<Argument> arguments, std::span<Argument> host_values,
                       const CallOptions& options) {
  return state_->in_time(options.cancelled, [&] { return bind_and_run(arguments, host_values, options); });
}

CallReport Runner::bind_and_run(std::span<Argument> arguments, std::span<Argument> host_values,
                                const CallOptions& options) {
  const Settings& settings = this->options().settings;
  const Clock::time_point start = options.timed ? Clock::now() : Clock::time_point{};
  const Engine engine = requested_engine(options);
  Replay replay(options.print);
  while (true) {
    std::optional<CallReport> report =
        state_->with_call(arguments, host_values, options, engine, [&](const Binding&, auto call) {
          const CallReport compiled{.compile_seconds = options.timed ? seconds_since(start) : 0};
          return run_once(call, arguments, options, settings, replay, compiled);
        });
    if (report) return std::move(*report);
  }
}

std::vector<bool> Runner::compile(std::span<const Argument> arguments, std::span<const Argument> host_values,
                                  const CallOptions& options) {
  const Engine engine = requested_engine(options);
  return state_->in_time(options.cancelled, [&] {
    return state_->with_call(arguments, host_values, options, engine,
                             [&](const Binding& binding, const BoundCall& call) {
                               return binding.may_write(call.kernel(), arguments);
                             });
  });
}

Explanation Runner::explain(std::span<const Argument> arguments, std::span<const Argument> host_values,
                            std::string_view card) const {
  return state_->in_time(nullptr,
                         [&] { return runtime::explain(state_->program, arguments, host_values, card); });
}

std::string Runner::list(Listing listing, std::span<const Argument> arguments,
                         std::span<const Argument> host_values, std::string_view name) {
  return state_->in_time(
      nullptr, [&] { return list_for_call(state_->program, listing, arguments, host_values, name); });
}

std::string Runner::list_for_types(Listing listing, std::span<const std::optional<Storage>> types,
                                   std::span<const Argument> host_values, std::string_view name) {
  return state_->in_time(
      nullptr, [&] { return runtime::list_for_types(state_->program, listing, types, host_values, name); });
}

standalone::Files Runner::standalone_files(std::span<const Argument> arguments, std::string_view name) {
  return state_->in_time(nullptr, [&] { return files_for(state_->program, arguments, true, name); });
}

standalone::Files Runner::standalone_files_for_types(std::span<const std::optional<Storage>> types,
                                                     std::string_view name) {
  return state_->in_time(nullptr, [&] {
    return files_for(state_->program, nominal_arguments(state_->program, types), false, name);
  });
}

}  // namespace percuda::runtime
