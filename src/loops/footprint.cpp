#include "src/loops/footprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/core/updates.hpp"
#include "src/loops/accumulation.hpp"
#include "src/loops/flow.hpp"

namespace percuda::loops {
namespace {

constexpr std::uint32_t first_symbol = std::uint32_t{1} << 31;
// Substituting variables into each other could double an expression at each statement.
constexpr int most_nodes = 96;

Variables find_local_arrays(const Block& block) {
  Variables local = assigned_in(block);
  for (const VariableId variable : flow_of(block).exposed) local.erase(variable);
  for (std::size_t before = 0; before != local.size();) {
    before = local.size();
    core::for_each_stmt(block, [&](const Stmt& stmt) {
      const auto* assigned = stmt.as<core::Assign>();
      const std::optional<Path> path = assigned ? path_of(*assigned->value) : std::nullopt;
      if (path ? local.contains(path->root) : assigned && assigned->value->as<core::NewArray>()) return;
      for (const VariableId variable : core::variables_set_by(stmt)) local.erase(variable);
    });
  }
  return local;
}

// List::Util's `max`, and a choice that takes a NaN, depend on the order.
std::optional<Combiner> free_combiner(const Stmt& stmt, const core::Update& update) {
  const auto* branch = stmt.as<core::If>();
  const bool is_extreme = update.combiner == Combiner::Least || update.combiner == Combiner::Greatest;
  const bool is_free =
      is_extreme ? branch && branch->otherwise.empty() : update.combiner != Combiner::Product;
  return is_free ? std::optional(update.combiner) : std::nullopt;
}

bool starts_with(const Path& path, const Path& prefix) {
  return path.root == prefix.root && path.subscripts.size() >= prefix.subscripts.size() &&
         std::equal(prefix.subscripts.begin(), prefix.subscripts.end(), path.subscripts.begin(),
                    [](const ExprPtr& one, const ExprPtr& other) { return core::same(*one, *other); });
}

// Runs the code on symbols.
class Tracer {
 public:
  Tracer(const Block& block, const Names& names) : names_(names) {
    found_.local = find_local_arrays(block);
    walk(block);
    if (state_) found_.last_values = *state_;
  }

  Footprint finish() && {
    for (const Touch& write : found_.touches) {
      if (write.mode == Touch::Mode::Read) continue;
      for (Touch& other : found_.touches) compare_depths(write, other);
    }
    return std::move(found_);
  }

 private:
  using State = std::optional<std::map<VariableId, ExprPtr>>;  // Nothing where no path leads.

  void compare_depths(const Touch& write, Touch& other) {
    if (other.path.root != write.path.root) return;
    const std::size_t depth = write.path.subscripts.size();
    if (other.path.subscripts.size() > depth) {
      throw StaysSerial{
          fmt::format("it replaces rows of {}, and also looks into them", names_.of(write.path.root))};
    }
    if (other.path.subscripts.size() == depth) return;
    other.is_covered = true;
    if (!other.makes_row) found_.measured.insert(write.path.root);
  }

  VariableId symbol() { return static_cast<VariableId>(next_symbol_++); }

  ExprPtr value_of(const ExprPtr& expr) {
    ExprPtr value = replaced(expr, [&](const ExprPtr& node) -> ExprPtr {
      const std::optional<VariableId> variable = variable_of(*node);
      return variable && state_->contains(*variable) ? state_->at(*variable) : nullptr;
    });
    int nodes = 0;
    const bool is_opaque =
        any_node(*value, [&](const Expr& node) { return ++nodes > most_nodes || node.as<core::NewArray>(); });
    return is_opaque ? read(symbol()) : value;
  }

  // Nothing for an array that the code has made itself.
  std::optional<Path> shared_path(const ExprPtr& expr) {
    const Expr* base = expr.get();
    while (base->is(Form::Element) || base->is(Form::ArrayIn)) base = base->operands[0].get();
    const std::optional<Path> given = path_of(*expr);
    if (base->as<core::NewArray>() || (given && found_.local.contains(given->root))) return std::nullopt;
    std::optional<Path> path = given ? path_of(*value_of(read(given->root))) : std::nullopt;
    if (!path || is_symbol(path->root)) {
      throw StaysSerial{fmt::format("which array {} is may change from trip to trip",
                                    given ? names_.of(given->root) : quoted(base->span, "it uses"))};
    }
    for (const ExprPtr& subscript : given->subscripts) path->subscripts.push_back(value_of(subscript));
    return path;
  }

