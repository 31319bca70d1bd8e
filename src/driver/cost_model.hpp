#pragma once

// The one place that says where work runs. It goes by counts and never by a clock, so that a program makes
// the same choices on every run.

#include <atomic>
#include <cstdint>
#include <string_view>

#include "src/analysis/work.hpp"

namespace percuda::cost {

// The most that a GPU can do in a second.
struct Card {
  std::string_view name;
  double bytes;
  double float_operations;  // A fused multiply-add is one.
  double double_operations;
};

// In any letter case, with or without blanks. Throws Code::Argument if it is not known.
const Card& card_named(std::string_view name);
// What a card is taken for until CUDA has started.
const Card& usual_card();

struct Machine {
  int threads = 1;
  bool compiles_for_cpu = true;
  Card card = usual_card();
  bool has_started_cuda = false;
};

// One call of a grid kernel, or one visit to a parallel loop.
struct Job {
  ir::Work work;  // Of one pass.
  int passes = 1;
  bool is_one_launch = false;  // Its nests follow one another in one kernel on a GPU.
  // The data decides how long its cells run, or where they load. Lanes and warps then gain little.
  bool is_irregular = false;
  double visits = 1;          // That the call is expected to make to the loop from now on.
  double bytes = 0;           // Of all its arrays.
  double bytes_to_place = 0;  // What goes to a GPU once, and then stays there.
  double bytes_to_move = 0;   // What goes to a GPU or comes back every time.
  double bytes_to_fetch = 0;  // What only a GPU has.
  double arrays_to_move = 0;
  double items_to_pack = 0;  // Of lists, in either direction.
  double rows_to_pack = 0;
  bool is_on_gpu = false;  // Some of its arrays are.

  // One that is `borrowed` cannot stay on a GPU.
  void add_array(double size, bool is_written, bool is_resident, bool is_borrowed);
  // A list, which is copied that many times on the host.
  void add_list(double items, double rows, int copies, bool is_written);
};

double serial_seconds(const Job& job);
double cpu_seconds(const Job& job, const Machine& machine);
// The better of those two.
double host_seconds(const Job& job, const Machine& machine);
// Once CUDA has started and the arrays that stay are there.
double gpu_seconds(const Job& job, const Card& card);
// To bring its arrays to the host, and later back.
double fetching_seconds(const Job& job);
// All that a first run on the GPU takes besides.
double gpu_start_seconds(const Job& job, const Machine& machine);

// What one kernel, or one loop of it, has done so far. Threads may share it.
struct History {
  std::atomic<bool> has_run_on_cpu = false;
  std::atomic<bool> has_run_on_gpu = false;
  // The seconds that a first run there would have saved so far.
  std::atomic<double> forgone_on_cpu = 0;
  std::atomic<double> forgone_on_gpu = 0;
};

// How many more calls a kernel is expected to have, with the one at hand.
double expected_calls(int earlier_calls);
bool gains_by_gpu(const Job& job, const Machine& machine);
// Whether a GPU repays its start, given how many times the kernel has been called before.
bool repays_gpu(const Job& job, const Machine& machine, History& history, int earlier_calls);
// Whether a loop gains by the processor's cores, once it is compiled for them.
bool gains_by_threads(const Job& job, const Machine& machine);
// Whether that repays compiling it.
bool repays_threads(const Job& job, const Machine& machine, History& history);
// Whether a nest has had enough work, with these visits, to be worth reordering.
// `stores` are those in its text, and `width` is its iterations within one of the outermost loop.
bool repays_planning(const Job& job, double visits, double stores, double width, History& history);
// Whether the loop has too few cells for the machine, so that one inside it may do better.
bool is_better_split_inside(const Job& job, const Machine& machine);
// A few long cells leave a GPU idle.
bool is_too_narrow_for_gpu(const Job& job);
// Whether the steps of a time loop are long enough to repay a barrier each, and too short to hide a launch.
bool has_steps_for_one_launch(const Job& job, bool may_be_short);

// A loop of fewer operations is not worth weighing.
inline constexpr double least_operations = 0x1p17;
// Fewer leave a GPU idle, if they are long.
inline constexpr double least_long_cells_on_gpu = 256;
// A GPU that is asked for by name gets even a loop this small, for this many launches of a call.
inline constexpr double least_operations_on_gpu = 4000;
inline constexpr int most_idle_launches = 256;
// Launches that end within this many seconds need not be waited for one by one.
inline constexpr double brief_launches = 0.002;
// The host code does about this many between two requests that the runtime has to weigh and decline.
inline constexpr double operations_between_requests = 0x1p23;

inline constexpr std::int64_t least_length_sorted_apart = 1 << 13;
inline constexpr std::int64_t least_length_sorted_on_gpu = 1 << 22;

}  // namespace percuda::cost
