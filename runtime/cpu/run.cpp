// CpuKernel: dealing the cells of one call to threads, and gathering what they leave.

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <iterator>
#include <mutex>

#include "runtime/cpu/boxes.hpp"
#include "runtime/cpu/cpu_kernel.hpp"
#include "runtime/cpu/scratch.hpp"
#include "runtime/engine/native.hpp"
#include "runtime/engine/printing.hpp"
#include "runtime/threads/threads.hpp"
#include "src/analysis/work.hpp"
#include "src/ir/block.hpp"

namespace percuda::cpu {
namespace {

// In operations of the work estimate: a box takes some microseconds at least, and some milliseconds at most.
constexpr double least_work_of_box = 1e5;
constexpr double most_work_of_box = 1e8;
// Enough that uneven cells even out.
constexpr double boxes_for_each_thread = 64;
// A thread that takes over less than this from another spends longer on fetching the elements than it saves.
constexpr double least_work_to_take_over = 2e6;
// Each block of a product packs its own operands.
constexpr double blocks_for_each_thread = 4;
// After an error or a stop, the rest of these are still dealt out.
constexpr std::int64_t boxes_of_round = 1 << 16;

std::size_t word_of(const emit::Emitted& emitted, emit::Parameter::Meaning meaning) {
  return std::ranges::find(emitted.parameters, meaning, &emit::Parameter::meaning) -
         emitted.parameters.begin();
}

}  // namespace

// One call, as the threads that run it see it.
class CpuKernel::Run {
 public:
  Run(const CpuKernel& kernel, const runtime::Call& call, const runtime::Interruption& interruption,
      int threads)
      : kernel_(kernel),
        call_(call),
        interruption_(interruption),
        box_word_(word_of(kernel.emitted_, emit::Parameter::Meaning::FirstOfAxis)),
        task_word_(word_of(kernel.emitted_, emit::Parameter::Meaning::Fault)),
        threads_(threads),
        elements_(call.arrays.size()) {
    for (std::size_t at = 0; at < elements_.size(); ++at) {
      if (call.arrays[at]) {
        elements_[at] = address_of(*call.arrays[at], runtime::access_for(kernel.kernel_.arrays[at]));
      }
      if (threads > 1 && kernel.merges_[at]) copies_.resize(elements_.size());
    }
    for (std::vector<runtime::ArrayPtr>& copies : copies_) copies.resize(threads);
    if (!copies_.empty() || kernel.reductions_) {
      slots_.resize(threads);
    } else {
      pc::Task placeholder;
      words_ = runtime::words_for(kernel.emitted_, call, elements_, placeholder);
    }
  }

  void run_boxes(std::int64_t wanted) {
    const Boxes boxes(ir::blocks_covering(grid(), kernel_.kernel_.block), kernel_.schedule_, wanted);
    for (std::int64_t first = 0; first < boxes.count() && is_wanted(boxes.first_cell(boxes[first]));
         first += boxes_of_round) {
      for_each_part(std::min(boxes_of_round, boxes.count() - first), 1,
                    [&](std::int64_t number, Worker& worker) {
                      const runtime::Box box = boxes[first + number];
                      if (!should_stop(worker, boxes.first_cell(box))) run_box(box, worker);
                    });
    }
    finish();
  }

  void run_with_reductions(std::int64_t wanted) {
    Strands& strands = strands_.emplace(kernel_.folds_, kernel_.reductions_->follow_tree, grid(), wanted);
    extended_call_.emplace(call_).shape.inputs.emplace_back(Number{});
    extended_call_->shape.shapes.resize(kernel_.kernel_.arrays.size(), strands_shape);
    for_each_part(strands.spans(), strands.spans() / wanted, [&](std::int64_t span, Worker& worker) {
      if (should_stop(worker, strands.first_cell(span))) return;
      std::uint32_t boxes = 0;
      strands.fold_span(span, slots_[worker.slot].strands,
                        [&](const runtime::Box& box, std::uint64_t first_cell) {
                          worker.parameters[box_word_ - 1] = first_cell;  // The last input.
                          run_box(box, worker);
                          return ++boxes % boxes_between_looks != 0 || !should_stop(worker, first_cell);
                        });
    });
    finish();
    if (strands.spans() > 0 && !call_.has_failed_guard()) finalise();
  }

 private:
  static constexpr std::uint32_t boxes_between_looks = 256;
  static constexpr std::array<std::int64_t, 1> strands_shape{pc::Tree::lanes};

  // It lives on its thread's stack for one chunk, so a clean run leaves the caller nothing to read.
  struct Worker : pc::Task {
    Run* run = nullptr;
    int slot = 0;
    std::vector<pc::u64> parameters;
    std::vector<runtime::PrintRecord> printed;
  };

