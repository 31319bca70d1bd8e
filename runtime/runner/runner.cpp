#include "runtime/runner/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <ranges>

#include "runtime/cuda/stream.hpp"
#include "runtime/interp/interpret.hpp"
#include "runtime/loops/explain.hpp"
#include "runtime/loops/loop_call.hpp"
#include "runtime/runner/binding.hpp"
#include "runtime/runner/engine_choice.hpp"
#include "runtime/runner/listing.hpp"
#include "src/support/text.hpp"
#include "src/typing/assign_types.hpp"

namespace percuda::runtime {
namespace {

void part_results(const core::Kernel& kernel, bool wants_list, CallReport& report) {
  for (const std::size_t place : kernel.assigned_host_values | std::views::reverse) {
    report.assigned.emplace_back(place, std::move(report.returned.back()));
    report.returned.pop_back();
  }
  if (!wants_list) report.returned.resize(1);
}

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

}  // namespace

struct Runner::State {
  template <class... Arguments>
  explicit State(Arguments&&... arguments) : program(std::forward<Arguments>(arguments)...) {}

  // The binding's signature may change on the way.
  Specialisation& specialised(Binding& binding, Engine engine) {
    if (program.core().is_plain() && engine == Engine::Interp) binding.keep_loops_serial();
    const std::scoped_lock lock(mutex);
    while (true) {
      const Signature& signature = binding.signature();
      for (Specialisation& known : specialisations) {
        if (known.signature() == signature) return known;
      }
      const auto need = std::ranges::find(needs, signature, &std::pair<Signature, NeedsLists>::first);
      if (need != needs.end()) {
        binding.use_lists_for(need->second.arguments);
        continue;
      }
      try {
        return specialisations.emplace_back(signature, Program::specialise(source_for(signature), signature));
      } catch (const NeedsLists& found) {
        needs.emplace_back(signature, found);
      }
    }
  }

  const core::Kernel& source_for(const Signature& signature) {
    if (!program.core().is_plain() || !signature.parallel) return program.core();
    if (!loops) loops.emplace(program.core());
    return loops->offers().host;
  }

  Program program;
  std::optional<loops::CompiledLoops> loops;  // Of a plain kernel, once it has run in parallel.
  std::mutex mutex;
  std::deque<Specialisation> specialisations;
  std::vector<std::pair<Signature, NeedsLists>> needs;
};

// A call with everything compiled that it needs.
struct Runner::Prepared {
  Prepared(const Runner& runner, std::span<const Argument> arguments, std::span<const Argument> host_values,
           const CallOptions& options)
      : asked(runner.requested_engine(options)),
        binding(runner.state_->program, arguments, host_values, options.wants_list),
        specialisation(runner.state_->specialised(binding, asked)),
        call(binding.call_for(specialisation.kernel(), options.seed)),
        engine(asked) {
    if (engine == Engine::Perl) {
      fail(Code::Unavailable, "the perl engine runs only from the Perl module and from percudac");
    }
    call.print = &options.print;
    const Settings& settings = runner.options().settings;
    const std::optional<int> ordinal = options.device ? options.device : settings.device;
    if (runner.is_plain()) {
      prepare_plain(ordinal);
    } else {
      prepare_grid(ordinal, options.cancelled || settings.timeout_seconds);
    }
  }

  // Its serial code runs on the host with any engine.
  void prepare_plain(std::optional<int> ordinal) {
    if (engine == Engine::Gpu) cuda::Device::get(ordinal.value_or(0));
    if (engine == Engine::Interp) return;
    host_kernel = engine == Engine::Cpu ? &specialisation.for_host(call)
                                        : host_kernel_if_available(specialisation, call);
    if (engine == Engine::Auto) engine = host_kernel ? Engine::Cpu : Engine::Interp;
  }

  void prepare_grid(std::optional<int> ordinal, bool stoppable) {
    cuda::Device* device = nullptr;
    if (engine == Engine::Auto) {
      device = gpu_worth_using(specialisation, call, ordinal);
      cpu_kernel = device ? nullptr : cpu_kernel_if_available(specialisation, call);
      engine = device ? Engine::Gpu : Engine::Interp;
      if (cpu_kernel) engine = Engine::Cpu;
    }
    if (engine == Engine::Gpu) {
      gpu_kernel =
          &specialisation.for_gpu(device ? *device : cuda::Device::get(ordinal.value_or(0)), call, stoppable);
    } else if (engine == Engine::Cpu && !cpu_kernel) {
      cpu_kernel = &specialisation.for_cpu(call);
    }
  }

  void run_on_host(State& state, const Interruption& interruption, const CallOptions& options,
                   CallReport& report) const {
    if (!specialisation.signature().parallel) {
      const Clock::time_point began = Clock::now();
      host_kernel->run(call, interruption, nullptr);
      report.run_seconds = seconds_since(began);
      return;
    }
    const Settings& settings = state.program.options().settings;
    const std::optional<int> device = options.device ? options.device : settings.device;
    loops::LoopCall({state.loops.value(), specialisation, call, interruption, options, asked, device,
                     settings.tune.value_or(false)})
        .run(*host_kernel, report);
  }

