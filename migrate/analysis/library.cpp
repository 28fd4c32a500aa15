#include "migrate/analysis/library.hpp"

#include <map>
#include <sstream>
#include <string>

namespace layc::migrate {
namespace {

/// Functions, and a word for each argument; the last word covers the rest. A word is `-` for no buffer, or `r` or `w`
/// for one that is read or written and then its size: `o` an object, `s` a string, `?` unknown, `n` nothing, or the
/// numbers of the arguments to multiply. `t` and a number name an MPI datatype, `q` a request; `^` is returned.
constexpr std::pair<const char*, const char*> buffer_table[] = {
    {"memcpy memmove", "w2^ r2 -"},
    {"memset", "w2^ -"},
    {"bzero explicit_bzero", "w1 -"},
    {"bcopy", "r2 w2 -"},
    {"memcmp bcmp", "r2 r2 -"},
    {"memchr", "r2^ -"},
    {"qsort qsort_r", "w12 -"},
    {"bsearch", "ro r23^ -"},
    {"fread fread_unlocked", "w12 -"},
    {"fwrite fwrite_unlocked", "r12 -"},
    {"read pread recv gzread", "- w2 -"},
    {"write pwrite send gzwrite", "- r2 -"},
    {"printf fprintf dprintf puts fputs perror strlen strnlen strcmp strncmp strcasecmp strncasecmp strdup strndup "
     "strspn "
     "strcspn atoi atol atof fopen",
     "rs"},
    {"strchr strrchr strstr strpbrk", "rs^ rs"},
    {"strtol strtoul strtoll strtoull", "rs -"},
    {"strcpy strcat strncat", "ws^ rs"},
    {"strncpy", "w2^ rs"},
    {"sprintf", "ws rs"},
    {"snprintf", "w1 rs"},
    {"fgets", "w1^ -"},
    {"scanf", "rs wo"},
    {"fscanf sscanf", "rs rs wo"},
    {"frexp frexpf modf modff remquo sincos sincosf time rand_r erand48 nrand48 jrand48", "wo"},
    {"omp_init_lock omp_destroy_lock omp_set_lock omp_unset_lock omp_test_lock MPI_Comm_rank MPI_Comm_size", "wo"},
    {"prefetch object_size", "rn"},
    {"assume_aligned", "rn^ -"},
    {"MPI_Send MPI_Ssend MPI_Bsend MPI_Rsend MPI_Isend MPI_Issend MPI_Ibsend MPI_Irsend", "r1t2 -"},
    {"MPI_Recv MPI_Bcast MPI_Sendrecv_replace", "w1t2 -"},
    {"MPI_Irecv", "w1t2q6 -"},
    {"MPI_Sendrecv", "r1t2 - - - - w6t7 -"},
    {"MPI_Reduce MPI_Allreduce MPI_Scan MPI_Exscan", "r2t3 w2t3 -"},
    {"MPI_Gather MPI_Gatherv MPI_Allgather MPI_Allgatherv", "r1t2 - - w? -"},
    {"MPI_Scatter", "r? - - w4t5 -"},
    {"MPI_Scatterv", "r? - - - w5t6 -"},
    {"MPI_Alltoall", "r? - - w? -"},
    {"MPI_Alltoallv MPI_Alltoallw", "r? - - - w? -"},
    {"MPI_Pack", "r1t2 - - w4 -"},
    {"MPI_Unpack", "r1 - - w4t5 -"},
    {"MPI_File_write MPI_File_write_all MPI_File_write_ordered MPI_File_write_shared", "- r2t3 -"},
    {"MPI_File_read MPI_File_read_all MPI_File_read_ordered MPI_File_read_shared", "- w2t3 -"},
    {"MPI_File_write_at MPI_File_write_at_all", "- - r3t4 -"},
    {"MPI_File_read_at MPI_File_read_at_all", "- - w3t4 -"},
    {"H5Dwrite", "- - - - - r? -"},
    {"H5Dread", "- - - - - w? -"},
};

std::vector<std::string> words_of(const char* text) {
    std::istringstream stream(text);
    std::vector<std::string> words;
    for (std::string word; stream >> word;) words.push_back(word);
    return words;
}

BufferRule read_buffer_rule(std::string_view word) {
    using enum BufferRule::Size;
    BufferRule rule{.size = Counted, .writes = word[0] == 'w'};
    for (std::size_t at = 1; at < word.size(); ++at) {
        switch (word[at]) {
            case 'o': rule.size = Object; break;
            case 's': rule.size = Text; break;
            case 'n': rule.size = Nothing; break;
            case '?': rule.size = Unknown; break;
            case '^': rule.is_returned = true; break;
            case 't': rule.datatype = word[++at] - '0'; break;
            case 'q': rule.request = word[++at] - '0'; break;
            default: rule.factors.push_back(word[at] - '0');
        }
    }
    return rule;
}

std::string_view without_builtin(std::string_view function) {
    constexpr std::string_view prefix = "__builtin_";
    return function.starts_with(prefix) ? function.substr(prefix.size()) : function;
}

}  // namespace

std::optional<BufferRule> buffer_rule(std::string_view function, int argument) {
    static const auto rules = [] {
        std::map<std::string, std::vector<std::string>, std::less<>> all;
        for (const auto& [names, arguments] : buffer_table) {
            for (const std::string& name : words_of(names)) all[name] = words_of(arguments);
        }
        return all;
    }();
    if (function.starts_with("__sync_") && argument == 0) return read_buffer_rule("wo");
    const auto found = rules.find(without_builtin(function));
    if (found == rules.end()) return std::nullopt;
    const std::string& word = found->second[std::min<std::size_t>(argument, found->second.size() - 1)];
    return word == "-" ? std::nullopt : std::optional(read_buffer_rule(word));
}

std::optional<AllocatorRule> allocator_rule(std::string_view function) {
    static const std::map<std::string_view, AllocatorRule> rules{{"malloc", {{0}}},
                                                                 {"valloc", {{0}}},
                                                                 {"_mm_malloc", {{0}}},
                                                                 {"calloc", {{0, 1}}},
                                                                 {"memalign", {{1}}},
                                                                 {"aligned_alloc", {{1}}},
                                                                 {"posix_memalign", {{2}, -1, 0}},
                                                                 {"realloc", {{1}, 0}},
                                                                 {"reallocarray", {{1, 2}, 0}},
                                                                 {"fftw_malloc", {{0}}},
                                                                 {"fftwf_malloc", {{0}}}};
    const auto found = rules.find(without_builtin(function));
    return found == rules.end() ? std::nullopt : std::optional(found->second);
}

bool is_library_deallocator(std::string_view function) {
    return without_builtin(function) == "free" || function == "_mm_free" || function == "fftw_free" ||
           function == "fftwf_free";
}

int datatype_size(std::string_view name) {
    static const std::map<std::string_view, int> sizes{{"MPI_BYTE", 1},
                                                       {"MPI_CHAR", 1},
                                                       {"MPI_UNSIGNED_CHAR", 1},
                                                       {"MPI_SHORT", 2},
                                                       {"MPI_INT", 4},
                                                       {"MPI_UNSIGNED", 4},
                                                       {"MPI_FLOAT", 4},
                                                       {"MPI_INT32_T", 4},
                                                       {"MPI_UINT32_T", 4},
                                                       {"MPI_DOUBLE", 8},
                                                       {"MPI_LONG", 8},
                                                       {"MPI_UNSIGNED_LONG", 8},
                                                       {"MPI_LONG_LONG", 8},
                                                       {"MPI_LONG_LONG_INT", 8},
                                                       {"MPI_INT64_T", 8},
                                                       {"MPI_UINT64_T", 8},
                                                       {"MPI_UNSIGNED_LONG_LONG", 8}};
    const auto found = sizes.find(name);
    return found == sizes.end() ? 0 : found->second;
}

}  // namespace layc::migrate