  void note(const ExprPtr& place, Touch::Mode mode, std::optional<Combiner> combiner = std::nullopt) {
    const Expr* base = place.get();
    for (; base->is(Form::Element) || base->is(Form::ArrayIn); base = base->operands[0].get()) {
      if (base->is(Form::Element)) scan(base->operands[1]);
    }
    for (const ExprPtr& item : base->operands) scan(item);
    std::optional<Path> path = shared_path(place);
    if (!path) return;
    Touch touch{std::move(*path), mode, combiner, place->span, level_, depth_ == 0 && left_.empty()};
    touch.makes_row = place->is(Form::ArrayIn);
    touch.is_covered = mode != Touch::Mode::Write &&
                       std::any_of(found_.touches.begin(), found_.touches.end(), [&](const Touch& earlier) {
                         return earlier.mode == Touch::Mode::Write && earlier.is_sure && earlier.level &&
                                found_.is_inside(level_, *earlier.level) &&
                                starts_with(touch.path, earlier.path);
                       });
    if (mode == Touch::Mode::Read) reads_.emplace_back(place.get(), touch.path);
    if (mode != Touch::Mode::Read) depths_[touch.path.root] = touch.path.subscripts.size();
    if (mode != Touch::Mode::Read) found_.written.insert(touch.path.root);
    found_.touches.push_back(std::move(touch));
    if (mode == Touch::Mode::Read) mark_late_reads(reads_.size() - 1);
  }

  void mark_late_reads(std::size_t from) {
    for (const auto& [node, path] : std::span(reads_).subspan(from)) {
      const auto written = depths_.find(path.root);
      if (written != depths_.end() && written->second == path.subscripts.size())
        found_.late_reads.insert(node);
    }
  }

  void scan(const ExprPtr& expr) {
    if (level_) found_.levels[*level_].operations += expr->as<core::CallBuiltin>() ? 10 : 1;
    if (expr->is(Form::Element) || expr->is(Form::ArrayIn)) return note(expr, Touch::Mode::Read);
    if (expr->is(Form::Length)) {
      if (const std::optional<Path> path = shared_path(expr->operands[0])) found_.measured.insert(path->root);
    }
    const bool chooses =
        expr->is(Form::Choice) || expr->is(Form::And) || expr->is(Form::Or) || expr->is(Form::DefinedOr);
    depth_ += chooses;
    for (const ExprPtr& operand : expr->operands) scan(operand);
    depth_ -= chooses;
  }

  void meet(State& state, const State& other) {
    if (!state) state = other;
    if (!other) return;
    for (auto& [variable, value] : *state) {
      const auto found = other->find(variable);
      if (found == other->end() || !core::same(*value, *found->second)) value = read(symbol());
    }
    for (const auto& entry : *other) {
      if (!state->contains(entry.first)) (*state)[entry.first] = read(symbol());
    }
  }

  void walk(const Block& block) {
    for (const Stmt& stmt : block) {
      if (!state_) return;
      if (const std::optional<core::Update> update = core::as_update(stmt)) {
        scan(update->operand);
        depth_ += stmt.as<core::If>() != nullptr;
        note(update->element, Touch::Mode::Update, free_combiner(stmt, *update));
        depth_ -= stmt.as<core::If>() != nullptr;
      } else if (const auto* store = stmt.as<core::Store>()) {
        scan(store->value);
        note(store->element, Touch::Mode::Write);
      } else {
        for (const ExprPtr& expr : core::expressions_of(stmt)) scan(expr);
        control(stmt);
      }
    }
  }

  void control(const Stmt& stmt) {
    if (const auto* assigned = stmt.as<core::Assign>()) {
      ExprPtr value = value_of(assigned->value);
      (*state_)[assigned->variable] = std::move(value);
    } else if (const auto* branch = stmt.as<core::If>()) {
      State other = state_;
      ++depth_;
      walk(branch->then);
      std::swap(other, state_);
      walk(branch->otherwise);
      --depth_;
      meet(state_, other);
    } else if (const auto* region = stmt.as<core::Region>()) {
      walk(region->body);
      meet(state_, std::exchange(at_label_[region->label], {}));
      left_.erase(region->label);
    } else if (const auto* leave = stmt.as<core::Leave>()) {
      meet(at_label_[leave->label], std::exchange(state_, {}));
      left_.insert(leave->label);
    } else if (stmt.as<core::Die>()) {
      state_.reset();
    } else if (const auto* nest = stmt.as<core::Nest>()) {
      grid(*nest);
    } else {
      loop(stmt);
    }
  }

  ExprPtr enter(std::optional<Range> range, bool is_parallel) {
    found_.levels.push_back({level_, std::move(range), symbol(), is_parallel, 2});
    level_ = found_.levels.size() - 1;
    return read(found_.levels.back().trip);
  }

  void forget(const Variables& variables) {
    for (const VariableId variable : variables) (*state_)[variable] = read(symbol());
  }

