#include "src/lower/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "src/lower/library.hpp"
#include "src/lower/lowering.hpp"
#include "src/support/restore.hpp"
#include "src/support/suggest.hpp"

namespace percuda::core {
namespace {

ExprPtr as_outer(const ExprPtr& value) {
  const auto* array = value->as<NewArray>();
  return array ? make(value->span, NewArray{array->repeat, true, array->is_hash}, value->operands) : value;
}

}  // namespace

Variables::Variables(Lowering& all)
    : names_(all.names),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      expressions_(all.expressions),
      containers_(all.containers),
      list_assignments_(all.list_assignments),
      lists_(all.lists),
      piece_lists_(all.piece_lists),
      exceptions_(all.exceptions) {}

ExprPtr Variables::variable(const std::string& name, Span span) {
  const ExprPtr meaning = meaning_of(name, span);
  return name.starts_with('$') ? builder_.through_local_cell(meaning) : meaning;
}

ExprPtr Variables::meaning_of(const std::string& name, Span span) {
  ExprPtr meaning = frames_.lexical(name);
  if (!meaning && (name == "$a" || name == "$b")) meaning = frames_.lexical("$::" + name.substr(1));
  if (meaning)
    return meaning->as<Read>() || meaning->is_part() ? make(span, meaning->node, meaning->operands) : meaning;
  if (name == "$@") return exceptions_.error_variable(span);
  if (name == "$_") not_supported(span, "$_ outside a loop that sets it", "name the value");
  // Perl shows the helper the loop's value if the variable is a global, but not if it is a `my`.
  if (name.starts_with('$') && frames_.lexical("$::" + name.substr(1))) {
    not_supported(span, "reading an outer variable that a caller's loop sets", "pass it as an argument");
  }
  return outer_variable(name, span);
}

Meaning Variables::look_up(const std::string& name, Span span) {
  const Surroundings& surroundings = frames_.top().surroundings;
  return (surroundings.in_library ? library_names() : names_).look_up(surroundings.scope, name, span);
}

ExprPtr Variables::outer_variable(const std::string& name, Span span, bool is_global) {
  const Meaning meaning =
      is_global ? names_.look_up_global(frames_.top().surroundings.scope, name, span) : look_up(name, span);
  if (const auto* axis = std::get_if<HostGridAxis>(&meaning)) {
    if (kernel_.is_plain()) {
      fail(Code::UnknownName, span, fmt::format("unknown variable: {} has no value without a grid", name),
           "declare it with `my`, or give the kernel a grid: :Kernel(size => 'out')");
    }
    Input& input = kernel_.axes.at(axis->axis);
    if (!input.span.source) input.span = span;
    return make(span, Read{input.variable});
  }
  if (std::holds_alternative<std::monostate>(meaning)) {
    std::vector<std::string> known;
    const std::string reference = "$" + name.substr(1);
    for (const auto& lexical : frames_.top().lexicals) known.push_back(lexical.first);
    fail(Code::UnknownName, span, fmt::format("unknown variable: {} is not declared here", name),
         std::ranges::count(known, reference) > 0
             ? fmt::format("{0} is a reference: write {0}->[...], or @{0}", reference)
             : suggest(name, known, "declare it with `my`; the variables here are"));
  }
  if (grid_axis_named(name) && !kernel_.is_plain()) {
    fail(Code::UnknownName, span, fmt::format("an outer `my {0}` hides the grid's {0}", name),
         "rename the outer variable");
  }
  if (const auto* host = std::get_if<HostVariable>(&meaning)) return host_variable(host->id, name, span);
  const ExprPtr& value = define(*std::get<const Definition*>(meaning), name).front();
  return make(span, value->node);
}

Builder::Mutability Variables::mutability_of_outer(const std::string& name) const {
  return kernel_.is_plain() && name.starts_with('$') ? Builder::Mutability::Writable
                                                     : Builder::Mutability::ReadOnly;
}

ExprPtr Variables::host_variable(std::size_t id, const std::string& name, Span span) {
  std::vector<std::size_t>& ids = kernel_.host_ids;
  const std::size_t position = std::find(ids.begin(), ids.end(), id) - ids.begin();
  if (position == ids.size()) {
    const Restore owner(builder_.owner, std::nullopt);
    ids.push_back(id);
    kernel_.inputs.push_back({name, span, builder_.declare_outer(name, mutability_of_outer(name))});
  }
  return make(span, Read{kernel_.inputs[kernel_.parameter_count + position].variable});
}

// A variable that has this value from the start of the call, in every sub.
VariableId Variables::declare_for_call(const std::string& name, const ExprPtr& value) {
  const Restore owner(builder_.owner, std::nullopt);
  const VariableId variable = builder_.declare_outer(name, Builder::Mutability::Writable);
  builder_.prologue.insert(builder_.prologue.begin(), {value->span, Assign{variable, value}});
  return variable;
}

Values Variables::initial_values(const Definition& definition, const std::string& name) {
  const Span span = frames_.shown(definition.span);
  const Expressions initialiser(&definition.value, definition.value ? 1 : 0);
  if (name.starts_with('&')) {
    // One at a time, since their number must be known, and a table's is not.
    Pieces pieces;
    for (const ast::ExprPtr& item :
         definition.value ? flatten(definition.value) : std::vector<ast::ExprPtr>{})
      lists_.add_pieces(*item, pieces);
    return piece_lists_.expand(pieces);
  }
  if (name.starts_with('@')) return {containers_.new_array(initialiser, span)};
  if (name.starts_with('%')) return {containers_.new_hash(lists_.pieces_of(initialiser), span)};
  if (!definition.value) return {make_undef(span)};
  if (!definition.position) return {expressions_.scalar(*definition.value)};
  Pieces given = list_assignments_.assigned_list(*definition.value, *definition.position + 1, false);
  return {piece_lists_.take_leading(given, *definition.position + 1, false, span).back()};
}

// Lowers an initialiser once, ahead of the kernel's own code. Each value is a constant or a variable.
const Values& Variables::define(const Definition& definition, const std::string& name) {
  const auto [entry, is_new] = definitions_.try_emplace(&definition);
  if (!is_new && !entry->second) {
    fail(Code::UnknownName, definition.span, name + " is defined in terms of itself");
  }
  if (!is_new) return *entry->second;

  frames_.push({.surroundings = definition.surroundings,
                .library_call = frames_.top().library_call,
                .is_inlined = false});
  const Restore owner(builder_.owner, std::nullopt);
  const Span span = frames_.shown(definition.span);
  const Restore uncaught = exceptions_.uncaught();
  Values values;
  Block setup = builder_.capture([&] {
    values = initial_values(definition, name);
    for (ExprPtr& value : values) {
      const bool is_constant = value->as<Constant>() || value->as<Literal>() || value->as<Closure>();
      if (is_constant && mutability_of_outer(name) == Builder::Mutability::ReadOnly) continue;
      const VariableId held = builder_.declare_outer(name, mutability_of_outer(name));
      builder_.emit(span, Assign{held, as_outer(value)});
      value = make(span, Read{held});
    }
  });
  frames_.pop();
  std::move(setup.begin(), setup.end(), std::back_inserter(builder_.prologue));
  return entry->second.emplace(std::move(values));
}

}  // namespace percuda::core
