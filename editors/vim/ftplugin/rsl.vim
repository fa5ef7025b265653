if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal commentstring=//\ %s comments=s1:/*,mb:*,ex:*/,://,:# expandtab shiftwidth=2 softtabstop=2
let b:undo_ftplugin = 'setlocal commentstring< comments< expandtab< shiftwidth< softtabstop< makeprg< errorformat<'
      \ . ' | delcommand RslFormat'
compiler rslc

" Leaves the buffer as it is if it has a syntax error.
function! s:Format() abort
  let lines = systemlist(shellescape(get(g:, 'rsl_command', 'rslc')) . ' fmt -', getline(1, '$'))
  if v:shell_error
    echohl ErrorMsg | echomsg get(lines, 0, 'rslc fmt failed') | echohl None
  elseif lines !=# getline(1, '$')
    call setline(1, lines)
    call deletebufline('%', len(lines) + 1, '$')
  endif
endfunction
command! -buffer RslFormat call s:Format()

if has('nvim-0.7') && get(g:, 'rsl_language_server', 1)
  lua require('rsl').attach()
endif
