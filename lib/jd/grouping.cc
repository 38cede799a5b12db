#include "jd/grouping.h"

#include "support/require.h"

#include <algorithm>
#include <numeric>

namespace gr::sparsefusion::jd {
namespace {

using Eigen::Index;
using row_list = std::vector<Index>;

double mean_affinity(const matrix<double>& affinities, const row_list& a, const row_list& b)
{
    double total = 0;
    for (const Index i : a)
        for (const Index j : b)
            total += i == j ? 0 : affinities(i, j);
    return total / double(a.size() * b.size());
}

/// Joins the two closest groups and returns their mean affinity.
double join_closest(const matrix<double>& affinities, grouping& groups)
{
    double closest = -1;
    size_t first = 0, second = 0;
    for (size_t a = 0; a < groups.size(); ++a)
        for (size_t b = a + 1; b < groups.size(); ++b)
            if (const double mean = mean_affinity(affinities, groups[a], groups[b]); mean > closest)
                std::tie(closest, first, second) = std::tie(mean, a, b);
    groups[first].insert(groups[first].end(), groups[second].begin(), groups[second].end());
    groups.erase(groups.begin() + second);
    return closest;
}

/// Grows a group of `size` from `seed`, out of `free`. Its merit is the pull on the last row to
/// join, less the pull on the next, so a whole block beats both a part and a union of blocks.
std::pair<double, row_list> grow_group(const matrix<double>& affinities, row_list free, size_t seed,
                                       Index size)
{
    row_list group;
    column<double> pull = column<double>::Zero(affinities.rows());
    auto next = free.begin() + seed;
    double weakest = 1;
    while (Index(group.size()) < size) {
        if (!group.empty())
            weakest = std::min(weakest, pull[*next] / double(group.size()));
        group.push_back(*next);
        pull += affinities.row(*next);
        free.erase(next);
        next = std::max_element(free.begin(), free.end(),
                                [&](Index a, Index b) { return pull[a] < pull[b]; });
    }
    return { weakest - (free.empty() ? 0 : pull[*next] / size), group };
}

/// Fills the groups one after another, in the order of `places`.
grouping fill_in_order(const matrix<double>& affinities, const std::vector<Index>& sizes,
                       const row_list& places)
{
    row_list free(affinities.rows());
    std::iota(free.begin(), free.end(), 0);
    grouping groups(sizes.size());
    for (const Index place : places) {
        auto best = grow_group(affinities, free, 0, sizes[place]);
        for (size_t seed = 1; seed < free.size(); ++seed)
            best = std::max(best, grow_group(affinities, free, seed, sizes[place]));
        groups[place] = best.second;
        for (const Index row : groups[place])
            free.erase(std::find(free.begin(), free.end(), row));
    }
    return groups;
}

double sum_within(const matrix<double>& affinities, const grouping& groups)
{
    double total = 0;
    for (const row_list& group : groups)
        total += mean_affinity(affinities, group, group) * double(group.size() * group.size());
    return total;
}

grouping with_rows_sorted(grouping groups)
{
    for (row_list& group : groups)
        std::sort(group.begin(), group.end());
    return groups;
}

} // namespace

void check_group_sizes(const char* name, const std::vector<Eigen::Index>& sizes, Eigen::Index total,
                       const char* things)
{
    Eigen::Index sum = 0;
    for (const Eigen::Index size : sizes) {
        require(size > 0 && size <= total, name, " holds ", size, ", but each must be from 1 to ",
                total);
        sum += size;
    }
    require(sizes.empty() || sum == total, name, " add up to ", sum, ", but there are ", total, " ",
            things);
}

grouping find_groups(const matrix<double>& affinities)
{
    // Rows of one block have about `bound` or more. Joining stops before the steepest fall from
    // there. If all the joins stay well above `apart`, there is only one block.
    constexpr double bound = 0.05, apart = 0.005, rounding = 1e-10;
    grouping groups, best;
    for (Index i = 0; i < affinities.rows(); ++i)
        groups.push_back({ i });
    double previous = bound, steepest = 0;
    while (true) {
        const grouping before = groups;
        const double next = before.size() > 1
                                ? std::clamp(join_closest(affinities, groups), rounding, bound)
                                : apart;
        if (previous / next > steepest) {
            steepest = previous / next;
            best = before;
        }
        if (before.size() == 1)
            break;
        previous = next;
    }
    std::stable_sort(best.begin(), best.end(),
                     [](const row_list& a, const row_list& b) { return a.size() > b.size(); });
    return with_rows_sorted(best);
}

grouping fill_groups(const matrix<double>& affinities, const matrix<double>& energies,
                     const std::vector<Index>& sizes)
{
    row_list places(sizes.size());
    std::iota(places.begin(), places.end(), 0);
    std::stable_sort(places.begin(), places.end(),
                     [&](Index a, Index b) { return sizes[a] > sizes[b]; });

    // Affinities find faint groups, but where no group has a given size they may offer a small one
    // and a stray row. So the energies are asked too, and the one that leaves less outside wins.
    const grouping by_affinity = fill_in_order(affinities, sizes, places);
    const grouping by_energy =
        fill_in_order(energies / (energies.maxCoeff() + 1e-300), sizes, places);
    return with_rows_sorted(sum_within(energies, by_energy) > sum_within(energies, by_affinity)
                                ? by_energy
                                : by_affinity);
}

} // namespace gr::sparsefusion::jd
