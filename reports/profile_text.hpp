#pragma once

#include "reports/profile_summary.hpp"
#include "reports/table.hpp"

namespace layc::reports {

/// What `layc profile` prints. `orders` says for each array type why it has its order, or is empty.
std::string profile_text(const ir::Module& module, const ProfileSummary& summary,
                         const std::vector<std::string>& orders);

/// `array,field,reads,writes`, with a row for each field, used or not.
std::string counts_csv(const ProfileSummary& summary);

/// The parts that the page shows too.
std::string array_title(const ir::Module& module, const ProfileSummary::Array& array);
std::vector<const ProfileSummary::Field*> listed_fields(const ProfileSummary::Array& array);
Table field_table(const ProfileSummary::Array& array);
Table group_table(const ir::Module& module, const ProfileSummary::Array& array);
Table branch_table(const ir::Module& module, const ProfileSummary& summary);
Table loop_table(const ir::Module& module, const ProfileSummary& summary);
Table suggestion_table(const ir::Module& module, const ProfileSummary& summary);

}  // namespace layc::reports
