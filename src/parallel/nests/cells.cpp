#include "src/parallel/nests/cells.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/nests/accumulators.hpp"
#include "src/parallel/nests/expressions.hpp"

namespace percuda::parallel::nests {
namespace {

// Loops and statements by their numbers, with each loop's counter after it.
isl::map order_of_text(const Piece& piece, std::size_t number, std::size_t depth) {
  const isl::set& domain = piece.instances;
  const Statement& statement = *piece.statement;
  isl::map order = to_nothing(domain);
  for (std::size_t level = 0; level <= depth; ++level) {
    const bool is_loop = level < statement.depth();
    order =
        with_coordinate(order, constant(domain, is_loop ? statement.loops[level].number : statement.number));
    if (level < depth)
      order = with_coordinate(order, is_loop ? dimension(domain, level) : constant(domain, 0));
  }
  return order.set_domain_tuple("s" + std::to_string(number));
}

// Pieces of one statement are named alike, so that isl sees them as one.
Pieces joined_by_statement(const Pieces& pieces) {
  Pieces joined;
  for (const Piece& piece : pieces) {
    const auto known = std::ranges::find(joined, piece.statement, &Piece::statement);
    if (known == joined.end()) {
      joined.push_back(piece);
      continue;
    }
    known->instances = known->instances.unite(piece.instances).coalesce();
    for (std::size_t at = 0; at < piece.pinned.size(); ++at) {
      if (known->pinned[at] != piece.pinned[at]) known->pinned[at].reset();
    }
  }
  return joined;
}

// Turns isl's syntax tree into statements.
class TreeReader {
 public:
  TreeReader(const Site& site, const Pieces& pieces, const std::vector<Block>& codes)
      : site_(site), pieces_(pieces), codes_(codes), span_(codes.front().front().span) {}

  Block read(const isl::ast_node& node) {
    Block code;
    if (node.isa<isl::ast_node_block>()) {
      node.as<isl::ast_node_block>().children().foreach (
          [&](const isl::ast_node& child) { ir::append(code, read(child)); });
    } else if (node.isa<isl::ast_node_if>()) {
      const auto branch = node.as<isl::ast_node_if>();
      code.push_back(
          {span_, ir::If{as_type(Primitive::Bool, value_of(branch.cond())), read(branch.then_node()),
                         branch.has_else_node() ? read(branch.else_node()) : Block{}}});
    } else if (node.isa<isl::ast_node_for>()) {
      code = read_loop(node.as<isl::ast_node_for>());
    } else {
      code = read_statement(node.as<isl::ast_node_user>().expr().as<isl::ast_expr_op>());
    }
    return code;
  }

 private:
  ExprPtr value_of(const isl::ast_expr& expr) const { return to_expr(site_.kernel, expr, iterators_); }

  Block read_statement(const isl::ast_expr_op& call) {
    const std::size_t number = std::stoul(call.arg(0).as<isl::ast_expr_id>().id().name().substr(1));
    const Piece& piece = pieces_[number];
    Block code = codes_[number];
    for (std::size_t at = 0; at < piece.pinned.size(); ++at) {
      substitute(code, piece.statement->scope.counters[at],
                 piece.pinned[at] ? ir::read(site_.kernel, *piece.pinned[at])
                                  : value_of(call.arg(static_cast<int>(at) + 1)));
    }
    statements_read_.push_back(piece.statement);
    return code;
  }

  Block read_loop(const isl::ast_node_for& loop) {
    const std::string iterator = loop.iterator().as<isl::ast_expr_id>().id().name();
    const ExprPtr first = value_of(loop.init());
    if (loop.is_degenerate()) {
      iterators_[iterator] = first;
      return read(loop.body());
    }
    const auto test = loop.cond().as<isl::ast_expr_op>();
    const ExprPtr end = plus(value_of(test.arg(1)), word(test.isa<isl::ast_expr_op_le>() ? 1 : 0));
    const ExprPtr step = value_of(loop.inc());
    ir::For made{ir::add_variable(site_.kernel, "k", Primitive::I64), first, end};
    iterators_[iterator] = ir::read(site_.kernel, made.counter);
    if (step->range.least > 1) {
      made.begin = word(0);
      made.end = ir::apply(Op::Quotient, {plus(minus(end, first), word(step->range.least - 1)), step});
      iterators_[iterator] = plus(first, times(step, iterators_[iterator]));
    }
    const std::size_t before = statements_read_.size();
    made.body = read(loop.body());
    return with_accumulators(site_.kernel, {span_, std::move(made)},
                             std::span(statements_read_).subspan(before));
  }

  const Site& site_;
  const Pieces& pieces_;
  const std::vector<Block>& codes_;
  Span span_;
  Iterators iterators_;
  std::vector<const Statement*> statements_read_;
};

// isl may write a statement more than once.
void renumber_regions(Block& block, std::uint32_t& next) {
  ir::for_each_stmt(block, [&](Stmt& stmt) {
    auto* region = stmt.as<ir::Region>();
    if (!region) return;
    const ir::LabelId old = std::exchange(region->label, static_cast<ir::LabelId>(next++));
    ir::for_each_stmt(region->body, [&](Stmt& inner) {
      if (auto* jump = inner.as<ir::Leave>(); jump && jump->label == old) jump->label = region->label;
    });
  });
}

}  // namespace

Block code_of_cell(const Site& site, const Pieces& given, const isl::set& context) {
  const Pieces pieces = joined_by_statement(given);
  isl::set has_work = isl::set::empty(context.space());
  std::size_t depth = 0;
  for (const Piece& piece : pieces) {
    has_work = has_work.unite(piece.instances.params());
    depth = std::max(depth, piece.statement->depth());
  }
  has_work = has_work.intersect(context).coalesce();
  if (has_work.is_empty()) return {};

  const OwnElements own(site, pieces, has_work);
  isl::union_map order = isl::union_map::empty(context.ctx());
  for (std::size_t at = 0; at < pieces.size(); ++at)
    order = order.unite(order_of_text(pieces[at], at, depth));
  // A test for an empty cell is needed only where its element is loaded and stored whatever it does.
  const bool tests_first = !own.empty() || (has_work.n_basic_set() == 1 && !has_work.involves_locals());
  const isl::set known = tests_first && has_work.n_basic_set() == 1 ? has_work : context;
  const isl::ast_node tree =
      isl::ast_build::from_context(known.intersect(isl::set::universe(has_work.space())))
          .node_from_schedule_map(order);
  Block code = own.around(TreeReader(site, pieces, own.codes()).read(tree));
  renumber_regions(code, site.next_label);

  // What passes between statements is set before it is read, but the tests of the counters may hide that.
  const ir::VariableSet exposed = ir::Liveness(code).at_start_of(code);
  for (const VariableId variable : ir::variables_set_in(code)) {
    const auto* type = std::get_if<Primitive>(&site.kernel[variable].type);
    if (exposed.contains(variable) && type)
      code.insert(code.begin(), assign(variable, ir::integer(*type, 0)));
  }
  const ExprPtr test = tests_first ? test_of(site.kernel, has_work, context) : ir::boolean(true);
  return ir::constant_truth(*test) == true ? code : Block{when(test, code, code.back().span)};
}

}  // namespace percuda::parallel::nests
