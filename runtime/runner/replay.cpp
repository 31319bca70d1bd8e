#include "runtime/runner/replay.hpp"

#include <algorithm>

#include "src/analysis/repeatable.hpp"

namespace percuda::runtime {

Replay::Replay(const PrintSink& sink) {
  if (!sink) return;
  printer_ = [this, &sink](Channel channel, std::string_view text) {
    if (++messages_of_run_ <= messages_printed_) return;
    messages_printed_ = messages_of_run_;
    sink(channel, text);
  };
}

void Replay::begin_run(Call& call) {
  messages_of_run_ = 0;
  failed_guard_.reset();
  keeps_originals_ = false;
  snapshots_.reset();
  call.print = &printer_;
  call.failed_guard = &failed_guard_;
}

void Replay::keep_originals(Call& call, const std::vector<bool>& arrays) {
  keeps_originals_ = true;
  if (std::ranges::count(arrays, true) > 0) call.snapshots = &snapshots_.emplace(call.arrays, arrays);
}

bool Replay::rewind(const ir::Kernel& kernel, const Diagnostic& failure) {
  const bool is_restored = keeps_originals_ && ir::leads_to_second_run(failure.code, failure.guess) &&
                           (!snapshots_ || snapshots_->restore());
  return is_restored || !ir::may_have_changed_input(kernel, failure.location);
}

}  // namespace percuda::runtime
