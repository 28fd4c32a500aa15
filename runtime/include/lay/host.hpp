// All that a generated header needs beside its compiled functions.
#ifndef LAY_HOST_HPP
#define LAY_HOST_HPP

#include "lay/call.hpp"
#include "lay/container.hpp"
#include "lay/copy.hpp"
#include "lay/files.hpp"
#include "lay/guarded.hpp"
#include "lay/view.hpp"

#endif
