#include "src/typing/array_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/typing/writer.hpp"

namespace percuda::typing {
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

bool collect_constants(const core::Expr& made, std::vector<Number>& values) {
  const auto* array = made.as<core::NewArray>();
  if (!array) {
    const std::optional<Number> number = core::constant_number(made);
    if (number) values.push_back(*number);
    return number.has_value();
  }
  for (std::int64_t copy = 0; copy < array->repeat; ++copy) {
    for (const core::ExprPtr& item : made.operands) {
      if (!collect_constants(*item, values)) return false;
    }
  }
  return true;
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
                             {argument.is_typed, is_outer, sort_of(argument.storage)});
  widen(id, Sort::Nothing, argument.has_undef);
  return id;
}

ir::ArrayId ArrayTable::local_for(const core::Expr& site, const std::string& name) {
  if (const auto known = locals_.find(&site); known != locals_.end()) return known->second;
  ir::Array array{.name = name, .role = Role::Table, .storage = Storage::I64, .shape = shape_of(site)};
  array.rank = static_cast<int>(array.shape.size());
  if (!collect_constants(site, array.values)) {
    array.role = Role::Local;
    array.written = true;
    array.values.clear();
  }
  Sort content = Sort::Int;
  for (const Number value : array.values) {
    content = std::max(content, !value.is_integer()              ? Sort::Fraction
                                : value.as_integer() > INT32_MAX ? Sort::Wide
                                                                 : Sort::Int);
  }
  const ir::ArrayId id = add(std::move(array), {.is_outer = site.as<core::NewArray>()->is_outer});
  widen(id, content, false);
  return locals_[&site] = id;
}

void ArrayTable::widen(ir::ArrayId id, Sort content, bool may_be_undef) {
  const Facts before = (*this)[id];
  if (before.is_typed) return;
  if (content == Sort::Whole) content = Sort::Fraction;
  if (content > before.content) {
    const bool is_single = precision_ == Precision::Single && !kernel_[id].comes_with_call();
    facts_[ir::index_of(id)].content = content;
    kernel_[id].storage = content == Sort::Int    ? Storage::I64
                          : content == Sort::Wide ? Storage::I128
                          : is_single             ? Storage::F32
                                                  : Storage::F64;
    grew_ = true;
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
        kernel_[first].storage != kernel_[other].storage) {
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

void ArrayTable::note_content(const Kind& array, const Kind& content) {
  for (const ir::ArrayId id : array.arrays) widen(id, content.sort, content.may_be_undef);
}

void ArrayTable::note_write(const Kind& array, Span span) {
  const auto mark = [&](ir::Array& written) {
    grew_ |= !std::exchange(written.written, true);
    if (written.role == Role::Table) written.role = Role::Local;
    written.values.clear();
  };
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
    mark(kernel_[id]);
    if (facts.definedness) mark(kernel_[*facts.definedness]);
  }
}

}  // namespace percuda::typing
