#include "tests/schedule/simulator.hpp"

#include <fmt/core.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "runtime/engine/native.hpp"
#include "runtime/gpu/launches.hpp"
#include "runtime/gpu/scheduled_kernel.hpp"
#include "runtime/jit/jit.hpp"
#include "src/emit/cuda.hpp"
#include "src/support/text.hpp"
#include "tests/schedule/simulator_prelude.hpp"

namespace percuda::tests {
namespace {

// As in simulator.inc.
struct Machine {
  devices::Dim3 thread;
  devices::Dim3 block;
  devices::Dim3 block_size;
  devices::Dim3 grid_size;
  // Waits for the rest of the warp or the block, and returns what each of them brought.
  const long long* (*meet)(Machine*, bool is_of_warp, long long value);
};

using Entry = void(Machine*, const std::byte* packed);

class Multiprocessor : Machine {
 public:
  Multiprocessor(Entry* entry, devices::Dim3 size, devices::Dim3 blocks)
      : Machine{.block_size = size, .grid_size = blocks, .meet = wait_for_others},
        entry_(entry),
        threads_(size.x * size.y * size.z),
        brought_(threads_.size()),
        shown_(threads_.size()) {}

  void run_block(devices::Dim3 which, const std::byte* packed) {
    block = which;
    packed_ = packed;
    for (Thread& own : threads_) {
      getcontext(&own.context);
      own.context.uc_stack = {own.stack->data(), 0, own.stack->size()};
      own.context.uc_link = &scheduler_;
      own.state = State::Ready;
      makecontext(&own.context, start, 0);
    }
    do {
      for (current_ = 0; current_ < threads_.size(); ++current_) resume();
    } while (release());
    if (!are_all(threads_, State::Ended)) fail(Code::Internal, "some threads wait for ever");
  }

 private:
  enum class State { Ready, AwaitsWarp, AwaitsBlock, Ended };
  using Stack = std::array<char, 1 << 15>;
  struct Thread {
    ucontext_t context{};
    std::unique_ptr<Stack> stack = std::make_unique_for_overwrite<Stack>();
    State state = State::Ended;
  };

  static constexpr std::size_t warp = 32;
  // makecontext can pass no pointer.
  static inline Multiprocessor* starting = nullptr;

  static void start() { starting->entry_(starting, starting->packed_); }

  static bool are_all(std::span<const Thread> group, State state) {
    return std::ranges::all_of(group, [&](const Thread& own) { return own.state == state; });
  }

  static const long long* wait_for_others(Machine* machine, bool is_of_warp, long long value) {
    auto& self = static_cast<Multiprocessor&>(*machine);
    self.brought_[self.current_] = value;
    self.threads_[self.current_].state = is_of_warp ? State::AwaitsWarp : State::AwaitsBlock;
    swapcontext(&self.threads_[self.current_].context, &self.scheduler_);
    return &self.shown_[is_of_warp ? self.current_ / warp * warp : 0];
  }

  void resume() {
    if (threads_[current_].state != State::Ready) return;
    const auto number = static_cast<unsigned>(current_);
    thread = {number % block_size.x, number / block_size.x % block_size.y,
              number / block_size.x / block_size.y};
    threads_[current_].state = State::Ended;
    starting = this;
    swapcontext(&scheduler_, &threads_[current_].context);
  }

  bool release() {
    bool has_released = false;
    const auto release_if = [&](std::span<Thread> group, State state) {
      if (!are_all(group, state)) return;
      for (Thread& own : group) own.state = State::Ready;
      has_released = true;
    };
    release_if(threads_, State::AwaitsBlock);
    for (std::size_t first = 0; first + warp <= threads_.size(); first += warp) {
      release_if(std::span(threads_).subspan(first, warp), State::AwaitsWarp);
    }
    shown_ = brought_;
    return has_released;
  }

  Entry* entry_;
  const std::byte* packed_ = nullptr;
  std::vector<Thread> threads_;
  std::vector<long long> brought_;
  std::vector<long long> shown_;
  std::size_t current_ = 0;
  ucontext_t scheduler_{};
};

std::string declare_library() {
  std::string text;
  const auto declare = [&](std::string_view name, int arity) {
    for (const std::string type : {"double", "float"}) {
      text += fmt::format("extern \"C\" {} {}{}({});\n", type, name, type == "float" ? "f" : "",
                          joined(std::vector(arity, type), ", "));
    }
  };
  for (const Builtin& builtin : builtins()) declare(builtin.c_name, builtin.arity);
  declare("fma", 3);
  return text;
}

// Unrolling would only take the compiler's time.
std::string as_cpp(const emit::Emitted& emitted) {
  std::string text = emitted.text;
  constexpr std::string_view unroll = "#pragma unroll";
  for (std::size_t at = 0; (at = text.find(unroll, at)) != std::string::npos;) {
    text.replace(at, text.find('\n', at) - at, "#pragma nounroll");
  }
  return fmt::format(
      "{}{}{}extern \"C\" void enter(Machine* own, const char* packed) {{ machine = own; call_packed({}, "
      "packed); }}\n",
      declare_library(), simulator_prelude, text, emitted.entry);
}

}  // namespace

void simulate(const schedule::Scheduled& scheduled, const runtime::Call& call, bool is_told_to_stop) {
  const emit::Emitted emitted = emit::emit_cuda(scheduled, is_told_to_stop);
  const jit::Code code = jit::build(as_cpp(emitted));
  std::vector<std::uint64_t> arrays;
  arrays.reserve(call.arrays.size());
  for (const runtime::ArrayPtr& array : call.arrays) {
    arrays.push_back(array ? reinterpret_cast<std::uint64_t>(array->on_host(runtime::Access::Write).data())
                           : 0);
  }
  pc::Signals signals{.stop = is_told_to_stop ? 1U : 0U};
  pc::Fault fault{.signals = reinterpret_cast<std::uint64_t>(&signals)};

  // A small limit on a launch makes the later ones start in the middle of the grid.
  constexpr devices::Dim3 most_blocks{2, 2, 2};
  const ir::BlockShape shape{scheduled.schedule.across, scheduled.schedule.threads()};
  gpu::for_each_launch(scheduled, call.shape, shape, most_blocks, [&](const gpu::GridPart& part) {
    const std::vector<std::byte> packed =
        gpu::pack_parameters(emitted, call, arrays, part.first, reinterpret_cast<std::uint64_t>(&fault));
    Multiprocessor multiprocessor(code.function<Entry>("enter"), part.threads, part.blocks);
    const auto [x, y, z] = part.blocks;
    for (unsigned at = x * y * z; at-- > 0;)
      multiprocessor.run_block({at % x, at / x % y, at / x / y}, packed.data());
  });
  if (signals.raised != 0) throw Error(runtime::describe_fault(emitted, fault, call));
}

}  // namespace percuda::tests