  Engine asked;
  Binding binding;
  Specialisation& specialisation;
  Call call;
  Engine engine;
  const host::HostKernel* host_kernel = nullptr;
  gpu::GpuKernel* gpu_kernel = nullptr;
  const cpu::CpuKernel* cpu_kernel = nullptr;
};

Runner::Runner(std::string file_name, std::string text, std::string_view kernel_name,
               const Settings& overrides)
    : state_(std::make_unique<State>(std::move(file_name), std::move(text), kernel_name, overrides)) {}

Runner::Runner(const HostSub& kernel, Host& host, const Settings& overrides)
    : state_(std::make_unique<State>(kernel, host, overrides)) {}

Runner::~Runner() = default;

const std::string& Runner::name() const { return state_->program.core().name; }
const KernelOptions& Runner::options() const { return state_->program.options(); }
const std::vector<Parameter>& Runner::parameters() const { return state_->program.parameters(); }
bool Runner::takes_more_arguments() const { return state_->program.core().takes_rest; }
bool Runner::reads_strings() const { return state_->program.text_use() != core::TextUse::None; }
bool Runner::uses_rand() const { return state_->program.core().seed.has_value(); }
const std::vector<std::size_t>& Runner::host_variables() const { return state_->program.core().host_ids; }
const std::vector<std::size_t>& Runner::returned_parameters() const { return state_->program.returned(); }

std::optional<Diagnostic> Runner::why_not_perl() const {
  const Span use = state_->program.core().beyond_perl;
  if (!use.source) return std::nullopt;
  return Diagnostic{Code::Unavailable, locate(use),
                    "the perl engine cannot run block-level functions, shared memory or textures",
                    "use the interp engine, which checks such kernels and needs no GPU"};
}

Engine Runner::requested_engine(const CallOptions& options) const {
  const Engine engine = options.engine ? *options.engine : default_engine(this->options().settings);
  if (const auto obstacle = engine == Engine::Perl ? why_not_perl() : std::nullopt) throw Error(*obstacle);
  return engine;
}

CallReport Runner::run(std::span<Argument> arguments, std::span<Argument> host_values,
                       const CallOptions& options) {
  const Clock::time_point start = options.timed ? Clock::now() : Clock::time_point{};
  Prepared prepared(*this, arguments, host_values, options);
  CallReport report{.engine = prepared.engine, .compile_seconds = options.timed ? seconds_since(start) : 0};

  const ir::Kernel& kernel = prepared.specialisation.kernel();
  const Interruption interruption(options.cancelled, this->options().settings.timeout_seconds);
  interruption.check(kernel.span);
  if (prepared.gpu_kernel) {
    if (this->options().settings.tune.value_or(false)) {
      prepared.gpu_kernel->tune(prepared.call, options.stream, interruption);
    }
    gpu::Timing timing;
    prepared.gpu_kernel->run(prepared.call, options.stream, interruption, options.timed ? &timing : nullptr);
    report.copy_seconds = timing.copy_seconds;
    report.run_seconds = timing.run_seconds;
    if (options.timed) report.grids.push_back(prepared.gpu_kernel->performance(prepared.call));
  } else {
    // Work on the caller's stream may still be writing the arguments.
    if (options.stream != cuda::Stream::Default) {
      cuda::synchronize(cuda::Device::get(options.device.value_or(0)), options.stream);
    }
    const Clock::time_point began = Clock::now();
    if (prepared.cpu_kernel) {
      prepared.cpu_kernel->run(prepared.call, interruption);
    } else if (prepared.host_kernel) {
      prepared.run_on_host(*state_, interruption, options, report);
    } else {
      interp::interpret(kernel, prepared.call, interruption);
    }
    if (!prepared.host_kernel) report.run_seconds = seconds_since(began);
    prepared.specialisation.seconds_on_host += report.run_seconds;
  }
  report.returned = prepared.binding.hand_back(kernel, arguments);
  if (is_plain()) {
    report.written = prepared.binding.may_write(kernel, arguments);
    part_results(state_->program.core(), options.wants_list, report);
  }
  return report;
}

std::vector<bool> Runner::compile(std::span<const Argument> arguments, std::span<const Argument> host_values,
                                  const CallOptions& options) {
  const Prepared prepared(*this, arguments, host_values, options);
  return prepared.binding.may_write(prepared.specialisation.kernel(), arguments);
}

Explanation Runner::explain(std::span<const Argument> arguments,
                            std::span<const Argument> host_values) const {
  return loops::explain(state_->program, arguments, host_values);
}

std::string Runner::list(Listing listing, std::span<const Argument> arguments,
                         std::span<const Argument> host_values) {
  return list_for_call(state_->program, listing, arguments, host_values);
}

std::string Runner::list_for_types(Listing listing, std::span<const std::optional<Storage>> types,
                                   std::span<const Argument> host_values) {
  return runtime::list_for_types(state_->program, listing, types, host_values);
}

}  // namespace percuda::runtime
