#pragma once

// The C API's enumerations, to and from the runtime's. An unknown value is an Error with Code::Argument.

#include <optional>

#include "runtime/array/array.hpp"
#include "runtime/include/percuda.h"
#include "src/driver/options.hpp"
#include "src/support/channel.hpp"

namespace percuda::api {

Storage to_storage(percuda_type type);
percuda_type from_storage(Storage storage);

std::optional<Engine> to_engine(percuda_engine engine);
percuda_engine from_engine(Engine engine);

runtime::Access to_access(percuda_access access);
std::optional<Precision> to_precision(percuda_precision precision);
std::optional<bool> to_setting(percuda_switch state);
bool wants_list(percuda_context context);
percuda_channel from_channel(Channel channel);

}  // namespace percuda::api
