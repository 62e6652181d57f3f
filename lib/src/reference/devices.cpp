#include <strings.h>

#include <string>
#include <tessel/detail/core/error.hpp>
#include <tessel/detail/reference/devices.hpp>

namespace tessel::detail::reference {

const Device* find_device(const char* function, std::string_view name) {
  if (name.empty()) {
    return nullptr;
  }
  const std::string wanted(name);
  std::string known;
  for (const Device& device : devices::named) {
    if (strcasecmp(device.name, wanted.c_str()) == 0) {
      return &device;
    }
    known.append(known.empty() ? "" : ", ").append(device.name);
  }
  throw_invalid(function, "device is \"", name, "\" but must be one of ", known);
}

}  // namespace tessel::detail::reference
