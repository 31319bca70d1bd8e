#include "src/lower/missing.hpp"

#include <algorithm>

#include "src/lower/lowering.hpp"
#include "src/syntax/print.hpp"

namespace percuda::core {
namespace {

// `@v[1 .. $#v]` and its like.
bool stays_within(const ast::Slice& slice) {
  const auto* range = slice.indices->as<ast::Binary>();
  const auto* last =
      range && range->op == ast::BinaryOp::Range ? range->right->as<ast::LastIndex>() : nullptr;
  return last && range->left->as<ast::NumberLiteral>() &&
         ast::to_string(*last->array) == ast::to_string(*slice.array);
}

}  // namespace

MissingElements::MissingElements(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      containers_(all.containers),
      moves_(all.moves),
      piece_lists_(all.piece_lists),
      iteration_(all.iteration) {}

// Whether any of these indices may be past the end of @_.
bool MissingElements::lengthens_arguments(const ast::Expr& indices) {
  if (const auto* comma = indices.as<ast::List>())
    return std::ranges::any_of(comma->items,
                               [&](const ast::ExprPtr& item) { return lengthens_arguments(*item); });
  const auto* literal = indices.as<ast::NumberLiteral>();
  return kernel_.is_plain() &&
         (!literal || literal->value.as_double() >= static_cast<double>(frames_.top().arguments.size()));
}

void MissingElements::mark_created(const ast::Expr& item, Creates creates) {
  const auto* slice = item.as<ast::Slice>();
  const auto* element = item.as<ast::Element>();
  const auto* binary = item.as<ast::Binary>();
  const auto is_created_part = [&] {
    const auto may_grow = [&](const ast::Expr& array, const ast::Expr& indices) {
      return !is_argument_array(array) || (creates == Creates::Elements && lengthens_arguments(indices));
    };
    if (slice)
      return is_array(*slice->array) && may_grow(*slice->array, *slice->indices) && !stays_within(*slice);
    if (element) return creates == Creates::Elements && may_grow(*element->array, *element->index);
    return item.as<ast::HashSlice>() || (creates == Creates::Elements && item.as<ast::HashElement>());
  };
  if (const auto* comma = item.as<ast::List>()) {
    mark_created(comma->items, creates);
  } else if (const auto* choice = item.as<ast::Ternary>()) {
    mark_created(*choice->if_true, creates);
    mark_created(*choice->if_false, creates);
  } else if (binary && binary->op == ast::BinaryOp::Repeat) {
    mark_created(*binary->left, creates);
  } else if (is_array(item) || (creates != Creates::Rows && is_created_part())) {
    created_.insert(&item);
  }
}

// No array of a grid kernel grows.
void MissingElements::mark_created(Expressions items, Creates creates) {
  if (!kernel_.is_plain()) return;
  for (const ast::ExprPtr& item : items) mark_created(*item, creates);
}

ExprPtr MissingElements::created_if_marked(const ast::Expr& written, const ExprPtr& part) {
  if (!created_.contains(&written)) return part;
  ExprPtr settled = builder_.settle(part);
  builder_.copy(make(part->span, Form::Create, {settled}));
  return settled;
}

Pieces MissingElements::created_if_marked(const ast::Expr& written, Pieces slice) {
  if (!created_.contains(&written)) return slice;
  piece_lists_.settle(slice);
  if (kernel_.has_aliases) {
    const ExprPtr array = containers_.copies_of({}, frames_.shown(written.span));
    const Restore listing = iteration_.listing_aliases();
    iteration_.for_each(std::move(slice), "", [&](const ExprPtr& item) {
      containers_.append_aliases(array,
                                 as_pieces({item->is_part() ? created_if_marked(written, item) : item}),
                                 frames_.shown(written.span));
    });
    return fresh(array);
  }
  Block creation = builder_.capture([&] {
    for (const Piece& piece : slice) create_each(written, piece);
  });
  moves_.refuse_growing(MoveGuards::held_by_index(slice), creation);
  builder_.splice(std::move(creation));
  return slice;
}

void MissingElements::create_each(const ast::Expr& written, const Piece& part_of_slice) {
  const ExprPtr& head = part_of_slice.parts[0];
  const EachItem create = [&](const ExprPtr& index) {
    created_if_marked(written, make(frames_.shown(written.span), Form::Element, {head, index}));
  };
  if (part_of_slice.kind == Piece::Kind::Value) created_if_marked(written, head);
  for (const Piece& indices : part_of_slice.indices) {
    if (indices.kind != Piece::Kind::Range) {
      iteration_.for_each({indices}, "", create);
      continue;
    }
    const Values ends{indices.parts[0], indices.parts[1]};
    builder_.branch(operation(Operator::LessEqual, ends[0], ends[1]),
                    builder_.capture([&] { std::ranges::for_each(ends, create); }));
  }
}

}  // namespace percuda::core
