#include "driver/library/this_machine.hpp"

#include <hwloc.h>

#include <memory>

namespace layc::driver {

ir::Machine with_native_caches(ir::Target target) {
    ir::Machine machine{target};
#ifdef __x86_64__
    // On these a streaming store holds one of a core's few fill buffers until it has crossed the mesh.
    machine.streams_fast =
        !__builtin_cpu_is("skylake-avx512") && !__builtin_cpu_is("cascadelake") && !__builtin_cpu_is("cooperlake");
#endif
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) return machine;
    const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology, hwloc_topology_destroy);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology) != 0) return machine;

    std::size_t level = 0;
    for (const hwloc_obj_type_t type : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE}) {
        const hwloc_obj* cache = hwloc_get_obj_by_type(topology, type, 0);
        if (cache != nullptr && cache->attr->cache.size > 0)
            machine.caches[level] = static_cast<std::int64_t>(cache->attr->cache.size);
        ++level;
    }
    return machine;
}

}  // namespace layc::driver
