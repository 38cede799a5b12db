#include "separation/tracking/estimate.h"

namespace gr::sparsefusion {

template <class T>
void separation_estimate<T>::take(const port_tracker<wide<T>>& tracker, const column<wide<T>>& mean)
{
    for (std::vector<int>* ports : { &live_ports, &source_ports, &unresolved_ports })
        ports->clear();
    unmixing.setZero();
    mixing.setZero();
    offsets.setZero();
    powers.setZero();
    for (int p = 0; p < int(tracker.ports().size()); ++p) {
        const auto& port = tracker.ports()[p];
        if (!port.live)
            continue;
        live_ports.push_back(p);
        if (port.kind.is_source)
            source_ports.push_back(p);
        if (!port.kind.resolved)
            unresolved_ports.push_back(p);
        unmixing.row(p) = port.weights.template cast<T>();
        mixing.col(p) = port.mixing.template cast<T>();
        powers[p] = port.power;
        if (!port.kind.owns_mean)
            offsets[p] = -port.weights.cwiseProduct(mean).sum();
    }
}

template <class T>
void separation_estimate<T>::exchange_ports(int first, int second)
{
    unmixing.row(first).swap(unmixing.row(second));
    mixing.col(first).swap(mixing.col(second));
    std::swap(offsets[first], offsets[second]);
    std::swap(powers[first], powers[second]);
    for (std::vector<int>* ports : { &live_ports, &source_ports, &unresolved_ports }) {
        for (int& port : *ports)
            port = port == first ? second : (port == second ? first : port);
        std::sort(ports->begin(), ports->end());
    }
}

template <class T>
separation_estimate<T> middle_estimate(const std::vector<segment_estimate<T>>& segments)
{
    const auto distance = [&](const segment_estimate<T>& one) {
        return std::abs(one.begin + one.end - segments.back().end);
    };
    const auto nearest_with = [&](const auto& wanted) {
        const segment_estimate<T>* best = nullptr;
        for (const auto& one : segments)
            if (wanted(one.estimate.live_ports) && (!best || distance(one) < distance(*best)))
                best = &one;
        return best;
    };
    separation_estimate<T> result = nearest_with([](const auto&) { return true; })->estimate;
    result.live_ports.clear();
    for (int port = 0; port < result.unmixing.rows(); ++port)
        if (const auto* one = nearest_with([port](const auto& live) {
                return std::binary_search(live.begin(), live.end(), port);
            })) {
            result.live_ports.push_back(port);
            result.unmixing.row(port) = one->estimate.unmixing.row(port);
            result.mixing.col(port) = one->estimate.mixing.col(port);
            result.offsets[port] = one->estimate.offsets[port];
        }
    return result;
}

#define INSTANTIATE(T)                                                                             \
    template struct separation_estimate<T>;                                                        \
    template separation_estimate<T> middle_estimate(const std::vector<segment_estimate<T>>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
