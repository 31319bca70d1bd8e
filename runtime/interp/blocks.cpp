#include "runtime/interp/blocks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/engine/printing.hpp"
#include "runtime/interp/thread_watch.hpp"
#include "src/analysis/uses.hpp"
#include "src/support/text.hpp"

namespace percuda::interp {
namespace {

// Ends the thread that is running, and no other.
struct HaltThread : std::exception {};

// The machine has one cell for each variable, so each thread's values are put aside while it waits.
class ThreadStates {
 public:
  ThreadStates(Machine& machine, const ir::Block& body, int threads) : machine_(machine), states_(threads) {
    for (const ir::VariableId variable : ir::variables_set_in(body))
      cells_.push_back(machine.bytes_of(variable));
  }

  void put_aside(int thread) {
    std::vector<std::byte>& values = states_[thread].values;
    values.clear();
    for (const std::span<std::byte> cell : cells_) values.insert(values.end(), cell.begin(), cell.end());
  }

  void take_up(int thread) {
    const std::byte* next = states_[thread].values.data();
    for (const std::span<std::byte> cell : cells_) {
      std::memcpy(cell.data(), next, cell.size());
      next += cell.size();
    }
  }

  void use_local_arrays_of(int thread) {
    const std::vector<ir::Array>& arrays = machine_.kernel().arrays;
    std::vector<runtime::ArrayPtr>& own = states_[thread].arrays;
    own.resize(arrays.size());
    for (std::size_t at = 0; at < arrays.size(); ++at) {
      if (arrays[at].role != ir::Array::Role::Local) continue;
      if (!own[at]) own[at] = std::make_shared<runtime::Array>(arrays[at].storage, arrays[at].shape);
      machine_.whole(static_cast<ir::ArrayId>(at)).memory->elements =
          own[at]->on_host(runtime::Access::Write).data();
    }
  }

 private:
  struct State {
    std::vector<std::byte> values;
    std::vector<runtime::ArrayPtr> arrays;
  };

  Machine& machine_;
  std::vector<std::span<std::byte>> cells_;
  std::vector<State> states_;
};

class BlockRunner final : public ThreadObserver {
 public:
  BlockRunner(Machine& machine, CompileOrdinary compile_ordinary, const runtime::Interruption& interruption)
      : machine_(machine),
        kernel_(machine.kernel()),
        nest_(*kernel_.body.front().as<ir::Parallel>()),
        interruption_(interruption),
        body_(machine, nest_.body, std::move(compile_ordinary), interruption) {
    machine.threads = this;
    for (const ir::Parallel::Axis& axis : nest_.axes)
      extents_.push_back(compile_index(machine, axis.extent)());
    for (std::size_t at = 0; at < kernel_.arrays.size(); ++at) {
      machine.whole(static_cast<ir::ArrayId>(at)).memory->is_watched =
          ThreadWatch::is_needed_for(kernel_.arrays[at]);
    }
  }

  void run() {
    const std::vector<std::int64_t> blocks = ir::blocks_covering(machine_.call_shape().grid, kernel_.block);
    std::uint64_t count = 1;
    for (const std::int64_t along_axis : blocks) count *= along_axis;
    for (block_ = 0; block_ < count; ++block_) {
      interruption_.check(kernel_.span);
      block_indices_ = ir::coordinates_of(block_, blocks);
      run_block();
      if (auto* const cells_done = machine_.call().cells_done) *cells_done += threads_;
    }
  }

 private:
  void touch(ir::ArrayId array, std::int64_t offset, const ir::Touch& touch) override {
    if (!watch_.note(array, offset, thread_, touch)) throw HaltThread();
  }

  void print(const ir::Message& message, std::vector<pc::Boxed> values) override {
    printed_.push_back({static_cast<std::uint64_t>(thread_), &message, std::move(values)});
  }

  void print_up_to(int thread) {
    runtime::print_in_order(machine_.call(), std::exchange(printed_, {}), thread);
  }

  void run_block() {
    watch_.start_block(block_);
    const bool has_ended = pc::run_block(
        posts_.data(), threads_, [&](int thread) { resume(thread); }, [&] { watch_.pass_barrier(); });
    print_up_to(threads_);
    if (const std::optional<Diagnostic>& unwritten = watch_.unwritten_read()) throw Error(*unwritten);
    if (!has_ended) throw Error(skipped_meeting());
  }

