#include "runtime/cpu/cpu_kernel.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "runtime/cpu/boxes.hpp"
#include "runtime/engine/printing.hpp"
#include "runtime/threads/threads.hpp"
#include "src/analysis/work.hpp"
#include "src/emit/cpu.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::cpu {
namespace {

// In operations of the work estimate: a box takes some microseconds at least, and some milliseconds at most.
constexpr double least_work_of_box = 1e5;
constexpr double most_work_of_box = 1e8;
// Enough that uneven cells even out.
constexpr double boxes_for_each_thread = 64;

std::vector<std::optional<Merge>> chosen_merges(const ir::Kernel& kernel, const Layout& layout) {
  std::vector<std::optional<Merge>> merges = find_merges(kernel);
  for (std::size_t at = 0; at < merges.size(); ++at) {
    if (!layout.is_worth_copying[at]) merges[at].reset();
  }
  return merges;
}

std::vector<bool> shared_arrays(const ir::Kernel& kernel, const std::vector<std::optional<Merge>>& merges) {
  std::vector<bool> is_shared;
  for (std::size_t at = 0; at < merges.size(); ++at) {
    is_shared.push_back(kernel.arrays[at].sharing != ir::Sharing::Disjoint && !merges[at]);
  }
  return is_shared;
}

std::optional<double> fixed_work_of_cell(const ir::Kernel& kernel) {
  double operations = 0;
  bool has_loops = false;
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
    has_loops |= stmt.as<ir::Loop>() || stmt.as<ir::For>();
    ir::for_each_node(stmt, [&](const ir::ExprPtr&) { ++operations; });
  });
  return has_loops ? std::nullopt : std::optional(operations);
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
        workers_(threads),
        elements_(call.arrays.size()) {
    for (std::size_t at = 0; at < elements_.size(); ++at) {
      if (call.arrays[at]) {
        elements_[at] = address_of(*call.arrays[at], runtime::access_for(kernel.kernel_.arrays[at]));
      }
      if (threads == 1 || !kernel.merges_[at]) continue;
      copies_.resize(elements_.size());
      for (int thread = 0; thread < threads; ++thread) copies_[at].push_back(call.arrays[at]->copy());
    }
  }

  void run_box(const runtime::Box& box, std::uint64_t first_cell, int slot) {
    Worker& worker = workers_[slot];
    if (!worker.run) prepare(worker, slot);
    if (should_stop(worker, first_cell)) return;
    const std::vector<emit::Parameter>& parameters = kernel_.emitted_.parameters;
    for (std::size_t at = 0; at < parameters.size(); ++at) {
      const Number value = runtime::parameter_value(
          parameters[at], call_, worker.elements.empty() ? elements_ : worker.elements, box,
          reinterpret_cast<std::uintptr_t>(static_cast<pc::Task*>(&worker)));
      worker.parameters[at] = ir::is_fraction(parameters[at].type) ? std::bit_cast<pc::u64>(value.as_double())
                                                                   : static_cast<pc::u64>(value.as_integer());
    }
    kernel_.entry_(&worker);
    publish_fault(worker);
  }

  void finish() {
    if (was_interrupted_) interruption_.raise(kernel_.kernel_.span);
    const Worker& first =
        *std::ranges::min_element(workers_, {}, [](const Worker& worker) { return worker.fault.cell; });
    std::vector<runtime::PrintRecord> printed;
    for (Worker& worker : workers_) std::ranges::move(worker.printed, std::back_inserter(printed));
    runtime::print_in_order(call_, std::move(printed), first.fault.cell);
    if (first.fault.cell != pc::Fault{}.cell) {
      throw Error(runtime::describe_fault(kernel_.emitted_, first.fault, call_));
    }
    for (std::size_t at = 0; at < copies_.size(); ++at) {
      if (const std::optional<Merge>& merge = kernel_.merges_[at]) {
        merge_copies(*merge, *call_.arrays[at], copies_[at]);
      }
    }
  }

 private:
  struct Worker : pc::Task {
    Run* run = nullptr;
    std::vector<pc::u64> parameters;
    std::vector<std::uint64_t> elements;  // If it has copies of its own.
    std::vector<runtime::PrintRecord> printed;
  };

  static std::uint64_t address_of(runtime::Array& array, runtime::Access access) {
    return reinterpret_cast<std::uintptr_t>(array.on_host(access).data());
  }

  static bool should_stop(const pc::Task& task, pc::u64 cell) {
    const auto& worker = static_cast<const Worker&>(task);
    Run& run = *worker.run;
    run.publish_fault(worker);
    if (run.interruption_.is_due()) run.was_interrupted_ = true;
    return run.was_interrupted_ || run.first_failure_.load(std::memory_order_relaxed) <= cell;
  }

  static void keep_message(pc::Task& task, pc::u64 cell, pc::u32 message, const pc::Boxed* values,
                           pc::u32 count) {
    auto& worker = static_cast<Worker&>(task);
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
    worker.run = this;
    worker.parameters.resize(kernel_.emitted_.parameters.size());
    worker.words = worker.parameters.data();
    worker.should_stop = should_stop;
    worker.print = keep_message;
    if (!copies_.empty()) worker.elements = elements_;
    for (std::size_t at = 0; at < copies_.size(); ++at) {
      if (!copies_[at].empty()) worker.elements[at] = address_of(*copies_[at][slot], runtime::Access::Write);
    }
  }

  const CpuKernel& kernel_;
  const runtime::Call& call_;
  const runtime::Interruption& interruption_;
  std::vector<Worker> workers_;
  std::vector<std::uint64_t> elements_;
  std::vector<std::vector<runtime::ArrayPtr>> copies_;  // By array, then by slot.
  std::atomic<pc::u64> first_failure_ = pc::Fault{}.cell;
  std::atomic<bool> was_interrupted_ = false;
};

