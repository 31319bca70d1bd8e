#include "runtime/runner/replay.hpp"

#include <algorithm>

#include "src/analysis/repeatable.hpp"
#include "src/support/memory_budget.hpp"

namespace percuda::runtime {
namespace {

// Copying this much takes about as long as the rest of a call's overhead.
constexpr std::size_t most_saved_bytes = 1 << 16;
// And this much about as long as a compile. A guess that fails at all mostly does so on the first run.
constexpr std::size_t most_saved_bytes_at_first = 1 << 26;

}  // namespace

Replay::Replay(const PrintSink& sink) {
  if (!sink) return;
  printer_ = [this, &sink](Channel channel, std::string_view text) {
    if (++messages_of_run_ <= messages_printed_) return;
    messages_printed_ = messages_of_run_;
    sink(channel, text);
  };
}

void Replay::save_arrays(const ir::Kernel& kernel, const Call& call, const Signature& signature,
                         bool is_first_run) {
  if (has_saved_) return;
  std::vector<ArrayPtr> written;
  std::size_t bytes = 0;
  bool may_take_long = is_first_run && !MemoryBudget::current();
  for (std::size_t at = 0; at < call.arrays.size(); ++at) {
    if (!call.arrays[at] || !kernel.arrays[at].written) continue;
    if (!call.heap && !call.arrays[at]->is_valid_on_host()) return;
    may_take_long &= call.arrays[at]->is_valid_on_host();
    written.push_back(call.arrays[at]);
    // A Perl array has just been converted, which took far longer.
    if (!std::get<ArrayArgument>(signature.arguments[kernel.arrays[at].argument]).is_typed) continue;
    bytes += call.arrays[at]->size() * info(call.arrays[at]->storage()).bytes;
  }
  if (bytes > (may_take_long ? most_saved_bytes_at_first : most_saved_bytes)) return;
  for (const ArrayPtr& array : written) saved_.emplace_back(array, array->copy());
  has_saved_ = true;
}

bool Replay::rewind(const ir::Kernel& kernel, const Diagnostic& error) {
  if (!has_saved_ && ir::may_have_changed_input(kernel, error.location)) return false;
  for (const auto& [array, copy] : saved_)
    std::ranges::copy(copy->on_host(Access::Read), array->on_host(Access::Overwrite).begin());
  messages_of_run_ = 0;
  return true;
}

}  // namespace percuda::runtime
