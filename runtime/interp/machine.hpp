#pragma once

// The interpreter turns the tree into closures over the cells of its variables, so that walking it costs
// one indirect call for each operation, and none for a variable or a constant.

#include <cstddef>
#include <deque>
#include <memory>
#include <set>
#include <tuple>
#include <variant>
#include <vector>

#include "runtime/engine/call.hpp"
#include "src/analysis/races.hpp"
#include "src/prelude/list.hpp"

namespace percuda::interp {

struct Memory {
  ir::ArrayId id;
  std::byte* elements;
  bool is_watched = false;         // For races.
  std::vector<ir::Touch> touches;  // By element, if it is watched in a kernel that is not block-level.
};

// Is told what the running thread of a block-level kernel does.
class ThreadObserver {
 public:
  virtual ~ThreadObserver() = default;
  virtual void touch(ir::ArrayId array, std::int64_t offset, const ir::Touch& touch) = 0;
  virtual void print(const ir::Message& message, std::vector<pc::Boxed> values) = 0;
};

// An array or one of its rows.
struct View {
  Memory* memory;  // Null for a row that is out of range.
  const std::int64_t* extents;
  std::int64_t offset;  // In rows of this rank.

  bool has(pc::i64 index) const {
    return memory && static_cast<pc::u64>(index) < static_cast<pc::u64>(extents[0]);
  }
  std::int64_t offset_of(pc::i64 index) const { return offset * extents[0] + index; }
  View row(pc::i64 index) const {
    return has(index) ? View{memory, extents + 1, offset_of(index)} : View{nullptr, extents + 1, 0};
  }
};

struct AnyNode {
  virtual ~AnyNode() = default;
};

template <class Result>
struct Node : AnyNode {
  virtual Result run() const = 0;
};

template <class Result>
struct Code {
  const Result* cell = nullptr;
  const Node<Result>* node = nullptr;

  Result operator()() const { return cell ? *cell : node->run(); }
};

// Calls `visit` with a std::type_identity of the primitive's C++ type.
template <class Visit>
decltype(auto) with_primitive(ir::Primitive type, Visit&& visit) {
  switch (type) {
    case ir::Primitive::Bool: return visit(std::type_identity<bool>{});
    case ir::Primitive::I32: return visit(std::type_identity<pc::i32>{});
    case ir::Primitive::I64: return visit(std::type_identity<pc::i64>{});
    case ir::Primitive::U64: return visit(std::type_identity<pc::u64>{});
    case ir::Primitive::I128: return visit(std::type_identity<pc::i128>{});
    case ir::Primitive::F32: return visit(std::type_identity<float>{});
    case ir::Primitive::F64: break;
  }
  return visit(std::type_identity<double>{});
}

// The same for any type.
template <class Visit>
decltype(auto) with_type(const ir::Type& type, Visit&& visit) {
  if (const auto* primitive = std::get_if<ir::Primitive>(&type)) return with_primitive(*primitive, visit);
  if (type == ir::Type{ir::Handle::List}) return visit(std::type_identity<pc::List*>{});
  if (type == ir::Type{ir::Handle::Boxed}) return visit(std::type_identity<pc::Boxed>{});
  return visit(std::type_identity<View>{});
}

template <class Value>
concept Handle = std::is_same_v<Value, pc::List*> || std::is_same_v<Value, pc::Boxed>;

// How a statement ends: by going on, by leaving the region with this label, or by failing a guard or in a
// sub.
using Flow = std::uint32_t;
inline constexpr Flow goes_on = UINT32_MAX;
inline constexpr Flow has_failed = UINT32_MAX - 1;
using Step = const Node<Flow>*;

template <class Value>
Value from_number(Number number) {
  if constexpr (std::is_floating_point_v<Value>) {
    return static_cast<Value>(number.as_double());
  } else {
    return static_cast<Value>(number.as_integer());
  }
}

template <class Value>
Number to_number(Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    return Number::fraction(value);
  } else {
    return Number::integer(value);
  }
}

