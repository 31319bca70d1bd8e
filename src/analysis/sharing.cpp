#include "src/analysis/sharing.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

class SharingFinder {
 public:
  explicit SharingFinder(const Kernel& kernel) : kernel_(kernel), uses_(kernel.arrays.size()) {
    for_each_stmt(kernel.body, [&](const Stmt& stmt) {
      if (const auto* assign = stmt.as<Assign>()) values_.insert({assign->variable, assign->value});
      if (stmt.as<Parallel>()) counters_ = variables_set_by(stmt);
    });
    for (const Access& access : accesses_in(kernel.body)) note(access);
  }

  Sharing sharing_of(ArrayId id) const {
    const Uses& uses = uses_[index_of(id)];
    const bool is_shared = kernel_[id].role == Array::Role::Shared;
    if (!kernel_[id].written || !(kernel_[id].comes_with_call() || is_shared) || !uses.subscripts)
      return Sharing::Disjoint;
    std::set<VariableId> covered;
    for (const auto& [position, counter] : *uses.subscripts) covered.insert(counter);
    for (std::size_t axis = 0; is_shared && axis < counters_.size(); ++axis) {
      if (kernel_.block[axis] == 1) covered.insert(counters_[axis]);
    }
    if (covered.size() == counters_.size()) return Sharing::Disjoint;
    if (kernel_.is_block_level()) return Sharing::Unproved;
    return uses.combiners.size() == 1 && *uses.combiners.begin() ? Sharing::Updated : Sharing::Unproved;
  }

 private:
  // The parallel counters that are subscripts, by how many subscripts follow them.
  using Subscripts = std::map<int, VariableId>;

  struct Uses {
    std::optional<Subscripts> subscripts;  // Those that all accesses have.
    std::set<std::optional<Combiner>> combiners;
  };

  // Sees through variables that are assigned in one place, and through what leaves a counter as it is.
  const Expr& resolve(const ExprPtr& expr, int patience = 32) const {
    const Expr& inner = *without_exact_conversions(expr);
    const auto* named = inner.as<Read>();
    if (patience == 0) return inner;
    if (named && values_.count(named->variable) == 1) {
      return resolve(values_.find(named->variable)->second, patience - 1);
    }
    return inner.is(Op::FromEnd) ? resolve(inner.operands[0], patience - 1) : inner;
  }

  // The counter that the index is. For a shared array, that whose `thread_index` it is.
  std::optional<VariableId> counter_in(const ExprPtr& index, bool is_shared) const {
    const Expr& value = resolve(index);
    if (is_shared && !value.is(Op::Remainder)) return std::nullopt;
    const auto* named = (is_shared ? resolve(value.operands[0]) : value).as<Read>();
    const auto counter = named ? std::ranges::find(counters_, named->variable) : counters_.end();
    if (counter == counters_.end()) return std::nullopt;
    const bool is_own =
        !is_shared || value.operands[1]->range == Range::just(kernel_.block[counter - counters_.begin()]);
    return is_own ? std::optional(*counter) : std::nullopt;
  }

  Subscripts subscripts_of(const ExprPtr& array, const ExprPtr& index, bool is_shared) const {
    const Expr& outer = resolve(array);
    const int position = array->array_type().rank;
    const bool goes_on = outer.is(Op::Row) && outer.operands[0]->array_type().rank > position;
    Subscripts subscripts =
        goes_on ? subscripts_of(outer.operands[0], outer.operands[1], is_shared) : Subscripts{};
    if (const std::optional<VariableId> counter = counter_in(index, is_shared))
      subscripts[position] = *counter;
    return subscripts;
  }

  void note(const Access& access) {
    const std::optional<Combiner> combiner =
        access.update() ? std::optional(access.update()->combiner) : std::nullopt;
    for (const ArrayId origin : access.origins()) {
      // Barriers keep a shared array's loads and stores apart from its updates. Only those can meet each
      // other.
      const bool is_shared = kernel_[origin].role == Array::Role::Shared;
      if (is_shared && !combiner) continue;
      const Subscripts subscripts = subscripts_of(access.array, access.index, is_shared);
      Uses& uses = uses_[index_of(origin)];
      uses.combiners.insert(combiner);
      if (!uses.subscripts) uses.subscripts = subscripts;
      std::erase_if(*uses.subscripts, [&](const auto& common) {
        return !subscripts.contains(common.first) || subscripts.at(common.first) != common.second;
      });
    }
  }

  const Kernel& kernel_;
  std::multimap<VariableId, ExprPtr> values_;
  std::vector<VariableId> counters_;
  std::vector<Uses> uses_;
};

}  // namespace

void find_sharing(Kernel& kernel) {
  if (kernel.is_race_free) return;
  const SharingFinder finder(kernel);
  for (std::size_t at = 0; at < kernel.arrays.size(); ++at) {
    kernel.arrays[at].sharing = finder.sharing_of(static_cast<ArrayId>(at));
  }
}

}  // namespace percuda::ir
