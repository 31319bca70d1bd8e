#include "src/specialise/array_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/core/fold.hpp"
#include "src/core/literals.hpp"
#include "src/ir/make.hpp"
#include "src/specialise/specialise.hpp"
#include "src/specialise/writer.hpp"

namespace percuda::specialise {
namespace {

using Role = ir::Array::Role;

constexpr std::int64_t most_local_elements = 8192;

Sort sort_of(Storage storage) {
  if (!info(storage).is_integer) return Sort::Fraction;
  return info(storage).greatest > INT32_MAX && storage != Storage::I64 ? Sort::Wide : Sort::Int;
}

std::vector<std::int64_t> shape_of(const core::Expr& made) {
  const auto* array = made.as<core::NewArray>();
  if (!array) return {};
  std::vector<std::int64_t> shape =
      made.operands.empty() ? std::vector<std::int64_t>{} : shape_of(*made.operands[0]);
  for (const core::ExprPtr& item : made.operands) {
    if (item != made.operands[0] && shape_of(*item) != shape) {
      not_supported(item->span, "a local array with ragged rows", "give every row the same length");
    }
  }
  shape.insert(shape.begin(), array->repeat * std::ssize(made.operands));
  std::int64_t elements = 1;
  for (const std::int64_t extent : shape) elements *= extent;
  if (elements > most_local_elements && !array->is_outer) {
    not_supported(made.span, fmt::format("a local array of over {} elements", most_local_elements),
                  "pass an array as a parameter");
  }
  return shape;
}

// False if some item is no constant.
bool collect_constants(const core::Expr& made, std::vector<const core::Expr*>& items) {
  const auto* array = made.as<core::NewArray>();
  if (!array) {
    items.push_back(&made);
    return made.as<core::Constant>() || made.as<core::Literal>();
  }
  for (std::int64_t copy = 0; copy < array->repeat; ++copy) {
    for (const core::ExprPtr& item : made.operands) {
      if (!collect_constants(*item, items)) return false;
    }
  }
  return true;
}

std::uint32_t hash_levels_of(const core::Expr& made) {
  const auto* array = made.as<core::NewArray>();
  if (!array) return 0;
  return (made.operands.empty() ? 0 : hash_levels_of(*made.operands[0]) << 1) | (array->is_hash ? 1 : 0);
}

Sort sort_of(const core::Expr& constant) {
  const std::optional<Number> number = core::constant_number(constant);
  if (core::is_boolean(constant)) return Sort::Bool;
  if (!number) return constant.as<core::Literal>() ? Sort::Text : Sort::Nothing;
  return !number->is_integer() ? Sort::Fraction : number->as_integer() > INT32_MAX ? Sort::Wide : Sort::Int;
}

}  // namespace

ir::ArrayId ArrayTable::add(ir::Array array, Facts facts) {
  kernel_.arrays.push_back(std::move(array));
  facts_.push_back(facts);
  return static_cast<ir::ArrayId>(facts_.size() - 1);
}

ir::ArrayId ArrayTable::add_argument(const std::string& name, std::size_t position,
                                     const ArrayArgument& argument, bool is_outer) {
  const ir::ArrayId id = add({name, Role::Argument, argument.storage, argument.rank, position},
                             {argument.is_typed,
                              is_outer || argument.holds_text || argument.hash_levels != 0,
                              argument.holds_text ? Sort::Text : sort_of(argument.storage),
                              {},
                              argument.hash_levels});
  widen(id, Sort::Nothing, argument.has_undef);
  return id;
}

ir::ArrayId ArrayTable::local_for(const core::Expr& site, const std::string& name) {
  if (const auto known = locals_.find(&site); known != locals_.end()) return known->second;
  ir::Array array{.name = name, .role = Role::Table, .storage = Storage::I64, .shape = shape_of(site)};
  array.rank = static_cast<int>(array.shape.size());
  std::vector<const core::Expr*> items;
  if (!collect_constants(site, items)) {
    array.role = Role::Local;
    array.written = true;
    items.clear();
  }
  Kind content;
  std::vector<Number> flags;
  for (const core::Expr* item : items) {
    const auto* text = item->as<core::Literal>();
    array.values.push_back(text ? Number::integer(core::text_of_literal(source_, text->bytes))
                                : core::constant_number(*item).value_or(Number{}));
    const Sort sort = sort_of(*item);
    flags.push_back(Number::integer(sort == Sort::Nothing ? 0 : 1));
    content = join(content, {sort, sort == Sort::Nothing});
  }
  const auto is_large = [](Number number) {
    return number.is_integer() && !prints_in_full(number.as_integer());
  };
  if (content.sort == Sort::Fraction && std::ranges::any_of(array.values, is_large))
    content.sort = Sort::Number;
  const ir::ArrayId id = locals_[&site] =
      add(std::move(array),
          {.is_outer = site.as<core::NewArray>()->is_outer, .hash_levels = hash_levels_of(site)});
  note_content({.arrays = {id}}, content, site.span);
  if (const std::optional<ir::ArrayId> defined = (*this)[id].definedness;
      defined && kernel_[id].role == Role::Table)
    kernel_[*defined].values = flags;
  return id;
}

ir::ArrayId ArrayTable::shared_for(const core::Expr& site, const std::string& name) {
  if (const auto known = locals_.find(&site); known != locals_.end()) return known->second;
  const std::optional<Storage> type = site.as<core::NewArray>()->type;
  ir::Array array{.name = name,
                  .role = Role::Shared,
                  .storage = type.value_or(Storage::I64),
                  .written = true,
                  .memory = {.span = site.span}};
  for (const core::Expr* level = &site; level->as<core::NewArray>(); level = level->operands[0].get()) {
    array.shape.push_back(level->as<core::NewArray>()->repeat);
    ++array.rank;
  }
  return locals_[&site] = add(std::move(array), {.is_typed = type.has_value(),
                                                 .content = type ? sort_of(*type) : Sort::Nothing});
}

ir::ArrayId ArrayTable::texture_for(ir::ArrayId argument, const MemoryKind& kind) {
  ir::Array texture = kernel_[argument];
  const auto known = std::ranges::find_if(kernel_.arrays, [&](const ir::Array& array) {
    return array.argument == texture.argument && array.memory.space == kind.space;
  });
  if (known != kernel_.arrays.end()) return static_cast<ir::ArrayId>(known - kernel_.arrays.begin());
  texture.name += "_texture";
  texture.memory = kind;
  return add(std::move(texture), {.is_typed = true});
}

ir::ExprPtr ArrayTable::text_pool() {
  if (!text_pool_)
    text_pool_ = add({"@text", Role::Text, Storage::U8, 1}, {.is_typed = true, .content = Sort::Int});
  return ir::whole_array(kernel_, *text_pool_);
}

void ArrayTable::ask_for_lists(const Kind& array) {
  if (!source_.is_plain() || array.arrays.empty()) return;
  for (const ir::ArrayId id : array.arrays) {
    if (std::ranges::count(needs_.arguments, kernel_[id].argument) == 0)
      needs_.arguments.push_back(kernel_[id].argument);
  }
  not_supported(source_.span, "a typed array as a list", "pass a Perl array");
}

namespace {

Storage storage_for_content(Sort content, bool is_single) {
  if (content == Sort::Int) return Storage::I64;
  if (content == Sort::Wide || content == Sort::Number) return Storage::I128;
  if (content == Sort::Text) return Storage::U64;
  return is_single ? Storage::F32 : Storage::F64;
}

}  // namespace

void ArrayTable::widen(ir::ArrayId id, Sort content, bool may_be_undef) {
  const Facts before = (*this)[id];
  if (before.is_typed) return;
  if (content == Sort::Whole) content = Sort::Fraction;
  if (content == Sort::Byte) content = Sort::Text;
  if (content == Sort::Bool) content = Sort::Int;
  if (content > before.content) {
    const bool is_single = precision_ == Precision::Single && !kernel_[id].comes_with_call();
    facts_[ir::index_of(id)].content = content;
    kernel_[id].storage = storage_for_content(content, is_single);
    grew_ = true;
    // A table has no constants for boxed numbers, so code fills it.
    if (content == Sort::Number && kernel_[id].role == Role::Table) mark_written(id);
  }
  if (may_be_undef && !before.definedness) {
    ir::Array flags = kernel_[id];
    flags.storage = Storage::U8;
    if (flags.role == Role::Argument) flags.role = Role::Definedness;
    std::fill(flags.values.begin(), flags.values.end(), Number::integer(1));
    const ir::ArrayId added = add(std::move(flags), {.is_typed = true});
    facts_[ir::index_of(id)].definedness = added;
    grew_ = true;
  }
}

const ArrayTable::Facts& ArrayTable::common(const Kind& array, Span span) {
  const ir::ArrayId first = array.arrays.front();
  for (const ir::ArrayId other : array.arrays) {
    if ((*this)[first].is_typed != (*this)[other].is_typed) break;
    widen(first, (*this)[other].content, (*this)[other].definedness.has_value());
  }
  for (const ir::ArrayId other : array.arrays) {
    widen(other, (*this)[first].content, (*this)[first].definedness.has_value());
    if ((*this)[first].is_typed != (*this)[other].is_typed ||
        kernel_[first].storage != kernel_[other].storage ||
        (*this)[first].content != (*this)[other].content) {
      ask_for_lists(array);
      not_supported(span,
                    fmt::format("a choice between {} and {}, which are stored differently",
                                kernel_[first].name, kernel_[other].name),
                    "give both the same type, or choose between their elements");
    }
  }
  return (*this)[first];
}

ir::ArrayType ArrayTable::type_of(const Kind& array, Span span) {
  common(array, span);
  return {kernel_[array.arrays.front()].storage, array.rank, array.arrays};
}

ir::ArrayType ArrayTable::definedness_type_of(const Kind& array) const {
  ir::ArrayType type{Storage::U8, array.rank};
  for (const ir::ArrayId id : array.arrays) type.origins.push_back((*this)[id].definedness.value());
  std::sort(type.origins.begin(), type.origins.end());
  return type;
}

Value ArrayTable::whole(ir::ArrayId id) const {
  const std::optional<ir::ArrayId> flags = (*this)[id].definedness;
  return {.kind = {.sort = Sort::Array, .rank = kernel_[id].rank, .arrays = {id}},
          .value = ir::whole_array(kernel_, id),
          .definedness = flags ? ir::whole_array(kernel_, *flags) : nullptr};
}

void ArrayTable::note_content(const Kind& array, const Kind& content, Span span) {
  for (const ir::ArrayId id : array.arrays) {
    const Sort joined = join({(*this)[id].content}, content).sort;
    if (joined == Sort::Any || (is_string(joined) && kernel_[id].comes_with_call())) {
      not_supported(span, "strings in an array that holds numbers or is a parameter, in a grid kernel",
                    "store `ord` of a character, or an index into a table of strings");
    }
    widen(id, content.sort, content.may_be_undef);
    if (content.sort == Sort::Bool || content.may_be_false)
      grew_ |= !std::exchange(facts_[ir::index_of(id)].may_hold_false, true);
  }
}

void ArrayTable::mark_written(ir::ArrayId id) {
  ir::Array& written = kernel_[id];
  grew_ |= !std::exchange(written.written, true);
  if (written.role == Role::Table) written.role = Role::Local;
  written.values.clear();
  if (const std::optional<ir::ArrayId> flags = (*this)[id].definedness) mark_written(*flags);
}

void ArrayTable::note_write(const Kind& array, Span span) {
  for (const ir::ArrayId id : array.arrays) {
    const Facts& facts = (*this)[id];
    if (facts.is_outer) {
      not_supported(span, "writing " + kernel_[id].name + ", which is outside the kernel",
                    "pass it as a parameter");
    }
    if (!kernel_[id].comes_with_call() && kernel_[id].shape.back() == 0) {
      not_supported(span, "an array that grows, in a grid kernel",
                    "give it its size at once: my @v = (0) x 8;");
    }
    mark_written(id);
  }
}

}  // namespace percuda::specialise
