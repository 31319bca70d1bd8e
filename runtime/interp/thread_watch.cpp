#include "runtime/interp/thread_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>

namespace percuda::interp {

using Mode = ir::Touch::Mode;

ThreadWatch::ThreadWatch(const ir::Kernel& kernel, const ir::CallShape& call)
    : kernel_(kernel), call_(call), names_(call.grid, kernel.block), uses_(kernel.arrays.size()) {
  for (std::size_t at = 0; at < uses_.size(); ++at) {
    if (!is_needed_for(kernel.arrays[at])) continue;
    std::size_t elements = 1;
    for (const std::int64_t extent : call.shapes[at]) elements *= extent;
    try {
      uses_[at].resize(elements);
    } catch (const std::bad_alloc&) {
      fail(percuda::Code::Memory, kernel.span,
           "out of memory for watching " + kernel.arrays[at].name + " for races");
    }
  }
}

void ThreadWatch::start_block(std::uint64_t block) {
  block_ = block;
  ++phase_;
  for (std::size_t at = 0; at < uses_.size(); ++at) {
    if (kernel_.arrays[at].role != ir::Array::Role::Shared) continue;
    for (Uses& uses : uses_[at]) uses.clear();
  }
}

// A loop around `atomic_cas` starts from a plain read, and is right whatever that gives.
bool ThreadWatch::commute(const Use& one, const Use& other) {
  if (one.mode == Mode::Write || other.mode == Mode::Write) return false;
  if (one.mode == Mode::Read) return other.mode == Mode::Read || other.mode == Mode::Swap;
  if (other.mode == Mode::Read) return one.mode == Mode::Swap;
  const bool are_both_asked_for = one.mode != Mode::Update && other.mode != Mode::Update;
  return are_both_asked_for || one.mode == Mode::Swap || other.mode == Mode::Swap ||
         one.combiner == other.combiner;
}

// Of each kind of use it keeps the first, for later blocks to race with, and those of two threads in this
// phase, one of which is surely not the next thread's own.
void ThreadWatch::remember(Uses& uses, const Use& use) {
  int alike = 0;
  int in_phase = 0;
  bool has_own = false;
  std::erase_if(uses, [&](const Use& known) {
    if (known.mode != use.mode || known.combiner != use.combiner) return false;
    const bool is_current = known.phase == use.phase;
    in_phase += is_current ? 1 : 0;
    has_own |= is_current && known.thread == use.thread;
    return ++alike > 1 && !is_current;
  });
  if (!has_own && in_phase < 2) uses.push_back(use);
}

bool ThreadWatch::note(ir::ArrayId array, std::int64_t offset, int thread, const ir::Touch& touch) {
  Uses& uses = uses_[index_of(array)][offset];
  const Use use{touch.mode, touch.combiner, thread, block_, phase_, touch.span};
  for (const Use& earlier : uses) {
    const bool is_unordered =
        earlier.block != block_ || (earlier.phase == phase_ && earlier.thread != thread);
    if (is_unordered && !commute(earlier, use)) fail_race(array, offset, earlier, use);
  }
  remember(uses, use);
  if (kernel_[array].role != ir::Array::Role::Shared ||
      std::ranges::count(uses, Mode::Write, &Use::mode) > 0) {
    return true;
  }
  if (!unwritten_read_) {
    unwritten_read_ = {
        percuda::Code::Uninitialized, locate(*touch.span),
        fmt::format("uninitialized shared memory: thread {} of block {} {} {}, which no thread has written",
                    names_.thread(thread), names_.block(block_), ir::verb_for(touch.mode),
                    element(array, offset)),
        "a shared array starts unwritten in each block: store to it, and then call sync_threads()"};
  }
  return false;
}

std::string ThreadWatch::element(ir::ArrayId array, std::int64_t offset) const {
  const std::string& name = kernel_[array].name;
  std::string text = name.starts_with('@') ? "$" + name.substr(1) : name + "->";
  for (const std::int64_t index : ir::coordinates_of(offset, call_.shapes[index_of(array)])) {
    text += fmt::format("[{}]", index);
  }
  return text;
}

void ThreadWatch::fail_race(ir::ArrayId array, std::int64_t offset, const Use& earlier,
                            const Use& later) const {
  const bool is_one_block = earlier.block == later.block;
  const std::string other = "thread " + names_.thread(earlier.thread) +
                            (is_one_block ? "" : " of block " + names_.block(earlier.block));
  throw Error(
      {.code = percuda::Code::Race,
       .location = locate(*later.span),
       .message =
           fmt::format("{}: thread {} of block {} {} {}, which {} {}",
                       is_one_block ? "race, by a missing barrier" : "race", names_.thread(later.thread),
                       names_.block(later.block), ir::verb_for(later.mode), element(array, offset), other,
                       ir::verb_for(earlier.mode)),
       .help = is_one_block ? "call sync_threads() between the two, or use atomic functions for both"
                            : "blocks cannot wait for each other: use atomic functions, or a second kernel",
       .notes = {{locate(*earlier.span), fmt::format("{} {} it here", other, ir::verb_for(earlier.mode))}}});
}

}  // namespace percuda::interp
