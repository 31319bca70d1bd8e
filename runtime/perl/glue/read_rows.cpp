// Long arrays of rows or of records, which are most of the data that kernels get. See runtime::Rows.

#include "runtime/perl/glue/all_cores.hpp"
#include "runtime/perl/glue/read_data.hpp"
#include "runtime/perl/glue/scalars.hpp"

namespace percuda::perl {
namespace {

constexpr std::size_t fewest_rows = 8;

// What the element refers to, if nothing else does, and neither is special. Else null.
SV* own_row(const SV* element) {
  if (!element || !SvROK(element) || has_unusual_flags(element)) return nullptr;
  SV* const body = SvRV(element);
  if (SvREFCNT(body) > 1 || SvMAGICAL(body) || SvREADONLY(body)) return nullptr;
  if (SvTYPE(body) == SVt_PVAV) return SvOBJECT(body) ? nullptr : body;
  const bool has_weak_reference = SvTYPE(body) == SVt_PVHV && SvOOK(body) && HvAUX(body)->xhv_backreferences;
  return SvTYPE(body) == SVt_PVHV && !has_weak_reference ? body : nullptr;
}

bool are_alike(const SV* row, const SV* first) {
  return row && SvTYPE(row) == SvTYPE(first) && SvOBJECT(row) == SvOBJECT(first) &&
         (!SvOBJECT(row) || SvSTASH(row) == SvSTASH(first));
}

bool is_plain_cell(const SV* cell) { return is_ordinary(cell) && !SvROK(cell); }

std::span<SV*> items_of_row(const SV* element) { return elements_of(reinterpret_cast<AV*>(SvRV(element))); }

// The way to a row's items has several steps, each of which may miss the cache.
void prefetch_rows(std::span<SV*> elements, std::size_t number) {
  constexpr std::size_t distance = 4;
  if (number + 3 * distance >= elements.size()) return;
  __builtin_prefetch(elements[number + 3 * distance]);
  const auto body_at = [&](std::size_t ahead) {
    const SV* const element = elements[number + ahead];
    return element && SvROK(element) ? SvRV(element) : nullptr;
  };
  __builtin_prefetch(body_at(2 * distance));
  if (const SV* const body = body_at(distance)) {
    __builtin_prefetch(SvANY(body));
    __builtin_prefetch(body->sv_u.svu_array);
  }
}

bool find_ends(std::span<SV*> elements, runtime::Bulk<std::size_t>& ends) {
  ends.resize(elements.size());
  const auto measure = [&](std::size_t number) {
    prefetch_rows(elements, number);
    const SV* const row = own_row(elements[number]);
    return row && SvTYPE(row) == SVt_PVAV && (ends[number] = items_of_row(elements[number]).size(), true);
  };
  if (!holds_for_all(elements.size(), rows_of_chunk, measure)) return false;
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  return true;
}

template <class Cell>
bool read_rows_of_numbers(std::span<SV*> elements, runtime::Rows& rows) {
  const std::span<SV*> first = items_of_row(elements.front());
  if (Cell cell{}; !first.empty() && !read_bare_number(first.front(), cell)) return false;
  auto& cells = rows.cells.items.emplace<runtime::Bulk<Cell>>(rows.ends.back());
  const auto read_row = [&](std::size_t number) {
    prefetch_rows(elements, number);
    const std::span<SV*> items = items_of_row(elements[number]);
    Cell* const row = cells.data() + rows.first_cell(number);
    for (std::size_t index = 0; index < items.size(); ++index) {
      prefetch_ahead(items, index);
      if (!is_plain_cell(items[index]) || !read_bare_number(items[index], row[index])) return false;
    }
    return true;
  };
  const auto width = static_cast<std::int64_t>(cells.size() / elements.size());
  return holds_for_all(elements.size(), 4 * scalars_of_chunk / (width + 8) + 1, read_row);
}

}  // namespace

bool DataReader::read_array_rows(pTHX_ std::span<SV*> elements, const Path& path, runtime::Rows& rows) {
  if (!find_ends(elements, rows.ends)) return false;
  if (read_rows_of_numbers<std::int64_t>(elements, rows) || read_rows_of_numbers<double>(elements, rows))
    return true;
  auto& cells = rows.cells.items.emplace<std::vector<Argument>>();
  for (std::size_t number = 0; number < elements.size(); ++number) {
    const std::span<SV*> items = items_of_row(elements[number]);
    if (!std::ranges::all_of(items, is_plain_cell)) return false;
    for (std::size_t index = 0; index < items.size(); ++index)
      cells.push_back(read_cell(aTHX_ items[index], path.at(number).at(index)));
  }
  return true;
}

// Each must have the same of the kernel's keys as the first.
bool DataReader::read_records(pTHX_ std::span<SV*> elements, const Path& path, runtime::Rows& rows) {
  SV* const first = SvRV(elements.front());
  std::vector<const Field*> columns;
  std::vector<const Field*> absent;
  for (const Field& field : fields_)
    (value_under(reinterpret_cast<HV*>(first), field) ? columns : absent).push_back(&field);
  for (const Field* const field : columns) rows.keys.push_back(field->key);
  const auto cell_of = [&](std::size_t number, const Field* field) {
    return value_under(reinterpret_cast<HV*>(SvRV(elements[number])), *field);
  };
  std::vector<SV*> scalars(columns.size() * elements.size());
  auto& cells = rows.cells.items.emplace<std::vector<Argument>>(scalars.size());
  // Threads read the numbers, and note the other scalars.
  const auto read_record = [&](std::size_t number) {
    prefetch_rows(elements, number);
    const auto is_there = [&](const Field* field) { return cell_of(number, field) != nullptr; };
    if (!are_alike(own_row(elements[number]), first) || std::ranges::any_of(absent, is_there)) return false;
    for (std::size_t at = number * columns.size(); const Field* const field : columns) {
      SV* const cell = cell_of(number, field);
      if (!is_plain_cell(cell)) return false;
      const Scalar value = number_in_cell(cell);
      if (!value) scalars[at] = cell;
      std::get<Scalar>(cells[at++]) = value;
    }
    return true;
  };
  if (!holds_for_all(elements.size(), rows_of_chunk, read_record)) return false;
  for (std::size_t at = 0; at < scalars.size(); ++at) {
    if (scalars[at])
      cells[at] =
          read_cell(aTHX_ scalars[at], path.at(at / columns.size()).under(columns[at % columns.size()]->key));
  }
  if (SvOBJECT(first) && knows_classes_) rows.class_name = HvNAME(SvSTASH(first));
  return true;
}

bool DataReader::read_rows(pTHX_ std::span<SV*> elements, const Path& path, std::size_t number) {
  const DataUse use = originals_[number].use.inside();
  SV* const first =
      elements.size() >= fewest_rows && !DataUse::here(use.moved) ? own_row(elements.front()) : nullptr;
  if (!first || !DataUse::here(use.opened)) return false;
  auto rows = std::make_shared<runtime::Rows>(
      runtime::Rows{.count = elements.size(), .are_records = SvTYPE(first) == SVt_PVHV});
  if (rows->are_records && DataUse::here(use.whole)) return false;
  if (is_opaque(aTHX_ elements.front())) return false;
  if (SvOBJECT(first)) check_object(aTHX_ elements.front(), path.at(0), use);
  if (!(rows->are_records ? read_records(aTHX_ elements, path, *rows)
                          : read_array_rows(aTHX_ elements, path, *rows)))
    return false;

  Original& original = originals_[number];
  original.rows.resize(elements.size());
  const auto hold_row = [&](std::size_t row) {
    prefetch_rows(elements, row);
    ++std::atomic_ref<U32>(SvREFCNT(SvRV(elements[row])));
    original.rows[row].reset(SvRV(elements[row]));
  };
  for_each_index(elements.size(), rows_of_chunk, hold_row);
  if (!holds_for_all(elements.size(), scalars_of_chunk,
                     [&](std::size_t row) { return SvREFCNT(elements[row]) == 1; })) {
    for (SV* element : elements) {
      if (SvREFCNT(element) > 1) note_held(element, number);
    }
  }
  scalar_count_ += rows->first_cell(rows->count);
  std::get<runtime::ListPtr>(original.value)->rows = std::move(rows);
  return true;
}

}  // namespace percuda::perl
