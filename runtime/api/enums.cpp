#include "runtime/api/enums.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "src/support/diagnostic.hpp"

namespace percuda::api {
namespace {

// Each table is indexed by the public value, which never changes.
constexpr auto storages = std::to_array<std::optional<Storage>>(
    {std::nullopt, Storage::I8, Storage::U8, Storage::I16, Storage::U16, Storage::I32, Storage::U32,
     Storage::I64, Storage::U64, Storage::I128, Storage::F16, Storage::F32, Storage::F64});
constexpr auto engines = std::to_array<std::optional<Engine>>(
    {std::nullopt, Engine::Auto, Engine::Gpu, Engine::Cpu, Engine::Interp, Engine::Perl, Engine::OpenCl});
constexpr std::array accesses{runtime::Access::Read, runtime::Access::Write, runtime::Access::Overwrite};
constexpr auto precisions =
    std::to_array<std::optional<Precision>>({std::nullopt, Precision::Double, Precision::Single});
constexpr auto switches = std::to_array<std::optional<bool>>({std::nullopt, false, true});
constexpr std::array context_is_list{true, false, false};
constexpr std::array channels{Channel::Selected, Channel::Output, Channel::Error};

template <class Table>
bool has_row(const Table& table, int value) {
  return value >= 0 && static_cast<std::size_t>(value) < table.size();
}

template <class Table>
typename Table::value_type row(const Table& table, int value, std::string_view enumeration) {
  if (!has_row(table, value)) fail(Code::Argument, fmt::format("{} is not a {}", value, enumeration));
  return table[value];
}

std::optional<Storage> storage_if_any(percuda_type type) {
  return has_row(storages, type) ? storages[type] : std::nullopt;
}

}  // namespace

Storage to_storage(percuda_type type) {
  const std::optional<Storage> storage = row(storages, type, "percuda_type");
  if (!storage) fail(Code::Argument, "an array needs a type");
  return *storage;
}

percuda_type from_storage(Storage storage) {
  return static_cast<percuda_type>(std::find(storages.begin(), storages.end(), storage) - storages.begin());
}

std::optional<Engine> to_engine(percuda_engine engine) { return row(engines, engine, "percuda_engine"); }

percuda_engine from_engine(Engine engine) {
  return static_cast<percuda_engine>(std::find(engines.begin(), engines.end(), engine) - engines.begin());
}

runtime::Access to_access(percuda_access access) { return row(accesses, access, "percuda_access"); }

std::optional<Precision> to_precision(percuda_precision precision) {
  return row(precisions, precision, "percuda_precision");
}

std::optional<bool> to_setting(percuda_switch state) { return row(switches, state, "percuda_switch"); }

bool wants_list(percuda_context context) { return row(context_is_list, context, "percuda_context"); }

percuda_channel from_channel(Channel channel) {
  return static_cast<percuda_channel>(std::find(channels.begin(), channels.end(), channel) -
                                      channels.begin());
}

}  // namespace percuda::api

using namespace percuda;

percuda_type percuda_type_from_letter(const char* letter) {
  const std::optional<Storage> storage = letter ? storage_from_letter(letter) : std::nullopt;
  return storage ? api::from_storage(*storage) : PERCUDA_NO_TYPE;
}

// The letters and the engines' names are literals, so they end in a null.
const char* percuda_type_letter(percuda_type type) {
  const std::optional<Storage> storage = api::storage_if_any(type);
  return storage && storage != Storage::I128 ? info(*storage).letter.data() : nullptr;
}

size_t percuda_type_size(percuda_type type) {
  const std::optional<Storage> storage = api::storage_if_any(type);
  return storage ? info(*storage).bytes : 0;
}

const char* percuda_engine_name(percuda_engine engine) {
  const std::optional<Engine> known =
      api::has_row(api::engines, engine) ? api::engines[engine] : std::nullopt;
  return known ? name_of(*known).data() : nullptr;
}
