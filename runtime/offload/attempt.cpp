#include "runtime/offload/attempt.hpp"

#include <algorithm>
#include <bit>

#include "runtime/heap/items.hpp"
#include "runtime/runner/binding.hpp"

namespace percuda::offload {
namespace {

using ir::Routine;
using runtime::Access;

std::size_t count_in(Number number) { return static_cast<std::size_t>(number.as_integer()); }
ir::ArrayId array_in(Number number) { return static_cast<ir::ArrayId>(number.as_integer()); }

Diagnostic without_cell(Diagnostic diagnostic) {
  std::erase_if(diagnostic.notes, [](const Note& note) { return !note.location; });
  return diagnostic;
}

}  // namespace

Attempt::Attempt(const Setting& setting, Launcher& launcher, const Appraiser& appraiser,
                 CompiledOffload& offload, Buffers& buffers, Appraisal& appraisal)
    : setting_(setting),
      launcher_(launcher),
      appraiser_(appraiser),
      offload_(offload),
      plan_(offload.plan()),
      buffers_(buffers),
      appraisal_(appraisal),
      device_(appraisal.device),
      results_(plan_.results) {}

bool Attempt::run(const std::vector<Scalar>& inputs) {
  const bool may_run_ahead =
      plan_.kind == parallel::Offload::Kind::Loop &&
      (plan_.needs_serial_errors || (plan_.parts.size() == 1 && may_leave_unfinished()));
  if (device_ && may_run_ahead && !setting_.tunes && !device_->properties().has_watchdog)
    start_backlog(inputs);
  try {
    std::unique_ptr<interp::Script> control = offload_.take_control(setting_.interruption);
    control->run(inputs, setting_.interruption,
                 [this](Routine routine, Operands operands) { return perform(routine, operands); });
    offload_.recycle(std::move(control));
    if (backlog_) may_leave_unfinished() ? backlog_->hand_over() : backlog_->finish();
    return true;
  } catch (const Error& error) {
    backlog_.reset();
    if (!may_run_serially(error.diagnostic().code)) throw Error(without_cell(error.diagnostic()));
    if (error.diagnostic().code == Code::BailOut) failed_guess_ = error.diagnostic().guess;
  }
  for (const auto& [changed, backup] : backups_)
    std::ranges::copy(backup->on_host(Access::Read), changed->on_host(Access::Overwrite).begin());
  return false;
}

// Runs share their schedules if their arrays are of one class, and their integers about as large.
void Attempt::start_backlog(const std::vector<Scalar>& inputs) {
  gpu::SizeClass series = gpu::size_class_of(buffers_.call_shape({}), true);
  for (const Scalar& input : inputs) {
    const bool is_size = input && input->is_integer() && input->as_integer() > 0;
    series +=
        static_cast<char>(is_size ? std::bit_width(static_cast<std::uint64_t>(input->as_integer())) : 0);
  }
  const auto prepare = [this](const PartCall& launch, const runtime::CompiledGrid& grid) {
    prepare_to_launch(launch.number, grid);
    offload_.history.has_run_on_gpu = true;
    const bool can_start_again = plan_.needs_serial_errors && !has_changed_for_good_;
    return device_ && (can_start_again || !grid.may_fail());
  };
  backlog_.emplace(setting_, launcher_, *device_, std::move(series),
                   Backlog::Hooks{prepare, [this](const PartCall& launch) { launch_and_wait(launch); }});
}

// The default stream keeps later copies and launches in order. Only the call's own arrays outlive the visit.
bool Attempt::may_leave_unfinished() const {
  return appraisal_.is_brief && setting_.options.stream == devices::Stream::Default &&
         !setting_.options.timed && backups_.empty() && buffers_.are_all_typed();
}

bool Attempt::must_wait_for_parts(Routine routine, ir::ArrayId array) const {
  using enum Routine;
  if (routine == Allocate || routine == Poke || routine == HasHoles) return buffers_.is_made(array);
  return routine == Peek || routine == Scan || routine == SortArray;
}

bool Attempt::may_run_serially(Code after) const {
  return !has_changed_for_good_ && after != Code::Internal && after != Code::Interrupted &&
         after != Code::Device && after != Code::Fork;
}

Number Attempt::perform(Routine routine, Operands operands) {
  const ir::ArrayId array = array_in(operands[0]);
  const Operands rest = operands.subspan(1);
  if (backlog_ && must_wait_for_parts(routine, array)) backlog_->finish();
  switch (routine) {
    case Routine::Locate:
      return Number::integer(buffers_.locate(array, count_in(operands[1]), count_in(operands[3])));
    case Routine::HasHoles: return Number::integer(buffers_.has_holes(array) ? 1 : 0);
    case Routine::IsOnGpu: return Number::integer(device_ || mimics_gpu() ? 1 : 0);
    case Routine::Measure: return Number::integer(buffers_.shape_of(array)[count_in(operands[1])]);
    case Routine::Peek: return buffers_.peek(array, rest);
    case Routine::Scan: return scan(operands);
    case Routine::Pass: results_[count_in(operands[0])] = runtime::boxed(operands[1]); break;
    case Routine::Poke: buffers_.poke(array, rest.first(rest.size() - 1), rest.back()); break;
    case Routine::Launch: launch(count_in(operands[0]), rest); break;
    case Routine::Allocate: {
      runtime::Shape shape;
      for (const Number extent : rest) shape.push_back(static_cast<std::int64_t>(extent.as_integer()));
      buffers_.allocate(array, std::move(shape));
      break;
    }
    case Routine::SortArray:
      if (!Sorter{appraiser_, launcher_}.sort(buffers_, array, array_in(operands[1]), operands[2].is_true()))
        fail(Code::BailOut, "serial code must sort these");
      break;
    default: fail(Code::Internal, "control code has a routine of the host's");
  }
  return {};
}

// A copy is made only where the offload may fail and the serial loop not, or not so.
void Attempt::prepare_to_write(ir::ArrayId array, bool may_fail, bool may_bail_out) {
  if (!plan_.reads_what_it_writes || !buffers_.is_typed(array)) return;
  const runtime::ArrayPtr& contents = buffers_[array];
  if (std::ranges::count(backups_, contents, &decltype(backups_)::value_type::first) > 0) return;
  if (may_bail_out || plan_.may_fail_after_writing ||
      (may_fail && (plan_.needs_serial_errors || plan_.writes_lists))) {
    backups_.emplace_back(contents, contents->copy());
  } else {
    if (backlog_) backlog_->rule_out_faults();
    has_changed_for_good_ = true;
  }
}

void Attempt::prepare_to_launch(std::size_t number, const runtime::CompiledGrid& grid) {
  const parallel::Part& part = plan_.parts[number];
  for (std::size_t at = 0; at < part.arrays.size(); ++at) {
    if (part.kernel.arrays[at].written)
      prepare_to_write(part.arrays[at], grid.may_fail(), grid.may_bail_out());
  }
}

void Attempt::launch(std::size_t number, Operands inputs) {
  const parallel::Part& part = plan_.parts[number];
  runtime::Call& call = latest_.call;
  call.shape.inputs.assign(inputs.begin(), inputs.end());
  const runtime::TextArena* const arena = setting_.call.heap->texts().arena();
  call.shape.pool = setting_.call.shape.pool.substr(0, arena ? arena->size() : std::string_view::npos);
  call.shape.grid.clear();
  call.shape.shapes.clear();
  call.arrays.clear();
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    if (part.kernel.inputs[at].from == ir::Input::From::GridExtent)
      call.shape.grid.push_back(static_cast<std::int64_t>(inputs[at].as_integer()));
  }
  if (std::ranges::any_of(call.shape.grid, [](std::int64_t extent) { return extent <= 0; })) return;
  bool is_small = runtime::are_small(call.shape.grid);
  for (std::size_t at = 0; at < part.arrays.size(); ++at) {
    const runtime::ArrayPtr& array = call.arrays.emplace_back(
        part.kernel.arrays[at].comes_with_call() ? buffers_[part.arrays[at]] : nullptr);
    call.shape.shapes.emplace_back(array ? array->shape() : part.kernel.arrays[at].shape);
    is_small &= !array || runtime::is_small(*array);
  }
  latest_.number = number;
  latest_.part = &offload_.part(number, is_small);
  if (number + 1 == plan_.parts.size()) reconsider_device();
  backlog_&& device_ ? backlog_->add(latest_) : launch_and_wait(latest_);
  call.arrays.clear();
}

