// All that a generated header needs beside its compiled functions.
#pragma once

#include "lay/call.hpp"
#include "lay/container.hpp"
#include "lay/copy.hpp"
#include "lay/files.hpp"
#include "lay/guarded.hpp"
#include "lay/view.hpp"
