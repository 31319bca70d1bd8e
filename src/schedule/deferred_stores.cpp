#include "src/schedule/deferred_stores.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/keep_in_registers.hpp"
#include "src/schedule/terms.hpp"

namespace percuda::schedule {
namespace {

class StoreDeferrer {
 public:
  StoreDeferrer(ir::Kernel& kernel, const ir::VariableSet& fixed, Walk& walk)
      : kernel_(kernel), fixed_(fixed), walk_(walk), may_fail_(ir::has_checks(walk.trip)) {
    const auto is_fixed = [&](const ir::ExprPtr& operand) {
      return !has_loads(operand) && std::ranges::includes(fixed, mentioned_in(operand));
    };
    for (const ir::Stmt& stmt : walk.trip) guards_loads_ |= may_check_subscript(stmt, is_fixed);
  }

  DeferredStores defer() && {
    for (std::size_t at = 0; at < walk_.trip.size(); ++at) {
      if (walk_.trip[at].as<ir::Store>() && try_to_defer(at)) continue;
      for (const ir::Access& access : ir::accesses_in({&walk_.trip[at], 1})) {
        if (!access.is_load) result_.unsettled.insert(access.origins().begin(), access.origins().end());
      }
    }
    ir::append(walk_.trip, std::move(shifts_));
    return std::move(result_);
  }

 private:
  static constexpr int longest_carry = 4;

  // How many trips ago the store wrote what each load reads: zero for this one. Loads that come before the
  // store of their element have no entry.
  using Ages = std::map<ir::ExprPtr, int>;

  // Negative if that is yet to come.
  static std::optional<int> age_of(const Polynomial& distance, const Polynomial& stride, bool follows_store) {
    if (distance == Polynomial()) return follows_store ? 0 : stride == Polynomial() ? 1 : -1;
    for (int trips = 1; trips <= longest_carry; ++trips) {
      if (distance == stride * trips) return trips;
      if (distance == stride * -trips) return -trips;
    }
    return std::nullopt;
  }

  // Nothing if the trip touches the array in a way that is not understood.
  std::optional<Ages> ages_of_loads(std::size_t store, const Place& stored) const {
    Ages ages;
    bool is_understood = true;
    for (std::size_t at = 0; at < walk_.trip.size(); ++at) {
      const std::set<const ir::Expr*> certain = certain_loads(walk_.trip[at]);
      const auto note = [&](const ir::ExprPtr& load) {
        if (!load->is(ir::Op::Load) ||
            std::ranges::count(load->operands[0]->array_type().origins, stored.array) == 0)
          return;
        const std::optional<Place> place = place_of(kernel_, fixed_, *load->operands[0], *load->operands[1]);
        const std::optional<int> age =
            place ? age_of(stored.offset - place->offset, stored.offset.stride(walk_.counter), at > store)
                  : std::nullopt;
        // The first trips' values are loaded ahead of the loop, so they must be sure to exist.
        is_understood &=
            age && (*age <= 0 || (!guards_loads_ && certain.contains(load.get())) ||
                    std::ranges::any_of(ages, [&](const auto& known) { return known.second >= *age; }));
        if (age) is_understood &= ages.try_emplace(load, *age).first->second == *age;
      };
      const std::span<const ir::Stmt> own(&walk_.trip[at], 1);
      ir::for_each_stmt(own, [&](const ir::Stmt& stmt) { ir::for_each_node(stmt, note); });
    }
    std::erase_if(ages, [](const auto& known) { return known.second < 0; });
    return is_understood ? std::optional(std::move(ages)) : std::nullopt;
  }

  bool is_only_store(ir::ArrayId array) const {
    return std::ranges::count_if(ir::accesses_to(array, walk_.trip),
                                 [](const ir::Access& access) { return !access.is_load; }) == 1;
  }

  // Where a stride of zero would make loads and stores meet, the host must rule that out.
  bool moves_on(const Polynomial& stride) {
    const ir::VariableSet inputs = inputs_of(kernel_);
    const auto is_variable = [](Atom atom) { return !atom.array; };
    if (stride.terms().size() == 1 && !stride.has_atom(is_variable)) return true;
    if (stride.has_atom([&](Atom atom) {
          return !atom.array && !inputs.contains(static_cast<ir::VariableId>(atom.position));
        }))
      return false;
    result_.strides.push_back(stride);
    return true;
  }

