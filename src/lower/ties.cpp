// Where an element of a typed array differs from one of a Perl array, as perl reaches it through a tie.

#include <algorithm>
#include <span>

#include "src/core/alias_guards.hpp"
#include "src/lower/builder.hpp"

namespace percuda::core {
namespace {

constexpr std::string_view stale_element = "changing an element of a typed array while it has another name";
constexpr std::string_view copy_first = "copy the element to a `my` variable first";

// Each mention of an alias is a new node, but has the very node of its subscript.
bool is_mention(const Expr& expr, const Expr& alias) {
  return expr.is(Form::Element) && expr.operands[1] == alias.operands[1];
}

bool surely_reads(const Expr& expr, const Expr& item) {
  if (is_mention(expr, item)) return true;
  const bool is_lazy =
      expr.is(Form::Choice) || expr.is(Form::And) || expr.is(Form::Or) || expr.is(Form::DefinedOr);
  return std::ranges::any_of(std::span(expr.operands).first(is_lazy ? 1 : expr.operands.size()),
                             [&](const ExprPtr& operand) { return surely_reads(*operand, item); });
}

bool mentions_itself(const Stmt& stmt, const Expr& alias) {
  bool found = false;
  for_each_node(stmt, [&](const Expr& expr) { found |= is_mention(expr, alias); });
  return found;
}

bool mentions_within(const Stmt& stmt, const Expr& alias) {
  bool found = mentions_itself(stmt, alias);
  for (const Block* inner : blocks_of(stmt))
    for_each_stmt(*inner, [&](const Stmt& nested) { found = found || mentions_itself(nested, alias); });
  return found;
}

bool may_store(const Block& code) {
  bool found = false;
  for_each_stmt(code, [&](const Stmt& stmt) { found |= stmt.as<Store>() || stmt.as<Call>(); });
  return found;
}

ExprPtr with_array(Form form, const Expr& element) {
  return make(element.span, Form::Element,
              {make(element.span, form, {element.operands[0]}), element.operands[1]});
}

}  // namespace

ExprPtr Builder::unless_tied(const ExprPtr& original) const {
  const bool may_be_tied =
      kernel_.is_plain() && original->is(Form::Element) && !original->operands[0]->is(Form::Untied);
  return may_be_tied ? with_array(Form::Untied, *original) : original;
}

void Builder::note_fetched(const ExprPtr& item) {
  if (item->is(Form::Element)) fetched_.insert(item->operands[1]);
  if (!item->is(Form::Choice)) return;
  note_fetched(item->operands[1]);
  note_fetched(item->operands[2]);
}

void Builder::note_fetched(const ExprPtr& item, const Expr& test) {
  if (item->is(Form::Element) && surely_reads(test, *item)) note_fetched(item);
}

void Builder::note_fetched_originals(const Expr& holder) {
  if (!holder.as<Read>()) return;
  for (ExprPtr& original : history(holder.as<Read>()->variable).originals) original = unless_tied(original);
}

void Builder::refuse_stale_alias(const ExprPtr& alias, Block& code) const {
  if (kernel_.is_plain() && alias->is(Form::Element) && may_store(code))
    refuse_stale(alias, code, false, false);
}

void Builder::refuse_stale_operand(const ExprPtr& operand, Block& effects) const {
  if (kernel_.is_plain() && operand->is(Form::Element) && may_store(effects))
    refuse_stale(operand, effects, true, true);
}

void Builder::refuse_stale(const ExprPtr& alias, Block& code, bool is_read_before, bool is_read_after) const {
  const ExprPtr original = with_array(Form::Tied, *alias);
  Die refusal = alias_guard(stale_element, copy_first);
  refusal.guess = Guess::None;
  std::vector<bool> are_reads;
  for (const Stmt& stmt : code) are_reads.push_back(mentions_within(stmt, *alias));
  auto later_reads = std::ranges::count(are_reads, true);
  Block guarded;
  for (std::size_t at = 0; at < code.size(); ++at) {
    Stmt& stmt = code[at];
    later_reads -= static_cast<int>(are_reads[at]);
    const bool repeats_read = are_reads[at] && (stmt.as<Loop>() || stmt.as<Count>());
    const bool follows_read =
        is_read_before || repeats_read || (are_reads[at] && mentions_itself(stmt, *alias));
    const bool precedes_read = is_read_after || repeats_read || later_reads > 0;
    const bool is_between_reads = follows_read && precedes_read;
    if (is_between_reads) {
      if (stmt.as<Store>() && !is_mention(*stmt.as<Store>()->element, *alias))
        guard_store(stmt, original, refusal, guarded);
      if (auto* call = std::get_if<Call>(&stmt.node); call && !kernel_.has_aliases)
        call->originals.push_back(original);
    }
    if (are_reads[at] || is_between_reads) {
      for (Block* inner : blocks_in(stmt)) refuse_stale(alias, *inner, follows_read, precedes_read);
    }
    is_read_before |= are_reads[at];
    guarded.push_back(std::move(stmt));
  }
  code = std::move(guarded);
}

void Builder::guard_fetched_elements(const ExprPtr& array, Block& code) const {
  const ExprPtr original = any_part_of(make(array->span, Form::Tied, {array}), Form::Element);
  for (Stmt& stmt : std::exchange(code, {})) {
    if (stmt.as<Store>() && stmt.as<Store>()->element->operands[0] != array)
      guard_store(stmt, original, alias_guard(stale_element, copy_first), code);
    for (Block* inner : blocks_in(stmt)) guard_fetched_elements(array, *inner);
    code.push_back(std::move(stmt));
  }
}

}  // namespace percuda::core