  // What a thread has from chunk to chunk, if it has arrays of its own.
  struct Slot {
    std::vector<pc::u64> words;
    std::vector<pc::u64> strands;
  };

  std::span<const std::int64_t> grid() const {
    return std::span(call_.shape.grid).first(kernel_.emitted_.axes);
  }

  bool is_wanted(pc::u64 cell) const {
    return !was_interrupted_ && first_failure_.load(std::memory_order_relaxed) > cell;
  }

  // Parts go to the thread that had them in the last call, whose cache may still hold their elements. But if
  // the data decides how long a cell runs, they start in order.
  void for_each_part(std::int64_t parts, std::int64_t grain, FunctionRef<void(std::int64_t, Worker&)> visit) {
    const auto run_parts = [&](std::int64_t begin, std::int64_t end, int slot) {
      Worker worker;
      prepare(worker, slot);
      std::optional<Scratch> scratch;
      if (kernel_.schedule_.most_lanes > 0)
        worker.scratch = reinterpret_cast<pc::u8*>(scratch.emplace().data());
      for (std::int64_t part = begin; part < end; ++part) visit(part, worker);
      collect(worker);
    };
    if (threads_ == 1) return run_parts(0, parts, 0);
    std::function<void()> meanwhile;
    if (interruption_.needs_caller()) meanwhile = [this] { interruption_.is_due(); };
    threads::for_each_chunk(parts, grain, run_parts,
                            kernel_.is_open_ended_ ? threads::Dealing::InOrder : threads::Dealing::ByThread,
                            meanwhile);
  }

  void collect(Worker& worker) {
    if (worker.fault.cell == pc::Fault{}.cell && worker.printed.empty()) return;
    const std::scoped_lock lock(mutex_);
    if (worker.fault.cell < fault_.cell) fault_ = worker.fault;
    std::ranges::move(worker.printed, std::back_inserter(printed_));
  }

  void run_box(const runtime::Box& box, Worker& worker) {
    std::uint64_t cells = 1;
    for (int axis = 0; axis < kernel_.emitted_.axes; ++axis) {
      cells *= box.end.at(axis) - box.first.at(axis);
      worker.parameters[box_word_ + 2 * axis] = box.first.at(axis);
      worker.parameters[box_word_ + 2 * axis + 1] = box.end.at(axis);
    }
    kernel_.entry_(&worker);
    publish_fault(worker);
    if (call_.cells_done) *call_.cells_done += cells * ir::threads_in(kernel_.kernel_.block);
  }

  void finish() {
    if (is_over_budget_) budget_->refuse();
    if (was_interrupted_) interruption_.raise(kernel_.kernel_.span);
    if (!printed_.empty()) runtime::print_in_order(call_, std::move(printed_), fault_.cell);
    if (fault_.cell != pc::Fault{}.cell)
      return call_.end_with(runtime::describe_fault(kernel_.emitted_, fault_, call_));
    for (std::size_t at = 0; at < copies_.size(); ++at) {
      if (const std::optional<Merge>& merge = kernel_.merges_[at]) {
        merge_copies(*merge, *call_.arrays[at], copies_[at]);
      }
    }
  }

  void finalise() {
    std::vector<Scalar>& inputs = extended_call_->shape.inputs;
    inputs.pop_back();
    for (std::size_t fold = 0; fold < kernel_.folds_.size(); ++fold)
      inputs.emplace_back(strands_->take_total(fold));
    pc::Task task;
    const std::vector<pc::u64> words =
        runtime::words_for(kernel_.epilogue_, *extended_call_, elements_, task);
    task.words = words.data();
    kernel_.epilogue_entry_(&task);
    if (task.fault.cell != pc::Fault{}.cell)
      call_.end_with(runtime::describe_fault(kernel_.epilogue_, task.fault, call_));
  }

  static std::uint64_t address_of(runtime::Array& array, runtime::Access access) {
    return reinterpret_cast<std::uintptr_t>(array.on_host(access).data());
  }

  static bool should_stop(const pc::Task& task, pc::u64 cell) {
    const auto& worker = static_cast<const Worker&>(task);
    Run& run = *worker.run;
    run.publish_fault(worker);
    if (run.interruption_.is_due()) run.was_interrupted_ = true;
    return !run.is_wanted(cell);
  }

  static void keep_message(pc::Task& task, pc::u64 cell, pc::u32 message, const pc::Boxed* values,
                           pc::u32 count) {
    auto& worker = static_cast<Worker&>(task);
    MemoryBudget* const budget = worker.run->budget_;
    if (budget && !budget->try_take(sizeof(runtime::PrintRecord) + count * sizeof(pc::Boxed))) {
      worker.run->is_over_budget_ = worker.run->was_interrupted_ = true;
      return;
    }
    worker.printed.push_back(
        {cell, worker.run->kernel_.emitted_.messages[message].get(), {values, values + count}});
  }

