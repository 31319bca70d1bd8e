#include "runtime/runner/bound_call.hpp"

#include <ranges>
#include <utility>

#include "runtime/devices/device.hpp"
#include "runtime/interp/interpret.hpp"
#include "runtime/offload/offload_call.hpp"
#include "runtime/runner/engine_choice.hpp"
#include "runtime/runner/gpu_fallback.hpp"
#include "runtime/runner/inspection.hpp"
#include "src/ir/memory_kinds.hpp"

namespace percuda::runtime {
namespace {

Binding& for_plain_call(Binding& binding, const CallRequest& request) {
  if (request.engine == Engine::Interp) binding.keep_loops_serial();
  if (request.options.is_void) binding.call_in_void();
  return binding;
}

// The state that perl's sequence starts from, or else the key of Philox, which takes one draw from it.
std::uint64_t seed_for(const CallRequest& request) {
  const CallOptions& options = request.options;
  if (!request.program.core().generator)
    return options.generator ? pc::drand48_jump(*options.generator, 1) : options.seed;
  return options.generator ? *options.generator : pc::drand48_seeded(options.seed);
}

}  // namespace

BoundCall::BoundCall(const CallRequest& request, Binding& binding) : request_(request), binding_(binding) {
  binding.allow_guesses(request.options.keeps_false);
  // The arguments themselves may fail a guard.
  while (true) {
    specialisation_ = &request.specialisations.find_or_make(binding);
    call_ = binding.call_for(kernel(), seed_for(request));
    const std::optional<Diagnostic>& guard = binding.failed_guard();
    if (!guard) break;
    if (!widen_after(*guard)) throw Error(*guard);
  }
  if (request.engine == Engine::Perl) {
    fail(Code::Unavailable, "the perl engine runs only from the Perl module and from percudac");
  }
  call_.print = &request.options.print;
  if (call_.heap && request.options.embedder) (call_.heap->embedder = request.options.embedder)->begin_run();
}

bool BoundCall::widen_after(const Diagnostic& error) const {
  if (error.guess == Guess::CopyWillDo)
    return request_.program.with_aliases() && (request_.needs_aliases = true);
  return !kernel().is_block_level() && request_.specialisations.widen(specialisation_->signature(), error);
}

void BoundCall::advance_generator() const {
  if (!request_.options.generator || !request_.program.core().seed) return;
  *request_.options.generator = pc::drand48_jump(call_.generator.start, call_.generator.draws);
}

void BoundCall::wait_for_stream() const {
  const CallOptions& options = request_.options;
  if (options.stream == devices::Stream::Default) return;
  named_device(Engine::Gpu, options.device)->synchronize(options.stream);
}

GridCall::GridCall(const CallRequest& request, Binding& binding) : BoundCall(request, binding) {
  ir::check_memory_limits(kernel(), call().shape.shapes);
  if (request.engine == Engine::Interp) return;
  device_ = named_device(request.engine, request.device());
  if (request.engine == Engine::Auto) device_ = gpu_worth_using(specialisation(), call(), request.device());
  if (!device_ || !try_on_device([&](const Call&) { compile(); })) fall_back();
}

// The threads of a block cannot stop one by one, and a call that has returned cannot start over.
void GridCall::prepare_for(Replay& replay) {
  if (kernel().is_block_level()) return;
  replay.begin_run(call());
  if (device_ && request().options.may_return_early) return;
  replay.keep_originals(call(), specialisation().arrays_to_save(compiled_ || inspector_));
  if (!call().snapshots) return;
  wait_for_stream();
  call().snapshots->save_all();
}

void GridCall::compile() {
  compiled_ = inspector_ = nullptr;
  Inspection* const inspection = specialisation().inspection();
  if (Specialisation* const choice = inspection ? inspection->known_choice(call()) : &specialisation()) {
    compiled_ = compiled_form(*choice, call());
    return;
  }
  if (!inspection->may_refine()) compiled_form(specialisation(), call());
  inspector_ = compiled_form(inspection->inspector(), inspection->call_of_inspector(call()));
}

const CompiledGrid* GridCall::compiled_form(Specialisation& grid, const Call& values) const {
  const bool stoppable =
      request().options.cancelled || request().options.should_stop || request().settings().timeout_seconds;
  if (device_) return &grid.for_gpu(*device_, values, stoppable);
  return request().engine == Engine::Auto ? cpu_kernel_if_available(grid, values) : &grid.for_cpu(values);
}

// After a race nothing is compiled. The interpreter then meets the first in perl's order, so that the error
// is the same on every engine and in every run.
void GridCall::inspect(const Interruption& interruption, CallReport& report) {
  if (!inspector_) return;
  wait_for_stream();
  const CallOptions& options = request().options;
  gpu::Timing timing;
  const Clock::time_point began = Clock::now();
  Specialisation* const choice = specialisation().inspection()->inspect(
      call(), *std::exchange(inspector_, nullptr),
      {interruption, options.stream, options.timed ? &timing : nullptr});
  report.copy_seconds += timing.copy_seconds;
  report.run_seconds += seconds_since(began) - timing.copy_seconds;
  if (choice) compiled_ = compiled_form(*choice, call());
}

bool GridCall::try_on_device(FunctionRef<void(const Call&)> work) {
  if (request().engine == Engine::Auto)
    return try_on_gpu(*device_, request().options.stream, specialisation(), call(), work);
  work(call());
  return true;
}

void GridCall::fall_back() {
  device_ = nullptr;
  compile();
}

void GridCall::run(std::span<Argument> arguments, const Interruption& interruption, CallReport& report) {
  const auto on_gpu = [&](const Call& values) {
    inspect(interruption, report);
    if (compiled_) run_on_gpu(values, interruption, report);
  };
  if (device_ && !try_on_device(on_gpu)) fall_back();
  if (!device_ || !compiled_) run_on_host(interruption, report);
  if (!call().has_failed_guard()) binding().hand_back(kernel(), arguments);
}

void GridCall::run_on_gpu(const Call& values, const Interruption& interruption, CallReport& report) {
  const CallOptions& options = request().options;
  if (engine_of(*device_) != Engine::Gpu) wait_for_stream();
  if (request().tunes()) compiled_->tune(values, options.stream, interruption);
  if (values.has_failed_guard()) return;
  gpu::Timing timing;
  if (options.may_return_early && !interruption.is_possible())
    report.started = compiled_->start(values, options.stream);
  if (!report.started)
    compiled_->run(values, options.stream, interruption, options.timed ? &timing : nullptr);
  report.engine = engine_of(*device_);
  report.copy_seconds += timing.copy_seconds;
  report.run_seconds += timing.run_seconds;
  if (options.timed) report.grids.push_back(compiled_->performance(values));
}

void GridCall::run_on_host(const Interruption& interruption, CallReport& report) {
  inspect(interruption, report);
  wait_for_stream();
  if (Progress* const progress = request().options.progress) {
    progress->cells = product_of(call().shape.grid);
    call().cells_done = &progress->cells_done;
  }
  const Clock::time_point began = Clock::now();
  if (compiled_) {
    compiled_->run(call(), interruption);
  } else {
    interp::interpret(kernel(), call(), interruption);
  }
  report.engine = compiled_ ? Engine::Cpu : Engine::Interp;
  report.run_seconds += seconds_since(began);
}

PlainCall::PlainCall(const CallRequest& request, Binding& binding)
    : BoundCall(request, for_plain_call(binding, request)) {
  named_device(request.engine, request.device());
  if (request.engine == Engine::Cpu) {
    host_kernel_ = &specialisation().for_host(call());
  } else if (request.engine != Engine::Interp) {
    host_kernel_ = host_kernel_if_available(specialisation(), call());
  }
}

void PlainCall::prepare_for(Replay& replay) {
  replay.begin_run(call());
  replay.keep_originals(
      call(), host_kernel_ ? host_kernel_->arrays_to_save() : specialisation().arrays_to_save(false));
}

void PlainCall::run(std::span<Argument> arguments, const Interruption& interruption, CallReport& report) {
  wait_for_stream();
  const Engine best = host_kernel_ ? Engine::Cpu : Engine::Interp;
  report.engine = request().engine == Engine::Auto ? best : request().engine;
  offload::CompiledOffloads* const offloads = host_kernel_ ? specialisation().offloads() : nullptr;
  if (offloads) {
    offload::OffloadCall({specialisation(), call(), interruption, request().options, request().engine,
                          request().device(), request().tunes(), specialisation().calls++},
                         *offloads)
        .run(*host_kernel_, report);
  } else {
    run_serially(interruption, report);
  }
  if (!call().has_failed_guard()) hand_back(arguments, report);
}

void PlainCall::run_serially(const Interruption& interruption, CallReport& report) {
  const Clock::time_point began = Clock::now();
  if (host_kernel_) {
    host_kernel_->run(call(), interruption, nullptr);
  } else {
    interp::interpret(kernel(), call(), interruption);
  }
  report.run_seconds = seconds_since(began);
}

// The host's scalars that the kernel assigns come at the end of what it returns.
void PlainCall::hand_back(std::span<Argument> arguments, CallReport& report) {
  report.returned = binding().hand_back(kernel(), arguments);
  if (const std::optional<Diagnostic>& guard = binding().failed_guard()) return call().end_with(*guard);
  report.written = binding().may_write(kernel(), arguments);
  for (const std::size_t place : request().program.core().assigned_host_values | std::views::reverse) {
    report.assigned.emplace_back(place, std::move(report.returned.back()));
    report.returned.pop_back();
  }
  if (!request().options.wants_list) report.returned.resize(1);
}

}  // namespace percuda::runtime
