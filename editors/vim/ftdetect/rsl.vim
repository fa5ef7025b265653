autocmd BufRead,BufNewFile *.rsl setfiletype rsl
