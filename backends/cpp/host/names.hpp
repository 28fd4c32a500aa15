// The user's names as C++ allows them: one that is taken gets trailing underscores until it is free.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/module.hpp"

namespace layc::cpp {

/// The names of one scope, in order. Those that C++ allows stay as they are, and all stay distinct.
std::vector<std::string> scope_names(const std::vector<std::string>& wanted);

/// Eight hexadecimal digits that change with the code, but not with its `///` comments.
std::string fingerprint(std::string_view code);

class HostNames {
public:
    /// The program's namespace is `name_space`, or if that is empty its file's stem.
    HostNames(const ir::Module& module, const std::string& name_space);

    const std::string& name_space(std::size_t file = 0) const { return namespaces_.at(file); }
    /// Of a record, constant, array type or kernel, in the program's namespace.
    const std::string& declared(const std::string& name) const { return declared_.at(name); }
    /// The same in the namespace of its own file, where it does not depend on who imports that.
    const std::string& at_home(const std::string& name) const { return at_home_.at(name); }
    const std::vector<std::string>& fields(int record) const { return fields_.at(record); }
    /// For something that the header declares for itself: it neither hides a name of the user's nor is hidden by one.
    std::string own(std::string name) const;

private:
    std::vector<std::string> namespaces_;
    std::unordered_map<std::string, std::string> declared_;
    std::unordered_map<std::string, std::string> at_home_;
    std::vector<std::vector<std::string>> fields_;
    std::unordered_set<std::string> all_;
};

std::vector<std::string> parameter_names(const ir::Kernel& kernel);

}  // namespace layc::cpp
