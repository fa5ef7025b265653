rsl_library(rsl_match FOLDERS match PUBLIC rsl_expr PRIVATE TBB::tbb)
rsl_library(rsl_schedule FOLDERS schedule PUBLIC rsl_plan rsl_passes PRIVATE TBB::tbb)
