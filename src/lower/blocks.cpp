#include "src/lower/blocks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "src/lower/library.hpp"
#include "src/lower/lowering.hpp"
#include "src/prelude/warp.hpp"

namespace percuda::core {
namespace {

struct BlockFunction {
  std::string_view name;
  BlockCall::Function function;
  std::size_t least_arguments;
  std::size_t most_arguments;
};

constexpr auto block_functions = std::to_array<BlockFunction>({
    {"sync_threads", BlockCall::Function::SyncThreads, 0, 0},
    {"shuffle", BlockCall::Function::Shuffle, 2, 3},
    {"shuffle_up", BlockCall::Function::ShuffleUp, 2, 3},
    {"shuffle_down", BlockCall::Function::ShuffleDown, 2, 3},
    {"shuffle_xor", BlockCall::Function::ShuffleXor, 2, 3},
    {"ballot", BlockCall::Function::Ballot, 1, 1},
    {"atomic_add", BlockCall::Function::AtomicAdd, 2, 2},
    {"atomic_min", BlockCall::Function::AtomicMin, 2, 2},
    {"atomic_max", BlockCall::Function::AtomicMax, 2, 2},
    {"atomic_cas", BlockCall::Function::AtomicCas, 3, 3},
});

// The operator as under `use integer`, with a constant on its right.
ExprPtr on_integers(Operator op, const ExprPtr& left, Int128 right) {
  return make(left->span, Apply{op, true}, {left, make_integer(left->span, right)});
}

ExprPtr either_of(const ExprPtr& one, const ExprPtr& other) {
  return make(one->span, Form::Or, {one, other});
}

ExprPtr is_outside(const ExprPtr& whole, Int128 least, Int128 greatest) {
  return either_of(on_integers(Operator::Less, whole, least),
                   on_integers(Operator::Greater, whole, greatest));
}

Block dies_of_range(std::string before, const ExprPtr& value, std::string after, Span span) {
  return {{span, Die{{std::move(before), std::move(after)}, {value}, Code::OutOfRange}}};
}

// `type => 'f'`, if the words end with that. It is taken off them.
std::optional<Storage> take_type(std::vector<ast::ExprPtr>& words) {
  if (words.size() < 2 || literal_text(*words[words.size() - 2]) != "type") return std::nullopt;
  const std::optional<Storage> type = storage_from_letter(literal_text(*words.back()).value_or(""));
  if (!type) fail(Code::Option, words.back()->span, fmt::format("a type is one of {}", storage_letters));
  words.resize(words.size() - 2);
  return type;
}

}  // namespace

BlockFunctions::BlockFunctions(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      expressions_(all.expressions),
      lists_(all.lists),
      piece_lists_(all.piece_lists) {}

void BlockFunctions::require_grid(const std::string& construct, Span span) {
  if (kernel_.is_plain())
    not_supported(span, construct + " in a plain kernel", "give the kernel a grid with `size`");
  if (!kernel_.beyond_perl.source) kernel_.beyond_perl = span;
}

void BlockFunctions::require_block(const std::string& construct, Span span) {
  require_grid(construct, span);
  if (!kernel_.block.empty()) return;
  fail(Code::Option, span, construct + " needs the option `block`",
       "say how many threads a block has: :Kernel(size => 'out', block => [128])");
}

ExprPtr BlockFunctions::block_function(const std::string& name, const ast::Call& call, Span span) {
  const std::string construct = "`" + name + "`";
  require_grid(construct, span);
  Values arguments = piece_lists_.expand(lists_.pieces_of(call.arguments));
  if (name == "texture") {
    require_count(name, span, arguments.size(), 2, 4);
    return make(span, Form::Sample, std::move(arguments));
  }
  const auto* known = std::ranges::find(block_functions, name, &BlockFunction::name);
  if (known == block_functions.end()) {
    require_block(construct, span);
    require_count(name, span, arguments.size(), 0, name == "lane" ? 0 : 1);
    if (name == "lane") return lane(span);
    return along_any_axis(name, arguments.empty() ? make_integer(span, 0) : arguments[0], span);
  }

  require_count(name, span, arguments.size(), known->least_arguments, known->most_arguments);
  const VariableId result = builder_.temporary();
  BlockCall made{known->function, std::move(arguments), result};
  if (made.is_atomic()) {
    if (!made.operands[0]->is(Form::Element)) {
      fail(Code::Type, call.arguments[0]->span, construct + " takes an element of an array first",
           fmt::format("write it as in {}($total->[0], ...)", name));
    }
    std::ranges::reverse(made.operands);
    kernel_.has_atomics = true;
  } else {
    require_block(construct, span);
    if (made.operands.size() > 1) check_shuffle(made, span);
    kernel_.fills_blocks = true;
  }
  builder_.emit(span, std::move(made));
  return make(span, Read{result});
}

// Makes the lane or the distance and the width integers, and dies unless they suit a warp.
void BlockFunctions::check_shuffle(BlockCall& shuffle, Span span) {
  Values& operands = shuffle.operands;
  operands.resize(3, make_integer(span, pc::warp_size));
  for (ExprPtr& number : std::span(operands).subspan(1)) {
    number = builder_.copy(make(span, Apply{Operator::ToInteger}, {number}));
  }
  const ExprPtr& width = operands[2];
  const ExprPtr lower_bits =
      make(span, Apply{Operator::BitAnd, true}, {width, on_integers(Operator::Subtract, width, 1)});
  builder_.branch(
      either_of(is_outside(width, 1, pc::warp_size), lower_bits),
      dies_of_range("a shuffle's width of ", width, " is out of range: it is 1, 2, 4, 8, 16 or 32", span));
  if (shuffle.function == BlockCall::Function::Shuffle) return;
  builder_.branch(is_outside(operands[1], 0, pc::warp_size - 1),
                  dies_of_range("a shuffle by ", operands[1], " is out of range: it goes by 0 to 31", span));
}

// A variable of that name, which is set once, ahead of the kernel's own code. What a test shows of it then
// holds for every use.
ExprPtr BlockFunctions::coordinate(const std::string& name, const ExprPtr& value) {
  auto known = coordinates_.find(name);
  if (known == coordinates_.end()) {
    known = coordinates_.emplace(name, builder_.declare(name, Builder::Mutability::ReadOnly)).first;
    builder_.prologue.push_back({Span{}, Assign{known->second, value}});
  }
  return make(value->span, Read{known->second});
}

// `thread_index`, `block_index` or `block_size`. Along an axis that `block` leaves out, a block has one
// thread.
ExprPtr BlockFunctions::along_axis(const std::string& name, std::size_t axis, Span span) {
  const int threads = axis < kernel_.block.size() ? kernel_.block[axis] : 1;
  if (name == "block_size") return make_integer(span, threads);
  const bool is_thread = name == "thread_index";
  if (is_thread && threads == 1) return make_integer(span, 0);
  const ExprPtr subscript = make(span, Read{kernel_.axes[axis].variable});
  return coordinate(fmt::format("${}{}", name, axis),
                    on_integers(is_thread ? Operator::Modulo : Operator::Divide,
                                make(span, Apply{Operator::OrZero}, {subscript}), threads));
}

ExprPtr BlockFunctions::along_any_axis(const std::string& name, const ExprPtr& given, Span span) {
  const ExprPtr axis = builder_.copy(make(span, Apply{Operator::ToInteger}, {given}));
  builder_.branch(is_outside(axis, 0, 2),
                  dies_of_range("axis ", axis, " is out of range: it is 0, 1 or 2", span));
  ExprPtr chosen = along_axis(name, 2, span);
  for (const int earlier : {1, 0}) {
    chosen = make(span, Form::Choice,
                  {on_integers(Operator::Equal, axis, earlier), along_axis(name, earlier, span), chosen});
  }
  return chosen;
}

ExprPtr BlockFunctions::lane(Span span) {
  ExprPtr place = make_integer(span, 0);
  for (std::size_t axis = 0; axis < kernel_.block.size(); ++axis) {
    place = make(span, Apply{Operator::Add, true},
                 {on_integers(Operator::Multiply, place, kernel_.block[axis]),
                  along_axis("thread_index", axis, span)});
  }
  return coordinate("$lane", on_integers(Operator::BitAnd, place, pc::warp_size - 1));
}

Piece BlockFunctions::declare_shared(const ast::Declaration& declaration, bool has_value, Span span) {
  require_block("`:Shared`", span);
  const auto* named = declaration.targets.size() == 1 ? declaration.targets[0]->as<ast::Variable>() : nullptr;
  if (!named || !named->name.starts_with('@')) {
    not_supported(span, "`:Shared` on anything but one array",
                  "declare each on its own: my @sum :Shared(1);");
  }
  if (has_value) {
    not_supported(span, "giving a shared array its values where it is declared",
                  "have each thread store its own elements, and then call sync_threads()");
  }
  std::vector<ast::ExprPtr> words = flatten(declaration.shared);
  NewArray level{.is_shared = true, .type = take_type(words)};
  if (words.empty()) fail(Code::Option, span, "`:Shared` needs the array's extents", "write :Shared(16, 16)");

  ExprPtr array = make_integer(span, 0);
  double elements = 1;
  for (std::size_t at = words.size(); at-- > 0;) {
    const Number extent = builder_.known_number(expressions_.scalar(*words[at])).value_or(Number{});
    const bool is_extent = extent.as_double() >= 1 && extent.as_double() <= INT32_MAX;
    if (!is_extent) {
      fail(Code::Option, words[at]->span, "an extent of a shared array is a constant from 1 up",
           "use a number, a `use constant` or `block_size`");
    }
    level.repeat = static_cast<std::int64_t>(extent.as_double());
    array = make(span, level, {array});
    elements *= extent.as_double();
  }
  // Typing counts the bytes of any that is not absurd.
  if (elements > INT32_MAX)
    fail(Code::Memory, span,
         fmt::format("too much shared memory: {} has {} elements", named->name, elements));
  kernel_.fills_blocks = true;
  return {Piece::Kind::Array, {frames_.declare(named->name, array, span)}};
}

}  // namespace percuda::core
