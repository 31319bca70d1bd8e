// Binding: finding the grid that a call asks for.

#include <fmt/core.h>

#include <algorithm>

#include "runtime/runner/binding.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::runtime {
namespace {

constexpr std::size_t most_axes = 3;

}  // namespace

int grid_rank_by_use(const Program& program, std::size_t size_parameter) {
  int rank = std::clamp(program.parameters()[size_parameter].rank_by_use, 1, static_cast<int>(most_axes));
  for (int axis = rank; axis < static_cast<int>(most_axes); ++axis) {
    if (program.core().axes[axis].span.source) rank = axis + 1;
  }
  return rank;
}

std::int64_t Binding::extent_from(std::size_t position) const {
  const Parameter& parameter = described(position);
  const Scalar& scalar = inputs_[position].scalar;
  const Scalar whole = scalar && !inputs_[position].is_text ? as_stored(Storage::I64, *scalar) : std::nullopt;
  if (!whole || whole->as_integer() < 0 || whole->as_integer() > INT64_MAX / 2) {
    fail(Code::Type, parameter.span,
         fmt::format("${} is an extent of the grid, so it must be a number from 0 up, not {}", parameter.name,
                     inputs_[position].elements  ? "an array"
                     : inputs_[position].is_text ? "a string"
                     : scalar                    ? to_exact_string(*scalar)
                                                 : "undef"));
  }
  return static_cast<std::int64_t>(whole->as_integer());
}

void Binding::find_grid() {
  const std::vector<SizeItem>& size = program_.size();
  const KernelOptions& options = program_.options();
  const auto* named = size.size() == 1 ? std::get_if<std::size_t>(&size.front()) : nullptr;
  if (named && inputs_[*named].elements) {
    grid_ = inputs_[*named].elements->shape();
    if (grid_ == Shape{0}) grid_.resize(options.dim.value_or(grid_rank_by_use(program_, *named)));
  } else {
    for (const SizeItem& item : size) {
      grid_.push_back(match(
          item, [](std::int64_t number) { return number; },
          [&](std::size_t position) { return extent_from(position); }));
    }
  }
  const std::size_t axes = options.dim.value_or(grid_.size());
  if (axes > grid_.size() || axes > most_axes || axes == 0) {
    fail(Code::Type, options.span,
         fmt::format("wrong rank: `size` gives {}, and {}", counted(grid_.size(), "dimension"),
                     options.dim ? fmt::format("`dim` asks for {}", axes) : "a grid has one to three"),
         options.dim ? "" : "say with `dim` how many to use");
  }
  grid_.resize(axes);
  double cells = 1;
  for (const std::int64_t extent : grid_) cells *= static_cast<double>(extent);
  if (cells >= 0x1p62) fail(Code::Overflow, options.span, "overflow: the grid has 2**62 cells or more");
}

}  // namespace percuda::runtime
