#include "cli/kernels/kernels.hpp"
#include "common/spaces.hpp"
#include "trials/trials.hpp"

namespace tessel::cli {

void with_trials(const std::string& space, const std::string& device,
                 const std::function<void(const std::vector<app::Trial>&)>& use) {
  app::on_space<bool>(space, [&](auto exec) {
    if constexpr (std::is_same_v<decltype(exec), Reference>) {
      ReferenceOptions options = exec.options();
      options.device = device;
      exec = Reference(options);
    }
    Context context(exec);
    use(app::make_trials(context));
    return true;
  });
}

}  // namespace tessel::cli
