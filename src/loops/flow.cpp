#include "src/loops/flow.hpp"

#include <ranges>
#include <utility>

namespace percuda::loops {
namespace {

class FlowFinder {
 public:
  Flow of(const Block& block) && {
    walk(block);
    return {std::move(exposed_), sure_.value_or(Variables{})};
  }

 private:
  using State = std::optional<Variables>;  // Nothing where no path leads.

  static void meet(State& state, const State& other) {
    if (!state) state = other;
    if (other) std::erase_if(*state, [&](VariableId variable) { return !other->contains(variable); });
  }

  void walk(const Block& block) {
    for (const Stmt& stmt : block) {
      if (!sure_) return;
      core::for_each_node(stmt, [&](const Expr& node) {
        const std::optional<VariableId> variable = variable_of(node);
        if (variable && !sure_->contains(*variable)) exposed_.insert(*variable);
      });
      step(stmt);
    }
  }

  void step(const Stmt& stmt) {
    const std::vector<const Block*> blocks = core::blocks_of(stmt);
    State before = blocks.empty() ? State{} : sure_;
    for (const VariableId variable : core::variables_set_by(stmt)) sure_->insert(variable);
    if (!blocks.empty()) walk(*blocks.front());

    if (const auto* branch = stmt.as<core::If>()) {
      std::swap(before, sure_);
      walk(branch->otherwise);
      meet(sure_, before);
    } else if (const auto* region = stmt.as<core::Region>()) {
      meet(sure_, std::exchange(at_label_[region->label], {}));
    } else if (const auto* leave = stmt.as<core::Leave>()) {
      meet(at_label_[leave->label], std::exchange(sure_, {}));
    } else if (stmt.as<core::Loop>() || stmt.as<core::Die>()) {
      sure_.reset();
    } else if (!blocks.empty()) {
      sure_ = std::move(before);
    }
  }

  Variables exposed_;
  State sure_ = Variables{};
  std::map<LabelId, State> at_label_;
};

class LivenessFinder {
 public:
  Liveness of(const Block& block) && {
    Variables live;
    walk(block, live);
    return std::move(after_);
  }

 private:
  void walk(const Block& block, Variables& live) {
    for (const Stmt& stmt : block | std::views::reverse) {
      step(stmt, live);
      for (const VariableId variable : core::variables_set_by(stmt)) live.erase(variable);
      core::for_each_node(stmt, [&](const Expr& node) {
        if (const auto variable = variable_of(node)) live.insert(*variable);
      });
    }
  }

  void step(const Stmt& stmt, Variables& live) {
    if (const auto* branch = stmt.as<core::If>()) {
      Variables otherwise = live;
      walk(branch->then, live);
      walk(branch->otherwise, otherwise);
      live.merge(otherwise);
    } else if (const auto* region = stmt.as<core::Region>()) {
      at_label_[region->label] = live;
      walk(region->body, live);
    } else if (const auto* leave = stmt.as<core::Leave>()) {
      live = at_label_.at(leave->label);
    } else if (is_loop(stmt)) {
      loop(stmt, *core::blocks_of(stmt).front(), live);
    }
  }

  void loop(const Stmt& stmt, const Block& body, Variables& live) {
    for (const LabelId label : labels_left_by(body)) live.merge(Variables(at_label_.at(label)));
    after_[&stmt] = live;
    live.merge(flow_of(body).exposed);
    Variables at_end = live;
    walk(body, at_end);
  }

  Liveness after_;
  std::map<LabelId, Variables> at_label_;
};

}  // namespace

Flow flow_of(const Block& block) { return FlowFinder().of(block); }
Liveness find_liveness(const Block& block) { return LivenessFinder().of(block); }

}  // namespace percuda::loops