void find_layout(const ir::Kernel& kernel, const runtime::Call& call, Layout& layout) {
  layout.lane_axis = lane_axis_for(call.shape.grid);
  layout.is_worth_copying.resize(kernel.arrays.size());
  for (std::size_t at = 0; at < kernel.arrays.size(); ++at) {
    layout.is_worth_copying[at] =
        kernel.arrays[at].sharing == ir::Sharing::Updated && is_worth_copying(*call.arrays[at]);
  }
}

CpuKernel::CpuKernel(ir::Kernel kernel, const Layout& layout)
    : kernel_(std::move(kernel)),
      merges_(chosen_merges(kernel_, layout)),
      schedule_(
          ir::schedule_for_cpu(kernel_, layout.lane_axis, jit::vector_bytes() * jit::vector_registers())),
      emitted_(emit::emit_cpu(kernel_, schedule_, shared_arrays(kernel_, merges_))),
      code_(jit::build(emitted_.text)),
      entry_(code_.function<void(pc::Task*)>(emitted_.entry)),
      work_of_cell_(fixed_work_of_cell(kernel_)) {}

double CpuKernel::work_of(const runtime::Call& call) const {
  if (!work_of_cell_) return ir::estimate_work(kernel_, call.shape);
  double work = *work_of_cell_;
  for (const std::int64_t extent : call.shape.grid) work *= static_cast<double>(extent);
  return work;
}

void CpuKernel::run(const runtime::Call& call, const runtime::Interruption& interruption) const {
  const double work = emitted_.axes == 0 ? 0 : work_of(call);
  const int threads = work < 2 * least_work_of_box ? 1 : threads::count();
  const double wanted =
      std::clamp(std::max(boxes_for_each_thread * threads, std::min(work / most_work_of_box, 1e6)), 1.0,
                 std::max(1.0, work / least_work_of_box));
  const Boxes boxes(std::span(call.shape.grid).first(emitted_.axes), schedule_,
                    static_cast<std::int64_t>(wanted));

  Run run(*this, call, interruption, threads);
  const auto run_boxes = [&](std::int64_t begin, std::int64_t end, int slot) {
    for (std::int64_t number = begin; number < end; ++number) {
      const runtime::Box box = boxes[number];
      run.run_box(box, boxes.first_cell(box), slot);
    }
  };
  if (threads == 1) {
    run_boxes(0, boxes.count(), 0);
  } else {
    threads::for_each_chunk(boxes.count(), 1, run_boxes);
  }
  run.finish();
}

}  // namespace percuda::cpu
