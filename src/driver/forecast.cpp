#include "src/driver/forecast.hpp"

#include <algorithm>
#include <cmath>

#include "src/analysis/uses.hpp"
#include "src/passes/pipeline.hpp"
#include "src/support/function_ref.hpp"

namespace percuda {
namespace {

// A job that a call does that many times.
struct Repeated {
  cost::Job job;
  double times = 1;
  int depth = 0;  // Of the outermost loop that is known to be around it.
};

// With that many times as many cells, each as before.
cost::Job scaled(cost::Job job, double factor) {
  const ir::Work work = std::exchange(job.work, {});
  job.work.add(work, factor);
  job.work.nests = work.nests;
  for (double* amount : {&job.bytes, &job.bytes_to_place, &job.bytes_to_move, &job.items_to_pack})
    *amount *= factor;
  return job;
}

class Forecaster {
 public:
  Forecaster(std::vector<Repeated> jobs, double serial_rest, const KnownCall& call)
      : jobs_(std::move(jobs)), rest_(serial_rest), call_(call) {}

  Forecast run() const {
    Forecast made{std::string(call_.machine.card.name),
                  call_.machine.threads,
                  rest_ + total(1, [](const cost::Job& job) { return cost::serial_seconds(job); }),
                  rest_ + on_cpu(1),
                  rest_ + on_gpu(1),
                  start(1)};
    for (const Repeated& one : jobs_)
      made.cells = std::max(made.cells, one.job.work.cells / std::max(one.job.work.nests, 1.0));
    const double saving = on_cpu(1) - on_gpu(1);
    constexpr int most_calls = 1 << 20;
    for (int calls = 0; calls < most_calls && saving > 0 && !made.first_call_on_gpu;
         calls += 1 + calls / 16) {
      if (saving * cost::expected_calls(calls) > start(1)) made.first_call_on_gpu = calls + 1;
    }
    made.cells_to_gain =
        least_cells(made.cells, [&](double factor) { return on_gpu(factor) < on_cpu(factor); });
    made.cells_to_repay = least_cells(
        made.cells, [&](double factor) { return on_gpu(factor) + start(factor) < on_cpu(factor); });
    return made;
  }

 private:
  double total(double factor, FunctionRef<double(const cost::Job&)> seconds) const {
    double sum = 0;
    for (const Repeated& one : jobs_) sum += one.times * seconds(scaled(one.job, factor));
    return sum;
  }
  double on_cpu(double factor) const {
    return total(factor, [&](const cost::Job& job) { return cost::host_seconds(job, call_.machine); });
  }
  double on_gpu(double factor) const {
    return total(factor, [&](const cost::Job& job) { return cost::gpu_seconds(job, call_.machine.card); });
  }
  double start(double factor) const {
    return cost::gpu_start_seconds(scaled(call_.arrays, factor), call_.machine);
  }

  static std::optional<double> least_cells(double cells, FunctionRef<bool(double factor)> suffices) {
    constexpr int steps_to_double = 4;
    constexpr int most_bits = 36;
    for (int step = 0; cells > 0 && step <= most_bits * steps_to_double; ++step) {
      const double tried = std::exp2(static_cast<double>(step) / steps_to_double);
      if (suffices(tried / cells)) return tried;
    }
    return std::nullopt;
  }

  std::vector<Repeated> jobs_;
  double rest_;
  const KnownCall& call_;
};

// A list of rows is taken to have an item for each cell of a launch, any other one for each iteration, and
// bins to be few.
void add_lists(const parallel::Offload& offload, double iterations, cost::Job& job) {
  for (std::size_t at = 0; at < offload.arrays.size(); ++at) {
    const ir::Array& array = offload.arrays[at];
    const auto* packed = std::get_if<parallel::PackedList>(&offload.sources[at]);
    const bool is_list = packed || std::holds_alternative<parallel::ListOutput>(offload.sources[at]);
    if (is_list && array.sharing != ir::Sharing::Updated)
      job.add_list(packed && array.rank > 1 ? job.work.cells / std::max(job.work.nests, 1.0) : iterations, 0,
                   1, array.written);
  }
}

// Makes one job of those in the loop, which are the last.
void merge_steps(const ir::LoopWork& loop, std::vector<Repeated>& jobs) {
  Repeated merged{{}, loop.visits, loop.depth};
  ir::Work work;
  for (; !jobs.empty() && jobs.back().depth > loop.depth; jobs.pop_back()) {
    work.add(jobs.back().job.work, jobs.back().times / loop.visits);
    merged.job = jobs.back().job;
  }
  merged.job.work = work;
  merged.job.is_one_launch = true;
  if (work.nests > 0) jobs.push_back(merged);
}

// Puts one job in place of those in the nest, which are the last, and gives the instructions that it adds.
// Each cell is taken to run the whole of one loop.
double replace_with_nest(const ir::LoopWork& loop, const parallel::Offload& nest, cost::Job job,
                         std::vector<Repeated>& jobs) {
  double added = loop.visits * loop.work.instructions;
  for (; !jobs.empty() && jobs.back().depth > loop.depth; jobs.pop_back())
    added -= jobs.back().times * jobs.back().job.work.instructions;
  const double launches =
      ir::has_loops(nest.control.body) ? loop.trips : static_cast<double>(nest.parts.size());
  job.work = loop.work;
  job.work.add({.nests = launches, .cells = launches * loop.work.accesses / std::max(loop.trips, 1.0)});
  add_lists(nest, loop.trips, job);
  jobs.push_back({job, loop.visits, loop.depth});
  return added;
}

}  // namespace

Forecast forecast_grid(const ir::Kernel& grid, const KnownCall& call) {
  cost::Job job = call.arrays;
  job.work = ir::estimate_work(ir::make_plan(grid).kernel, call.shape);
  return Forecaster({{job}}, 0, call).run();
}

Forecast forecast_plain(const ir::Kernel& kernel, const parallel::Parallelised& plan, const KnownCall& call) {
  std::vector<Repeated> jobs;
  double offloaded = 0;
  double most_cells = 0;  // Of the parallel loops inside the one that comes next.
  const ir::Work all =
      ir::estimate_work(ir::make_plan(kernel).kernel, call.shape, 1, [&](const ir::LoopWork& loop) {
        const auto verdict = std::ranges::find(plan.verdicts, loop.span, &parallel::Verdict::loop);
        if (verdict != plan.verdicts.end() && verdict->is_reordered && loop.visits > 0) {
          offloaded += replace_with_nest(loop, plan.offloads[*verdict->offload], call.arrays, jobs);
          most_cells = 0;
          return;
        }
        if (verdict != plan.verdicts.end() && verdict->is_time_loop && loop.visits > 0)
          merge_steps(loop, jobs);
        for (Repeated& inner : jobs) inner.depth = std::min(inner.depth, loop.depth);
        if (verdict == plan.verdicts.end() || !verdict->is_parallel || loop.visits == 0) return;
        most_cells = std::max(most_cells, loop.visits * loop.trips);
        if (!verdict->offload) return;
        cost::Job job = call.arrays;
        job.work = loop.work;
        job.work.add({.nests = 1, .cells = std::exchange(most_cells, 0) / loop.visits});
        job.passes = plan.offloads[*verdict->offload].passes;
        add_lists(plan.offloads[*verdict->offload], loop.trips, job);
        jobs.push_back({job, loop.visits, loop.depth});
        offloaded += loop.visits * loop.work.instructions;
      });
  return Forecaster(std::move(jobs),
                    cost::serial_seconds({{.instructions = std::max(all.instructions - offloaded, 0.0)}}),
                    call)
      .run();
}

}  // namespace percuda