  // What the store would write in the trip that comes `age` before the first.
  ir::ExprPtr load_before_loop(const ir::Store& store, int age) const {
    const ir::ExprPtr begin = ir::read(kernel_, walk_.begin);
    const ir::ExprPtr earlier = ir::apply(ir::Op::Subtract, {begin, ir::integer(begin->primitive(), age)});
    return ir::rewrite_bottom_up(
        ir::apply(ir::Op::Load, {store.array, store.index}), [&](const ir::ExprPtr& expr) {
          return expr->as<ir::Read>() && expr->as<ir::Read>()->variable == walk_.counter ? earlier : expr;
        });
  }

  // Gives the variable that is to hold this trip's value.
  ir::VariableId carry(const ir::Store& store, const std::string& name, const Ages& ages, Span span) {
    int oldest = 0;
    for (const auto& [load, age] : ages) oldest = std::max(oldest, age);
    std::vector<ir::VariableId> carried{ir::add_variable(kernel_, name + "_stored", store.value->type)};
    for (int age = 1; age <= oldest; ++age) {
      carried.push_back(ir::add_variable(kernel_, name + "_earlier", store.value->type));
      result_.before.push_back({span, ir::Assign{carried.back(), load_before_loop(store, age)}});
    }
    for (int age = oldest; age > 0; --age)
      shifts_.push_back({span, ir::Assign{carried[age], ir::read(kernel_, carried[age - 1])}});
    ir::rewrite_bottom_up(walk_.trip, [&](const ir::ExprPtr& expr) {
      return ages.contains(expr) ? ir::read(kernel_, carried[ages.at(expr)]) : expr;
    });
    return carried.front();
  }

  // Leaves `at` on the last statement that it has made.
  bool try_to_defer(std::size_t& at) {
    ir::Store store = *walk_.trip[at].as<ir::Store>();
    const Span span = walk_.trip[at].span;
    const std::optional<Place> place = place_of(kernel_, fixed_, *store.array, *store.index);
    if (!place || !is_only_store(place->array)) return false;
    const Polynomial stride = place->offset.stride(walk_.counter);
    const std::optional<Ages> ages = ages_of_loads(at, *place);
    if (!ages || stride.depends_on(walk_.counter) || (!ages->empty() && !keeps_its_value(store)) ||
        (stride != Polynomial() && !moves_on(stride))) {
      return false;
    }

    const std::string name = kernel_[place->array].name;
    const ir::VariableId value = carry(store, name, *ages, span);
    ir::Block made{{span, ir::Assign{value, walk_.trip[at].as<ir::Store>()->value}}};
    store.value = ir::read(kernel_, value);
    if (stride != Polynomial()) {
      const ir::VariableId output = ir::add_variable(kernel_, name + "_output", store.value->type);
      const ir::ExprPtr stores = ir::read(kernel_, walk_.stores);
      made.push_back({span, ir::Assign{output, std::exchange(store.value, ir::read(kernel_, output))}});
      made.push_back(
          {span,
           ir::Assign{walk_.stores, ir::apply(ir::Op::Add, {stores, ir::integer(stores->primitive(), 1)})}});
      walk_.outputs.push_back({output, {{span, std::move(store)}}});
    } else if (may_fail_ ||
               mentioned_in(ir::apply(ir::Op::Load, {store.array, store.index})).contains(walk_.counter)) {
      made.push_back({span, std::move(store)});
    } else {
      result_.after.push_back({span, std::move(store)});
    }
    const auto next = walk_.trip.erase(walk_.trip.begin() + static_cast<std::ptrdiff_t>(at));
    walk_.trip.insert(next, made.begin(), made.end());
    at += made.size() - 1;
    return true;
  }

  ir::Kernel& kernel_;
  const ir::VariableSet& fixed_;
  Walk& walk_;
  bool may_fail_;
  bool guards_loads_ = false;  // Whether a check may be what keeps a subscript in range.
  ir::Block shifts_;           // They end the trip.
  DeferredStores result_;
};

}  // namespace

DeferredStores defer_stores(ir::Kernel& kernel, const ir::VariableSet& fixed, Walk& walk) {
  return StoreDeferrer(kernel, fixed, walk).defer();
}

}  // namespace percuda::schedule
