#include "runtime/gpu/print_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "runtime/devices/device.hpp"

namespace percuda::gpu {

PrintLog::PrintLog(const devices::Device& device, devices::DevicePointer log, const emit::Emitted& emitted) {
  device.copy_to_host(std::as_writable_bytes(std::span(&log_, 1)), log);
  std::vector<pc::u64> words(std::min(log_.words, log_.kept_words));
  device.copy_to_host(std::as_writable_bytes(std::span(words)), log + sizeof log_);
  for (auto word = words.begin(); word != words.end();) {
    runtime::PrintRecord& record = records_.emplace_back();
    record.cell = *word++;
    record.message = emitted.messages.at(static_cast<std::uint32_t>(*word)).get();
    record.values.resize(*word++ >> 32);
    for (pc::Boxed& value : record.values) {
      value = {word[0], static_cast<pc::Tag>(word[1])};
      word += 2;
    }
  }
}

// The first cell to lose a record lost all its later ones too, so what it kept is the start of what it
// printed.
void PrintLog::print(const runtime::Call& call, const std::optional<pc::Fault>& fault, Span kernel) && {
  const pc::u64 last_cell = fault.value_or(pc::Fault{}).cell;
  runtime::print_in_order(call, std::move(records_), std::min(last_cell, log_.lost_cell));
  if (log_.lost_cell == pc::Log{}.lost_cell || log_.lost_cell > last_cell) return;
  fail(Code::Memory, kernel,
       fmt::format("out of memory: what the cells print does not fit the GPU's log of {} MiB",
                   pc::Log::most_words * sizeof(pc::u64) >> 20),
       "print from fewer cells, or use the cpu engine");
}

}  // namespace percuda::gpu
