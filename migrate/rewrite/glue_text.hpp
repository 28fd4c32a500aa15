// The parts of the generated code that are the same for every struct. It is C89, with GNU attributes, and includes
// nothing but <stddef.h>, whose names cannot clash with the program's. See `fill_names`.
#pragma once

namespace layc::migrate::glue_text {

constexpr const char* bookkeeping = R"(    size_t SoA_count, SoA_capacity;
    size_t SoA_bytes; /* of a block that is about to become the array */
    void *SoA_block;  /* the memory of all columns */
)";

constexpr const char* split_helpers = R"(
/* Copies component k of a split member from column k, and back. */
@_GLUE void @_gather(void *soa_to, const void *soa_columns, size_t soa_slots, size_t soa_size, size_t soa_i)
{
    size_t soa_k;
    char *soa_column;
    for (soa_k = 0; soa_k < soa_slots; soa_k++) {
        __builtin_memcpy(&soa_column, (const char *) soa_columns + soa_k * sizeof soa_column, sizeof soa_column);
        __builtin_memcpy((char *) soa_to + soa_k * soa_size, soa_column + soa_i * soa_size, soa_size);
    }
}

@_GLUE void @_scatter(const void *soa_from, const void *soa_columns, size_t soa_slots, size_t soa_size, size_t soa_i)
{
    size_t soa_k;
    char *soa_column;
    for (soa_k = 0; soa_k < soa_slots; soa_k++) {
        __builtin_memcpy(&soa_column, (const char *) soa_columns + soa_k * sizeof soa_column, sizeof soa_column);
        __builtin_memcpy(soa_column + soa_i * soa_size, (const char *) soa_from + soa_k * soa_size, soa_size);
    }
}
)";

constexpr const char* elements = R"(
/* Whether this points at an element whose members are in the columns. */
@_GLUE int @_holds(struct @_t *soa, const void *soa_p)
{
    return soa && soa_p && @_IN_USE(soa) && (size_t) soa_p - (size_t) @_BASE(soa) < @_COUNT(soa) * sizeof($T);
}

/* Whole elements. Either pointer may also be to a plain struct. */
@_GLUE void @_copy(struct @_t *soa, $T *soa_to, const $T *soa_from)
{
    $T soa_element;
    int soa_reads = @_holds(soa, soa_from), soa_writes = @_holds(soa, soa_to);
    if (!soa_reads || @_moved_bytes != sizeof($T)) __builtin_memcpy((void *) &soa_element, soa_from, sizeof($T));
    if (soa_reads) @_load(soa, (size_t) (soa_from - @_BASE(soa)), &soa_element);
    if (!soa_writes || @_moved_bytes != sizeof($T)) __builtin_memcpy((void *) soa_to, &soa_element, sizeof($T));
    if (soa_writes) @_store(soa, (size_t) (soa_to - @_BASE(soa)), &soa_element);
}

@_GLUE $T @_get(struct @_t *soa, const $T *soa_p)
{
    $T soa_element;
    int soa_reads = @_holds(soa, soa_p);
    if (!soa_reads || @_moved_bytes != sizeof($T)) __builtin_memcpy((void *) &soa_element, soa_p, sizeof($T));
    if (soa_reads) @_load(soa, (size_t) (soa_p - @_BASE(soa)), &soa_element);
    return soa_element;
}

@_GLUE $T @_set(struct @_t *soa, $T *soa_p, $T soa_element)
{
    int soa_writes = @_holds(soa, soa_p);
    if (!soa_writes || @_moved_bytes != sizeof($T)) __builtin_memcpy((void *) soa_p, &soa_element, sizeof($T));
    if (soa_writes) @_store(soa, (size_t) (soa_p - @_BASE(soa)), &soa_element);
    return soa_element;
}

/* Converts the elements that have one of these bytes, or with @_ALL every element. */
#define @_ALL ((size_t) -1)

