#include "src/parallel/offload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "src/ir/print.hpp"
#include "src/ir/walk.hpp"

namespace percuda::parallel {

const ListPath* list_of_vector(const Source& source) {
  if (const auto* output = std::get_if<ListOutput>(&source))
    return !output->lengths && output->holds <= Holds::Fractions ? &output->list : nullptr;
  const auto* const packed = std::get_if<PackedList>(&source);
  const bool suits = packed && packed->has_items && packed->levels.size() == 1 &&
                     packed->levels[0].holds <= Holds::Fractions;
  return suits ? &packed->list : nullptr;
}

std::optional<Assumptions> Assumptions::without(Guess guess) const {
  constexpr std::int64_t most_room = 1 << 22;
  constexpr int most_depth = 1 << 14;
  Assumptions next = *this;
  if (guess == Guess::FitsPrivateArray && room < most_room) {
    next.room *= 4;
  } else if (guess == Guess::RecursionIsShallow && depth < most_depth) {
    next.depth *= 8;
  } else if (guess == Guess::IntegerFits && has_small_items) {
    next.has_small_items = false;
  } else {
    return std::nullopt;
  }
  return next;
}

ir::Work work_of(const Offload& offload, const ir::CallShape& call, std::int64_t size) {
  const ir::Work planned = ir::estimate_work(offload.sketch, call, static_cast<double>(size));
  if (!offload.as_written) return planned;
  ir::Work work = ir::estimate_work(*offload.as_written, call);
  work.nests = planned.nests;
  work.cells = planned.cells;
  return work;
}

NestSize size_of(const Offload& nest, const ir::CallShape& call) {
  NestSize size;
  ir::for_each_stmt(nest.sketch.body,
                    [&](const ir::Stmt& stmt) { size.stores += stmt.as<ir::Store>() ? 1 : 0; });
  double iterations = 0;
  ir::estimate_work(nest.sketch, call, 1, [&](const ir::LoopWork& loop) {
    iterations = std::max(iterations, loop.visits * loop.trips);
    if (loop.depth == 0) size.width = iterations / std::max(loop.trips, 1.0);
  });
  return size;
}

std::string to_string(const Offload& offload) {
  constexpr std::array<std::string_view, 4> kinds{"loop", "search", "time loop", "sort"};
  constexpr std::array<std::string_view, std::variant_size_v<Source>> sources{
      "temporary", "typed", "typed operand", "packed list", "output", "image"};
  std::string text = fmt::format("offload of a {}\n", kinds.at(ir::index_of(offload.kind)));
  for (std::size_t at = 0; at < offload.arrays.size(); ++at) {
    const ir::Array& array = offload.arrays[at];
    text += fmt::format("  array {}: {} {}{}\n", at, sources.at(offload.sources[at].index()), array.name,
                        array.written ? ", written" : "");
  }
  text += ir::to_string(offload.control);
  for (const Part& part : offload.parts) text += ir::to_string(part.kernel);
  return text;
}

}  // namespace percuda::parallel
