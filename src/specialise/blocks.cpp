#include "src/specialise/blocks.hpp"

#include <fmt/core.h>

#include "src/ir/block.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/specialise/typing.hpp"
#include "src/support/text.hpp"

namespace percuda::specialise {
namespace {

ir::Routine routine_for(core::BlockCall::Function meeting) {
  using enum core::BlockCall::Function;
  switch (meeting) {
    case Shuffle: return ir::Routine::Shuffle;
    case ShuffleUp: return ir::Routine::ShuffleUp;
    case ShuffleDown: return ir::Routine::ShuffleDown;
    case ShuffleXor: return ir::Routine::ShuffleXor;
    case Ballot: return ir::Routine::Ballot;
    default: return ir::Routine::SyncThreads;
  }
}

// Whether a GPU adds and compares such elements itself.
bool is_word(Storage storage) { return info(storage).bytes == 4 || info(storage).bytes == 8; }

}  // namespace

BlockTyping::BlockTyping(Typing& all)
    : source_(all.source),
      signature_(all.signature),
      kernel_(all.kernel),
      writer_(all.writer),
      arithmetic_(all.arithmetic),
      arrays_(all.arrays),
      variables_(all.variables),
      values_(all.values),
      coercions_(all.coercions),
      elements_(all.elements) {}

// A kernel that only has atomic functions cannot tell what its blocks are like.
void BlockTyping::choose_block() {
  const std::size_t axes = signature_.grid_rank;
  kernel_.block = source_.block;
  if (kernel_.block.size() > axes) {
    fail(Code::Type, source_.span,
         fmt::format("wrong rank: `block` has {}, and the grid has {}",
                     counted(kernel_.block.size(), "dimension"), axes));
  }
  if (kernel_.block.empty() && source_.has_atomics) {
    kernel_.block = axes == 1 ? std::vector{256} : axes == 2 ? std::vector{8, 32} : std::vector{1, 8, 32};
  }
  if (!kernel_.is_block_level()) return;
  kernel_.block.resize(axes, 1);
  if (axes == 3 && kernel_.block[0] > ir::most_threads_along_first_of_three) {
    fail(Code::Option, source_.span,
         fmt::format("too large a block: it has {} threads along the first of three axes, and the most is {}",
                     kernel_.block[0], ir::most_threads_along_first_of_three),
         "put the longest side last");
  }
  if (!signature_.parallel) {
    fail(Code::Option, source_.span, "a block-level kernel cannot have parallel => 0",
         "the interp engine runs its threads one at a time");
  }
}

ir::ExprPtr BlockTyping::threads_along(int axis, const ir::ExprPtr& cells) const {
  if (!source_.fills_blocks) return cells;
  const auto with = [](ir::Op op, const ir::ExprPtr& left, int right) {
    return ir::apply(op, {left, ir::integer(ir::Primitive::I64, right)});
  };
  const int side = kernel_.block[axis];
  return with(ir::Op::Multiply, with(ir::Op::Quotient, with(ir::Op::Add, cells, side - 1), side), side);
}

void BlockTyping::block_call(const core::BlockCall& call, Span span) {
  variables_.write(call.result, call.is_atomic() ? atomic(call, span) : meet(call, span), span);
}

Value BlockTyping::meet(const core::BlockCall& call, Span span) {
  ir::Perform meeting{routine_for(call.function)};
  if (meeting.routine == ir::Routine::SyncThreads) {
    writer_.emit(std::move(meeting));
    return values_.value({span, core::Constant{}});
  }
  Sort sort = Sort::Int;
  if (meeting.routine == ir::Routine::Ballot) {
    meeting.operands = {values_.condition(*call.operands[0])};
  } else {
    const std::vector<Value> given = values_.numbers(call.operands, false);
    if (given[0].kind.sort != Sort::Bool) sort = given[0].kind.sort;
    meeting.operands = {arithmetic_.widen(given[0], sort, span),
                        ir::convert(ir::Primitive::I32, given[1].value),
                        ir::convert(ir::Primitive::I32, given[2].value)};
  }
  meeting.result = writer_.declare({}, arithmetic_.type_of(sort));
  ir::ExprPtr result = ir::read(kernel_, *meeting.result);
  if (meeting.routine == ir::Routine::Ballot) result = ir::with_range(result, {0, UINT32_MAX});
  writer_.emit(std::move(meeting));
  return plain(sort, result);
}

// But for a sum, the operand is first made what the element would hold.
Value BlockTyping::atomic(const core::BlockCall& call, Span span) {
  using enum core::BlockCall::Function;
  const core::Expr& element = *call.operands.back();
  const Place found = elements_.place(element);
  const Value& row = found.array;
  elements_.require_writable(row, element.span);
  const Storage storage = row.value->array_type().storage;
  const ir::Primitive type = ir::loaded_type(storage);
  Value given = values_.number(*call.operands[0], storage == Storage::U64);
  given.value = writer_.hold(given.value);
  const ir::ExprPtr index = writer_.copy(elements_.checked_index(found, element));
  Value old = coercions_.defined(elements_.load(row, index, element.span), element);
  // The hardware adds at most 64 bits, so a sum alone does not make a Perl array any wider.
  if (call.function != AtomicAdd || given.kind.sort != Sort::Wide)
    arrays_.note_content(row.kind, given.kind, span);

  ir::Update typed{Combiner::Sum, row.value, index, nullptr, writer_.declare("old", type)};
  typed.asked = call.function == AtomicCas ? ir::Update::Asked::Swap : ir::Update::Asked::Combine;
  const ir::ExprPtr held = ir::read(kernel_, typed.old);
  old.value = ir::convert(old.value->primitive(), held);
  if (call.function == AtomicAdd) {
    if (is_word(storage) && (!info(storage).is_integer || is_integral(given.kind.sort))) {
      typed.addend = ir::convert(type, given.value);
    }
    typed.body = writer_.capture([&] {
      const Value sum = arithmetic_.apply({core::Operator::Add}, {old, given}, storage == Storage::U64, span);
      typed.value = elements_.stored_form(row, sum, span);
    });
  } else if (call.function == AtomicCas) {
    Value expected = values_.number(*call.operands[1], storage == Storage::U64);
    expected.value = writer_.hold(expected.value);
    const ir::ExprPtr wanted = writer_.hold(ir::convert(type, elements_.stored_form(row, given, span)));
    typed.body = writer_.capture([&] {
      const Value matches = arithmetic_.apply({core::Operator::Equal}, {old, expected}, false, span);
      typed.value = ir::select(type, matches.value, wanted, held);
    });
  } else {
    const ir::ExprPtr rival = writer_.hold(ir::convert(type, elements_.stored_form(row, given, span)));
    const bool takes_less = call.function == AtomicMin;
    typed.combiner = takes_less ? Combiner::Least : Combiner::Greatest;
    if (is_word(storage) && info(storage).is_integer) typed.addend = rival;
    const ir::ExprPtr wins = ir::apply(ir::Op::Less, {takes_less ? rival : held, takes_less ? held : rival});
    typed.value = ir::select(type, wins, rival, held);
  }
  const ir::VariableId result = writer_.declare({}, old.value->type);
  typed.body.push_back({span, ir::Assign{result, old.value}});
  writer_.emit(std::move(typed));
  return plain(old.kind.sort, ir::read(kernel_, result));
}

void BlockTyping::check_shared_memory() const {
  std::int64_t bytes = 0;
  for (const ir::Array& array : kernel_.arrays) {
    if (array.role != ir::Array::Role::Shared) continue;
    bytes += ir::padded_bytes(array.storage, array.shape);
    if (bytes <= ir::most_shared_bytes) continue;
    fail(Code::Memory, array.memory.span,
         fmt::format("too much shared memory: with {} a block needs {} bytes, and it has {}", array.name,
                     bytes, ir::most_shared_bytes),
         fmt::format("use fewer elements, or fewer than {} for each, as with :Shared(..., type => 'f')",
                     counted(info(array.storage).bytes, "byte")));
  }
}

}  // namespace percuda::specialise