@_GLUE void @_convert(struct @_t *soa, const void *soa_p, size_t soa_bytes, int soa_to_structs)
{
    size_t soa_i, soa_end, soa_offset;
    $T *soa_first;
    if (!soa || !soa_p || !soa_bytes || !@_IN_USE(soa)) return;
    soa_end = @_COUNT(soa) * sizeof($T);
    soa_offset = (size_t) soa_p - (size_t) @_BASE(soa);
    if (soa_offset > soa_end) return;
    soa_first = ($T *) (void *) ((char *) soa_p - soa_offset); /* from soa_p, which may be restrict */
    if (soa_bytes == @_ALL) soa_offset = 0;
    if (soa_bytes < soa_end - soa_offset) soa_end = soa_offset + soa_bytes;
    for (soa_i = soa_offset / sizeof($T); soa_i * sizeof($T) < soa_end; soa_i++) {
        if (soa_to_structs)
            @_load(soa, soa_i, soa_first + soa_i);
        else
            @_store(soa, soa_i, soa_first + soa_i);
    }
}

@_GLUE void @_from_aos(struct @_t *soa, const void *soa_p, size_t soa_bytes)
{
    @_convert(soa, soa_p, soa_bytes, 0);
}
)";

constexpr const char* to_structs = R"(
@_GLUE void @_to_aos(struct @_t *soa, const void *soa_p, size_t soa_bytes)
{
    @_convert(soa, soa_p, soa_bytes, 1);
}
)";

constexpr const char* to_const_structs = R"(
/* The structs are const, and so always up to date. */
#define @_to_aos(soa, soa_p, soa_bytes) ((void) (soa))
)";

constexpr const char* place = R"(
/* Points columns at the next free bytes. Each starts on a cache line, one further on than it could. */
@_GLUE char *@_place(void *soa_columns, size_t soa_slots, size_t soa_bytes, char *soa_next)
{
    size_t soa_k;
    for (soa_k = 0; soa_k < soa_slots; soa_k++) {
        __builtin_memcpy((char *) soa_columns + soa_k * sizeof soa_next, &soa_next, sizeof soa_next);
        soa_next += (soa_bytes + 127) / 64 * 64;
    }
    return soa_next;
}
)";

constexpr const char* memory = R"(
/* Gives the columns room for exactly so many elements. If there is no memory, it returns 0 and changes nothing. */
@_GLUE int @_reserve(struct @_t *soa, size_t soa_capacity)
{
    struct @_t soa_new = *soa;
    $T soa_element;
    size_t soa_i;
    if (soa_capacity > @_ALL / 4 / @_moved_bytes) return 0;
    soa_new.SoA_block = __builtin_calloc(soa_capacity * @_moved_bytes + 128 * (@_columns + 1), 1);
    if (!soa_new.SoA_block) return 0;
    soa_new.SoA_capacity = soa_capacity;
    @_place_all(&soa_new, (char *) soa_new.SoA_block + (64 - (size_t) soa_new.SoA_block % 64));
    for (soa_i = 0; soa_i < soa->SoA_count && soa_i < soa_capacity; soa_i++) {
        @_load(soa, soa_i, &soa_element);
        @_store(&soa_new, soa_i, &soa_element);
    }
    __builtin_free(soa->SoA_block);
    *soa = soa_new;
    return 1;
}

/* To be called before a block grows to so many bytes. */
@_GLUE int @_grow(struct @_t *soa, size_t soa_bytes)
{
    size_t soa_count = soa_bytes / sizeof($T), soa_ample = soa->SoA_capacity + soa->SoA_capacity / 2;
    if (soa->SoA_block && soa_count <= soa->SoA_capacity) return 1;
    return (soa_ample > soa_count && @_reserve(soa, soa_ample)) || @_reserve(soa, soa_count);
}

/* To be called after a block has been resized. */
@_GLUE void @_resize(struct @_t *soa, void *soa_p, size_t soa_bytes)
{
    soa->AoS = ($T *) soa_p;
    if (soa_bytes / sizeof($T) < soa->SoA_capacity / 2) @_reserve(soa, soa_bytes / sizeof($T));
    soa->SoA_count = soa_bytes / sizeof($T);
}

@_GLUE void @_clear(struct @_t *soa)
{
    __builtin_free(soa->SoA_block);
    soa->SoA_block = soa->AoS = 0;
    soa->SoA_count = soa->SoA_capacity = 0;
}

/* Frees the columns, if they are those of the block at this address. */
@_GLUE void @_free(struct @_t *soa, size_t soa_address)
{
    if (soa && soa_address && soa_address == (size_t) soa->AoS) @_clear(soa);
}
)";

