#include "src/parallel/nests/storage.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/parallel/nests/expressions.hpp"

namespace percuda::parallel::nests {
namespace {

// A temporary may have this many elements, or twice as many as the largest array.
constexpr int elements_always_allowed = 1 << 20;

ExprPtr product_of(const std::vector<ExprPtr>& extents) {
  ExprPtr product = ir::integer(Primitive::F64, 1);
  for (const ExprPtr& extent : extents)
    product = ir::apply(Op::Multiply, {product, ir::convert(Primitive::F64, extent)});
  return product;
}

std::vector<ExprPtr> extents_of(const ir::Kernel& kernel, ArrayId array) {
  std::vector<ExprPtr> extents;
  extents.reserve(kernel[array].rank);
  for (int axis = 0; axis < kernel[array].rank; ++axis)
    extents.push_back(extent_of(kernel, ir::whole_array(kernel, array), axis));
  return extents;
}

// In a band, the last coordinate stays near the one before.
void skew_if_narrower(const Site& site, const Nest& nest, const isl::set& elements, Location& location,
                      ExprPtr& extent) {
  const std::size_t last = location.origin.size() - 1;
  const isl::set offsets =
      with_coordinate(to_nothing(elements), dimension(elements, last).sub(dimension(elements, last - 1)))
          .range();
  const Interval band = interval_of(site.kernel, offsets, 0, nest.context);
  if (!any_node(band.last, [](const ir::Expr& node) { return node.is(Op::Select); }) &&
      !band.last->as<ir::Constant>())
    return;
  const ExprPtr width = site.control.hold(minus(band.end(), band.first));
  const ExprPtr is_narrower = site.control.hold(is_less(width, extent));
  location.skew = site.control.hold(ir::apply(Op::Select, {is_narrower, word(1), word(0)}));
  location.origin.back() =
      site.control.hold(ir::apply(Op::Select, {is_narrower, band.first, location.origin.back()}));
  extent = site.control.hold(smaller(width, extent));
}

// An array that has the first `leading` coordinates of the elements, and then the axes of `like`, if any.
Location add_temporary(const Site& site, const Nest& nest, const std::string& name, Storage storage,
                       const isl::set& elements, std::size_t leading, const Location* like = nullptr) {
  Location made{.pitches = std::vector<std::vector<ExprPtr>>(leading)};
  std::vector<ExprPtr> extents;
  for (std::size_t at = 0; at < leading; ++at) {
    const Interval interval = interval_of(site.kernel, elements, at, nest.context);
    made.origin.push_back(site.control.hold(interval.first));
    extents.push_back(site.control.hold(minus(interval.end(), made.origin.back())));
  }
  if (leading > 1) skew_if_narrower(site, nest, elements, made, extents.back());
  if (like) {
    std::ranges::copy(extents_of(site.kernel, *like->array), std::back_inserter(extents));
    std::ranges::copy(like->pitches, std::back_inserter(made.pitches));
  }
  if (extents.empty()) {
    extents.push_back(word(1));
    made.pitches.emplace_back();
  }
  ExprPtr allowed = ir::integer(Primitive::F64, elements_always_allowed);
  for (const Location& other : nest.locations) {
    if (leading == 0 || !other.array || !site.kernel[*other.array].comes_with_call()) continue;
    std::vector<ExprPtr> twice = extents_of(site.kernel, *other.array);
    twice.push_back(word(2));
    if (!site.draft.source_of<Temporary>(*other.array))
      allowed = site.control.hold(larger(allowed, site.control.hold(product_of(twice))));
  }
  if (leading > 0) site.control.require(is_at_most(product_of(extents), allowed));
  made.array = site.draft.add_array(name, storage, static_cast<int>(extents.size()));
  extents.insert(extents.begin(), ir::whole_array(site.kernel, *made.array));
  site.control.perform(Routine::Allocate, std::move(extents));
  return made;
}

// How many of the outer loops a location is private to.
std::size_t private_depth_of(const std::vector<Use>& uses, const isl::set& context) {
  std::size_t depth = uses.front().statement->depth();
  for (const auto& [statement, reference] : uses) {
    if (!reference->element.array || !reference->is_exact() || (reference->writes && !reference->is_certain))
      return 0;
    depth = std::min(depth, statement->loops_shared_with(*uses.front().statement));
    for (std::size_t level = 0; level < depth; ++level) {
      const VariableId counter = statement->scope.counters[level];
      if (std::ranges::any_of(reference->coordinates,
                              [&](const ExprPtr& one) { return ir::reads(one, counter); }))
        depth = level;
    }
  }
  if (std::ranges::none_of(uses, [](const Use& use) { return use.reference->writes; })) return 0;
  const auto is_covered = [&](const Use& read) {
    isl::set left = read.reference->elements.domain().intersect_params(context);
    for (const Use& write : uses) {
      if (write.reference->writes)
        left = left.subtract(agreeing_in(flow_between(write, read), depth).range());
    }
    return read.reference->writes || left.is_empty();
  };
  while (depth > 0 && !std::ranges::all_of(uses, is_covered)) --depth;
  return depth;
}

// Whether two uses of the location make one iteration of the outer loops wait for another.
bool is_carried(const std::vector<Use>& uses, std::size_t depth) {
  const auto waits_for = [&](const Use& write, const Use& other) {
    if (!write.reference->writes) return false;
    const isl::map pairs = meetings_of(*write.reference, *other.reference);
    return !pairs.is_subset(
        agreeing_in(pairs, std::min(depth, write.statement->loops_shared_with(*other.statement))));
  };
  return std::ranges::any_of(uses, [&](const Use& write) {
    return std::ranges::any_of(uses, [&](const Use& other) { return waits_for(write, other); });
  });
}

isl::map with_outer_counters(const Use& use, std::size_t depth) {
  const isl::set domain = use.reference->elements.domain();
  isl::map outer = to_nothing(domain);
  for (std::size_t level = 0; level < depth; ++level)
    outer = with_coordinate(outer, dimension(domain, level));
  return isl::manage(isl_map_flat_range_product(outer.release(), use.reference->elements.copy()));
}

// The statement that copies the last row back. The location has no references by now.
void copy_back(const Site& site, Nest& nest, const isl::set& last_row, std::size_t from, std::size_t to) {
  const Location& target = nest.locations[to];
  const std::size_t depth = nest.locations[from].origin.size();
  const Statement& last = nest.statements.back();
  Statement copy =
      copy_statement(site, last_row, nest.locations[from], nest.locations[from], last.code.front().span);
  std::vector<ExprPtr> coordinates;
  coordinates.reserve(copy.depth());
  for (const VariableId counter : copy.scope.counters) coordinates.push_back(ir::read(site.kernel, counter));
  const std::vector<ExprPtr> inner(coordinates.begin() + static_cast<std::ptrdiff_t>(depth),
                                   coordinates.end());
  auto& store = *copy.code.front().as<ir::Store>();
  copy.references.push_back(
      {from, false, true, coordinates, last_row.identity(), Element{store.array, store.index}});
  const Element element = target.element_at(site.kernel, inner);
  store = {element.array, element.index, store.value};
  copy.references.push_back(
      {to, true, true, inner,
       isl::manage(isl_map_project_out(last_row.identity().release(), isl_dim_out, 0, depth)), element});
  copy.number = last.number + static_cast<int>(copy.depth()) + 1;
  for (std::size_t level = 0; level < copy.depth(); ++level)
    copy.loops[level] = {last.number + static_cast<int>(level) + 1, level < depth, copy.loops[level].span};
  nest.statements.push_back(copy);
}

bool privatise(const Site& site, Nest& nest, std::size_t location, std::size_t depth) {
  const std::vector<Use> uses = uses_of(nest, location);
  std::optional<isl::set> written;
  for (const Use& use : uses) {
    const isl::set more = with_outer_counters(use, depth).range().intersect_params(nest.context);
    if (use.reference->writes) written = written ? written->unite(more).coalesce() : more;
  }
  const auto without = [](const isl::set& set, std::size_t first, std::size_t count) {
    return isl::manage(isl_set_project_out(set.copy(), isl_dim_set, first, count));
  };
  const std::size_t rank = written->tuple_dim() - depth;
  const isl::set last_row = written->intersect(
      isl::manage(isl_set_add_dims(without(*written, depth, rank).lexmax().release(), isl_dim_set, rank)));
  if (!without(*written, 0, depth).is_subset(without(last_row, 0, depth))) return false;

  const ir::Array array = site.kernel[*nest.locations[location].array];
  const Location rows =
      add_temporary(site, nest, array.name, array.storage, *written, depth, &nest.locations[location]);
  nest.locations.push_back(rows);
  for (const Use& use : uses) {
    Reference& reference = *use.reference;
    reference.elements = with_outer_counters(use, depth);
    for (std::size_t level = depth; level-- > 0;)
      reference.coordinates.insert(reference.coordinates.begin(),
                                   ir::read(site.kernel, use.statement->scope.counters[level]));
    use.statement->redirect(reference, nest.locations.size() - 1,
                            rows.element_at(site.kernel, reference.coordinates));
  }
  copy_back(site, nest, last_row, nest.locations.size() - 1, location);
  return true;
}

// The copy must be of a lower order than the statement's work.
bool gains_by_copy(Nest& nest, const Use& read) {
  const Piece whole = Piece::all_of(*read.statement, nest.context);
  const Reference& reference = *read.reference;
  if (reference.writes || !reference.element.array || !reference.is_exact() ||
      whole.long_counters().size() <= reference.coordinates.size())
    return false;
  const std::vector<Use> uses = uses_of(nest, reference.location);
  const auto overwrites = [&](const Use& write) {
    return write.reference->writes && write.statement == read.statement &&
           !flow_between(read, write).is_empty();
  };
  const auto feeds = [&](const Use& write) {
    return write.reference->writes && !flow_between(write, read).is_empty();
  };
  return std::ranges::any_of(uses, overwrites) && std::ranges::none_of(uses, feeds);
}

// Whether a cell that touches an element of the scalar has all the iterations that do.
bool is_private_to_cell(const std::vector<Use>& uses, const Pieces& cell) {
  std::optional<isl::set> touched;
  const auto instances_of = [&](const Use& use) {
    isl::set instances = isl::set::empty(use.statement->scope.domain.space());
    for (const Piece& piece : cell) {
      if (piece.statement == use.statement) instances = instances.unite(piece.instances);
    }
    return instances;
  };
  for (const Use& use : uses) {
    const isl::set more = instances_of(use).apply(use.reference->elements);
    touched = touched ? touched->unite(more) : more;
  }
  touched = touched->coalesce();
  return touched->is_empty() || std::ranges::all_of(uses, [&](const Use& use) {
           return touched->apply(use.reference->elements.reverse()).is_subset(instances_of(use));
         });
}

void expand(const Site& site, Nest& nest, std::size_t number, const std::vector<Use>& uses) {
  isl::set elements = uses.front().reference->elements.range();
  for (const Use& use : uses) elements = elements.unite(use.reference->elements.range());
  const VariableId variable = nest.locations[number].scalar.value();
  const ExprPtr value = ir::read(site.kernel, variable);
  const Storage storage = storage_for(value->primitive());
  const Location& location = nest.locations[number] = add_temporary(
      site, nest, site.draft.name_of(variable), storage, elements.coalesce(), elements.tuple_dim());
  for (const auto& [statement, reference] : uses) {
    const auto& [array, index] = reference->element =
        location.element_at(site.kernel, reference->coordinates);
    Block& code = statement->code;
    if (reference->writes) {
      code.push_back(
          {code.back().span, ir::Store{array, index, ir::convert(ir::loaded_type(storage), value)}});
    } else {
      code.insert(code.begin(),
                  assign(variable, as_type(value->primitive(), ir::apply(Op::Load, {array, index})),
                         code.front().span));
    }
  }
}

}  // namespace

bool privatise_scratch_arrays(const Site& site, Nest& nest) {
  std::vector<std::vector<Use>> uses;
  std::vector<std::size_t> depths;
  for (std::size_t location = 0; location < nest.locations.size(); ++location)
    depths.push_back(private_depth_of(uses.emplace_back(uses_of(nest, location)), nest.context));
  // It is of no use if something else keeps those loops serial, as it does the steps of a simulation.
  const auto frees_loops = [&](std::size_t depth) {
    for (std::size_t other = 0; other < uses.size(); ++other) {
      if (depths[other] < depth && is_carried(uses[other], depth)) return false;
    }
    return true;
  };
  std::vector<std::size_t> chosen;
  for (std::size_t location = 0; location < depths.size(); ++location) {
    if (depths[location] > 0 && frees_loops(depths[location])) chosen.push_back(location);
  }
  bool has_changed = false;
  for (const std::size_t location : chosen) has_changed |= privatise(site, nest, location, depths[location]);
  return has_changed;
}

Step grid_over(const Site& site, const Statement& statement, const isl::set& context) {
  Step grid{Step::Kind::Grid, {}, {Piece::all_of(statement, context)}};
  for (std::size_t counter = 0; counter < statement.depth(); ++counter) {
    grid.coordinates.push_back(ir::add_variable(site.kernel, "element", Primitive::I64));
    grid.pieces.front() = grid.pieces.front().pinning(counter, grid.coordinates.back());
  }
  return grid;
}

Steps read_from_copies(const Site& site, Nest& nest, std::deque<Statement>& copiers) {
  Steps steps;
  for (Statement& statement : nest.statements) {
    for (Reference& reference : statement.references) {
      if (!gains_by_copy(nest, {&statement, &reference})) continue;
      const Location original = nest.locations[reference.location];
      const ir::Array array = site.kernel[*original.array];
      const isl::set elements = reference.elements.range();
      Location copy = add_temporary(site, nest, array.name, array.storage, elements, 0, &original);
      copy.origin = original.origin;
      copy.skew = original.skew;
      nest.locations.push_back(copy);
      statement.redirect(reference, nest.locations.size() - 1,
                         copy.element_at(site.kernel, reference.coordinates));
      copiers.push_back(copy_statement(site, elements, original, copy, statement.code.front().span));
      steps.push_back(grid_over(site, copiers.back(), nest.context));
    }
  }
  return steps;
}

Block expand_scalars(const Site& site, Nest& nest, const Steps& steps) {
  Block after;
  for (std::size_t number = 0; number < nest.locations.size(); ++number) {
    const std::optional<VariableId> variable = nest.locations[number].scalar;
    if (!variable) continue;
    const std::vector<Use> uses = uses_of(nest, number);
    // One that is private to no loop may have a value before the nest, or be read after it.
    const bool is_outer = uses.front().reference->coordinates.empty();
    bool is_private = !is_outer;
    for_each_step(steps, [&](const Step& step) {
      if (step.kind == Step::Kind::Grid || step.kind == Step::Kind::Tiles)
        is_private = is_private && is_private_to_cell(uses, step.pieces);
    });
    if (is_private) continue;
    expand(site, nest, number, uses);
    if (!is_outer) continue;
    const ExprPtr slot = ir::whole_array(site.kernel, *nest.locations[number].array);
    const ExprPtr value = ir::read(site.kernel, *variable);
    if (site.exposed.contains(*variable)) site.control.put(slot, value);
    if (site.live.contains(*variable))
      after.push_back(assign(*variable, as_type(value->primitive(), Control::value_in(slot))));
  }
  return after;
}

}  // namespace percuda::parallel::nests
