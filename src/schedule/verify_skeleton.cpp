// It follows the steps as one thread would, and goes round each While often enough to use both slabs.

#include <algorithm>
#include <map>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/verify.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/skeleton.hpp"

namespace percuda::schedule::skeleton {
namespace {

// What is known of a value.
struct Fact {
  bool varies = false;  // Between the threads of a block.
  std::optional<Int128> value;
};

struct SharedAccess {
  std::variant<BufferId, StreamId> memory;
  std::optional<Int128> slab;
  bool writes;
  std::vector<ExprPtr> subscripts;
  const Steps* party;  // The threads that make it: those that take this arm, or with null all.
};

std::optional<Int128> folded(const ir::Expr& expr, Int128 left, Int128 right) {
  if (expr.is(ir::Op::Convert)) return left;
  if (expr.is(ir::Op::Add)) return left + right;
  if (expr.is(ir::Op::BitXor)) return left ^ right;
  if (expr.is(ir::Op::Quotient) && right != 0) return left / right;
  if (expr.is(ir::Op::Remainder) && right != 0) return left % right;
  return std::nullopt;
}

class Verifier {
 public:
  explicit Verifier(const Skeleton& skeleton) : skeleton_(skeleton), kernel_(skeleton.kernel) {
    kernel_.body.clear();
    for (const ir::Input& input : kernel_.inputs) declare(input.variable, {});
  }

  void verify() && {
    visit(skeleton_.steps);
    ir::verify(kernel_, "laying out the schedule");
  }

 private:
  struct Declared {
    Fact fact;
    bool is_constant;
  };

  void require(bool holds, std::string_view problem) const {
    if (!holds)
      fail(Code::Internal, kernel_.span, "internal error: in the schedule, " + std::string(problem));
  }

  void visit(const Steps& steps) {
    scopes_.emplace_back();
    for (const Step& step : steps) std::visit([&](const auto& node) { this->check(node); }, step.node);
    scopes_.pop_back();
  }

  // ---- Variables and types ----

  void declare(VariableId variable, Fact fact, bool is_constant = true) {
    require(scopes_.back().try_emplace(variable, Declared{fact, is_constant}).second,
            "a variable is declared twice");
  }

  Declared& declared(VariableId variable) {
    const auto scope = std::find_if(scopes_.rbegin(), scopes_.rend(),
                                    [&](const auto& each) { return each.contains(variable); });
    require(scope != scopes_.rend(), "a variable is not in scope");
    return scope->at(variable);
  }

  void assign(VariableId variable, Fact fact) {
    Declared& known = declared(variable);
    require(!known.is_constant, "a constant is assigned");
    known.fact = {known.fact.varies || fact.varies || party_ != nullptr, fact.value};
  }

  Fact fact_of(const ir::Expr& expr) {
    if (const auto* named = expr.as<ir::Read>()) return declared(named->variable).fact;
    if (expr.as<ir::Constant>() && expr.range.is_single()) return {false, expr.range.least};
    std::vector<Fact> operands;
    operands.reserve(expr.operands.size());
    for (const ExprPtr& operand : expr.operands) operands.push_back(fact_of(*operand));
    Fact fact{std::ranges::any_of(operands, &Fact::varies)};
    if (operands.empty()) return fact;
    if (const auto left = operands.front().value, right = operands.back().value; left && right)
      fact.value = folded(expr, *left, *right);
    return fact;
  }

  // The typed tree's verifier gets an assignment of it.
  Fact use(const ExprPtr& expr, const std::optional<ir::Type>& wanted = {}) {
    if (!expr) return {};
    kernel_.body.push_back(
        {{}, ir::Assign{ir::add_variable(kernel_, "", wanted.value_or(expr->type)), expr}});
    return fact_of(*expr);
  }

  // ---- Shared memory and barriers ----

  std::optional<int> turn_of(const SharedAccess& access) const {
    const auto* id = std::get_if<BufferId>(&access.memory);
    return id ? skeleton_.buffers.at(ir::index_of(*id)).shared_turn : std::nullopt;
  }

  bool conflict(const SharedAccess& one, const SharedAccess& other) const {
    if (!one.writes && !other.writes) return false;
    if (one.memory != other.memory) return turn_of(one) && turn_of(other) && turn_of(one) != turn_of(other);
    if (one.slab && other.slab && one.slab != other.slab) return false;
    const auto are_same = [](const ExprPtr& left, const ExprPtr& right) {
      return ir::same_form(*left, *right);
    };
    return one.party != other.party || !std::ranges::equal(one.subscripts, other.subscripts, are_same);
  }

  void access_shared(std::variant<BufferId, StreamId> memory, const ExprPtr& slab, bool writes,
                     std::vector<ExprPtr> subscripts) {
    const Fact which = use(slab);
    require(!which.varies, "threads differ about a slab");
    SharedAccess access{memory, which.value, writes, std::move(subscripts), party_};
    require(std::ranges::none_of(since_barrier_,
                                 [&](const SharedAccess& earlier) { return conflict(earlier, access); }),
            "a barrier is missing between two accesses to shared memory");
    since_barrier_.push_back(std::move(access));
  }

  // Gives whether the element's value may differ between threads.
  bool access(const Element& element, const ir::Type& type, bool writes) {
    const Buffer& buffer = skeleton_.buffers.at(ir::index_of(element.buffer));
    require(buffer.type == type && buffer.shape.size() == element.subscripts.size() + (element.slab ? 1 : 0),
            "an element does not suit its buffer");
    bool varies = !buffer.shared_turn;
    for (const ExprPtr& subscript : element.subscripts) varies |= use(subscript, ir::Primitive::I32).varies;
    if (buffer.shared_turn) access_shared(element.buffer, element.slab, writes, element.subscripts);
    return varies;
  }

