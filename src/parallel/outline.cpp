#include "src/parallel/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/analysis/liveness.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/extract.hpp"
#include "src/ir/verify.hpp"
#include "src/parallel/cell_values.hpp"
#include "src/parallel/holes.hpp"
#include "src/parallel/shorthand.hpp"
#include "src/passes/fold_ranges.hpp"
#include "src/passes/prune.hpp"

namespace percuda::parallel {
namespace {

// Makes a kernel of one nest, and the operands of its launch.
class PartMaker {
 public:
  PartMaker(ir::Kernel& whole, const std::vector<ir::Range>& ranges) : whole_(whole), ranges_(ranges) {}

  Part make(Stmt stmt, std::vector<ExprPtr>& operands) && {
    auto& nest = *stmt.as<ir::Parallel>();
    for (ir::Parallel::Axis& axis : nest.axes) {
      const std::string name = whole_[axis.counter].name;
      axis.extent = add_input(axis.extent, name.empty() ? "extent" : name + "_extent",
                              overlap(axis.extent->range, whole_.extents), ir::Input::From::GridExtent);
    }
    Block body = nest.axes.empty() ? std::move(nest.body) : Block{std::move(stmt)};
    for (const VariableId variable : ir::VariableSet(ir::Liveness(body).at_start_of(body))) {
      const bool is_new = ir::index_of(variable) >= ranges_.size();
      if (!is_new && std::holds_alternative<Primitive>(whole_[variable].type)) pass(variable, body);
    }
    ir::Extraction made = ir::extract(whole_, std::move(body));
    for (auto& [input, value] : inputs_) {
      input.variable = made.variables.at(input.variable);
      made.kernel.inputs.push_back(input);
      operands.push_back(value);
    }
    // The runtime looks for the races of a scatter, but not in a kernel that is `fast`.
    made.kernel.is_race_free =
        std::ranges::count(made.kernel.arrays, ir::Sharing::Unproved, &ir::Array::sharing) == 0;
    made.kernel.allows_contraction &= made.kernel.is_race_free;
    return {std::move(made.kernel), std::move(made.arrays)};
  }

 private:
  ExprPtr add_input(const ExprPtr& value, std::string name, ir::Range range,
                    ir::Input::From from = ir::Input::From::Argument) {
    const VariableId variable = ir::add_variable(whole_, std::move(name), value->type);
    if (range.empty() && ir::is_integer(value->type)) range = ir::range_of(value->type);
    inputs_.push_back({{variable, from, inputs_.size(), range}, value});
    return ir::read(whole_, variable);
  }

  // A kernel takes words and doubles.
  void pass(VariableId variable, Block& body) {
    const ExprPtr value = ir::read(whole_, variable);
    const std::string name = whole_[variable].name;
    const ir::Range range = ranges_[ir::index_of(variable)];
    const Primitive type = value->primitive();
    const Primitive carrier = ir::is_fraction(type)    ? Primitive::F64
                              : type == Primitive::U64 ? type
                                                       : Primitive::I64;
    const bool fits = type != Primitive::I128 || (!range.empty() && range.within(ir::range_of(carrier)));
    ExprPtr inside = add_input(ir::convert(carrier, value), name, fits ? range : ir::Range{});
    if (!fits) {
      const ExprPtr is_negative = add_input(ir::convert(Primitive::I64, is_less(value, ir::integer(type, 0))),
                                            name + "_is_negative", {0, 1});
      inside = ir::apply(Op::Select, {as_type(Primitive::Bool, is_negative), ir::convert(type, inside),
                                      ir::convert(type, ir::convert(Primitive::U64, inside))});
    }
    inside = as_type(type, inside);
    if (ir::variables_set_in(body).contains(variable)) {
      body.insert(body.begin(), assign(variable, inside));
      return;
    }
    ir::rewrite_bottom_up(body, [&](const ExprPtr& node) {
      if (variable_of(*node) != variable) return node;
      return inside->as<ir::Read>() ? ir::with_range(inside, node->range) : inside;
    });
  }

  ir::Kernel& whole_;
  const std::vector<ir::Range>& ranges_;
  std::vector<std::pair<ir::Input, ExprPtr>> inputs_;
};

class Outliner {
 public:
  explicit Outliner(Draft draft)
      : draft_(std::move(draft)), kernel_(draft_.kernel), ranges_(ir::ranges_of_variables(kernel_)) {
    made_.arrays = kernel_.arrays;
    for (ir::Array& array : made_.arrays) array.written = false;
  }

