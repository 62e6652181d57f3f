// AcquireTeamUniqueToken and a team's local_deep_copy on Reference. Kokkos's own were read before Reference's nested
// loops were declared, and so cannot call them.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tessel/detail/reference/traits.hpp>
#include <utility>

namespace tessel::detail::reference {

class TeamToken {
 public:
  // NOLINTBEGIN(readability-identifier-naming): Kokkos's names
  using exec_space = Reference;
  using token_type = Kokkos::Experimental::UniqueToken<Reference>;
  using size_type = token_type::size_type;
  using team_member_type = TeamMember<Reference>;
  // NOLINTEND(readability-identifier-naming)

  TESSEL_FUNCTION TeamToken(token_type tokens, const team_member_type& team) : tokens_(std::move(tokens)), team_(team) {
    Kokkos::single(
        Kokkos::PerTeam(team_), [this](size_type& token) { token = tokens_.acquire(); }, token_);
  }
  TeamToken(const TeamToken&) = delete;
  TeamToken& operator=(const TeamToken&) = delete;
  TESSEL_FUNCTION ~TeamToken() {
    team_.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team_), [this] { tokens_.release(token_); });
    team_.team_barrier();
  }

  TESSEL_FUNCTION size_type value() const { return token_; }
  static std::size_t shmem_size() { return 0; }

 private:
  token_type tokens_;
  FiberMember team_;
  size_type token_ = 0;
};

/// Element number `flat` of a View, with the first index fastest.
TESSEL_MAY_CALL_HOST
template <class View>
TESSEL_FUNCTION decltype(auto) flat_element(const View& view, std::size_t flat) {
  std::size_t i[7] = {};
  for (int dimension = 0; dimension < static_cast<int>(View::rank); ++dimension) {
    i[dimension] = flat % view.extent(dimension);
    flat /= view.extent(dimension);
  }
  return view.access(i[0], i[1], i[2], i[3], i[4], i[5], i[6]);
}

/// Kokkos promises no barrier, but has one on each side.
template <class View, class ValueAt>
TESSEL_FUNCTION void fill_in_team(const FiberMember& team, const View& view, const ValueAt& value_at) {
  team.team_barrier();
  Kokkos::parallel_for(Kokkos::TeamVectorRange(team, view.size()),
                       [&](std::size_t flat) { flat_element(view, flat) = value_at(flat); });
  team.team_barrier();
}

}  // namespace tessel::detail::reference

namespace Kokkos::Experimental {

template <class... Properties>
class AcquireTeamUniqueToken<TeamPolicy<tessel::Reference, Properties...>>
    : public tessel::detail::reference::TeamToken {
  using TeamToken::TeamToken;
};

template <class First, class... Properties>
class AcquireTeamUniqueToken<TeamPolicy<First, tessel::Reference, Properties...>>
    : public tessel::detail::reference::TeamToken {
  using TeamToken::TeamToken;
};

template <class T, class... Properties, class From, class... FromProperties>
TESSEL_FUNCTION void local_deep_copy(const tessel::detail::reference::TeamMember<tessel::Reference>& team,
                                     const View<T, Properties...>& to, const View<From, FromProperties...>& from) {
  tessel::detail::reference::fill_in_team(
      team, to, [&](std::size_t flat) { return tessel::detail::reference::flat_element(from, flat); });
}

template <class T, class... Properties>
TESSEL_FUNCTION void local_deep_copy(const tessel::detail::reference::TeamMember<tessel::Reference>& team,
                                     const View<T, Properties...>& to,
                                     typename ViewTraits<T, Properties...>::const_value_type& value) {
  tessel::detail::reference::fill_in_team(team, to, [&](std::size_t /*flat*/) { return value; });
}

}  // namespace Kokkos::Experimental
