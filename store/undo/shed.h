/* Pruning's first resort: removes kept files and leaves their runs, with their logs and all that is small. */
#pragma once

#include "store/runs/prune.h"

kept_file_shedder shed_kept_files;