  OrRefusal<Offload> run() && {
    Block control = lowered(std::exchange(kernel_.body, {}));
    if (!is_scalar_) return Refusal{"its limits cannot be computed before it starts"};
    made_.sources = draft_.sources;
    for (std::size_t at = 0; at < made_.arrays.size(); ++at) {
      const auto array = static_cast<ArrayId>(at);
      made_.arrays[at].written |= draft_.scratch_arrays.contains(array);
      // It has been given another name.
      if (draft_.source_of<TypedArray>(array) && !used_.contains(array) && !made_.arrays[at].written)
        made_.sources[at] = Temporary{};
      const bool is_kept = made_.arrays[at].written && !draft_.source_of<Temporary>(array);
      made_.reads_what_it_writes |= is_kept && read_.contains(array);
      made_.writes_lists |=
          is_kept && (draft_.source_of<PackedList>(array) || draft_.source_of<ListOutput>(array));
    }
    made_.writes_lists |= !draft_.scratch_lists.empty();
    made_.scratch_lists = draft_.scratch_lists;
    made_.image = draft_.image;
    made_.views = draft_.views;
    made_.trial = draft_.trial;
    made_.assumed = draft_.assumed;
    made_.operands = draft_.operands.size();
    made_.control = std::move(kernel_);
    made_.control.arrays.clear();
    made_.control.body = std::move(control);
    ir::verify(made_.control, "outlining");
    return std::move(made_);
  }

 private:
  ExprPtr number_of(const ExprPtr& array) {
    const auto* whole = array->as<ir::WholeArray>();
    is_scalar_ &= whole != nullptr;
    if (whole) used_.insert(whole->array);
    return word(whole ? ir::index_of(whole->array) : 0);
  }

  // The array's number, and the subscripts from the outermost on.
  std::vector<ExprPtr> element_at(const ExprPtr& array, const ExprPtr& index, Block& out) {
    std::vector<ExprPtr> operands = array->is(Op::Row)
                                        ? element_at(array->operands[0], array->operands[1], out)
                                        : std::vector{number_of(array)};
    operands.push_back(ir::convert(Primitive::I64, lowered(index, out)));
    return operands;
  }

  ExprPtr asked(Routine routine, std::vector<ExprPtr> operands, const ir::Expr& like, Block& out) {
    const VariableId answer = ir::add_variable(kernel_, "", like.type);
    out.push_back({like.span, ir::Perform{routine, std::move(operands), answer}});
    return ir::with_range(ir::read(kernel_, answer), like.range);
  }

  ExprPtr lowered(const ExprPtr& expr, Block& out) {
    if (expr->is(Op::Load))
      return asked(Routine::Peek, element_at(expr->operands[0], expr->operands[1], out), *expr, out);
    if (const auto* length = expr->as<ir::Extent>())
      return asked(Routine::Measure, {number_of(expr->operands[0]), word(length->axis)}, *expr, out);
    is_scalar_ &= !std::holds_alternative<ir::ArrayType>(expr->type);
    std::vector<ExprPtr> operands;
    for (const ExprPtr& operand : expr->operands) operands.push_back(lowered(operand, out));
    return ir::with_operands(expr, std::move(operands));
  }

  void launch(Stmt nest, Block& out) {
    const Span span = nest.span;
    std::vector<ExprPtr> operands{word(made_.parts.size())};
    const std::vector<ir::Parallel::Axis> axes = nest.as<ir::Parallel>()->axes;
    Part part = PartMaker(kernel_, ranges_).make(std::move(nest), operands);
    part.kernel.has_coarse_cells = !axes.empty() && draft_.coarse_nests.contains(axes.front().counter);
    if (!axes.empty() && draft_.threads_of_nests.contains(axes.front().counter)) {
      part.kernel.block.assign(axes.size(), 1);
      part.kernel.block.back() = draft_.threads_of_nests.at(axes.front().counter);
    }
    part.kernel.span = span;
    part.kernel.name = fmt::format("{}_line{}", kernel_.name, span.line());
    ir::verify(part.kernel, "outlining");
    for (std::size_t at = 0; at < part.arrays.size(); ++at) {
      used_.insert(part.arrays[at]);
      if (part.kernel.arrays[at].written) note_write(part.arrays[at]);
    }
    for (const ir::Access& access : ir::accesses_in(part.kernel.body)) {
      if (!access.is_load && !access.update()) continue;
      for (const ArrayId origin : access.origins()) read_.insert(part.arrays[ir::index_of(origin)]);
    }
    made_.parts.push_back(std::move(part));
    for (ExprPtr& operand : operands) operand = lowered(operand, out);
    out.push_back({span, ir::Perform{Routine::Launch, std::move(operands)}});
  }