void Attempt::reconsider_device() {
  const std::optional<cost::Job> job = std::exchange(appraisal_.if_longer, std::nullopt);
  if (!job || !offload_.needs_probe(latest_.call)) return;
  const double correction = offload_.probe(latest_.call, job->work.cells, setting_.interruption);
  device_ = appraisal_.device = appraiser_.reconsider(offload_, *job, correction);
}

void Attempt::launch_and_wait(const PartCall& launch) {
  const bool is_time_loop = plan_.kind == parallel::Offload::Kind::TimeLoop;
  const auto prepare = [&](const runtime::CompiledGrid& grid) {
    if (is_time_loop && grid.is_serial()) fail(Code::BailOut, "its steps must run one by one");
    prepare_to_launch(launch.number, grid);
  };
  const bool had_changed = has_changed_for_good_;
  while (!launcher_.launch(*launch.part, launch.call, device_, prepare)) {
    has_changed_for_good_ = had_changed;
    device_ = nullptr;
    if (is_time_loop) fail(Code::BailOut, "the GPU cannot run it");
  }
  (device_ ? offload_.history.has_run_on_gpu : offload_.history.has_run_on_cpu) = true;
}

Number Attempt::scan(Operands operands) {
  const std::size_t count = count_in(operands[4]);
  const collective::Stretch values{*buffers_[array_in(operands[0])], count_in(operands[1]), count};
  const collective::Stretch sums{*buffers_[array_in(operands[2])], count_in(operands[3]), count};
  if (count == 0) return operands[5];
  const bool may_overflow = info(sums.array.storage()).is_integer;
  prepare_to_write(array_in(operands[2]), may_overflow, may_overflow);
  const collective::Scan kind =
      operands[6].is_true() ? collective::Scan::Inclusive : collective::Scan::Exclusive;
  const collective::Rounding rounding =
      setting_.host.signature().fast ? collective::Rounding::Tree : collective::Rounding::Serial;
  Scalar total;
  launcher_.run_on(device_, {{{values.array, Access::Read}, {sums.array, sums.access_to_fill()}}},
                   [&](collective::Place place) {
                     total = collective::put_prefix_sums(values, operands[5], kind, sums, place, rounding);
                   });
  if (!total) fail(Code::BailOut, "a sum leaves 64 bits");
  (device_ ? offload_.history.has_run_on_gpu : offload_.history.has_run_on_cpu) = true;
  return *total;
}

}  // namespace percuda::offload
