#include "src/parallel/probe.hpp"

#include "src/analysis/work.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {
namespace {

// Counts what comes before each statement that has blocks, as any of those may be left.
Block with_counting(const Block& block, const std::function<Block(std::int64_t)>& count) {
  Block code;
  double instructions = 1;
  for (const Stmt& stmt : block) {
    instructions += ir::work_of_one(stmt).instructions;
    const bool is_straight = stmt.as<ir::Assign>() || stmt.as<ir::Check>() || target_of(stmt);
    if (!is_straight) ir::append(code, count(static_cast<std::int64_t>(std::exchange(instructions, 0))));
    code.push_back(is_straight ? stmt : ir::with_blocks(stmt, [&](const Block& inner) {
      return with_counting(inner, count);
    }));
  }
  if (!block.empty() && instructions > 0) ir::append(code, count(static_cast<std::int64_t>(instructions)));
  return code;
}

}  // namespace

ir::Kernel probe_of(ir::Kernel grid, std::int64_t most) {
  auto& nest = *grid.body.front().as<ir::Parallel>();
  const VariableId number = ir::add_variable(grid, "", Primitive::I64);
  const VariableId taken = ir::add_variable(grid, "", Primitive::I64);
  const auto cell = static_cast<ir::LabelId>(ir::first_free_label(nest.body));
  Block code{assign(taken, word(0))};
  // Each axis is cut into as many parts, whose middles come in another order for each.
  for (std::int64_t stride = 1; const auto& [counter, extent] : nest.axes) {
    const ExprPtr part =
        ir::apply(Op::Remainder, {times(ir::read(grid, number), word(stride)), word(probed_cells)});
    const ExprPtr middle = times(plus(times(part, word(2)), word(1)), ir::convert(Primitive::I64, extent));
    code.push_back(assign(counter, ir::convert(std::get<Primitive>(grid[counter].type),
                                               ir::apply(Op::Quotient, {middle, word(2 * probed_cells)}))));
    stride += 2;
  }
  const auto count = [&](std::int64_t instructions) {
    return Block{assign(taken, plus(ir::read(grid, taken), word(instructions))),
                 when(is_less(word(most), ir::read(grid, taken)), {{{}, ir::Leave{cell}}})};
  };
  code.push_back({{}, ir::Region{cell, with_counting(nest.body, count)}});
  grid.arrays.push_back({.name = "@taken",
                         .role = ir::Array::Role::Argument,
                         .storage = Storage::I64,
                         .rank = 1,
                         .written = true,
                         .sharing = ir::Sharing::Disjoint});
  const ExprPtr counts = ir::whole_array(grid, static_cast<ArrayId>(grid.arrays.size() - 1));
  code.push_back({{}, ir::Store{counts, ir::read(grid, number), ir::read(grid, taken)}});
  nest = {{{number, word(probed_cells)}}, std::move(code)};
  return grid;
}

}  // namespace percuda::parallel