  void publish_fault(const Worker& worker) {
    pc::u64 known = first_failure_.load(std::memory_order_relaxed);
    while (worker.fault.cell < known &&
           !first_failure_.compare_exchange_weak(known, worker.fault.cell, std::memory_order_relaxed)) {
    }
  }

  void prepare(Worker& worker, int slot) {
    if (!slots_.empty() && slots_[slot].words.empty()) make_own_arrays(worker, slot);
    worker.parameters = slots_.empty() ? words_ : slots_[slot].words;
    worker.parameters[task_word_] = reinterpret_cast<std::uintptr_t>(static_cast<pc::Task*>(&worker));
    worker.words = worker.parameters.data();
    worker.should_stop = should_stop;
    worker.print = keep_message;
    worker.run = this;
    worker.slot = slot;
  }

  void make_own_arrays(Worker& worker, int slot) {
    const auto on_any_thread = MemoryBudget::enforce(budget_);
    std::vector<std::uint64_t> elements = elements_;
    for (std::size_t at = 0; at < copies_.size(); ++at) {
      if (!kernel_.merges_[at]) continue;
      copies_[at][slot] = call_.arrays[at]->copy();
      elements[at] = address_of(*copies_[at][slot], runtime::Access::Write);
    }
    if (strands_) {
      std::vector<pc::u64>& strands = slots_[slot].strands = strands_->new_strands();
      for (std::size_t at = 0; at < strands.size(); at += strands.size() / kernel_.folds_.size())
        elements.push_back(reinterpret_cast<std::uintptr_t>(&strands[at]));
    }
    slots_[slot].words =
        runtime::words_for(kernel_.emitted_, extended_call_ ? *extended_call_ : call_, elements, worker);
  }

  const CpuKernel& kernel_;
  const runtime::Call& call_;
  const runtime::Interruption& interruption_;
  std::size_t box_word_;
  std::size_t task_word_;
  int threads_;
  std::vector<pc::u64> words_;  // Unless there are slots.
  std::vector<Slot> slots_;
  std::vector<std::uint64_t> elements_;
  std::vector<std::vector<runtime::ArrayPtr>> copies_;  // By array, then by slot.
  std::optional<Strands> strands_;
  std::optional<runtime::Call> extended_call_;  // With the arrays and inputs that reductions add.
  std::atomic<pc::u64> first_failure_ = pc::Fault{}.cell;
  std::atomic<bool> was_interrupted_ = false;
  MemoryBudget* budget_ = MemoryBudget::current();
  std::atomic<bool> is_over_budget_ = false;
  std::mutex mutex_;  // Guards these two.
  pc::Fault fault_;
  std::vector<runtime::PrintRecord> printed_;
};

double CpuKernel::work_of(const runtime::Call& call) const {
  if (work_of_cell_) return *work_of_cell_ * static_cast<double>(runtime::product_of(call.shape.grid));
  return ir::estimate_work(unscheduled_, call.shape).operations;
}

std::int64_t CpuKernel::boxes_for(double work, int threads) const {
  double for_each_thread = boxes_for_each_thread;
  if (schedule_.most_lanes > 0) {
    for_each_thread = schedule_.band_axis && threads > 1 ? blocks_for_each_thread : 1;
  } else if (work_of_cell_) {
    for_each_thread = std::clamp(std::floor(work / threads / least_work_to_take_over), 1.0, for_each_thread);
  }
  // Blocks look for the signal to stop by themselves.
  const double fewest =
      schedule_.most_lanes > 0 ? 1 : std::min(work / most_work_of_box, reductions_ ? 1e6 : 1e15);
  return static_cast<std::int64_t>(
      std::clamp(std::max(for_each_thread * threads, fewest), 1.0, std::max(1.0, work / least_work_of_box)));
}

void CpuKernel::run(const runtime::Call& call, const runtime::Interruption& interruption) const {
  const bool has_cells = emitted_.axes > 0 && !is_serial_;
  if (has_cells && kernel_.has_coarse_cells && !reductions_) {
    const auto tiles = static_cast<std::int64_t>(runtime::product_of(call.shape.grid));
    return Run(*this, call, interruption, tiles > 1 ? threads::count() : 1).run_boxes(tiles);
  }
  const double work = has_cells ? work_of(call) : 0;
  const int threads = work < 2 * least_work_of_box ? 1 : threads::count();
  Run run(*this, call, interruption, threads);
  if (reductions_) return run.run_with_reductions(boxes_for(work, threads));
  run.run_boxes(boxes_for(work, threads));
}

}  // namespace percuda::cpu
