#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/api/boundary.hpp"
#include "runtime/api/values.hpp"
#include "runtime/values/lists.hpp"
#include "runtime/values/nesting.hpp"

using namespace percuda;

percuda_status percuda_hash_from_entries(const percuda_entry* entries, size_t count, percuda_hash** hash,
                                         percuda_error** error) {
  return api::guarded(error, api::deep_stack, [&] {
    percuda_hash*& result = api::required(hash, "hash");
    if (count > 0) api::required(entries, "entries");
    std::vector<std::pair<std::string, runtime::Argument>> converted;
    converted.reserve(count);
    for (const percuda_entry& entry : std::span(entries, count)) {
      converted.emplace_back(api::to_string(entry.key, "key"), api::to_item(entry.value));
    }
    runtime::HashPtr made = runtime::hash_of(std::move(converted));
    runtime::check_nesting(made);
    result = new percuda_hash{std::move(made)};
  });
}

void percuda_hash_free(percuda_hash* hash) { api::free_tree(hash); }

size_t percuda_hash_size(const percuda_hash* hash) { return hash->hash->entries.size(); }

percuda_status percuda_hash_entry(const percuda_hash* hash, size_t index, percuda_entry* entry,
                                  percuda_error** error) {
  return api::guarded(error, [&] {
    percuda_entry& result = api::required(entry, "entry");
    const auto& entries = api::required(hash, "hash").hash->entries;
    if (index >= entries.size()) api::refuse("index", "is past the hash's last entry");
    const auto& [key, value] = entries[index];
    result = {{key.data(), key.size()}, api::from_item(value)};
  });
}
