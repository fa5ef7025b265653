rsl_library(rsl_support FOLDERS support PUBLIC rsl_llvm fmt::fmt PRIVATE simdjson::simdjson)
rsl_library(rsl_expr FOLDERS expr expr/builtins PUBLIC rsl_support PRIVATE rsl_pcre2)
rsl_library(rsl_model FOLDERS model PUBLIC rsl_expr)
