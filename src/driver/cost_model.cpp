#include "src/driver/cost_model.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <vector>

#include "src/support/suggest.hpp"
#include "src/support/text.hpp"

namespace percuda::cost {
namespace {

// In seconds.
constexpr double interpreted_operation = 1e-9;
constexpr double serial_instruction = 0.2e-9;
constexpr double vector_instruction = 0.035e-9;  // On one core.
constexpr double irregular_instruction = 0.12e-9;
constexpr double vectorised_serial_instruction = 0.06e-9;
constexpr double byte_on_one_core = 0.1e-9;
constexpr double byte_from_cache = 0.02e-9;
constexpr double starting_threads = 5e-6;
constexpr double leaving_serial_code = 8e-6;
constexpr double sum_on_threads = 20e-6;
constexpr double packing_item = 2e-9;
constexpr double packing_row = 30e-9;
constexpr double compiling_for_cpu = 0.03;  // Mostly it is found in the cache.
constexpr double compiling_for_gpu = 0.02;
constexpr double starting_cuda = 0.2;
constexpr double launching = 10e-6;
constexpr double queued_launch = 4e-6;
constexpr double planning_nest = 0.004;
constexpr double planning_pair = 0.001;
constexpr double grid_barrier = 1.5e-6;
constexpr double sum_on_gpu = 14e-6;
constexpr double early_term_on_gpu = 2e-9;
constexpr double instruction_in_one_thread = 1e-9;
constexpr double copying_array = 20e-6;
constexpr double copying_byte = 0.1e-9;

constexpr double cost_of_divergence = 4;
constexpr double cores_that_fill_memory = 10;

// A kernel is expected to be called this many more times, or as many as it has been. The guess for a first
// call is lower, as many a program makes only one.
constexpr double calls_at_first = 4;
constexpr double calls_once_repeated = 9;

// From the makers' data sheets.
constexpr auto cards = std::to_array<Card>({
    {"A100", 1555e9, 9.7e12, 4.85e12},
    {"H100", 3350e9, 33.5e12, 16.7e12},
    {"H200", 4800e9, 33.5e12, 16.7e12},
    {"L4", 300e9, 15.1e12, 0.24e12},
    {"L40S", 864e9, 45.8e12, 0.72e12},
    {"RTX3060", 360e9, 6.4e12, 0.1e12},
    {"RTX4090", 1008e9, 41.3e12, 0.65e12},
    {"T4", 320e9, 4.05e12, 0.127e12},
    {"V100", 900e9, 7.8e12, 3.9e12},
});

// What is used again soon comes from a cache.
double traffic_of(const Job& job) {
  return std::min(job.bytes * std::max(job.work.nests, 1.0), 8 * job.work.accesses);
}

double packing_seconds(const Job& job) {
  return job.items_to_pack * packing_item + job.rows_to_pack * packing_row;
}

double cells_of_nest(const Job& job) { return std::max(job.work.cells / std::max(job.work.nests, 1.0), 1.0); }

double seconds_of_byte(const Job& job) {
  constexpr double bytes_of_cache = 1 << 20;
  return job.bytes <= bytes_of_cache ? byte_from_cache : byte_on_one_core;
}

// A sum passes many powers of two at its start, and there its terms go one by one.
double seconds_of_sums_on_gpu(const Job& job) {
  constexpr double early_terms = 1 << 14;
  return job.work.ordered_sums * (sum_on_gpu + std::min(cells_of_nest(job), early_terms) * early_term_on_gpu);
}

}  // namespace

void Job::add_array(double size, bool is_written, bool is_resident, bool is_borrowed) {
  bytes += size;
  is_on_gpu |= is_resident;
  if (!is_resident) (is_borrowed ? bytes_to_move : bytes_to_place) += size;
  if (is_written && is_borrowed) bytes_to_move += size;
  if (is_borrowed || is_written) ++arrays_to_move;
}

void Job::add_list(double items, double rows, int copies, bool is_written) {
  add_array(items * sizeof(double), is_written, false, true);
  items_to_pack += copies * items;
  rows_to_pack += copies * rows;
}

const Card& card_named(std::string_view name) {
  std::string wanted;
  for (const unsigned char letter : name) {
    if (std::isalnum(letter) != 0) wanted += static_cast<char>(std::toupper(letter));
  }
  std::vector<std::string> names;
  for (const Card& card : cards) {
    if (card.name == wanted) return card;
    names.emplace_back(card.name);
  }
  fail(Code::Argument, Span{}, "no card is known as " + excerpt(name),
       suggest(wanted, names, "the cards are"));
}

const Card& usual_card() { return cards.front(); }

double serial_seconds(const Job& job) {
  const double flat = job.work.flat_instructions;
  return std::max((job.work.instructions - flat) * serial_instruction + flat * vectorised_serial_instruction,
                  traffic_of(job) * seconds_of_byte(job));
}

double cpu_seconds(const Job& job, const Machine& machine) {
  if (!machine.compiles_for_cpu) return job.work.operations * interpreted_operation;
  const double threads = std::min<double>(machine.threads, cells_of_nest(job));
  const double pass = std::max(
      job.work.instructions * (job.is_irregular ? irregular_instruction : vector_instruction) / threads,
      traffic_of(job) * seconds_of_byte(job) / std::min(threads, cores_that_fill_memory));
  return job.passes * (std::max(job.work.nests, 1.0) * starting_threads + pass) +
         job.work.ordered_sums * sum_on_threads + packing_seconds(job);
}

double host_seconds(const Job& job, const Machine& machine) {
  return machine.compiles_for_cpu ? std::min(serial_seconds(job), cpu_seconds(job, machine))
                                  : cpu_seconds(job, machine);
}

double gpu_seconds(const Job& job, const Card& card) {
  const ir::Work& work = job.work;
  const double instructions = work.instructions * (job.is_irregular ? cost_of_divergence : 1);
  const double pass =
      std::max({instructions / card.float_operations, work.double_instructions / card.double_operations,
                traffic_of(job) / card.bytes, instructions / cells_of_nest(job) * instruction_in_one_thread});
  const double launches = job.is_one_launch
                              ? launching + work.nests * grid_barrier
                              : job.passes * launching + std::max(work.nests - 1, 0.0) * queued_launch;
  return launches + job.passes * pass + seconds_of_sums_on_gpu(job) + job.arrays_to_move * copying_array +
         job.bytes_to_move * copying_byte + packing_seconds(job);
}

double fetching_seconds(const Job& job) {
  return job.bytes_to_fetch > 0 ? 2 * (copying_array + job.bytes_to_fetch * copying_byte) : 0;
}

double gpu_start_seconds(const Job& job, const Machine& machine) {
  return (machine.has_started_cuda ? 0 : starting_cuda) + compiling_for_gpu +
         job.bytes_to_place * copying_byte;
}

double expected_calls(int earlier_calls) {
  return earlier_calls == 0 ? calls_at_first : std::max<double>(calls_once_repeated, earlier_calls);
}

bool gains_by_gpu(const Job& job, const Machine& machine) {
  return gpu_seconds(job, machine.card) < host_seconds(job, machine);
}

bool repays_gpu(const Job& job, const Machine& machine, History& history, int earlier_calls) {
  if (job.is_on_gpu) return true;
  const double saving = host_seconds(job, machine) - gpu_seconds(job, machine.card);
  if (saving <= 0) return false;
  const double start = gpu_start_seconds(job, machine) - (history.has_run_on_gpu ? compiling_for_gpu : 0);
  const double in_all = history.forgone_on_gpu + job.visits * saving;
  const double each_call = in_all / (earlier_calls + 1);
  // What a kernel that has been on the GPU finds on the host is new data, which may well be used only once.
  const bool repays =
      history.has_run_on_gpu ? in_all > start : each_call * expected_calls(earlier_calls) > start;
  history.forgone_on_gpu = repays ? 0 : history.forgone_on_gpu + saving;
  return repays;
}

bool gains_by_threads(const Job& job, const Machine& machine) {
  return leaving_serial_code + cpu_seconds(job, machine) < serial_seconds(job);
}

bool repays_threads(const Job& job, const Machine& machine, History& history) {
  const double saving = serial_seconds(job) - cpu_seconds(job, machine);
  return history.has_run_on_cpu || history.forgone_on_cpu.fetch_add(saving) + saving >= compiling_for_cpu;
}

bool repays_planning(const Job& job, double visits, double stores, double width, History& history) {
  constexpr double least_width = 32;
  if (width < least_width) return false;
  // Each pair of statements may have a dependence.
  const double planning = std::max(planning_nest, stores * stores * planning_pair);
  const double seconds = visits * serial_seconds(job);
  return seconds * calls_at_first >= planning ||
         history.forgone_on_cpu.fetch_add(seconds) + seconds >= planning + compiling_for_cpu;
}

bool is_better_split_inside(const Job& job, const Machine& machine) {
  return job.work.cells < machine.threads / 2.0 &&
         job.work.operations > job.work.cells * operations_between_requests;
}

bool is_too_narrow_for_gpu(const Job& job) {
  constexpr double most_operations_of_lone_cell = 2e5;
  return !job.is_one_launch && job.work.cells < least_long_cells_on_gpu &&
         job.work.operations > job.work.cells * most_operations_of_lone_cell;
}

bool has_steps_for_one_launch(const Job& job, bool may_be_short) {
  constexpr double least_operations_of_step = 4e4;
  constexpr double most_cells_of_step = 0x1p22;
  return cells_of_nest(job) <= most_cells_of_step &&
         (may_be_short || job.work.operations >= job.work.nests * least_operations_of_step);
}

}  // namespace percuda::cost
