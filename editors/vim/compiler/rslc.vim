let current_compiler = 'rslc'

execute 'CompilerSet makeprg=' . escape(shellescape(get(g:, 'rsl_command', 'rslc')) . ' lint %:S', ' \|"')
CompilerSet errorformat=%f:%l:%c:\ %trror:\ %m,%f:%l:%c:\ %tarning:\ %m,%f:%l:%c:\ %tote:\ %m,rslc:\ %trror:\ %m,%-G%.%#
