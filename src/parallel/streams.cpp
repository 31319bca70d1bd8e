#include "src/parallel/streams.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/counted_loop.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/extract.hpp"
#include "src/parallel/shorthand.hpp"
#include "src/passes/prune.hpp"

namespace percuda::parallel {
namespace {

// Its operands are the seed, the stream and the count of draws.
ExprPtr first_draw_in(const Block& block) {
  ExprPtr draw;
  ir::for_each_stmt(block, [&](const Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ExprPtr& node) {
      if (!draw && node->is(Intrinsic::Uniform)) draw = node;
    });
  });
  return draw;
}

std::optional<VariableId> variable_in(const ExprPtr& operand) {
  return variable_of(operand->is(Op::Convert) ? *operand->operands[0] : *operand);
}

// The loop takes one draw, from which its streams are numbered.
void split(ir::Kernel& kernel, Stmt& loop, Block& before) {
  Block& body = loop.as<ir::For>() ? loop.as<ir::For>()->body : loop.as<ir::Loop>()->body;
  const ExprPtr draw = first_draw_in(body);
  const std::optional<ir::CountedLoop> counted = draw ? ir::as_counted(kernel, loop) : std::nullopt;
  const std::optional<VariableId> draws = counted ? variable_in(draw->operands[2]) : std::nullopt;
  if (!draws || !ir::is_integer(kernel[counted->counter].type) ||
      find_stmt(body, [](const Stmt& stmt) { return stmt.as<ir::Call>(); }))
    return;
  const std::optional<VariableId> seed = variable_in(draw->operands[0]);
  if (seed && ir::variables_set_in(body).contains(*seed)) return;

  const VariableId first = ir::add_variable(kernel, "first_stream", Primitive::I64);
  const VariableId stream = ir::add_variable(kernel, "stream", Primitive::U64);
  const VariableId own = ir::add_variable(kernel, "draws", kernel[*draws].type);
  before.push_back(
      assign(first,
             ir::convert(Primitive::I64,
                         ir::apply(Op::Multiply, {draw, ir::integer(Primitive::F64, Int128{1} << 62)})),
             loop.span));
  before.push_back(assign(*draws, ir::apply(Op::WrapAdd, {ir::read(kernel, *draws), word(1)}), loop.span));
  ir::rename_variables(body, {{*draws, own}});
  ir::rewrite_bottom_up(body, [&](const ExprPtr& node) {
    return node->is(Intrinsic::Uniform)
               ? ir::with_operands(node, {node->operands[0], ir::read(kernel, stream), node->operands[2]})
               : node;
  });
  const ExprPtr number =
      ir::apply(Op::WrapAdd,
                {ir::read(kernel, first), ir::convert(Primitive::I64, ir::read(kernel, counted->counter))});
  const auto start = loop.as<ir::For>() ? body.begin() : std::ranges::find_if(body, [](const Stmt& stmt) {
                                                           return ir::conditional_exit(stmt).has_value();
                                                         }) + 1;
  body.insert(start, {assign(stream, ir::convert(Primitive::U64, number), loop.span),
                      assign(own, word(0), loop.span)});
}

void split_in(ir::Kernel& kernel, Block& block, bool is_loops_own) {
  for (Stmt& stmt : std::exchange(block, {})) {
    const bool is_loop = ir::loop_in(stmt) != nullptr;
    Stmt* loop = &stmt;
    while (is_loop && loop->as<ir::Region>()) loop = &loop->as<ir::Region>()->body.front();
    if (is_loop && !is_loops_own) split(kernel, *loop, block);
    ir::for_each_block(stmt,
                       [&](Block& inner) { split_in(kernel, inner, is_loop && stmt.as<ir::Region>()); });
    block.push_back(std::move(stmt));
  }
}

}  // namespace

void split_random_streams(ir::Kernel& kernel) {
  if (!first_draw_in(kernel.body)) return;
  ir::prune_branches(kernel.body);
  split_in(kernel, kernel.body, false);
}

}  // namespace percuda::parallel
