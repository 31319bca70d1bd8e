#include "runtime/cpu/scratch.hpp"

#include <utility>

#include "src/prelude/task.hpp"

namespace percuda::cpu {
namespace {

// Empty while it is lent, as a signal's handler may run another kernel on this thread.
thread_local runtime::HostBuffer spare_scratch;

}  // namespace

Scratch::Scratch() : buffer_(std::exchange(spare_scratch, {})) {
  if (!buffer_.data()) buffer_ = runtime::HostBuffer(pc::scratch_bytes);
}

Scratch::~Scratch() { spare_scratch = std::move(buffer_); }

}  // namespace percuda::cpu
