#include "cli/kernels/kernels.hpp"
#include "common/spaces.hpp"
#include "golden/golden_cases.hpp"

namespace tessel::cli {

void with_golden_cases(const std::string& space, const std::string& device,
                       const std::function<void(const std::vector<app::GoldenCase>&)>& use) {
  app::on_space<bool>(space, [&](auto exec) {
    if constexpr (std::is_same_v<decltype(exec), Reference>) {
      ReferenceOptions options = exec.options();
      options.device = device;
      exec = Reference(options);
    }
    Context context(exec);
    use(app::make_golden_cases(context));
    return true;
  });
}

}  // namespace tessel::cli