  void note_write(ArrayId array) {
    made_.arrays[ir::index_of(array)].written = true;
    has_written_in_place_ |= draft_.source_of<TypedArray>(array) || draft_.source_of<TypedOperand>(array);
  }

  Block lowered(Block block) {
    Block out;
    for (Stmt& stmt : block) {
      made_.may_fail_after_writing |=
          has_written_in_place_ && (stmt.as<ir::Check>() || stmt.as<ir::Parallel>());
      if (stmt.as<ir::Parallel>()) {
        launch(std::move(stmt), out);
        continue;
      }
      if (const auto* store = stmt.as<ir::Store>()) {
        std::vector<ExprPtr> operands = element_at(store->array, store->index, out);
        operands.push_back(lowered(store->value, out));
        out.push_back({stmt.span, ir::Perform{Routine::Poke, std::move(operands)}});
        continue;
      }
      const auto* perform = stmt.as<ir::Perform>();
      if (const ir::Perform* scan = routine_in(stmt, Routine::Scan)) {
        read_.insert(scan->operands[0]->as<ir::WholeArray>()->array);
        note_write(scan->operands[2]->as<ir::WholeArray>()->array);
      }
      ir::for_each_expr(stmt, [&](ExprPtr& expr) {
        expr = perform && expr->as<ir::WholeArray>() ? number_of(expr) : lowered(expr, out);
      });
      ir::for_each_block(stmt, [&](Block& inner) { inner = lowered(std::move(inner)); });
      out.push_back(std::move(stmt));
    }
    return out;
  }

  Draft draft_;
  ir::Kernel& kernel_;
  const std::vector<ir::Range> ranges_;
  Offload made_;
  std::set<ArrayId> used_;
  std::set<ArrayId> read_;
  bool is_scalar_ = true;
  bool has_written_in_place_ = false;
};

// `min` and `max` compare doubles, which makes no difference to small integers.
ExprPtr compared_as_integers(const ExprPtr& node) {
  const auto is_exact = [](const ExprPtr& side) {
    return side->type == ir::Type{Primitive::F64} && side->is(Op::Convert) &&
           side->operands[0]->type == ir::Type{Primitive::I64} && ir::is_exact_conversion(*side);
  };
  if (!node->is(Op::Less) || !std::ranges::all_of(node->operands, is_exact)) return node;
  return is_less(node->operands[0]->operands[0], node->operands[1]->operands[0]);
}

}  // namespace

OrRefusal<Offload> outline(Draft draft, Block sketch, std::vector<std::string>& tests) {
  ir::Kernel& kernel = draft.kernel;
  ir::infer_origins(kernel);
  ir::verify(kernel, "planning a loop");
  ir::Kernel sketched = kernel;
  sketched.body = std::move(sketch);
  skip_tests_for_holes(draft);
  ir::fold_ranges(kernel);
  ir::rewrite_bottom_up(kernel.body, compared_as_integers);
  ir::prune(kernel);
  ir::for_each_stmt(kernel.body, [&](Stmt& stmt) {
    auto* nest = stmt.as<ir::Parallel>();
    if (!nest || nest->axes.empty()) return;
    scalarise_arrays(kernel, nest->body);
    forward_stores(kernel, nest->body);
  });
  for (const Stmt& stmt : kernel.body) {
    if (!stmt.as<ir::Check>()) continue;
    const std::string& that = stmt.as<ir::Check>()->fault->text.front();
    const bool is_named = is_bail_out(stmt) && !that.empty();
    if (ir::constant_truth(*stmt.as<ir::Check>()->condition) == false)
      return Refusal{is_named ? "it cannot be shown that " + that
                              : "it is empty, or starts from values that only serial code can take",
                     is_named};
    if (is_named && std::ranges::count(tests, that) == 0) tests.push_back(that);
  }
  OrRefusal<Offload> made = Outliner(std::move(draft)).run();
  if (auto* offload = std::get_if<Offload>(&made)) offload->sketch = std::move(sketched);
  return made;
}

ir::Kernel with_wide_indices(ir::Kernel part) {
  part.extents.greatest = INT64_MAX / 2;
  for (ir::Input& input : part.inputs) {
    if (input.from == ir::Input::From::GridExtent) input.range = part.extents;
  }
  ir::rewrite_bottom_up(part.body, [&](const ExprPtr& node) {
    const auto* length = node->as<ir::Extent>();
    return length
               ? ir::convert(node->primitive(),
                             ir::with_range(ir::extent(part, node->operands[0], length->axis), node->range))
               : node;
  });
  return part;
}

}  // namespace percuda::parallel
