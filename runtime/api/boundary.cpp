#include "runtime/api/boundary.hpp"

#include <fmt/core.h>

#include <new>
#include <optional>
#include <string>

#include "runtime/mpi/job.hpp"
#include "src/support/diagnostic.hpp"

struct percuda_error {
  percuda_status status;
  std::string message;
  std::string text;
  std::optional<percuda::Location> location;
};

namespace percuda::api {
namespace {

percuda_status status_of(Code code) {
  switch (code) {
    case Code::Syntax: return PERCUDA_ERROR_SYNTAX;
    case Code::UnknownName: return PERCUDA_ERROR_UNKNOWN_NAME;
    case Code::NotSupported: return PERCUDA_ERROR_NOT_SUPPORTED;
    case Code::Type: return PERCUDA_ERROR_TYPE;
    case Code::Option: return PERCUDA_ERROR_OPTION;
    case Code::Argument: return PERCUDA_ERROR_ARGUMENT;
    case Code::Data: return PERCUDA_ERROR_DATA;
    case Code::Race: return PERCUDA_ERROR_RACE;
    case Code::Alias: return PERCUDA_ERROR_ALIAS;
    case Code::Arithmetic: return PERCUDA_ERROR_ARITHMETIC;
    case Code::Overflow: return PERCUDA_ERROR_OVERFLOW;
    case Code::DoesNotFit: return PERCUDA_ERROR_DOES_NOT_FIT;
    case Code::OutOfRange: return PERCUDA_ERROR_OUT_OF_RANGE;
    case Code::Uninitialized: return PERCUDA_ERROR_UNINITIALIZED;
    case Code::Died: return PERCUDA_ERROR_DIED;
    case Code::Memory: return PERCUDA_ERROR_MEMORY;
    case Code::Interrupted: return PERCUDA_ERROR_INTERRUPTED;
    case Code::Unavailable: return PERCUDA_ERROR_UNAVAILABLE;
    case Code::Fork: return PERCUDA_ERROR_FORK;
    case Code::Device: return PERCUDA_ERROR_DEVICE;
    case Code::BailOut:
    case Code::Internal: break;
  }
  return PERCUDA_ERROR_INTERNAL;
}

// Handed out when there is no memory for an error. It is never written or freed.
const percuda_error no_memory{PERCUDA_ERROR_MEMORY, "out of memory", "error: out of memory\n"};

percuda_error describe(percuda_status status, const Diagnostic& diagnostic) {
  return {status, diagnostic.message, render(diagnostic), diagnostic.location};
}

percuda_error describe_current_exception() {
  try {
    throw;
  } catch (const Error& failure) {
    return describe(status_of(failure.diagnostic().code), failure.diagnostic());
  } catch (const HostFailure&) {
    return describe(PERCUDA_ERROR_HOST, {.message = "the host could not look up a name"});
  } catch (const std::bad_alloc&) {
    return no_memory;
  } catch (const std::exception& failure) {
    return describe(PERCUDA_ERROR_INTERNAL, {.message = fmt::format("internal error: {}", failure.what())});
  } catch (...) {
    return describe(PERCUDA_ERROR_INTERNAL, {.message = "internal error: an unknown exception"});
  }
}

}  // namespace

percuda_status report_current_exception(percuda_error** error) noexcept {
  try {
    percuda_error described = describe_current_exception();
    const percuda_status status = described.status;
    if (error) *error = new percuda_error(std::move(described));
    return status;
  } catch (...) {
    if (error) *error = const_cast<percuda_error*>(&no_memory);
    return PERCUDA_ERROR_MEMORY;
  }
}

void refuse(std::string_view name, std::string_view complaint) {
  fail(Code::Argument, fmt::format("`{}` {}", name, complaint));
}

void check_struct(const std::byte* bytes, std::size_t their_size, std::size_t our_size,
                  std::string_view name) {
  if (their_size <= sizeof(std::size_t)) refuse(name, "has no struct_size");
  const auto is_set = [](std::byte byte) { return byte != std::byte{0}; };
  if (their_size > our_size && std::any_of(bytes + our_size, bytes + their_size, is_set)) {
    refuse(name, "sets a field that needs a later version of PerCUDA");
  }
}

}  // namespace percuda::api

const char* percuda_version() { return PERCUDA_VERSION_TEXT; }

void percuda_join_ranks() { percuda::mpi::join_if_leading(); }

percuda_status percuda_error_status(const percuda_error* error) { return error->status; }

const char* percuda_error_message(const percuda_error* error) { return error->message.c_str(); }

const char* percuda_error_text(const percuda_error* error) { return error->text.c_str(); }

const char* percuda_error_file(const percuda_error* error) {
  return error->location ? error->location->file.c_str() : nullptr;
}

int percuda_error_line(const percuda_error* error) { return error->location ? error->location->line : 0; }

int percuda_error_column(const percuda_error* error) { return error->location ? error->location->column : 0; }

void percuda_error_free(percuda_error* error) {
  if (error != &percuda::api::no_memory) delete error;
}