  // Each cell starts from the values before the nest.
  void grid(const core::Nest& nest) {
    const std::optional<std::size_t> outer = level_;
    const State before = state_;
    for (const core::Nest::Axis& axis : nest.axes) {
      (*state_)[axis.counter] =
          enter(Range{integer(0), integer(1), Operator::Less, value_of(axis.extent)}, true);
    }
    walk(nest.body);
    level_ = outer;
    state_ = before;
    forget(assigned_in(nest.body));
  }

  void loop(const Stmt& stmt) {
    const std::optional<std::size_t> outer = level_;
    const std::size_t first_read = reads_.size();
    const std::optional<Counted> counted = as_counted(stmt);
    const Block& body = *core::blocks_of(stmt).front();
    const Variables changing = assigned_in({stmt});
    std::optional<Range> range;
    if (counted) {
      const Range& given = counted->range;
      range = {value_of(given.first), value_of(given.step), given.test, value_of(given.limit)};
    }
    const ExprPtr trip = enter(range, false);
    std::map<VariableId, ExprPtr> stepping = inductions_of(body, changing, trip);
    if (counted) stepping[counted->counter] = plus(range->first, times(range->step, trip));
    forget(changing);
    const State at_head = state_;
    // A later trip may be skipped, and so may the end of this one.
    const std::set<LabelId> exits = labels_left_by(counted ? counted->trip : body);
    left_.insert(exits.begin(), exits.end());
    for (const auto& [variable, value] : stepping) (*state_)[variable] = value;
    walk(stmt.as<core::Count>() || !counted ? body : counted->trip);
    mark_late_reads(first_read);
    level_ = outer;
    // What a trip knew of the variables is in terms of its own number, which means nothing outside.
    state_ = at_head;
    for (const LabelId label : labels_left_by(body)) meet(at_label_[label], at_head);
    if (stmt.as<core::Loop>()) state_.reset();
  }

  // Those that go by a constant, which is all that `$flat[$k++]` needs.
  std::map<VariableId, ExprPtr> inductions_of(const Block& body, Variables counters, const ExprPtr& trip) {
    std::map<VariableId, ExprPtr> values;
    const Variables assigned = assigned_in(body);
    std::erase_if(counters, [&](VariableId variable) { return assigned.contains(variable); });
    const Invariants invariants(body, counters);
    for (const VariableId variable : flow_of(body).exposed) {
      std::vector<ExprPtr> terms;
      const ExprPtr step = assigned.contains(variable) ? step_of(variable, body, invariants, terms) : nullptr;
      const bool is_whole = std::all_of(terms.begin(), terms.end(), [](const ExprPtr& term) {
        const Scalar number = core::constant_number(*term);
        return number && number->is_integer();
      });
      if (step && is_whole) values[variable] = plus(value_of(read(variable)), times(value_of(step), trip));
    }
    return values;
  }

  const Names& names_;
  Footprint found_;
  State state_ = State::value_type{};
  std::map<LabelId, State> at_label_;
  std::set<LabelId> left_;  // What follows may have been skipped.
  int depth_ = 0;           // Of branches.
  std::optional<std::size_t> level_;
  std::uint32_t next_symbol_ = first_symbol;
  std::vector<std::pair<const Expr*, Path>> reads_;
  std::map<VariableId, std::size_t> depths_;  // Of the writes so far.
};

}  // namespace

bool is_symbol(VariableId variable) { return static_cast<std::uint32_t>(variable) >= first_symbol; }

bool Footprint::is_inside(std::optional<std::size_t> level, std::size_t outer) const {
  while (level && *level > outer) level = levels[*level].parent;
  return level == outer;
}

// A row shows that it was made by what is written in it, so no read may be the only cause of one.
bool Footprint::may_pad(VariableId array) const {
  const auto makes_no_row = [&](const Touch& touch) {
    Path row = touch.path;
    if (row.root != array || touch.mode != Touch::Mode::Read) return true;
    if (!touch.makes_row) row.subscripts.pop_back();
    return row.subscripts.empty() || std::any_of(touches.begin(), touches.end(), [&](const Touch& write) {
             return write.mode != Touch::Mode::Read && write.is_sure && write.level == touch.level &&
                    starts_with(write.path, row);
           });
  };
  return !measured.contains(array) && std::all_of(touches.begin(), touches.end(), makes_no_row);
}

std::size_t Footprint::rank_by_use(VariableId array) const {
  std::size_t rank = 0;
  for (const Touch& touch : touches) {
    if (touch.path.root == array) rank = std::max(rank, touch.path.subscripts.size());
  }
  return rank;
}

bool Footprint::reads_old(VariableId array) const {
  return std::any_of(touches.begin(), touches.end(), [&](const Touch& touch) {
    return touch.path.root == array && touch.mode != Touch::Mode::Write && !touch.is_covered;
  });
}

Footprint find_footprint(const Block& block, const Names& names) { return Tracer(block, names).finish(); }

}  // namespace percuda::loops
