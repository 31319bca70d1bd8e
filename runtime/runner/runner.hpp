#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/gpu/performance.hpp"
#include "runtime/heap/embedder.hpp"
#include "runtime/runner/argument.hpp"
#include "src/core/data_uses.hpp"
#include "src/driver/explanation.hpp"
#include "src/driver/options.hpp"
#include "src/driver/parameter.hpp"
#include "src/lower/host.hpp"
#include "src/lower/project_options.hpp"
#include "src/support/channel.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::gpu {
class StartedLaunch;
}

namespace percuda::standalone {
struct Files;
}

namespace percuda::runtime {

using percuda::Parameter;

// How far a call has come, for another thread to show.
struct Progress {
  std::atomic<bool> is_compiled = false;
  std::atomic<std::uint64_t> cells = 0;  // Of a grid that runs on the host; else 0.
  std::atomic<std::uint64_t> cells_done = 0;
};

struct CallOptions {
  // Wins over PERCUDA_ENGINE, which wins over the kernel's own option.
  std::optional<Engine> engine;
  std::optional<int> device;
  devices::Stream stream = devices::Stream::Default;
  const std::atomic<bool>* cancelled = nullptr;
  std::function<bool()> should_stop;  // Asked often, and only on the caller's thread.
  // Fills in the seconds of the report, at the cost of more waits on the GPU.
  bool timed = false;
  bool wants_list = true;    // If not, a plain kernel is called in scalar context, and returns one value.
  bool is_void = false;      // Then `wantarray` gives undef.
  bool keeps_false = false;  // If not, a plain kernel hands back perl's false as 0.
  std::uint64_t seed =
      0;  // For `rand`, until the kernel calls `srand`. A plain kernel takes it as `srand` would.
  // If set, it takes the place of `seed`: the state of perl's generator, which the run leaves as perl would.
  std::uint64_t* generator = nullptr;
  // Gets what the kernel prints, in perl's order and on the caller's thread. Without it, that is dropped.
  std::function<void(Channel, std::string_view)> print;
  Progress* progress = nullptr;
  bool may_return_early = false;  // See CallReport::started.
  // If set, a run that fails makes it false if it may have changed what a second run would read.
  bool* is_repeatable = nullptr;
  Embedder* embedder = nullptr;
};

struct CallReport {
  Engine engine = Engine::Interp;
  double compile_seconds = 0;  // With starting the engine; next to nothing once both are done.
  double copy_seconds = 0;     // To the device. Results come back when they are read.
  double run_seconds = 0;      // On the GPU, between two events around the launch.
  // Only for a plain kernel: what it returned, and whether it may have written each argument.
  std::vector<Argument> returned;
  std::vector<bool> written;
  // The last value of each of the host's scalars that it may assign, with its place among `host_variables`.
  std::vector<std::pair<std::size_t, Argument>> assigned;
  // If the call was timed: one for each different grid that it ran on a GPU.
  std::vector<gpu::Performance> grids;
  // How many times a plain kernel ran a loop in parallel. Loops that ran as one kernel count once.
  std::size_t parallel_loops = 0;
  // Set if a grid kernel is still queued on the GPU, and may yet fail. It must not outlive the runner.
  std::shared_ptr<gpu::StartedLaunch> started;
};

enum class Listing { Ast, Core, Ir, Cuda, CudaForOpenCl };

// One kernel, with what has been compiled for it so far. Everything throws Error. Threads may share one.
class Runner {
 public:
  // A kernel of a whole Perl file; `kernel_name` may be empty if the file has only one.
  Runner(std::string file_name, std::string text, std::string_view kernel_name, const Settings& overrides,
         const ProjectOptions& around = {});
  // A kernel of a running program. The host is asked for names during construction only.
  Runner(const HostSub& kernel, Host& host, const Settings& overrides);
  ~Runner();

  const std::string& name() const;
  const KernelOptions& options() const;  // With the overrides applied.
  bool is_plain() const { return options().size.empty(); }
  // Those that have names. A plain kernel may take more arguments than these, or fewer.
  const std::vector<Parameter>& parameters() const;
  bool takes_more_arguments() const;
  bool uses_rand() const;
  bool draws_from_philox() const;    // If so, its random numbers are not perl's.
  bool reads_strings() const;        // If not, a string that looks like a number may be given as that number.
  core::DataUses data_uses() const;  // Of a plain kernel.
  std::size_t statement_count() const;  // With its helpers inlined. Compiling takes time in step with it.
  // The ids of the host's variables that the kernel reads, in the order that a call passes them.
  const std::vector<std::size_t>& host_variables() const;
  // The parameters that a call from Perl returns: `retval`, or else those that are written.
  const std::vector<std::size_t>& returned_parameters() const;

  // Why perl itself cannot run the kernel, or nothing if it can.
  std::optional<Diagnostic> why_not_perl() const;
  // For a kernel of a file: Perl that only declares it, and leaves it in $PerCUDA::kernel.
  std::string reference_text() const;
  // The engine that is asked for, perhaps Auto. Engine::Perl is for the caller to carry out.
  Engine requested_engine(const CallOptions& options) const;

  // `arguments` are in parameter order, and optional ones may be left off. Arrays are written in place, but
  // an empty ArrayPtr that the kernel writes is replaced with one of the grid's shape. An UntypedArray for a
  // parameter of declared type is converted to that type.
  CallReport run(std::span<Argument> arguments, std::span<Argument> host_values = {},
                 const CallOptions& options = {});
  // Does the compiling that `run` would, and leaves the arguments as they are. Says which it may write.
  std::vector<bool> compile(std::span<const Argument> arguments, std::span<const Argument> host_values = {},
                            const CallOptions& options = {});

  // Which loops may run in parallel, and why. With no arguments, that is for any call.
  // The forecast is for the `card`, if one is named.
  Explanation explain(std::span<const Argument> arguments, std::span<const Argument> host_values = {},
                      std::string_view card = {}) const;

  // The kernel as it is compiled for these arguments. A `name` takes the place of its own in the symbols.
  std::string list(Listing listing, std::span<const Argument> arguments,
                   std::span<const Argument> host_values = {}, std::string_view name = {});
  // The same without arguments. A parameter has its type in `types`, else its declared type, else `d`.
  std::string list_for_types(Listing listing, std::span<const std::optional<Storage>> types,
                             std::span<const Argument> host_values = {}, std::string_view name = {});
  // The same two for files that need nothing of PerCUDA.
  standalone::Files standalone_files(std::span<const Argument> arguments, std::string_view name);
  standalone::Files standalone_files_for_types(std::span<const std::optional<Storage>> types,
                                               std::string_view name);

 private:
  struct State;

  CallReport bind_and_run(std::span<Argument> arguments, std::span<Argument> host_values,
                          const CallOptions& options);

  std::unique_ptr<State> state_;
};

// Why the engine cannot run here and how to get it, or nothing if it can. Asking about Gpu starts CUDA.
std::optional<Diagnostic> why_unavailable(Engine engine);

}  // namespace percuda::runtime
