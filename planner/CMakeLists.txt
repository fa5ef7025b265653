rsl_library(rsl_match FOLDERS match PUBLIC rsl_expr PRIVATE TBB::tbb)
