#include "src/specialise/memory_kinds.hpp"

#include <fmt/core.h>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/specialise/typing.hpp"
#include "src/support/text.hpp"

namespace percuda::specialise {
namespace {

using Space = MemoryKind::Space;

// The types whose every value the hardware can filter and give back.
bool suits_texture(Storage storage) {
  return storage == Storage::F32 || storage == Storage::F16 || storage == Storage::U8 ||
         storage == Storage::U16;
}

void check_kind(const ir::Array& array, const core::Input& input) {
  const MemoryKind& kind = input.memory;
  if (kind.space != Space::Surface && array.written) {
    fail(Code::Option, kind.span,
         fmt::format("{} is written, so it cannot be {}", input.name,
                     kind.space == Space::Texture ? "a texture" : "constant"),
         "write to a second array");
  }
  if (kind.space != Space::Constant && array.rank > 3) {
    fail(Code::Type, kind.span,
         fmt::format("wrong rank: {} has {} dimensions, and a texture or a surface has at most 3", input.name,
                     array.rank));
  }
  if (kind.space == Space::Texture ? !suits_texture(array.storage)
                                   : kind.space == Space::Surface && array.storage == Storage::I128) {
    fail(Code::Type, kind.span,
         kind.space == Space::Texture
             ? input.name + " is a texture, so it needs one of the types f, f16, C and S"
             : input.name + " is a surface of integers, so it needs a type",
         fmt::format("pass a typed array, or declare it: argument => [{} => 'f']", input.name.substr(1)));
  }
}

void refuse_reading_surfaces(const ir::Kernel& kernel) {
  const auto surface_in = [&](const ir::Type& type) -> const ir::Array* {
    const auto* array = std::get_if<ir::ArrayType>(&type);
    for (const ir::ArrayId origin : array ? array->origins : std::vector<ir::ArrayId>{}) {
      if (kernel[origin].memory.space == Space::Surface) return &kernel[origin];
    }
    return nullptr;
  };
  const auto refuse_read = [&](const ir::Expr& row, Span span) {
    if (const ir::Array* surface = surface_in(row.type)) {
      not_supported(span, "reading " + surface->name + ", which is a surface", "keep it in ordinary memory");
    }
  };
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
    if (const auto* update = stmt.as<ir::Update>()) refuse_read(*update->array, stmt.span);
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
      if (expr->is(ir::Op::Load)) refuse_read(*expr->operands[0], stmt.span);
      if (surface_in(expr->type) && expr->array_type().origins.size() > 1) {
        not_supported(stmt.span, "a choice between a surface and another array",
                      "store to each under an `if`");
      }
    });
  });
}

}  // namespace

MemoryKinds::MemoryKinds(Typing& all)
    : source_(all.source),
      signature_(all.signature),
      kernel_(all.kernel),
      writer_(all.writer),
      arithmetic_(all.arithmetic),
      arrays_(all.arrays),
      representations_(all.representations),
      inputs_(all.inputs),
      values_(all.values),
      elements_(all.elements) {}

Value MemoryKinds::sample(const core::Expr& expr) {
  const core::Expr& named = *expr.operands[0];
  const Kind kind = elements_.container(named, Sort::List).kind;
  const ir::Array whole = kernel_[kind.arrays.front()];
  if (!representations_.is_one_whole_array(kind) || whole.role != ir::Array::Role::Argument ||
      source_.inputs[whole.argument].memory.space != Space::Texture) {
    fail(Code::Type, named.span, quote(named.span, "this") + " is not a texture",
         "name a whole parameter, and declare it: memory => [image => 'linear texture']");
  }
  if (std::ssize(expr.operands) - 1 != kind.rank) {
    fail(Code::Type, expr.span,
         fmt::format("wrong rank: {} has {}, and this gives {}", whole.name, counted(kind.rank, "dimension"),
                     counted(expr.operands.size() - 1, "coordinate")));
  }
  const ir::ExprPtr texture =
      ir::whole_array(kernel_, arrays_.texture_for(kind.arrays[0], source_.inputs[whole.argument].memory));
  std::vector<ir::ExprPtr> operands{texture};
  for (const core::ExprPtr& coordinate : std::span(expr.operands).subspan(1)) {
    operands.push_back(arithmetic_.widen(values_.number(*coordinate), Sort::Fraction, coordinate->span));
  }
  for (int axis = 0; axis < kind.rank; ++axis) {
    const ir::ExprPtr length = ir::convert(ir::Primitive::I64, ir::extent(kernel_, texture, axis));
    writer_.check(
        ir::apply(ir::Op::InBounds, {ir::integer(ir::Primitive::I64, 0), length}), expr.span,
        {Code::OutOfRange, "every coordinate is out of range for {subject}, which is empty", "", whole.name});
  }
  return plain(Sort::Fraction,
               ir::convert(arithmetic_.type_of(Sort::Fraction), ir::call(ir::Intrinsic::Sample, operands)));
}

// Once it is known how each array is stored and used.
void MemoryKinds::place_parameters() {
  for (std::size_t position = 0; position < source_.inputs.size(); ++position) {
    const core::Input& input = source_.inputs[position];
    if (input.memory.space == Space::Global) continue;
    if (!std::holds_alternative<ArrayArgument>(signature_.arguments[position])) {
      fail(Code::Type, input.memory.span,
           fmt::format("wrong rank: `memory` is for arrays, and {} is none", input.name));
    }
    ir::Array& array = kernel_[inputs_.array_at(position)];
    check_kind(array, input);
    if (input.memory.space != Space::Texture) array.memory = input.memory;
    if (input.memory.space == Space::Surface) refuse_reading_surfaces(kernel_);
  }
}

}  // namespace percuda::specialise
