#pragma once

// What the engines that run emitted code have in common.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/engine/call.hpp"
#include "src/emit/emitted.hpp"
#include "src/prelude/fault.hpp"
#include "src/prelude/task.hpp"

namespace percuda::runtime {

// Part of a grid, by axis.
struct Box {
  std::array<std::int64_t, 3> first{};
  std::array<std::int64_t, 3> end{};
};

// `elements` and `fault` are addresses, on the side that runs the code.
Number parameter_value(const emit::Parameter& parameter, const Call& call,
                       std::span<const std::uint64_t> elements, const Box& box, std::uint64_t fault);

// The parameters of code for the processor, as the task's `words`.
std::vector<pc::u64> words_for(const emit::Emitted& emitted, const Call& call,
                               std::span<const std::uint64_t> elements, pc::Task& task);

Diagnostic describe_fault(const emit::Emitted& emitted, const pc::Fault& fault, const Call& call);

}  // namespace percuda::runtime
