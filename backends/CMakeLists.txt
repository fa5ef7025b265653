rsl_library(rsl_backends FOLDERS . dot htcondor make shell text PUBLIC rsl_plan)
rsl_embed(rsl_backends task_runtime.inc ${CMAKE_CURRENT_SOURCE_DIR}/shell/runtime.sh)
