#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/engine/call.hpp"
#include "src/prelude/boxed.hpp"

namespace percuda::runtime {

// Formats what a kernel prints, and hands it to the call's sink. Throws if a value does not suit the format.
void print_now(const Call& call, const ir::Message& message, std::span<const pc::Boxed> values);

// What a cell printed while others ran.
struct PrintRecord {
  std::uint64_t cell;
  const ir::Message* message;
  std::vector<pc::Boxed> values;
};

// Prints those of the cells up to `last_cell`, in perl's order. Each cell's own are in order already.
void print_in_order(const Call& call, std::vector<PrintRecord> records, std::uint64_t last_cell);

}  // namespace percuda::runtime