  void require_all_threads() const {
    require(!party_ && attempts_ == 0, "only some threads come to a barrier");
    require(!some_may_have_ended_, "a thread may end before a barrier");
  }

  void check(const Barrier& /*barrier*/) {
    require_all_threads();
    since_barrier_.clear();
  }

  void check(const Vote& vote) {
    use(vote.condition, ir::Primitive::Bool);
    check(Barrier{});
    declare(vote.variable, {});
  }

  void check(const ShareTrips& trips) {
    check(Barrier{});
    for (const VariableId variable : {trips.begin, trips.end, trips.common_begin, trips.common_end})
      declared(variable).fact = {};
  }

  void check(const StopTogether& stop) {
    require(!use(stop.trips).varies, "only some threads come to a barrier");
    require_all_threads();
  }

  void check(const Open& open) {
    for (const ExprPtr& offset : {open.size, open.first, open.per_trip, open.per_cell, open.last_cell})
      require(!use(offset).varies, "threads differ about a stream");
  }

  void check(const Fetch& fetch) { use(fetch.trips, ir::Primitive::I32); }

  void check(const Publish& publish) {
    require(!party_, "only some threads write a slab");
    scopes_.emplace_back();
    if (publish.prepared) declare(publish.loaded, {true});
    use(publish.prepared);
    scopes_.pop_back();
    access_shared(publish.stream, publish.slab, true, {});
  }

  void check(const Take& take) {
    use(take.trip, ir::Primitive::I32);
    use(take.lane, ir::Primitive::I32);
    access_shared(take.stream, take.slab, false, {take.trip, take.lane});
  }

  void check(const Pick& pick) {
    if (pick.from) check(*pick.from);
    use(pick.cell, ir::Primitive::I32);
    declare(pick.variable, {true});
  }

  void check(const AddProducts& products) {
    require_all_threads();
    use(products.factor, ir::Primitive::F64);
    check(products.by_row);
    check(products.by_column);
  }

  // ---- One thread's own work ----

  void check(const Let& let) {
    declare(let.variable, use(let.value, kernel_[let.variable].type), let.is_constant);
  }
  void check(const ThreadNumber& thread) { declare(thread.variable, {true}); }

  void check(const BlockNumbers& block) {
    use(block.by_diagonal, ir::Primitive::Bool);
    for (const VariableId variable : block.variables) declare(variable, {});
  }

  void check(const Bind& bind) {
    const ir::Type type = kernel_[bind.variable].type;
    declare(bind.variable, {access(bind.element, type, bind.is_written)}, !bind.is_written);
  }

  void check(const Allocate& room) const {
    require(!skeleton_.buffers.at(ir::index_of(room.buffer)).shared_turn, "a thread allocates shared memory");
  }

  void check(const Set& set) { assign(set.variable, use(set.value, kernel_[set.variable].type)); }

  void check(const Put& put) {
    use(put.value);
    access(put.element, put.value->type, true);
  }

  void check(const NameCell& /*name*/) {
    for (const ir::Parallel::Axis& axis : grid_of(skeleton_.kernel).axes) declared(axis.counter);
  }

  void check(const Run& run) {
    ir::append(kernel_.body, run.code);
    const ir::VariableSet changed = ir::variables_set_in(run.code);
    for (const VariableId variable : run.given) {
      changed.contains(variable) ? assign(variable, {true}) : void(declared(variable));
    }
    if (ir::has_checks(run.code) || ir::has_loops(run.code)) check(EndThread{});
  }

  // ---- Control ----

  void check(const EndThread& /*end*/) { some_may_have_ended_ |= attempts_ == 0; }

  void check(const Attempt& attempt) {
    ++attempts_;
    visit_if(true, attempt.body);
    --attempts_;
  }

  // The steps may be skipped, by some threads if that `varies`.
  void visit_if(bool varies, const Steps& steps) {
    const Steps* const outer = std::exchange(party_, varies && !party_ ? &steps : party_);
    const std::vector<SharedAccess> earlier = since_barrier_;
    visit(steps);
    if (!party_) since_barrier_.insert(since_barrier_.end(), earlier.begin(), earlier.end());
    party_ = outer;
  }

  void check(const Branch& branch) {
    const bool varies = use(branch.condition, ir::Primitive::Bool).varies;
    visit_if(varies, branch.then);
    visit_if(varies, branch.otherwise);
  }

  void check(const Repeat& loop) {
    const bool varies = use(loop.count, kernel_[loop.counter].type).varies;
    scopes_.emplace_back();
    declare(loop.counter, {});
    visit_if(varies, loop.body);
    scopes_.pop_back();
  }

  void check(const While& loop) {
    constexpr int rounds = 2;
    const std::vector<SharedAccess> earlier = since_barrier_;
    for (int round = 0; round < rounds; ++round) {
      require(!use(loop.condition, ir::Primitive::Bool).varies, "threads differ about the rounds of a loop");
      visit(loop.body);
    }
    since_barrier_.insert(since_barrier_.end(), earlier.begin(), earlier.end());
  }

  const Skeleton& skeleton_;
  ir::Kernel kernel_;  // Its body gathers all code and expressions.
  std::vector<std::map<VariableId, Declared>> scopes_{1};
  std::vector<SharedAccess> since_barrier_;
  const Steps* party_ = nullptr;  // The outermost arm that only some threads take.
  int attempts_ = 0;
  bool some_may_have_ended_ = false;
};

}  // namespace

void verify(const Skeleton& skeleton) { Verifier(skeleton).verify(); }

}  // namespace percuda::schedule::skeleton
