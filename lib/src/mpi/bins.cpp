#include <tessel/detail/mpi/jobs.hpp>
#include <vector>

namespace tessel::detail::mpi {

void require_same_bins(Collective& call, Device& device, const histogram::Points& points) {
  Digest digest;
  for (int d = 0; d < points.dimensions; ++d) {
    const histogram::Axis& axis = points.axes[d];
    digest.add(axis.kind, axis.count);
    // Adding zero makes -0, which bounds the same bins, into +0.
    if (axis.kind == histogram::Axis::Kind::uniform) {
      digest.add(axis.uniform.low + 0.0, axis.uniform.high + 0.0);
    } else if (axis.kind == histogram::Axis::Kind::integer) {
      digest.add(axis.integer.first, axis.integer.first_negative);
    } else {
      std::vector<double> edges(axis.count + 1);
      device.download(edges.data(), axis.edges.edges, static_cast<i64>(edges.size() * sizeof(double)));
      for (const double edge : edges) {
        digest.add(edge + 0.0);
      }
    }
  }
  call.require_same("the bins", digest);
}

}  // namespace tessel::detail::mpi
