rsl_library(rsl_backends FOLDERS . dot htcondor html kubernetes make shell text PUBLIC rsl_plan)
rsl_embed(rsl_backends task_runtime.inc ${CMAKE_CURRENT_SOURCE_DIR}/shell/runtime.sh)
file(GLOB assets CONFIGURE_DEPENDS html/*.css html/*.js)
rsl_embed(rsl_backends page_assets.inc ${assets})
