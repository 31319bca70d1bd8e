#include "src/lower/names.hpp"

#include <algorithm>

#include "src/lower/shapes.hpp"

namespace percuda {
namespace {

// Whether `use warnings` or `no warnings` with this list is about the category.
bool covers(const ast::Use& use, std::string_view category) {
  if (!use.imports) return true;
  const std::vector<ast::ExprPtr> items = core::flatten(use.imports);
  return std::ranges::any_of(items, [&](const ast::ExprPtr& item) {
    const std::optional<std::string> name = core::literal_text(*item);
    return name == category || name == "all" || (name == "FATAL" && items.size() == 1);
  });
}

bool names_bitwise(const ast::Use& use) {
  return use.imports && std::ranges::any_of(core::flatten(use.imports), [](const ast::ExprPtr& item) {
           const std::string name = core::literal_text(*item).value_or("");
           return name == "bitwise" || name == ":all" || (name.starts_with(":5.") && name >= ":5.28");
         });
}

}  // namespace

void Surroundings::apply(const ast::Use& use) {
  if (use.module == "integer") use_integer = use.enables;
  if (use.module == "locale") use_locale = use.enables;
  if (use.implies_bitwise) string_bits = false;
  if (use.module == "feature" && names_bitwise(use)) string_bits = !use.enables;
  if (use.implies_warnings) silence = {};
  if (use.module != "warnings") return;
  if (covers(use, "uninitialized")) silence.of_undef = !use.enables;
  if (covers(use, "numeric")) silence.of_text = !use.enables;
}

}  // namespace percuda
