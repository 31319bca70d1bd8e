#include "src/specialise/list_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "src/core/literals.hpp"
#include "src/core/records.hpp"
#include "src/prelude/list.hpp"
#include "src/prelude/text.hpp"

namespace percuda::specialise {
namespace {

Holds holds_for(Sort content) {
  switch (content) {
    case Sort::Nothing:
    case Sort::Int: return Holds::Integers;
    case Sort::Fraction: return Holds::Fractions;
    case Sort::List:
    case Sort::Hash: return Holds::Lists;
    default: return Holds::Boxed;
  }
}

// Nothing unless the kernel has the name among its own strings.
std::optional<std::uint64_t> word_of_class(const core::Kernel& kernel, const std::string& name) {
  if (name.size() <= 1) return name.empty() ? 0 : pc::make_text(static_cast<unsigned char>(name[0]), 1);
  if (kernel.literals.find(name) == std::string::npos) return std::nullopt;
  return core::text_of_literal(kernel, name);
}

}  // namespace

ListTable::ListTable(const core::Kernel& source, ir::Kernel& kernel, const std::vector<ListShape>& shapes,
                     Sort fractions)
    : kernel_(kernel),
      constant_keys_(source.keys.size()),
      class_field_(core::place_of_key(source, {{}, core::Literal{std::string(core::class_key)}})),
      shapes_(shapes.size()),
      fractions_(fractions) {
  for (const ListShape& shape : shapes) add({.is_hash = shape.is_hash, .stored_as = shape.stored_as});
  for (std::size_t at = 0; at < shapes.size(); ++at) {
    const auto id = static_cast<ListId>(at);
    widen(id, kind_of(shapes[at].items), {});
    facts_[at].is_given_undef = shapes[at].items.undef;
    if (shapes[at].classes.empty()) facts_[at].classes.insert(0);
    for (const std::string& name : shapes[at].classes) facts_[at].classes.insert(word_of_class(source, name));
    facts_[at].sure_fields.emplace();
    for (const auto& [field, contents] : shapes[at].fields) {
      widen(id, kind_of(contents), field);
      if (!contents.missing) facts_[at].sure_fields->insert(field);
    }
  }
}

Kind ListTable::kind_of(const Contents& contents) const {
  Kind kind{.may_be_undef = contents.undef};
  if (contents.integers) kind = join(kind, {Sort::Int});
  if (contents.wide_integers) kind = join(kind, {Sort::Wide});
  if (contents.fractions) {
    kind = join(kind, {fractions_});
    kind.stands_for_integers = fractions_ == Sort::Fraction && contents.integers;
    kind.is_quotient = kind.stands_for_integers && contents.long_factors;
    if (fractions_ == Sort::Fraction) kind.provenance = Provenance::Data;
  }
  if (contents.texts) kind = join(kind, {Sort::Text});
  for (const std::size_t shape : contents.shapes) kind = join(kind, of_shape(shape));
  return kind;
}

ListId ListTable::add(Facts facts) {
  kernel_.lists.push_back({facts.is_hash || facts.is_returned ? Holds::Boxed : Holds::Integers});
  facts_.push_back(std::move(facts));
  return static_cast<ListId>(facts_.size() - 1);
}

Kind ListTable::made_at(const core::Expr& site, bool is_hash) {
  if (!sites_.contains(&site)) {
    sites_[&site] = add({.is_hash = is_hash});
    const auto* made = site.as<core::NewArray>();
    if (!made || !made->is_object) facts_.back().classes.insert(0);
  }
  return reference_to(sites_[&site]);
}

Kind ListTable::returned() {
  if (!sites_.contains(nullptr)) sites_[nullptr] = add({.is_returned = true});
  return reference_to(sites_[nullptr]);
}

Kind ListTable::narrowed(const Kind& kind, Sort sort) const {
  Kind part{.sort = sort, .lists = kind.lists};
  std::erase_if(part.lists, [&](ListId id) { return facts_of(id).is_hash != (sort == Sort::Hash); });
  return part;
}

void ListTable::widen(ListId id, const Kind& content, Field field) {
  Facts& facts = facts_of(id);
  if (facts.is_returned) return;
  Kind& known = field ? facts.fields[*field] : facts.items;
  Kind joined = join(known, content);
  grew_ |= joined != known;
  known = std::move(joined);
  if (!facts.is_hash)
    kernel_.lists[ir::index_of(id)].holds = facts.cells.empty() ? holds_for(facts.items.sort) : Holds::Boxed;
}

void ListTable::note_aliases(const Kind& list, const Kind& cells) {
  for (const ListId id : list.lists) {
    for (const ListId cell : cells.lists) grew_ |= facts_of(id).cells.insert(cell).second;
  }
}

Kind ListTable::content_of_cell(ListId cell) const {
  const auto found = facts_of(cell).fields.find(core::cell_place);
  return found == facts_of(cell).fields.end() ? Kind{} : found->second;
}

Kind ListTable::cells_of(const Kind& list) const {
  std::set<ListId> cells;
  for (const ListId id : list.lists) cells.insert(facts_of(id).cells.begin(), facts_of(id).cells.end());
  return {.sort = Sort::Hash, .lists = {cells.begin(), cells.end()}};
}

Kind ListTable::cells_made_at(const core::Expr& site, const Kind& list) {
  Kind made = made_at(site, true);
  note_fields(made, {core::cell_place});
  for (const std::optional<Storage> type : types_of(list))
    grew_ |= type && facts_of(made.lists.front()).ties.insert(*type).second;
  note_aliases(list, made);
  return made;
}

Kind ListTable::content(const Kind& list, Field field) {
  const Kind cells = cells_of(list);
  note_aliases(list, cells);
  Kind all;
  for (const ListId cell : cells.lists) all = join(all, content_of_cell(cell));
  for (const ListId id : list.lists) {
    const Facts& facts = facts_of(id);
    if (!field) all = join(all, facts.items);
    for (const auto& [place, kind] : facts.fields) {
      if (field ? place == field : place != class_field_) all = join(all, kind);
    }
  }
  for (const ListId id : list.lists) {
    if (list.sort == Sort::List) widen(id, all, {});
  }
  all.may_be_undef |= list.sort == Sort::Hash && !always_has(list, field);
  return all;
}

Holds ListTable::holds(const Kind& list) {
  if (list.sort == Sort::Hash || is_returned(list)) return Holds::Boxed;
  const Sort sort = content(list).sort;
  return cells_of(list).lists.empty() ? holds_for(sort) : Holds::Boxed;
}

std::set<std::optional<Storage>> ListTable::types_of(const Kind& list) const {
  std::set<std::optional<Storage>> types;
  for (const ListId id : list.lists) types.insert(facts_of(id).stored_as);
  return types;
}

std::set<Storage> ListTable::ties_of(const Kind& cells) const {
  std::set<Storage> types;
  for (const ListId id : cells.lists) types.insert(facts_of(id).ties.begin(), facts_of(id).ties.end());
  return types;
}

// An array of doubles gets its rule at the latest when the call ends.
std::optional<Storage> ListTable::stored_as(const Kind& list, Span span) const {
  const std::set<std::optional<Storage>> types = types_of(list);
  if (types.size() == 1) return *types.begin();
  for (const std::optional<Storage> type : types) {
    if (!type || type == Storage::F64) continue;
    not_supported(
        span,
        fmt::format("adding items through a reference that may be to an array of type '{}' or to another",
                    info(*type).letter),
        "pass both as arrays of one type, and keep each in a variable");
  }
  return std::nullopt;
}

void ListTable::pass_on_store_rule(const Kind& list, const Kind& new_row) {
  const std::set<std::optional<Storage>> rules = types_of(list);
  facts_of(new_row.lists.front()).stored_as = rules.size() == 1 ? *rules.begin() : std::nullopt;
}

bool ListTable::has_store_rule(const Kind& list) const {
  std::set<ListId> seen;
  for (std::vector<ListId> pending = list.lists; !pending.empty();) {
    const ListId id = pending.back();
    pending.pop_back();
    const Facts& facts = facts_of(id);
    if (facts.stored_as) return true;
    if (seen.insert(id).second)
      pending.insert(pending.end(), facts.items.lists.begin(), facts.items.lists.end());
  }
  return false;
}

void ListTable::note_content(const Kind& list, Kind content, Field field) {
  content = among_others(std::move(content));
  if (content.sort == Sort::Whole) {
    content.sort = Sort::Fraction;
    content.is_whole = content.stands_for_integers = true;
  }
  content.past_end = {};
  content.is_quotient = false;
  if (is_returned(list)) note_returned_items(content);
  for (const ListId id : list.lists) {
    widen(id, content, field);
    if (content.may_be_undef) grew_ |= !std::exchange(facts_of(id).is_given_undef, true);
  }
}

void ListTable::note_holes(const Kind& list) {
  for (const ListId id : list.lists) {
    widen(id, {.may_be_undef = true}, {});
  }
}

void ListTable::note_class(const Kind& list, std::optional<std::uint64_t> name) {
  for (const ListId id : list.lists) grew_ |= facts_of(id).classes.insert(name).second;
}

std::optional<std::uint64_t> ListTable::sole_class(const Kind& list) const {
  std::set<std::optional<std::uint64_t>> all;
  for (const ListId id : list.lists) all.insert(facts_of(id).classes.begin(), facts_of(id).classes.end());
  if (all.empty()) return 0;
  return all.size() == 1 ? *all.begin() : std::nullopt;
}

void ListTable::note_class_read(const Kind& list) {
  for (const ListId id : list.lists) grew_ |= !std::exchange(facts_of(id).is_class_read, true);
}

bool ListTable::is_class_needed(const Kind& list) {
  return std::ranges::any_of(list.lists, [&](ListId id) { return facts_of(id).is_class_read; }) ||
         is_handed_back(list);
}

bool ListTable::is_handed_back(const Kind& list) {
  for (const ListId id : list.lists) facts_of(id).was_thought_kept = !facts_of(id).is_handed_back;
  return std::ranges::any_of(list.lists, [&](ListId id) { return facts_of(id).is_handed_back; });
}

int ListTable::rank_of_typed(const Kind& list) const {
  int rank = 0;
  for (const Kind* row = &list; row->sort == Sort::List && row->lists.size() == 1; ++rank) {
    const Facts& facts = facts_of(row->lists[0]);
    if (!facts.stored_as || std::cmp_greater(rank, facts_.size())) break;
    row = &facts.items;
  }
  return rank;
}

bool ListTable::take_growth() {
  for (const ListId id : handed_back_classes()) {
    Facts& facts = facts_of(id);
    facts.is_handed_back = true;
    grew_ |= std::exchange(facts.was_thought_kept, false);
    kernel_.lists[ir::index_of(id)].may_store_undef = !facts.is_hash && facts.is_given_undef;
  }
  return std::exchange(grew_, false);
}

bool ListTable::has_only_holes(const Kind& list) const {
  const auto is_given_undef = [&](ListId id) { return facts_of(id).is_given_undef; };
  return std::ranges::none_of(list.lists, is_given_undef) &&
         std::ranges::none_of(cells_of(list).lists, is_given_undef);
}

void ListTable::note_fields(const Kind& hash, std::set<std::size_t> fields) {
  std::optional<std::set<std::size_t>>& sure = facts_of(hash.lists.front()).sure_fields;
  if (!sure) sure = std::move(fields);
}

void ListTable::note_removal(const Kind& hash, Field field) {
  for (const ListId id : hash.lists) {
    std::optional<std::set<std::size_t>>& sure = facts_of(id).sure_fields;
    grew_ |= sure && std::erase_if(*sure, [&](std::size_t known) { return !field || known == field; }) > 0;
  }
}

bool ListTable::always_has(const Kind& hash, Field field) const {
  return field && std::ranges::all_of(hash.lists, [&](ListId id) {
           const std::optional<std::set<std::size_t>>& sure = facts_of(id).sure_fields;
           return sure && sure->contains(*field);
         });
}

bool ListTable::has_place_for(const Kind& hash, Field field) const {
  return hash.sort == Sort::Hash && field && (*field < pc::most_sure_places || always_has(hash, field));
}

void ListTable::note_pairs(const Kind& hash, const Kind& content) {
  grew_ |= !std::exchange(has_computed_keys_, true);
  note_content(hash, content);
  for (std::size_t field = 0; field < constant_keys_; ++field) {
    if (field != class_field_) note_content(hash, content, field);
  }
}

void ListTable::note_entries(const Kind& hash, const Kind& source) {
  for (const ListId id : source.lists) {
    const Facts facts = facts_of(id);
    note_content(hash, facts.items);
    for (const auto& [field, kind] : facts.fields)
      note_content(hash, facts.cells.empty() ? kind : content(source, field), field);
    if (!facts.cells.empty()) note_content(hash, content(source));
  }
}

std::vector<ListId> ListTable::handed_back_classes() const {
  std::set<ListId> seen = returned_from_;
  for (std::size_t shape = 0; shape < shapes_; ++shape) {
    if (kernel_.lists[shape].written) seen.insert(static_cast<ListId>(shape));
  }
  std::vector<ListId> classes(seen.begin(), seen.end());
  const auto note = [&](const Kind& kind) {
    for (const ListId inner : kind.lists) {
      if (seen.insert(inner).second) classes.push_back(inner);
    }
  };
  for (std::size_t at = 0; at < classes.size();) {
    const Facts& facts = facts_of(classes[at++]);
    note(facts.items);
    for (const auto& field : facts.fields) note(field.second);
    for (const ListId cell : facts.cells) note(content_of_cell(cell));
  }
  return classes;
}

std::vector<Kind> ListTable::handed_back() const {
  std::vector<Kind> kinds;
  for (const ListId id : handed_back_classes()) {
    const Facts& facts = facts_of(id);
    if (facts.stored_as) continue;
    kinds.push_back(facts.items);
    for (const auto& field : facts.fields) kinds.push_back(field.second);
    for (const ListId cell : facts.cells) kinds.push_back(content_of_cell(cell));
  }
  return kinds;
}

bool ListTable::some_class_has(const Kind& hash, Field field) const {
  return std::ranges::any_of(hash.lists, [&](ListId id) { return always_has({.lists = {id}}, field); });
}

void ListTable::note_write(const Kind& list) {
  for (const ListId id : list.lists) kernel_.lists[ir::index_of(id)].written = true;
}

}  // namespace percuda::specialise