constexpr const char* allocate = R"(
/* Gives a fresh block columns of zeros, or returns 0. */
@_GLUE int @_allocate(struct @_t *soa, void *soa_p, size_t soa_bytes)
{
    if (!@_grow(soa, soa_bytes)) return 0;
    @_resize(soa, soa_p, soa_bytes);
    return 1;
}

/* Makes a block of plain structs the array. */
@_GLUE $T *@_adopt(struct @_t *soa, void *soa_p, const size_t *soa_bytes)
{
    size_t soa_size = *soa_bytes;
    @_start(soa);
    if (soa_p && !@_allocate(soa, soa_p, soa_size)) __builtin_abort();
    @_from_aos(soa, soa_p, soa_size);
    return ($T *) soa_p;
}
)";

constexpr const char* attach = R"(
/* Gives an array of fixed size its columns, and takes them away again. */
@_GLUE struct @_t *@_attach(struct @_t *soa, void *soa_p, size_t soa_bytes, int soa_has_values)
{
    if (soa->AoS) return soa;
    if (!@_allocate(soa, soa_p, soa_bytes)) __builtin_abort();
    if (soa_has_values) @_from_aos(soa, soa->AoS, soa_bytes);
    return soa;
}

@_GLUE void @_detach(struct @_t **soa)
{
    @_clear(*soa);
}
)";

constexpr const char* transitions = R"(
/* The columns are in use from the start of the outermost converting function to its end. */
@_GLUE struct @_t *@_enter(struct @_t *soa)
{
    if (soa->SoA_entered++ == 0) @_from_aos(soa, soa->AoS, @_ALL);
    return soa;
}

@_GLUE void @_leave(struct @_t **soa)
{
    if ((*soa)->SoA_entered == 1) @_to_aos(*soa, (*soa)->AoS, @_ALL);
    (*soa)->SoA_entered--;
}
)";

constexpr const char* receives = R"(
/* A receive that is under way. It fills a copy of the elements, which a second copy follows as they were. */
struct @_receive {
    struct @_receive *SoA_next;
    const void *SoA_request;
    char *SoA_target;
    size_t SoA_bytes;
};

@_GLUE void *@_expect(struct @_t *soa, void *soa_p, size_t soa_bytes, const void *soa_request)
{
    struct @_receive *soa_new;
    if (!@_holds(soa, soa_p)) return soa_p;
    soa_new = (struct @_receive *) __builtin_malloc(sizeof *soa_new + 2 * soa_bytes);
    if (!soa_new) __builtin_abort();
    soa_new->SoA_next = (struct @_receive *) soa->SoA_receives;
    soa_new->SoA_request = soa_request;
    soa_new->SoA_target = (char *) soa_p;
    soa_new->SoA_bytes = soa_bytes;
    soa->SoA_receives = soa_new;
    __builtin_memcpy((char *) (soa_new + 1) + soa_bytes, soa_p, soa_bytes);
    return __builtin_memcpy(soa_new + 1, soa_p, soa_bytes);
}

/* Takes in the bytes that these requests brought. The program may have changed the others meanwhile. */
@_GLUE void @_arrive(struct @_t *soa, const void *soa_requests, size_t soa_bytes)
{
    struct @_receive *soa_next = (struct @_receive *) soa->SoA_receives, *soa_one;
    size_t soa_k;
    soa->SoA_receives = 0;
    while ((soa_one = soa_next) != 0) {
        const char *soa_copy = (const char *) (soa_one + 1);
        soa_next = soa_one->SoA_next;
        if ((size_t) soa_one->SoA_request - (size_t) soa_requests >= soa_bytes) {
            soa_one->SoA_next = (struct @_receive *) soa->SoA_receives;
            soa->SoA_receives = soa_one;
            continue;
        }
        @_to_aos(soa, soa_one->SoA_target, soa_one->SoA_bytes);
        for (soa_k = 0; soa_k < soa_one->SoA_bytes; soa_k++) {
            if (soa_copy[soa_k] != soa_copy[soa_one->SoA_bytes + soa_k]) soa_one->SoA_target[soa_k] = soa_copy[soa_k];
        }
        @_from_aos(soa, soa_one->SoA_target, soa_one->SoA_bytes);
        __builtin_free(soa_one);
    }
}
)";

}  // namespace layc::migrate::glue_text
