#pragma once

// What the engines that run emitted code have in common.

#include <array>
#include <cstdint>
#include <span>

#include "runtime/engine/call.hpp"
#include "src/emit/emitted.hpp"
#include "src/prelude/fault.hpp"

namespace percuda::runtime {

// Part of a grid, by axis.
struct Box {
  std::array<std::int64_t, 3> first{};
  std::array<std::int64_t, 3> end{};
};

// `elements` and `fault` are addresses, on the side that runs the code.
Number parameter_value(const emit::Parameter& parameter, const Call& call,
                       std::span<const std::uint64_t> elements, const Box& box, std::uint64_t fault);

Diagnostic describe_fault(const emit::Emitted& emitted, const pc::Fault& fault, const Call& call);

}  // namespace percuda::runtime