  // False if the thread is outside the grid.
  bool set_counters() {
    const std::vector<std::int64_t> indices = ir::coordinates_of(thread_, sides_);
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
      const std::int64_t subscript = block_indices_[axis] * sides_[axis] + indices[axis];
      if (subscript >= extents_[axis]) return false;
      with_primitive(nest_.axes[axis].extent->primitive(), [&]<class Value>(std::type_identity<Value>) {
        *machine_.variable<Value>(nest_.axes[axis].counter) = static_cast<Value>(subscript);
      });
    }
    return true;
  }

  void resume(int thread) {
    thread_ = thread;
    pc::Post& post = posts_[thread];
    if (post.waits()) {
      states_.take_up(thread);
    } else if (!set_counters()) {
      post.state = pc::Post::State::Ended;
      return;
    }
    states_.use_local_arrays_of(thread);
    try {
      body_.run(post, thread % pc::warp_size);
    } catch (const HaltThread&) {
      post.state = pc::Post::State::Halted;
    } catch (const Error& error) {
      fail_in_thread(error.diagnostic());
    }
    if (post.waits()) states_.put_aside(thread);
  }

  [[noreturn]] void fail_in_thread(Diagnostic error) {
    print_up_to(thread_);
    if (error.code != percuda::Code::Race && error.code != percuda::Code::Interrupted) {
      error.notes.push_back(names_.note_for(block_ * (threads_ + 1) + thread_));
    }
    throw Error(error.code == percuda::Code::Race ? error : watch_.unwritten_read().value_or(error));
  }

  // "thread 5", or "threads 0 to 15, 32 and 48 to 63": those from `first` up to `end` that are where one is.
  std::string threads_with(const pc::Post& one, int first, int end) const {
    constexpr std::size_t most_stretches = 4;
    std::vector<std::string> stretches;
    int count = 0;
    for (int thread = first; thread < end; ++thread) {
      if (!posts_[thread].is_with(one)) continue;
      const int start = thread;
      while (thread + 1 < end && posts_[thread + 1].is_with(one)) ++thread;
      count += thread - start + 1;
      stretches.push_back(names_.thread(start) + (thread == start ? "" : " to " + names_.thread(thread)));
    }
    if (stretches.size() > most_stretches) {
      stretches.resize(most_stretches);
      stretches.back() = "others";
    }
    const std::string last = std::move(stretches.back());
    stretches.pop_back();
    return (count == 1 ? "thread " : "threads ") +
           (stretches.empty() ? "" : joined(stretches, ", ") + " and ") + last;
  }

  Diagnostic skipped_meeting() const {
    const int waiting = pc::first_waiting(posts_.data(), threads_);
    const pc::Post& post = posts_[waiting];
    const int first = post.waits_for_warp() ? waiting / pc::warp_size * pc::warp_size : 0;
    const int end = post.waits_for_warp() ? std::min(first + pc::warp_size, threads_) : threads_;
    const pc::Post& absent = *std::find_if(posts_.begin() + first, posts_.begin() + end,
                                           [&](const pc::Post& other) { return !other.is_with(post); });
    const ir::Fault fault = ir::skipped(body_.meeting(post.meeting));
    const std::string others = threads_with(absent, first, end);
    return {fault.code,
            locate(fault.span),
            fmt::format("{}: in block {}, {} came, and {} did not", fault.text[0], names_.block(block_),
                        threads_with(post, first, end), others),
            "call it where all of them pass, not under a test or after a `return` that parts them",
            {absent.waits() ? Note{locate(body_.meeting(absent.meeting).span), others + " came here"}
                            : Note{std::nullopt, others + " ended"}}};
  }

  Machine& machine_;
  const ir::Kernel& kernel_;
  const ir::Parallel& nest_;
  const runtime::Interruption& interruption_;
  Resumable body_;
  int threads_ = ir::threads_in(kernel_.block);
  std::vector<std::int64_t> sides_{kernel_.block.begin(), kernel_.block.end()};
  std::vector<std::int64_t> extents_;  // Of the threads that run.
  ir::ThreadNames names_{machine_.call_shape().grid, kernel_.block};
  ThreadWatch watch_{kernel_, machine_.call_shape()};
  ThreadStates states_{machine_, kernel_.body, threads_};
  std::vector<pc::Post> posts_ = std::vector<pc::Post>(threads_);

  std::uint64_t block_ = 0;
  std::vector<std::int64_t> block_indices_;
  int thread_ = 0;
  std::vector<runtime::PrintRecord> printed_;
};

}  // namespace

void run_blocks(Machine& machine, CompileOrdinary compile_ordinary,
                const runtime::Interruption& interruption) {
  BlockRunner(machine, std::move(compile_ordinary), interruption).run();
}

}  // namespace percuda::interp