// The state of one call, and the owner of its closures.
class Machine {
 public:
  Machine(const ir::Kernel& kernel, const runtime::Call& call);

  const ir::Kernel& kernel() const { return kernel_; }
  const runtime::Call& call() const { return call_; }
  const ir::CallShape& call_shape() const { return call_.shape; }
  View whole(ir::ArrayId array) {
    return {&memories_[ir::index_of(array)], call_.shape.shapes[ir::index_of(array)].data(), 0};
  }

  template <class Value>
  Value* variable(ir::VariableId id) {
    return &std::get<Value>(cells_[ir::index_of(id)]);
  }

  void set(ir::VariableId id, Number number);

  // Of the variable's cell, to put its value aside.
  std::span<std::byte> bytes_of(ir::VariableId id);

  template <class Value>
  Value* new_cell() {
    return &std::get<Value>(cells_.emplace_back());
  }

  template <class Value>
  Code<Value> constant(Value value) {
    return {&(*new_cell<Value>() = value)};
  }

  template <class Result, class Function>
  Code<Result> closure(Function function) {
    struct Closure final : Node<Result> {
      explicit Closure(Function moved) : function(std::move(moved)) {}
      Result run() const override { return function(); }
      Function function;
    };
    auto node = std::make_unique<Closure>(std::move(function));
    const Code<Result> code{nullptr, node.get()};
    nodes_.push_back(std::move(node));
    return code;
  }

  template <class Function>
  Step step(Function function) {
    return closure<Flow>(std::move(function)).node;
  }

  template <class Value>
  Step assignment(Value* place, Code<Value> value, bool owns) {
    if constexpr (Handle<Value>) {
      if (owns) return step([=] { return pc::replace_held(*place, value()), goes_on; });
    }
    return step([=] { return *place = value(), goes_on; });
  }

  // The element's place in memory, once the touch is found to be no race. A sound tree has no access out of
  // bounds; testing that here finds the faults of a pass without a GPU.
  template <class Element>
  Element& touch(View row, pc::i64 index, ir::Touch touch) {
    if (!row.has(index)) fail_unchecked(*touch.span);
    const std::int64_t offset = row.offset_of(index);
    if (row.memory->is_watched) record(*row.memory, offset, touch);
    return reinterpret_cast<Element*>(row.memory->elements)[offset];
  }

  // An expression cannot end the run, so the next store, message or loop does that.
  bool guards_rounding(const ir::Expr& node) const { return suspects_.contains(&node); }
  void fail_rounding_guard() const;

  // The cell that is running, if any is.
  std::optional<std::uint64_t> cell;
  ThreadObserver* threads = nullptr;  // In place of that, in a block-level kernel.

 private:
  using Cell =
      std::tuple<bool, pc::i32, pc::i64, pc::u64, pc::i128, float, double, View, pc::List*, pc::Boxed>;

  [[noreturn]] static void fail_unchecked(Span access);
  void record(Memory& memory, std::int64_t offset, ir::Touch touch);

  const ir::Kernel& kernel_;
  const runtime::Call& call_;
  std::set<const ir::Expr*> suspects_;
  std::deque<Cell> cells_;
  std::vector<Memory> memories_;
  std::vector<std::unique_ptr<runtime::Array>> own_arrays_;
  std::vector<std::unique_ptr<AnyNode>> nodes_;
};

// Defined for each type that `with_type` gives. The expression has that type.
template <class Value>
Code<Value> compile(Machine& machine, const ir::Expr& expr);

using AnyCode = std::variant<Code<bool>, Code<pc::i32>, Code<pc::i64>, Code<pc::u64>, Code<pc::i128>,
                             Code<float>, Code<double>, Code<View>, Code<pc::List*>, Code<pc::Boxed>>;
AnyCode compile_intrinsic(Machine& machine, const ir::Expr& expr);
Code<float> compile_sample(Machine& machine, const ir::Expr& expr);
Step compile_routine(Machine& machine, const ir::Perform& perform, Span span);

// An integer of any type.
Code<pc::i64> compile_index(Machine& machine, const ir::ExprPtr& index);

}  // namespace percuda::interp
