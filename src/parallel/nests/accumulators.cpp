#include "src/parallel/nests/accumulators.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"

namespace percuda::parallel::nests {
namespace {

bool is_same(const Element& one, const Element& other) {
  return one.array && other.array && ir::same_form(*one.array, *other.array) &&
         ir::same_form(*one.index, *other.index);
}

// A narrower element would round or cut what is stored.
bool keeps_what_is_stored(const Element& element) {
  const Storage storage = element.array->array_type().storage;
  return info(storage).bytes >= 4 && storage != Storage::U32;
}

VariableId variable_for(ir::Kernel& kernel, const Element& element) {
  return ir::add_variable(kernel, "held", ir::loaded_type(element.array->array_type().storage));
}

void replace_element(const ir::Kernel& kernel, Block& code, const Element& element, VariableId variable) {
  ir::for_each_stmt(code, [&](Stmt& stmt) {
    const auto* store = stmt.as<ir::Store>();
    if (store && is_same({store->array, store->index}, element))
      stmt = assign(variable, store->value, stmt.span);
  });
  ir::rewrite_bottom_up(code, [&](const ExprPtr& node) {
    const bool is_it = node->is(Op::Load) && is_same({node->operands[0], node->operands[1]}, element);
    return is_it ? ir::with_range(ir::read(kernel, variable), node->range) : node;
  });
}

void load_and_store(const ir::Kernel& kernel, Block& code, const Element& element, VariableId variable) {
  const Span span = code.front().span;
  code.push_back({span, ir::Store{element.array, element.index, ir::read(kernel, variable)}});
  if (ir::Liveness(code).at_start_of(code).contains(variable))
    code.insert(code.begin(), assign(variable, ir::apply(Op::Load, {element.array, element.index}), span));
}

// With the cell's coordinates for the counters. Nothing if it depends on another counter too.
std::optional<Element> in_cell(const ir::Kernel& kernel, const Piece& piece, const Reference& reference) {
  if (!reference.element.array || !reference.is_exact()) return std::nullopt;
  Element element = reference.element;
  for (std::size_t at = 0; at < piece.pinned.size(); ++at) {
    const VariableId counter = piece.statement->scope.counters[at];
    for (ExprPtr* part : {&element.array, &element.index}) {
      if (!ir::reads(*part, counter)) continue;
      if (!piece.pinned[at]) return std::nullopt;
      *part = substituted(*part, counter, ir::read(kernel, *piece.pinned[at]));
    }
  }
  return element;
}

// Whether no iteration reaches the element that it stores to by another reference.
bool is_apart(const Statement& statement, const Reference& store) {
  return store.is_exact() && std::ranges::all_of(statement.references, [&](const Reference& other) {
           return other.location != store.location || is_same(other.element, store.element) ||
                  other.elements.is_disjoint(store.elements);
         });
}

// Whether one of the statements has all the references to the array, and stores to it in one way.
bool has_one_writer(ArrayId array, std::span<const Statement* const> statements) {
  const auto is_to_it = [&](const Reference& one) {
    return one.element.array && is_part_of(*one.element.array, array);
  };
  const auto touches = [&](const Statement* one) { return std::ranges::any_of(one->references, is_to_it); };
  if (std::ranges::count_if(statements, touches) != 1) return false;
  const Statement& writer = **std::ranges::find_if(statements, touches);
  const auto is_store = [&](const Reference& one) { return one.writes && is_to_it(one); };
  return std::ranges::count_if(writer.references, is_store) == 1 &&
         is_apart(writer, *std::ranges::find_if(writer.references, is_store));
}

}  // namespace

OwnElements::OwnElements(const Site& site, const Pieces& pieces, const isl::set& has_work)
    : kernel_(site.kernel) {
  for (const Piece& piece : pieces) codes_.push_back(piece.statement->code);
  const auto has_loop = [](const Piece& piece) {
    return std::ranges::count(piece.pinned, std::optional<VariableId>()) > 0;
  };
  if (pieces.size() == 1 && !has_loop(pieces.front())) return;
  for (const Piece& piece : pieces) {
    for (const Reference& reference : piece.statement->references) {
      if (reference.writes) try_to_hold(piece, reference, pieces, has_work);
    }
  }
}

void OwnElements::try_to_hold(const Piece& writer, const Reference& store, const Pieces& pieces,
                              const isl::set& has_work) {
  const std::optional<Element> element = in_cell(kernel_, writer, store);
  if (!element || !keeps_what_is_stored(*element) ||
      std::ranges::any_of(held_, [&](const Held& known) { return is_same(known.element, *element); }))
    return;
  std::vector<std::pair<std::size_t, Element>> own;
  std::vector<isl::set> others;
  isl::set written = writer.instances.apply(store.elements);
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    for (const Reference& reference : pieces[at].statement->references) {
      if (reference.location != store.location) continue;
      const isl::set touched = pieces[at].instances.apply(reference.elements);
      if (!is_same(in_cell(kernel_, pieces[at], reference).value_or(Element{}), *element)) {
        others.push_back(touched);
        continue;
      }
      own.emplace_back(at, reference.element);
      if (reference.writes) written = written.unite(touched);
    }
  }
  if (own.size() < 2 || !has_work.is_subset(written.params()) ||
      !std::ranges::all_of(others, [&](const isl::set& touched) { return touched.is_disjoint(written); }))
    return;
  held_.push_back({*element, variable_for(kernel_, *element)});
  for (const auto& [piece, as_written] : own)
    replace_element(kernel_, codes_[piece], as_written, held_.back().variable);
}

Block OwnElements::around(Block code) const {
  for (const auto& [element, variable] : held_) load_and_store(kernel_, code, element, variable);
  return code;
}

Block with_accumulators(ir::Kernel& kernel, Stmt loop, std::span<const Statement* const> statements) {
  ir::For& counted = *loop.as<ir::For>();
  if (ir::has_loops(counted.body)) return {loop};
  std::vector<std::pair<Element, VariableId>> held;
  for (const Stmt& stmt : Block(counted.body)) {
    const auto* store = stmt.as<ir::Store>();
    if (!store || ir::reads(store->array, counted.counter) || ir::reads(store->index, counted.counter))
      continue;
    const Element element{store->array, store->index};
    if (!keeps_what_is_stored(element) ||
        !has_one_writer(store->array->array_type().origins.front(), statements))
      continue;
    held.emplace_back(element, variable_for(kernel, element));
    replace_element(kernel, counted.body, element, held.back().second);
  }
  Block code{loop};
  for (const auto& [element, variable] : held) load_and_store(kernel, code, element, variable);
  return held.empty() ? code : Block{when(is_less(counted.begin, counted.end), code, loop.span)};
}

}  // namespace percuda::parallel::nests
