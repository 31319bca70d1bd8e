// Long arrays of rows or of records, which are most of the data that kernels get. See runtime::Rows.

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

// `read_cell` gives false for a cell that it cannot take.
template <class Cell, class ReadCell>
bool read_arrays(std::span<SV*> elements, runtime::Rows& rows, const ReadCell& read_cell) {
  auto& cells = rows.cells.items.emplace<std::vector<Cell>>();
  rows.ends.clear();
  for (std::size_t number = 0; number < elements.size(); ++number) {
    SV* const row = own_row(elements[number]);
    if (!row || SvTYPE(row) != SVt_PVAV) return false;
    const std::span<SV*> items = elements_of(reinterpret_cast<AV*>(row));
    for (std::size_t index = 0; index < items.size(); ++index) {
      prefetch_ahead(items, index);
      if (!is_plain_cell(items[index]) || !read_cell(items[index], number, index, cells.emplace_back()))
        return false;
    }
    rows.ends.push_back(cells.size());
    // The first rows say about how many cells there are.
    if (number + 1 == fewest_rows)
      cells.reserve(std::min<std::size_t>(cells.size() / fewest_rows + 1, 1 << 10) * elements.size());
  }
  return true;
}

}  // namespace

bool DataReader::read_array_rows(pTHX_ std::span<SV*> elements, const Path& path, runtime::Rows& rows) {
  const auto read_number = [](const SV* cell, std::size_t, std::size_t, auto& number) {
    return read_bare_number(cell, number);
  };
  const auto read_any = [&](SV* cell, std::size_t number, std::size_t index, Argument& value) {
    value = read_cell(aTHX_ cell, path.at(number).at(index));
    return true;
  };
  rows.ends.reserve(elements.size());
  return read_arrays<std::int64_t>(elements, rows, read_number) ||
         read_arrays<double>(elements, rows, read_number) || read_arrays<Argument>(elements, rows, read_any);
}

// Each must have the same of the kernel's keys as the first.
bool DataReader::read_records(pTHX_ std::span<SV*> elements, const Path& path, runtime::Rows& rows) {
  SV* const first = SvRV(elements.front());
  std::vector<bool> is_column;
  for (const Field& field : fields_) {
    is_column.push_back(value_under(reinterpret_cast<HV*>(first), field) != nullptr);
    if (is_column.back()) rows.keys.push_back(field.key);
  }
  auto& cells = rows.cells.items.emplace<std::vector<Argument>>();
  cells.reserve(rows.keys.size() * elements.size());
  for (std::size_t number = 0; number < elements.size(); ++number) {
    SV* const row = own_row(elements[number]);
    if (!are_alike(row, first)) return false;
    const Path row_path = path.at(number);
    for (std::size_t at = 0; at < fields_.size(); ++at) {
      SV* const cell = value_under(reinterpret_cast<HV*>(row), fields_[at]);
      if (is_column[at] ? !is_plain_cell(cell) : cell != nullptr) return false;
      if (cell) cells.push_back(read_cell(aTHX_ cell, row_path.under(fields_[at].key)));
    }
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
  if (SvOBJECT(first)) check_object(aTHX_ elements.front(), path.at(0), use);
  if (!(rows->are_records ? read_records(aTHX_ elements, path, *rows)
                          : read_array_rows(aTHX_ elements, path, *rows)))
    return false;

  Original& original = originals_[number];
  original.rows.reserve(elements.size());
  for (SV* element : elements) {
    original.rows.push_back(hold(SvRV(element)));
    if (SvREFCNT(element) > 1) note_held(element, number);
  }
  scalar_count_ += rows->first_cell(rows->count);
  std::get<runtime::ListPtr>(original.value)->rows = std::move(rows);
  return true;
}

}  // namespace percuda::perl
